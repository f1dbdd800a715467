//! Thermometers and relays: one file a chip, board or MQTT dialect.

use hearth_config::Temperature;

/// What a thermometer measured, before its `offset` and `range` apply.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Reading {
    pub temperature: Temperature,
    /// Relative humidity, from 0 to 100.
    pub humidity: Option<f64>,
}
