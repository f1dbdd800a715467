//! A house as its installer knows it. Hearth sees it only as the text of a house file.
//!
//! Things refer to each other by their place in a list, which is also the number in their name.

mod draw;
mod edit;
mod text;

use super::{
    Ms,
    message::{Device, Tenths},
};

/// Every room's frost line, in degrees.
pub const FROST: i64 = 7;
/// A heat pump's compressor does not heat below this, in a house that has a sensor outdoors.
pub const OUTDOOR_MIN: i64 = -5;
/// How far a room with `flex` may drift under and over its target, in kelvin.
pub const FLEX: [f64; 2] = [0.5, 1.5];

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub rooms: Vec<Room>,
    pub circuits: Vec<Circuit>,
    pub relays: Vec<Relay>,
    pub sensors: Vec<Sensor>,
    pub power_limit: Option<i64>,
    pub has_rules: bool,
    pub has_tariff: bool,
    pub has_forecast: bool,
    pub has_meter: bool,
    /// Its owner also sets holidays, shifts and timed modes.
    pub has_holds: bool,
    timezone: &'static str,
    pub outdoor: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Heat,
    Cool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Wired,
    /// Plain MQTT, with no topic for its availability, nor for a relay's state.
    Mute,
    Mqtt,
    Zigbee,
    Tasmota,
    Shelly,
}

#[derive(Debug, Clone)]
pub struct Room {
    pub name: String,
    pub circuit: usize,
    pub valve: Option<usize>,
    pub sensors: Vec<usize>,
    pub limit: Option<Limit>,
    pub fallback_percent: i64,
    pub has_window: bool,
    pub priority: i64,
    target: i64,
    combine: &'static str,
    adaptive: bool,
    /// These two count only while the room is adaptive.
    flex: bool,
    learned_fallback: bool,
    scheduled: bool,
}

/// In degrees.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    pub sensor: usize,
    pub min: i64,
    pub max: i64,
}

/// A room's own equipment, or a plant's.
#[derive(Debug, Clone, Default)]
pub struct Circuit {
    /// A plant's name.
    pub plant: Option<String>,
    pub rooms: Vec<usize>,
    pub stages: Vec<Stage>,
    pub fan: Option<usize>,
    pub pump: Option<usize>,
    /// The valve, and the direction for which it is on.
    pub reversing: Option<(usize, Direction)>,
    pub overrun: Ms,
    pub changeover: Ms,
    pub valve_time: Ms,
    idle_open: bool,
    exercise: &'static str,
}

#[derive(Debug, Clone, Copy)]
pub struct Stage {
    pub relay: usize,
    /// `None` for a heat pump's compressor, which goes both directions.
    pub direction: Option<Direction>,
    pub needs_fan: bool,
    pub alone: bool,
    /// When it joins a heating run, as TOML.
    keys: &'static str,
}

#[derive(Debug, Clone)]
pub struct Relay {
    pub name: String,
    pub circuit: usize,
    pub link: Link,
    pub invert: bool,
    pub lease: Option<Ms>,
    pub refresh: Ms,
    pub min_on: Ms,
    pub min_off: Ms,
    pub watts: i64,
    load: &'static str,
}

#[derive(Debug, Clone)]
pub struct Sensor {
    pub name: String,
    pub link: Link,
    pub place: Place,
    pub every: Ms,
    pub timeout: Ms,
    /// A Tasmota in deep sleep, which says that it is offline after each report.
    pub sleeps: bool,
    /// A Shelly whose readings come only as answers.
    pub must_be_asked: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum Place {
    Air(usize),
    Floor(usize),
    Outdoors,
}

impl Plan {
    pub fn link_of(&self, device: Device) -> Link {
        match device {
            Device::Sensor(sensor) => self.sensors[sensor].link,
            Device::Relay(relay) => self.relays[relay].link,
        }
    }
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Heat, Self::Cool];

    pub fn opposite(self) -> Self {
        match self {
            Self::Heat => Self::Cool,
            Self::Cool => Self::Heat,
        }
    }
}

impl Link {
    /// Whether the device reports its availability and, for a relay, its state.
    pub fn reports(self) -> bool {
        !matches!(self, Self::Wired | Self::Mute)
    }
}

impl Room {
    pub fn has_flex(&self) -> bool {
        self.adaptive && self.flex
    }

    pub fn has_learned_fallback(&self) -> bool {
        self.adaptive && self.learned_fallback
    }

    pub fn may_heat_blind(&self) -> bool {
        self.fallback_percent > 0 || self.has_learned_fallback()
    }
}

impl Stage {
    pub fn is_backup(&self) -> bool {
        self.keys.contains("backup")
    }
}

impl Limit {
    /// How far a reading is from the bound that bars this direction.
    pub fn margin(self, value: Tenths, direction: Direction) -> Tenths {
        match direction {
            Direction::Heat => self.max * 10 - value,
            Direction::Cool => value - self.min * 10,
        }
    }
}

impl Circuit {
    /// Every circuit heats.
    pub fn cools(&self) -> bool {
        self.stages
            .iter()
            .any(|stage| stage.direction != Some(Direction::Heat))
    }

    /// The pump and the fan, as far as this stage needs them.
    pub fn supports(&self, stage: &Stage) -> impl Iterator<Item = usize> + use<> {
        self.pump
            .into_iter()
            .chain(self.fan.filter(|_| stage.needs_fan))
    }

    /// The direction that a stage works while the reversing valve's relay is on, or off.
    pub fn direction_of(&self, stage: &Stage, is_reversed: bool) -> Direction {
        match (stage.direction, self.reversing) {
            (Some(direction), _) => direction,
            (None, Some((_, on))) if !is_reversed => on.opposite(),
            (None, reversing) => reversing.map_or(Direction::Heat, |(_, on)| on),
        }
    }
}
