//! Adaptive control: a model of one room that learns from what its relays really do.
//!
//! ```text
//! readings ─▶ observer ─▶ filter ─▶ planner ─▶ duty ─▶ pulses ─▶ run, or rest
//!               ▲  └─▶ trust: do its predictions hold?     │
//!               └───────── what really ran ◀── the guard ◀─┘
//! ```
//!
//! [`RoomModel`] is a skill of the room's agent, which decides when to follow it.
#![deny(clippy::disallowed_methods)]

mod compat;
mod envelope;
mod filter;
mod horizon;
mod model;
mod observer;
mod parameters;
mod planner;
mod pulses;
mod reporting;
mod solver;
mod summary;
#[cfg(test)]
mod tests;
mod trust;

use std::time::Duration;

use bdi::{Belief, Time};
use hearth_config::{Direction, House, Load, PerDirection, Relay, Room, Temperature};

pub use self::{
    compat::*,
    horizon::Horizon,
    observer::Surroundings,
    pulses::StartBudget,
    summary::{Learned, SavedModel},
};
use self::{
    envelope::Envelope,
    model::{AIR, Inputs, Loads, SENSOR, STATES, State, sign},
    observer::{LONGEST_STEP, Observer},
    parameters::Parameters,
    planner::Situation,
    pulses::Pulses,
};

const HOUR: Duration = Duration::from_secs(3600);
/// A duty this near to 0 or 1 is as good as off or on.
const NEGLIGIBLE_DUTY: f64 = 0.02;
/// A run counts as preheating or precooling if the room is this far past its present target, in K,
/// or if the duty is full while the room is less than `HARDLY_SHORT` short of it.
const CLEARLY_PAST: f64 = 0.1;
const HARDLY_SHORT: f64 = 0.5;

/// The duty that the model advises for the next few minutes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DutyPlan {
    pub way: Direction,
    pub duty: f64,
    /// The duty as shown to people: rounded, and changed only when it is well out.
    pub percent: u8,
    /// The coming target, and its time, if the run is preheating or precooling for it.
    pub preparing: Option<(Temperature, Time)>,
}

impl Belief for DutyPlan {}

#[derive(Debug)]
pub struct RoomModel {
    observer: Observer,
    pulses: PerDirection<Option<Pulses>>,
    /// The direction in which the agent last began to hold the room.
    active: Option<Direction>,
    /// The part of the state that is due to pulsing instead of running evenly.
    ripple: State,
    envelope: Envelope,
    percent: u8,
    /// The hour of the day in UTC, since summer time must not shift the daily gains.
    hour: f64,
    at: Time,
}

impl RoomModel {
    /// Resumes from `saved`, if that was learned with the same kinds of load.
    pub fn new(room: &Room, house: &House, saved: Option<&SavedModel>, now: Time) -> Self {
        let loads = loads(room, house);
        let observer = match saved.filter(|saved| saved.fits(loads)) {
            Some(it) => Observer::new(loads, it.parameters.clone(), it.hours.into()),
            None => Observer::new(loads, Parameters::usual(loads), 0.0),
        };
        Self {
            observer,
            pulses: PerDirection::from_fn(|direction| pulses(room, house, direction)),
            active: None,
            ripple: [0.0; STATES],
            envelope: Envelope::default(),
            percent: 0,
            hour: 0.0,
            at: now,
        }
    }

    pub fn configure(&mut self, room: &Room, house: &House) {
        if loads(room, house) != self.observer.loads {
            *self = Self {
                active: self.active,
                ..Self::new(room, house, None, self.at)
            };
        }
        for direction in Direction::BOTH {
            if let Some((old, new)) = self.pulses[direction]
                .as_mut()
                .zip(pulses(room, house, direction))
            {
                (old.budget, old.shortest) = (new.budget.after(&old.budget), new.shortest);
            }
        }
    }

    pub fn forget(&mut self) {
        let (loads, surroundings) = (self.observer.loads, self.observer.surroundings);
        self.observer = Observer::new(loads, Parameters::usual(loads), 0.0);
        self.observer.set_surroundings(surroundings);
    }

    pub fn lesson(&self) -> SavedModel {
        SavedModel::new(
            self.observer.loads,
            self.observer.parameters().clone(),
            self.observer.hours_learned,
        )
    }

    pub fn learned(&self) -> Learned {
        Learned::of(&self.observer)
    }

    /// Whether [`learned`](Self::learned) describes this room's equipment for `direction`, and not
    /// merely what is usual for its load.
    pub fn has_learned(&self, direction: Direction) -> bool {
        summary::has_learned(&self.observer, direction)
    }

    pub fn is_doubted(&self) -> bool {
        !self.observer.trust.holds()
    }

    pub fn is_usable(&self) -> bool {
        self.observer.filter.is_some() && !self.is_doubted()
    }

    /// Advances to `now`, which is this `hour` of the day in UTC. `surroundings` apply from then
    /// on.
    pub fn observe(&mut self, now: Time, hour: f64, surroundings: Surroundings) {
        let hours = (now - std::mem::replace(&mut self.at, now)).div_duration_f64(HOUR);
        let steps = (hours / LONGEST_STEP - 1e-6).ceil();
        for left in (1..=steps as u64).rev() {
            self.advance(hours / steps, hour - left as f64 * hours / steps);
        }
        self.hour = hour;
        self.observer.set_surroundings(surroundings);
    }

    /// Takes the room's temperature. `is_news` if a sensor has just reported it.
    pub fn feel(&mut self, indoors: Option<Temperature>, is_news: bool) {
        match (indoors, &self.observer.filter) {
            (Some(indoors), filter) if is_news || filter.is_none() => {
                self.observer.read(indoors.celsius())
            }
            (None, Some(_)) => self.observer.drop_filter(),
            _ => {}
        }
    }

    /// Charges a start to the start budget, whichever plan caused it.
    pub fn count_start(&mut self, direction: Direction) {
        if let Some(pulses) = &mut self.pulses[direction] {
            pulses.budget.spend();
        }
    }

    /// Resets the phase of the pulses, for a new target or direction.
    pub fn start_afresh(&mut self, direction: Direction) {
        (self.active, self.ripple) = (Some(direction), [0.0; STATES]);
        self.envelope = Envelope::default();
        if let Some(pulses) = &mut self.pulses[direction] {
            pulses.debt = 0.0;
        }
    }

    pub fn plan(&mut self, horizon: &Horizon) -> Option<DutyPlan> {
        let (direction, filter) = (self.active?, self.observer.filter.as_ref()?);
        let (pulses, state) = (self.pulses[direction].as_mut()?, filter.state());
        let state = std::array::from_fn(|part| state[part] - self.ripple[part]);
        pulses.duty = planner::best_duty(&Situation {
            estimate: &filter.estimate,
            loads: filter.loads,
            state,
            outdoors: self.observer.outdoors,
            hour: self.hour,
            direction,
            segments: &horizon.segments(direction, self.at),
            last_duty: pulses.duty,
        });
        let past = |part: f64, target: Temperature| sign(direction) * (part - target.celsius());
        let (target, best) = (
            horizon.target(direction, self.at)?,
            horizon.best(direction, self.at)?,
        );
        let reading = filter.estimate[SENSOR];
        pulses.duty =
            (self.envelope).overrule(pulses.duty, -past(reading, target), past(reading, best));
        let excess = past(state[AIR], target);
        let is_ahead = (pulses.duty > NEGLIGIBLE_DUTY && excess > CLEARLY_PAST)
            || (pulses.duty > 1.0 - NEGLIGIBLE_DUTY && excess > -HARDLY_SHORT);
        self.percent = in_percent(pulses.duty, self.percent);
        Some(DutyPlan {
            percent: self.percent,
            way: direction,
            duty: pulses.duty,
            preparing: horizon.next_rise(direction, self.at).filter(|_| is_ahead),
        })
    }

    /// The time until the relay should switch; `None` if not within a day at this duty.
    pub fn time_to_switch(&self, is_on: bool) -> Option<Duration> {
        let hours = self.pulses[self.active?].as_ref()?.hours_to_switch(is_on);
        // Whole seconds, so that a wait cannot shrink towards nothing for ever.
        (hours < 24.0).then(|| Duration::from_secs((hours * 3600.0).round() as u64))
    }

    pub fn may_join_a_run(&self) -> bool {
        self.active
            .and_then(|direction| self.pulses[direction].as_ref())
            .is_some_and(Pulses::may_join)
    }

    fn advance(&mut self, hours: f64, hour: f64) {
        let physics = self.observer.advance(hours, hour);
        self.envelope.advance(hours);
        let mut uneven = Inputs::default();
        for direction in Direction::BOTH {
            let Some(pulses) = &mut self.pulses[direction] else {
                continue;
            };
            let owed = pulses.debt;
            pulses.advance(hours, self.observer.surroundings.drive[direction]);
            if self.active == Some(direction) {
                uneven.drive[direction] = (owed - pulses.debt) / hours;
            }
        }
        self.ripple = physics.map_or([0.0; STATES], |physics| physics.next(&self.ripple, &uneven));
    }
}

/// The duty in steps of 5%. It stays at `shown` while within 10 of it, so that the state is not
/// republished for each plan. Only a duty that is all but 0 or 1 shows as 0 or 100.
fn in_percent(duty: f64, shown: u8) -> u8 {
    let is_partial = |percent| (1..100).contains(&percent);
    let percent = match duty {
        ..NEGLIGIBLE_DUTY => 0,
        _ if duty > 1.0 - NEGLIGIBLE_DUTY => 100,
        _ => (5 * (20.0 * duty).round() as u8).clamp(5, 95),
    };
    let stands = is_partial(percent) && is_partial(shown) && percent.abs_diff(shown) <= 10;
    if stands { shown } else { percent }
}

fn first_stage<'a>(room: &Room, house: &'a House, direction: Direction) -> Option<&'a Relay> {
    house
        .relays
        .get(&room.equipment.stages[direction].first()?.relay)
}

fn valve<'a>(room: &Room, house: &'a House) -> Option<&'a Relay> {
    house.relays.get(room.valve.as_ref()?)
}

/// The kind of emitter that heats or cools the room: behind a valve the radiator or the floor,
/// behind a damper the plant's air.
fn loads(room: &Room, house: &House) -> Loads {
    PerDirection::from_fn(|direction| {
        let stage = first_stage(room, house, direction)?.load;
        let is_ducted = room.equipment.fan.is_some() || stage == Load::Furnace;
        let valve = valve(room, house).filter(|_| !is_ducted);
        Some(valve.map_or(stage, |valve| valve.load))
    })
}

fn pulses(room: &Room, house: &House, direction: Direction) -> Option<Pulses> {
    let (stage, valve) = (first_stage(room, house, direction)?, valve(room, house));
    let plant = room.plant.as_ref().and_then(|id| house.plants.get(id));
    let travel = plant.map_or(Duration::ZERO, |plant| plant.valve_time);
    let on = valve.map_or(stage.min_on, |valve| {
        stage.min_on.max(valve.min_on.saturating_sub(travel))
    });
    let off = valve.map_or(stage.min_off, |valve| {
        stage.min_off.max(valve.min_off + travel)
    });
    Some(Pulses {
        budget: StartBudget::of(valve.unwrap_or(stage).load),
        shortest: (on.div_duration_f64(HOUR), off.div_duration_f64(HOUR)),
        duty: 0.0,
        debt: 0.0,
    })
}
