//! Thermometers and relays: one file a chip, board or MQTT dialect.

mod board;
mod chips;
#[cfg(feature = "mock-hw")]
pub mod mock;
pub mod network;
mod wiring;

use hearth_config::Temperature;

pub use board::{Board, Bus, Fault, Line, LinuxBoard, Pin};
pub use wiring::{Notice, Wiring};

/// What a thermometer measured, before its `offset` and `range` apply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    pub temperature: Temperature,
    /// Relative humidity, from 0 to 100.
    pub humidity: Option<f64>,
}
