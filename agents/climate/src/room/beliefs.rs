//! What a room's agent believes.

use std::time::Duration;

use bdi::{Belief, beliefs};
use hearth_config::{Config, Delta, Direction, Id, Relay, Room, Temperature};
use hearth_learning::Drift;

use crate::{Sensed, Setpoint, dispatch::HvacStatus};

const FALLBACK_PERIOD: Duration = Duration::from_secs(30 * 60);

beliefs! {
    pub(super) Indoors(pub Sensed),
    pub(super) Outdoors(pub Sensed),
    /// The room has waited long enough for its first reading.
    pub(super) Overdue(pub bool),
    /// A window that has been open for `window_delay`, or closed for less.
    pub(super) OpenWindow(pub Option<Id>),
    /// The direction in which adaptive control last held the room.
    pub(super) Season(pub Direction),
    /// What the last plan does to save money.
    pub(super) Drifting(pub Option<Drift>),
    /// The model's predictions have stopped matching the readings.
    pub(super) Unreliable(pub bool),
    /// With no reading, the temperature that the model gives the room, to half a degree.
    pub(super) Estimated(pub Temperature),
    /// A room with a learned fallback has no reading, and outdoors is at its target or above.
    pub(super) WarmOutdoors(pub bool),
    /// One of the room's thermostats is known to be open.
    pub(super) ValveOpen(pub bool),
}

/// What the house file says of how to run the room.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct RoomConfig {
    pub room: Id,
    pub plant: Option<Id>,
    pub tolerance: Delta,
    pub frost: Option<Temperature>,
    pub fallback: Option<Pulse>,
    pub priority: i32,
    pub cools_by_thermostat: bool,
    /// The shortfalls at which a stage joins. A call's `gap` is rounded to these, to save messages.
    pub gaps: Vec<Delta>,
}

/// The kind of control that is running the equipment now. It is also the hysteresis's state.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Effort {
    None,
    /// Heat the room up to this frost line.
    Frost(Temperature),
    /// Run until the room reaches this target.
    Hysteresis(Direction, Temperature),
    /// The on phase of the adaptive pulses that hold this target.
    Pwm(Direction, Temperature),
    /// Give the share of the output that holds this temperature.
    Modulating(Direction, Temperature),
    /// With no sensor: the on phase of `fallback_duty`, or a thermostat's own call.
    Fallback,
}

impl Belief for RoomConfig {}
impl Belief for Effort {}
impl Belief for Setpoint {}
impl Belief for HvacStatus {}

impl RoomConfig {
    pub fn of(id: &Id, room: &Room, house: &Config) -> Self {
        let stages = &room.equipment.stages;
        // Thermostats need no pulses: they have sensors of their own.
        let has_valves = house
            .valves_of(id)
            .any(|it| house.thermostats.contains_key(it));
        let heater = (stages.heat.iter()).find(|it| !house.thermostats.contains_key(&it.relay));
        let heater = heater
            .filter(|_| !has_valves)
            .and_then(|it| house.relays.get(&it.relay));
        // A valve, or a stage that stands in, may have a longer `min_on` than the first stage.
        let others = (stages.heat.iter().map(|it| &it.relay)).chain(house.valves_of(id));
        let min_on = others
            .filter_map(|it| Some(house.relays.get(it)?.min_on))
            .max();
        let pulse = |it: &Relay| Pulse::with_duty(room.fallback_duty, min_on?, it.min_off);
        let all_stages = stages.heat.iter().chain(&stages.cool);
        Self {
            room: id.clone(),
            plant: room.plant.clone(),
            tolerance: room.tolerance,
            frost: room.frost,
            fallback: heater.and_then(pulse),
            priority: room.priority,
            cools_by_thermostat: (house.thermostats_of(id)).any(|(_, it)| it.relays.cool.is_some()),
            gaps: all_stages.filter_map(|stage| stage.gap).collect(),
        }
    }
}

impl Effort {
    pub fn direction(self) -> Option<Direction> {
        let fallback = (self == Self::Fallback).then_some(Direction::Heat);
        self.goal().map(|(direction, _)| direction).or(fallback)
    }

    pub fn goal(self) -> Option<(Direction, Temperature)> {
        match self {
            Self::None | Self::Fallback => None,
            Self::Frost(frost) => Some((Direction::Heat, frost)),
            Self::Hysteresis(direction, target)
            | Self::Pwm(direction, target)
            | Self::Modulating(direction, target) => Some((direction, target)),
        }
    }
}

/// One cycle of heating without a sensor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Pulse {
    pub duty: f64,
    pub on: Duration,
    pub off: Duration,
}

impl Pulse {
    /// The duty, to a tenth of a percent.
    pub fn percent(self) -> f64 {
        (self.duty * 1000.0).round() / 10.0
    }

    /// If a 30-minute cycle would break a minimum time, the cycle grows and the duty is kept.
    fn with_duty(duty: f64, min_on: Duration, min_off: Duration) -> Option<Self> {
        let holding = |least: Duration, share: f64| {
            Duration::try_from_secs_f64(least.as_secs_f64() / share).unwrap_or_default()
        };
        let period = FALLBACK_PERIOD
            .max(holding(min_on, duty))
            .max(holding(min_off, 1.0 - duty));
        let on = Duration::from_secs((period.as_secs_f64() * duty).round() as u64);
        (!on.is_zero()).then(|| Self {
            duty,
            on,
            off: period.saturating_sub(on),
        })
    }
}
