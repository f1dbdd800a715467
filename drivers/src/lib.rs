//! Thermometers and relays: one file a chip, board or MQTT dialect.

mod board;
mod chips;
mod expanders;
#[cfg(feature = "mock-hw")]
pub mod mock;
pub mod network;
pub mod physics;
mod survey;
mod wiring;

use hearth_config::Temperature;

pub use board::{Board, Bus, Fault, Input, Line, LinuxBoard, Pin};
pub use survey::{Finding, survey};
pub use wiring::{Notice, Wiring};

/// What a thermometer measured, before its `offset` and `range` apply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    pub temperature: Temperature,
    /// Relative humidity, from 0 to 100.
    pub humidity: Option<f64>,
}

impl Reading {
    /// No hygrometer is better than a tenth of a percent, and some formulas overshoot the scale.
    fn humid(temperature: Temperature, percent: f64) -> Self {
        Self {
            temperature,
            humidity: Some((percent.clamp(0.0, 100.0) * 10.0).round() / 10.0),
        }
    }
}
