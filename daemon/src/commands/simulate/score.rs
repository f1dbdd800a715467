//! Comfort, starts and run time, summed as the run goes. Temperatures are in °C.

use std::{collections::BTreeSet, time::Duration};

use hearth_config::{Direction, Mode, PerDirection, Room, Temperature, Units};
use hearth_drivers::physics::{BoilerState, ThermostatState};
use serde::Deserialize;

use super::trace::Trace;

/// A room this near its target is comfortable, in kelvin.
pub const NEAR: f64 = 0.5;
/// For this long after a run, overshoot is put down to the equipment and not to the weather.
const OVERSHOOT_WINDOW: Duration = Duration::from_hours(3);
const CLOSE_UP: Duration = Duration::from_hours(48);

#[derive(Debug, Default)]
pub struct Usage {
    pub starts: u32,
    pub running: Duration,
    was_on: bool,
}

impl Usage {
    pub fn pass_time(&mut self, step: Duration, on: bool, is_scored: bool) {
        if on && is_scored {
            self.starts += u32::from(!self.was_on);
            self.running += step;
        }
        self.was_on = on;
    }
}

/// What wears a thermostat's battery.
#[derive(Debug, Default)]
pub struct Wear {
    pub writes: u32,
    pub moves: u32,
    /// Its counts when the scoring began.
    before: (u32, u32),
}

impl Wear {
    pub fn observe(&mut self, state: ThermostatState, is_scored: bool) {
        if !is_scored {
            self.before = (state.writes, state.moves);
        }
        (self.writes, self.moves) = (state.writes - self.before.0, state.moves - self.before.1);
    }
}

/// A boiler's burns.
#[derive(Debug, Default)]
pub struct Firing {
    pub usage: Usage,
    degree_seconds: f64,
}

impl Firing {
    pub fn pass_time(&mut self, step: Duration, state: BoilerState, is_scored: bool) {
        self.usage.pass_time(step, state.flame, is_scored);
        if state.flame && is_scored {
            self.degree_seconds += state.flow * step.as_secs_f64();
        }
    }

    /// While it burned. `None` if it never did.
    pub fn mean_flow(&self) -> Option<f64> {
        let seconds = self.usage.running.as_secs_f64();
        (seconds > 0.0).then(|| self.degree_seconds / seconds)
    }
}

/// What the score needs of a room's published state.
#[derive(Deserialize)]
pub struct State {
    mode: Mode,
    action: String,
    target: Option<f64>,
    target_low: Option<f64>,
    target_high: Option<f64>,
    alarms: Vec<String>,
}

pub struct RoomScore {
    pub usage: Usage,
    pub alarms: BTreeSet<String>,
    pub whole: Trace,
    pub close_up: Trace,
    frost: Option<f64>,
    goals: PerDirection<Option<Goal>>,
    running: Option<Direction>,
    seconds: f64,
    seconds_near: f64,
    squared_error: f64,
}

/// What a room is heated to, or cooled to.
#[derive(Clone, Copy)]
struct Goal {
    target: f64,
    /// The most demanding target so far. Short of it, a room may be preheating or coasting down.
    most_demanding: f64,
    overshoot_window: Duration,
}

impl Goal {
    fn error(&self, direction: Direction, air: f64) -> f64 {
        let overshoot = match self.overshoot_window.is_zero() {
            true => 0.0,
            false => beyond(direction, air, self.most_demanding),
        };
        beyond(direction, self.target, air).max(overshoot)
    }
}

/// How much further `direction` has taken `this` than `that`, or 0.
fn beyond(direction: Direction, this: f64, that: f64) -> f64 {
    match direction {
        Direction::Heat => (this - that).max(0.0),
        Direction::Cool => (that - this).max(0.0),
    }
}

impl RoomScore {
    pub fn new(room: &Room, length: Duration) -> Self {
        Self {
            usage: Usage::default(),
            alarms: BTreeSet::new(),
            whole: Trace::new(Duration::ZERO..length),
            close_up: Trace::new(length.saturating_sub(CLOSE_UP)..length),
            frost: room.frost.map(Temperature::celsius),
            goals: PerDirection::default(),
            running: None,
            seconds: 0.0,
            seconds_near: 0.0,
            squared_error: 0.0,
        }
    }

    pub fn observe(&mut self, state: State, units: Units) {
        let celsius = |bound: Option<f64>, applies: bool| {
            let number = bound.or(state.target).filter(|_| applies)?;
            units.temperature(number).map(Temperature::celsius)
        };
        let targets = PerDirection {
            heat: celsius(state.target_low, state.mode.heats()).or(self.frost),
            cool: celsius(state.target_high, state.mode.cools()),
        };
        for direction in Direction::BOTH {
            let before = self.goals[direction];
            self.goals[direction] = targets[direction].map(|target| Goal {
                target,
                most_demanding: (before.map(|goal| goal.most_demanding))
                    .filter(|most_demanding| beyond(direction, *most_demanding, target) > 0.0)
                    .unwrap_or(target),
                overshoot_window: before.map_or(Duration::ZERO, |goal| goal.overshoot_window),
            });
        }
        self.running =
            (Direction::BOTH.into_iter()).find(|direction| direction.name() == state.action);
        self.alarms.extend(state.alarms);
    }

    /// `scored_at` is the time since the scoring began, if it has.
    pub fn pass_time(&mut self, step: Duration, air: f64, scored_at: Option<Duration>) {
        (self.usage).pass_time(step, self.running.is_some(), scored_at.is_some());
        let mut error: f64 = 0.0;
        for direction in Direction::BOTH {
            if let Some(goal) = &mut self.goals[direction] {
                goal.overshoot_window = match self.running == Some(direction) {
                    true => OVERSHOOT_WINDOW,
                    false => goal.overshoot_window.saturating_sub(step),
                };
                error = error.max(goal.error(direction, air));
            }
        }
        let Some(at) = scored_at else { return };
        let seconds = step.as_secs_f64();
        self.seconds += seconds;
        self.seconds_near += if error <= NEAR { seconds } else { 0.0 };
        self.squared_error += error * error * seconds;
        let targets =
            PerDirection::from_fn(|direction| self.goals[direction].map(|goal| goal.target));
        self.whole.note(at, air, targets);
        self.close_up.note(at, air, targets);
    }

    /// The root mean square, in kelvin.
    pub fn error(&self) -> f64 {
        (self.squared_error / self.seconds).sqrt()
    }

    /// From 0 to 1.
    pub fn share_near(&self) -> f64 {
        self.seconds_near / self.seconds
    }
}
