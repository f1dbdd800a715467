//! Devices that speak MQTT: what their messages mean, and what to tell them.
//!
//! Nothing here does I/O. Each dialect has a file, and this one chooses between them.

mod mqtt;
mod payload;
mod topic;

use hearth_config::{NetworkSensor, RelayDevice};
use jiff::Timestamp;

pub use payload::Junk;
pub use topic::topic_matches;

use crate::Reading;

/// What a message says about a sensor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SensorReport {
    Reading {
        reading: Reading,
        /// When it was measured, if the message says.
        taken: Option<Timestamp>,
    },
    Online(bool),
}

/// What a message says about a relay.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelayReport {
    /// The device's own "on", before `invert` applies.
    Closed(bool),
    Online(bool),
}

/// The filters to subscribe to, to hear this sensor.
pub fn sensor_topics(sensor: &NetworkSensor) -> Vec<String> {
    match sensor {
        NetworkSensor::Mqtt(sensor) => mqtt::sensor_topics(sensor),
    }
}

/// The filters to subscribe to, to hear this relay.
pub fn relay_topics(relay: &RelayDevice) -> Vec<String> {
    match relay {
        RelayDevice::Mqtt(relay) => mqtt::relay_topics(relay),
    }
}

/// `Ok(None)` if the message is not about this sensor, or holds no temperature.
pub fn read_sensor(
    sensor: &NetworkSensor,
    topic: &str,
    payload: &str,
) -> Result<Option<SensorReport>, Junk> {
    match sensor {
        NetworkSensor::Mqtt(sensor) => mqtt::read_sensor(sensor, topic, payload),
    }
}

/// `Ok(None)` if the message is not about this relay, or holds no state.
pub fn read_relay(
    relay: &RelayDevice,
    topic: &str,
    payload: &str,
) -> Result<Option<RelayReport>, Junk> {
    match relay {
        RelayDevice::Mqtt(relay) => mqtt::read_relay(relay, topic, payload),
    }
}

/// The topics and payloads that switch the device, in order. None may be retained.
pub fn command(relay: &RelayDevice, closed: bool) -> Vec<(String, String)> {
    match relay {
        RelayDevice::Mqtt(relay) => mqtt::command(relay, closed),
    }
}
