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

mod advice;
mod compat;
mod cost;
mod duty_plan;
mod envelope;
mod equipment;
mod filter;
mod flex;
mod horizon;
mod misses;
mod model;
mod observer;
mod outliers;
mod parameters;
mod planner;
mod pulses;
mod reporting;
mod response;
mod solver;
mod summary;
#[cfg(test)]
mod tests;
mod trust;
mod weather;

use std::time::Duration;

use bdi::Time;
use hearth_config::{Direction, House, PerDirection, Room, Temperature};

pub use self::{
    compat::*,
    duty_plan::DutyPlan,
    flex::{Drift, Flex},
    horizon::Horizon,
    observer::Surroundings,
    pulses::StartBudget,
    summary::{Learned, SavedModel},
    weather::Weather,
};
use self::{
    envelope::Envelope,
    equipment::{loads, pulses},
    model::{AIR, Inputs, STATES, Sky, State, sign},
    observer::{LONGEST_STEP, Observer},
    parameters::Parameters,
    planner::Planner,
    pulses::Pulses,
    weather::WeatherModel,
};

const HOUR: Duration = Duration::from_secs(3600);
/// A duty this near to 0 or 1 is as good as off or on.
const NEGLIGIBLE_DUTY: f64 = 0.02;

#[derive(Debug)]
pub struct RoomModel {
    observer: Observer,
    pulses: PerDirection<Option<Pulses>>,
    /// The direction in which the agent last began to hold the room.
    active: Option<Direction>,
    /// The part of the state that is due to pulsing instead of running evenly.
    ripple: State,
    planner: Planner,
    envelope: Envelope,
    weather: WeatherModel,
    flex: Option<Flex>,
    drift: Option<Drift>,
    /// The room's `tolerance`, in K.
    tolerance: f64,
    /// The least that the last plan should leave the room, mirrored for cooling.
    lowest: f64,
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
            planner: Planner::default(),
            envelope: Envelope::default(),
            weather: WeatherModel::default(),
            flex: None,
            drift: None,
            lowest: 0.0,
            tolerance: room.tolerance.kelvin(),
            percent: 0,
            hour: 0.0,
            at: now,
        }
    }

    pub fn configure(&mut self, room: &Room, house: &House) {
        if loads(room, house) != self.observer.loads {
            *self = Self {
                active: self.active,
                weather: std::mem::take(&mut self.weather),
                flex: self.flex.take(),
                ..Self::new(room, house, None, self.at)
            };
        }
        self.tolerance = room.tolerance.kelvin();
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
        let observer = &self.observer;
        observer.loads[direction].is_some()
            && summary::has_learned(observer.parameters(), observer.hours_learned, direction)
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
        let sky = self.sky(now, hour);
        for left in (1..=steps as u64).rev() {
            self.advance(hours / steps, hour - left as f64 * hours / steps, sky);
        }
        self.hour = hour;
        self.weather.observe(now, hour, surroundings.outdoors);
        self.observer.set_surroundings(surroundings);
    }

    /// Takes the room's temperature. `is_news` if a sensor has just reported it.
    pub fn feel(&mut self, indoors: Option<Temperature>, is_news: bool) {
        match (indoors, &self.observer.filter) {
            (Some(indoors), filter) if is_news || filter.is_none() => {
                self.observer.read(indoors.celsius())
            }
            (None, Some(_)) => self.observer.lose_readings(),
            _ => {}
        }
    }

    /// Takes the coming weather, in order and from now or earlier. The model heeds it as far as
    /// earlier forecasts came true. It also stands in while [`Surroundings::outdoors`] is `None`.
    pub fn set_forecast(&mut self, forecast: Vec<Weather>) {
        self.weather.forecast = forecast;
    }

    pub fn set_flex(&mut self, flex: Option<Flex>) {
        self.flex = flex;
    }

    /// What the last plan does to save money.
    pub fn drift(&self) -> Option<Drift> {
        self.drift
    }

    /// Lets [`plan`](Self::plan) go on with no reading, and returns the temperature that the model
    /// gives the room. It starts from the last reading if it trusted that, or else from `assumed`.
    pub fn run_blind(&mut self, assumed: Temperature) -> Option<Temperature> {
        self.observer.assume(assumed.celsius());
        Temperature::from_celsius(self.observer.blind.as_ref()?.estimate[AIR] - self.ripple[AIR])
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
        self.envelope.restart();
        if let Some(pulses) = &mut self.pulses[direction] {
            pulses.debt = 0.0;
        }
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

    /// With no reading, nothing would show a forecast wrong, so it may only add heat.
    fn sky(&self, now: Time, hour: f64) -> Sky {
        let sky = self.weather.sky(now, hour, self.observer.guess());
        match self.observer.filter {
            Some(_) => sky,
            None => Sky {
                guess_error: sky.guess_error.min(0.0),
                ..sky
            },
        }
    }

    fn advance(&mut self, hours: f64, hour: f64, sky: Sky) {
        let physics = self.observer.advance(hours, hour, sky);
        self.envelope.advance(hours);
        let mut uneven = Inputs::default();
        for direction in Direction::BOTH {
            let Some(pulses) = &mut self.pulses[direction] else {
                continue;
            };
            let owed = pulses.debt;
            let air = (self.observer.filter.as_ref()).map(|it| sign(direction) * it.estimate[AIR]);
            let drive = self.observer.surroundings.drive[direction];
            pulses.advance(hours, drive, air.map(|air| self.lowest - air));
            if self.active == Some(direction) {
                uneven.drive[direction] = (owed - pulses.debt) / hours;
            }
        }
        self.ripple = physics.map_or([0.0; STATES], |physics| physics.next(&self.ripple, &uneven));
    }
}
