//! A room as its owner sees it.

use std::collections::BTreeSet;

use hearth_config::Temperature;
use serde::Serialize;

use crate::{Learned, Setpoint};

#[derive(Debug, Clone, PartialEq)]
pub struct RoomView {
    pub setpoint: Setpoint,
    pub activity: Activity,
    pub temperature: Option<Temperature>,
    pub humidity: Option<f64>,
    /// Only in an adaptive room.
    pub learned: Option<Learned>,
    pub window_open: bool,
    pub alarms: BTreeSet<Alarm>,
    pub reason: String,
}

/// What the relays are doing, which may differ from what the agent wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Off,
    Idle,
    Heating,
    Cooling,
    Fan,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Alarm {
    SensorLost,
    Degraded,
    RelayFault,
    Frost,
    Limit,
    NoEffect,
    Storage,
}

impl Alarm {
    pub const ALL: [Self; 7] = [
        Self::SensorLost,
        Self::Degraded,
        Self::RelayFault,
        Self::Frost,
        Self::Limit,
        Self::NoEffect,
        Self::Storage,
    ];

    /// The word in a room's state.
    pub fn code(self) -> &'static str {
        match self {
            Self::SensorLost => "sensor_lost",
            Self::Degraded => "degraded",
            Self::RelayFault => "relay_fault",
            Self::Frost => "frost",
            Self::Limit => "limit",
            Self::NoEffect => "no_effect",
            Self::Storage => "storage",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::SensorLost => "the room has no sensor left",
            Self::Degraded => "one of the room's inputs is lost",
            Self::RelayFault => "a relay is out of reach, or does not do as it is told",
            Self::Frost => "the room is in danger of frost",
            Self::Limit => "a limit has been reached",
            Self::NoEffect => "the room has been heated for hours, and has not warmed",
            Self::Storage => "saved settings were lost, or new ones cannot be saved",
        }
    }
}
