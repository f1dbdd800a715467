use std::{fmt, sync::Arc, time::Duration};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::{Aim, Delta, Direction, Equipment, Id, Temperature};

#[derive(Debug, Clone, PartialEq)]
pub struct Room {
    pub name: String,
    /// Never empty.
    pub sensors: Vec<Id>,
    pub combine: Combine,
    /// The room's own equipment, or its plant's.
    pub equipment: Arc<Equipment>,
    pub plant: Option<Id>,
    /// Only with a plant.
    pub valve: Option<Id>,
    pub mode: Mode,
    pub target: Temperature,
    pub target_low: Temperature,
    pub target_high: Temperature,
    pub min_target: Temperature,
    pub max_target: Temperature,
    pub control: Control,
    pub tolerance: Delta,
    /// `None` also where the room cannot heat.
    pub frost: Option<Temperature>,
    pub limits: Vec<Limit>,
    /// The built-in limit on the room's own temperature, unless a `max` names one of its sensors.
    pub ceiling: Option<Temperature>,
    /// From 0 to 1.
    pub fallback_duty: f64,
    pub windows: Vec<Id>,
    pub window_delay: Duration,
    /// None is named `none`, and no two differ only in case.
    pub presets: IndexMap<Id, Aim>,
    pub schedule: Option<Id>,
    pub priority: i32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Control {
    #[default]
    Hysteresis,
    Adaptive,
}

/// At least one of `min` and `max` is there.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Limit {
    pub sensor: Id,
    pub min: Option<Temperature>,
    pub max: Option<Temperature>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Combine {
    #[default]
    First,
    Mean,
    Min,
    Max,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Off,
    Heat,
    Cool,
    HeatCool,
}

impl Mode {
    pub const ALL: [Self; 4] = [Self::Off, Self::Heat, Self::Cool, Self::HeatCool];

    /// The word in the house file and on MQTT.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Heat => "heat",
            Self::Cool => "cool",
            Self::HeatCool => "heat_cool",
        }
    }

    pub fn heats(self) -> bool {
        matches!(self, Self::Heat | Self::HeatCool)
    }

    pub fn cools(self) -> bool {
        matches!(self, Self::Cool | Self::HeatCool)
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Room {
    /// Whether the room has the equipment for `mode`.
    pub fn allows(&self, mode: Mode) -> bool {
        (!mode.heats() || self.equipment.can(Direction::Heat))
            && (!mode.cools() || self.equipment.can(Direction::Cool))
    }

    /// The direction that a single target applies to, unless the mode says otherwise.
    pub fn usual_direction(&self) -> Direction {
        if self.allows(Mode::Heat) {
            Direction::Heat
        } else {
            Direction::Cool
        }
    }
}

/// How far under and over its target a room may go to save money.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Flex {
    pub under: Delta,
    pub over: Delta,
}
