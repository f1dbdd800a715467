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

mod envelope;
mod filter;
mod knowledge;
mod model;
mod observer;
mod outlook;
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
use hearth_config::{Direction, EachWay, House, Load, Relay, Room, Temperature};

use self::{
    envelope::Envelope,
    knowledge::Knowledge,
    model::{AIR, BODY, Body, Forces, Loads, SENSOR, sign},
    observer::{LONGEST_STEP, Observer},
    planner::Situation,
    pulses::Pulses,
};
pub use self::{
    observer::Surroundings,
    outlook::Outlook,
    pulses::Allowance,
    summary::{Learned, Lesson},
};

const HOUR: Duration = Duration::from_secs(3600);
/// A duty this near to 0 or 1 is as good as off or on.
const NEGLIGIBLE_DUTY: f64 = 0.02;
/// Work is for a coming target if the room is this far past the present one, in K, or if it runs
/// flat out when hardly short of it.
const CLEARLY_PAST: f64 = 0.1;
const HARDLY_SHORT: f64 = 0.5;

/// What the model means to do for the next few minutes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Course {
    pub way: Direction,
    pub duty: f64,
    /// The duty as it is told to people, which stands until it is well out.
    pub percent: u8,
    /// The coming target that it has started early for, and its time.
    pub preparing: Option<(Temperature, Time)>,
}

impl Belief for Course {}

#[derive(Debug)]
pub struct RoomModel {
    observer: Observer,
    pulses: EachWay<Option<Pulses>>,
    /// The way that the agent last set out to hold the room.
    steering: Option<Direction>,
    /// The part of the body that is due to pulsing instead of running evenly.
    ripple: Body,
    envelope: Envelope,
    percent: u8,
    /// The hour of the day by the sun's steady clock: summer time must not shift the daily gains.
    hour: f64,
    at: Time,
}

impl RoomModel {
    /// It goes on from `lesson`, if that was learned with the same kinds of load.
    pub fn new(room: &Room, house: &House, lesson: Option<&Lesson>, now: Time) -> Self {
        let loads = loads(room, house);
        let lesson = lesson.filter(|lesson| lesson.fits(loads));
        let knowledge = lesson.map_or_else(
            || Knowledge::usual(loads),
            |lesson| lesson.knowledge.clone(),
        );
        Self {
            observer: Observer::new(
                loads,
                knowledge,
                lesson.map_or(0.0, |lesson| lesson.hours.into()),
            ),
            pulses: EachWay::from_fn(|way| pulses(room, house, way)),
            steering: None,
            ripple: [0.0; BODY],
            envelope: Envelope::default(),
            percent: 0,
            hour: 0.0,
            at: now,
        }
    }

    pub fn configure(&mut self, room: &Room, house: &House) {
        if loads(room, house) != self.observer.loads {
            *self = Self {
                steering: self.steering,
                ..Self::new(room, house, None, self.at)
            };
        }
        for way in Direction::BOTH {
            if let Some((old, new)) = self.pulses[way].as_mut().zip(pulses(room, house, way)) {
                (old.allowance, old.shortest) = (new.allowance.after(&old.allowance), new.shortest);
            }
        }
    }

    pub fn forget(&mut self) {
        let (loads, surroundings) = (self.observer.loads, self.observer.surroundings);
        self.observer = Observer::new(loads, Knowledge::usual(loads), 0.0);
        self.observer.set_surroundings(surroundings);
    }

    pub fn lesson(&self) -> Lesson {
        Lesson::new(
            self.observer.loads,
            self.observer.knowledge().clone(),
            self.observer.hours_learned,
        )
    }

    pub fn learned(&self) -> Learned {
        Learned::of(&self.observer)
    }

    pub fn is_doubted(&self) -> bool {
        !self.observer.trust.holds()
    }

    pub fn is_usable(&self) -> bool {
        self.observer.filter.is_some() && !self.is_doubted()
    }

    /// Catches up with `now`, which is this `hour` of the day in UTC, and notes what holds from then.
    pub fn observe(&mut self, now: Time, hour: f64, surroundings: Surroundings) {
        let hours = (now - std::mem::replace(&mut self.at, now)).div_duration_f64(HOUR);
        let steps = (hours / LONGEST_STEP - 1e-6).ceil();
        for left in (1..=steps as u64).rev() {
            self.pass(hours / steps, hour - left as f64 * hours / steps);
        }
        self.hour = hour;
        self.observer.set_surroundings(surroundings);
    }

    /// `is_news` if a sensor has just reported, and not merely said nothing new.
    pub fn feel(&mut self, indoors: Option<Temperature>, is_news: bool) {
        match (indoors, &self.observer.filter) {
            (Some(indoors), filter) if is_news || filter.is_none() => {
                self.observer.read(indoors.celsius())
            }
            (None, Some(_)) => self.observer.lose_sight(),
            _ => {}
        }
    }

    /// Every start counts against the allowance, whichever plan made it.
    pub fn count_start(&mut self, way: Direction) {
        if let Some(pulses) = &mut self.pulses[way] {
            pulses.allowance.spend();
        }
    }

    /// Drops the rhythm of the pulses, when there is something new to do.
    pub fn start_afresh(&mut self, way: Direction) {
        (self.steering, self.ripple) = (Some(way), [0.0; BODY]);
        self.envelope = Envelope::default();
        if let Some(pulses) = &mut self.pulses[way] {
            pulses.debt = 0.0;
        }
    }

    pub fn plan(&mut self, outlook: &Outlook) -> Option<Course> {
        let (way, filter) = (self.steering?, self.observer.filter.as_ref()?);
        let (pulses, body) = (self.pulses[way].as_mut()?, filter.body());
        let body = std::array::from_fn(|part| body[part] - self.ripple[part]);
        pulses.duty = planner::best_duty(&Situation {
            estimate: &filter.estimate,
            loads: filter.loads,
            body,
            outdoors: self.observer.outdoors,
            hour: self.hour,
            way,
            legs: &outlook.legs(way, self.at),
            last_duty: pulses.duty,
        });
        let past = |part: f64, target: Temperature| sign(way) * (part - target.celsius());
        let (target, best) = (outlook.target(way, self.at)?, outlook.best(way, self.at)?);
        let reading = filter.estimate[SENSOR];
        pulses.duty =
            (self.envelope).overrule(pulses.duty, -past(reading, target), past(reading, best));
        let excess = past(body[AIR], target);
        let is_ahead = (pulses.duty > NEGLIGIBLE_DUTY && excess > CLEARLY_PAST)
            || (pulses.duty > 1.0 - NEGLIGIBLE_DUTY && excess > -HARDLY_SHORT);
        self.percent = in_percent(pulses.duty, self.percent);
        Some(Course {
            percent: self.percent,
            way,
            duty: pulses.duty,
            preparing: outlook.next_rise(way, self.at).filter(|_| is_ahead),
        })
    }

    /// How long to stay as it is; `None` for as long as the duty stands.
    pub fn time_to_switch(&self, is_on: bool) -> Option<Duration> {
        let hours = self.pulses[self.steering?].as_ref()?.hours_to_switch(is_on);
        // Whole seconds, so that a wait cannot shrink towards nothing for ever.
        (hours < 24.0).then(|| Duration::from_secs((hours * 3600.0).round() as u64))
    }

    pub fn may_join_a_run(&self) -> bool {
        self.steering
            .and_then(|way| self.pulses[way].as_ref())
            .is_some_and(Pulses::may_join)
    }

    fn pass(&mut self, hours: f64, hour: f64) {
        let physics = self.observer.pass(hours, hour);
        self.envelope.pass(hours);
        let mut uneven = Forces::default();
        for way in Direction::BOTH {
            let Some(pulses) = &mut self.pulses[way] else {
                continue;
            };
            let owed = pulses.debt;
            pulses.pass(hours, self.observer.surroundings.drive[way]);
            uneven.drive[way] = if self.steering == Some(way) {
                (owed - pulses.debt) / hours
            } else {
                0.0
            };
        }
        self.ripple = physics.map_or([0.0; BODY], |physics| physics.next(&self.ripple, &uneven));
    }
}

/// In fives, and as `told` before unless that is over ten out, so that the state is not published anew
/// for each plan. Only a duty that is as good as off or on is told as that.
fn in_percent(duty: f64, told: u8) -> u8 {
    let is_partial = |percent| (1..100).contains(&percent);
    let percent = match duty {
        ..NEGLIGIBLE_DUTY => 0,
        _ if duty > 1.0 - NEGLIGIBLE_DUTY => 100,
        _ => (5 * (20.0 * duty).round() as u8).clamp(5, 95),
    };
    let stands = is_partial(percent) && is_partial(told) && percent.abs_diff(told) <= 10;
    if stands { told } else { percent }
}

fn first_stage<'a>(room: &Room, house: &'a House, way: Direction) -> Option<&'a Relay> {
    house.relays.get(&room.equipment.stages[way].first()?.relay)
}

fn valve<'a>(room: &Room, house: &'a House) -> Option<&'a Relay> {
    house.relays.get(room.valve.as_ref()?)
}

/// What gives the room its heat: behind a valve it is the radiator or the floor, behind a damper
/// the air of the plant.
fn loads(room: &Room, house: &House) -> Loads {
    EachWay::from_fn(|way| {
        let stage = first_stage(room, house, way)?.load;
        let is_ducted = room.equipment.fan.is_some() || stage == Load::Furnace;
        Some(
            valve(room, house)
                .filter(|_| !is_ducted)
                .map_or(stage, |valve| valve.load),
        )
    })
}

fn pulses(room: &Room, house: &House, way: Direction) -> Option<Pulses> {
    let (stage, valve) = (first_stage(room, house, way)?, valve(room, house));
    let travel = room
        .plant
        .as_ref()
        .and_then(|id| house.plants.get(id))
        .map(|plant| plant.valve_time)
        .unwrap_or_default();
    let on = valve.map_or(stage.min_on, |valve| {
        stage.min_on.max(valve.min_on.saturating_sub(travel))
    });
    let off = valve.map_or(stage.min_off, |valve| {
        stage.min_off.max(valve.min_off + travel)
    });
    Some(Pulses {
        allowance: Allowance::of(valve.unwrap_or(stage).load),
        shortest: (on.div_duration_f64(HOUR), off.div_duration_f64(HOUR)),
        duty: 0.0,
        debt: 0.0,
    })
}
