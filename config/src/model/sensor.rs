use std::{ops::RangeInclusive, time::Duration};

use crate::{Delta, Temperature, Units};

#[derive(Debug, Clone, PartialEq)]
pub struct Sensor {
    pub source: SensorSource,
    pub offset: Delta,
    /// What the device may report, before `offset` is added.
    pub range: RangeInclusive<Temperature>,
    pub timeout: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SensorSource {
    Wired(WiredSensor),
    Network(NetworkSensor),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WiredSensor {
    pub probe: Probe,
    pub interval: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Probe {
    I2c { chip: Chip, bus: u8, address: u8 },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chip {
    Tmp102,
    Lm75,
}

#[derive(Debug, Clone, PartialEq)]
pub enum NetworkSensor {
    Mqtt(MqttSensor),
}

#[derive(Debug, Clone, PartialEq)]
pub struct MqttSensor {
    /// May hold wildcards.
    pub topic: String,
    /// A dotted path into JSON. `None` for a bare number.
    pub field: Option<String>,
    /// Dotted paths, and the values that a message must have there to be this sensor's.
    pub matches: Vec<(String, serde_json::Value)>,
    pub unit: Units,
    pub availability_topic: Option<String>,
}
