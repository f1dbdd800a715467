//! What a room's agent believes.

use std::time::Duration;

use bdi::Belief;
use hearth_config::{Delta, Direction, House, Id, Relay, Room, Temperature};

use crate::{Sensed, Setpoint, guard::HvacStatus};

const FALLBACK_PERIOD: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Indoors(pub Sensed);

/// The room has waited long enough for its first reading.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Overdue(pub bool);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Outdoors(pub Sensed);

/// A window that has been open for `window_delay`, or closed for less.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct OpenWindow(pub Option<Id>);

/// What the house file says of how to run the room.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Habits {
    pub room: Id,
    pub plant: Option<Id>,
    pub tolerance: Delta,
    pub frost: Option<Temperature>,
    pub fallback: Option<Pulse>,
    pub priority: i32,
    /// The distances from the target at which a stage joins. No other is worth a message.
    pub gaps: Vec<Delta>,
}

/// What the agent has set out to do. This is also the memory of the hysteresis.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Effort {
    None,
    /// To heat the room up to its frost line.
    Thaw(Temperature),
    /// To run until the room is at this target.
    Seek(Direction, Temperature),
    /// One pulse of those that hold the room at this target.
    Keep(Direction, Temperature),
    /// One pulse of heat without a sensor.
    Blind,
}

/// The way that adaptive control last held the room.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Season(pub Direction);

/// The model's predictions have stopped holding.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Doubted(pub bool);

impl Belief for Season {}
impl Belief for Doubted {}
impl Belief for Indoors {}
impl Belief for Overdue {}
impl Belief for Outdoors {}
impl Belief for OpenWindow {}
impl Belief for Habits {}
impl Belief for Effort {}
impl Belief for Setpoint {}
impl Belief for HvacStatus {}

impl Habits {
    pub fn of(id: &Id, room: &Room, house: &House) -> Self {
        let stages = &room.equipment.stages;
        let heater = stages
            .heat
            .first()
            .and_then(|stage| house.relays.get(&stage.relay));
        Self {
            room: id.clone(),
            plant: room.plant.clone(),
            tolerance: room.tolerance,
            frost: room.frost,
            fallback: heater.and_then(|heater| Pulse::with_duty(room.fallback_duty, heater)),
            priority: room.priority,
            gaps: stages
                .heat
                .iter()
                .chain(&stages.cool)
                .filter_map(|stage| stage.gap)
                .collect(),
        }
    }
}

impl Effort {
    pub fn direction(self) -> Option<Direction> {
        self.goal()
            .map(|(way, _)| way)
            .or((self == Self::Blind).then_some(Direction::Heat))
    }

    pub fn goal(self) -> Option<(Direction, Temperature)> {
        match self {
            Self::None | Self::Blind => None,
            Self::Thaw(frost) => Some((Direction::Heat, frost)),
            Self::Seek(way, target) | Self::Keep(way, target) => Some((way, target)),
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
