//! What a room's agent believes.

use std::time::Duration;

use bdi::Belief;
use hearth_config::{Delta, Relay, Room, Temperature};

use crate::{
    Direction, Sensed, Setpoint,
    guard::{Hold, HvacStatus},
};

const FALLBACK_PERIOD: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Indoors(pub Sensed);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Outdoors(pub Sensed);

/// What the house file says of how to run the room.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Habits {
    pub tolerance: Delta,
    pub frost: Option<Temperature>,
    pub fallback: Option<Pulse>,
}

/// The way it has set out to move the temperature. This is the memory of the hysteresis.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Seeking(pub Option<Direction>);

/// Why the guard has not done what the agent last asked.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct HeldBack(pub Option<Hold>);

impl Belief for Indoors {}
impl Belief for Outdoors {}
impl Belief for Habits {}
impl Belief for Seeking {}
impl Belief for HeldBack {}
impl Belief for Setpoint {}
impl Belief for HvacStatus {}

impl Habits {
    pub fn of(room: &Room, heater: Option<&Relay>) -> Self {
        Self {
            tolerance: room.tolerance,
            frost: room.frost,
            fallback: heater.and_then(|heater| Pulse::with_duty(room.fallback_duty, heater)),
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
    /// Where half an hour's share would break a minimum time, the cycle grows and the share stays.
    fn with_duty(duty: f64, heater: &Relay) -> Option<Self> {
        let holding = |least: Duration, share: f64| {
            Duration::try_from_secs_f64(least.as_secs_f64() / share).unwrap_or_default()
        };
        let period = FALLBACK_PERIOD
            .max(holding(heater.min_on, duty))
            .max(holding(heater.min_off, 1.0 - duty));
        let on = Duration::from_secs((period.as_secs_f64() * duty).round() as u64);
        (!on.is_zero()).then(|| Self {
            duty,
            on,
            off: period.saturating_sub(on),
        })
    }
}
