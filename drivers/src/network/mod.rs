//! Devices that speak MQTT: what their messages mean, and what to tell them.
//!
//! Nothing here does I/O. Each dialect has a file, and this one chooses between them.

mod battery;
mod mqtt;
mod payload;
mod shelly;
mod tasmota;
mod topic;
mod trip;
mod zigbee;

use hearth_config::{NetworkContact, NetworkRelay, NetworkSensor, RelayDevice};
use jiff::Timestamp;

pub use battery::{contact_battery_is_low, sensor_battery_is_low};
pub use payload::Junk;
pub use topic::topic_matches;
pub use trip::read_trip;

use crate::Reading;

/// What a message says about a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Report<T> {
    Value(T),
    /// Whether the device itself is there.
    Online(bool),
    /// Whether the bridge that it speaks through is there.
    Bridge(bool),
}

/// `Ok(None)` if the message is about something else, or lacks the value.
pub type Heard<T> = Result<Option<Report<T>>, Junk>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    pub reading: Reading,
    /// When it was measured, if the message says.
    pub taken: Option<Timestamp>,
}

/// The filters to subscribe to, to hear this sensor.
pub fn sensor_topics(sensor: &NetworkSensor) -> Vec<String> {
    match sensor {
        NetworkSensor::Mqtt(sensor) => mqtt::sensor_topics(sensor),
        NetworkSensor::Zigbee { device, .. } => zigbee::topics(device).into(),
        NetworkSensor::Tasmota { device, .. } => tasmota::sensor_topics(device),
        NetworkSensor::Shelly {
            device,
            channel,
            sleeps,
        } => shelly::sensor_topics(device, *channel, *sleeps),
    }
}

/// The filters to subscribe to, to hear this relay.
pub fn relay_topics(relay: &RelayDevice) -> Vec<String> {
    match relay {
        RelayDevice::Mqtt(relay) => mqtt::relay_topics(relay),
        RelayDevice::Zigbee { device, .. } => zigbee::topics(device).into(),
        RelayDevice::Tasmota { device, channel } => tasmota::relay_topics(device, *channel),
        RelayDevice::Shelly { device, channel } => shelly::relay_topics(device, *channel),
    }
}

/// The filters to subscribe to, to hear this contact.
pub fn contact_topics(contact: &NetworkContact) -> Vec<String> {
    match contact {
        NetworkContact::Mqtt(contact) => mqtt::contact_topics(contact),
        NetworkContact::Zigbee(device) => zigbee::topics(device).into(),
    }
}

/// A probe's report of its own failure is [`Junk`] that [says so](Junk::is_failure).
pub fn read_sensor(sensor: &NetworkSensor, topic: &str, payload: &str) -> Heard<Sample> {
    match sensor {
        NetworkSensor::Mqtt(sensor) => mqtt::read_sensor(sensor, topic, payload),
        NetworkSensor::Zigbee {
            device,
            field,
            endpoint,
        } => zigbee::read(device, topic, payload, |message| {
            zigbee::sample(message, field, endpoint.as_deref())
        }),
        NetworkSensor::Tasmota { device, probe } => {
            tasmota::read_sensor(device, probe.as_deref(), topic, payload)
        }
        NetworkSensor::Shelly {
            device,
            channel,
            sleeps,
        } => shelly::read_sensor(device, *channel, *sleeps, topic, payload),
    }
}

/// Whether the device is set to show °F, while [`read_sensor`] has taken its reading as °C.
pub fn may_be_fahrenheit(sensor: &NetworkSensor, payload: &str) -> bool {
    matches!(sensor, NetworkSensor::Zigbee { .. }) && zigbee::may_be_fahrenheit(payload)
}

/// The topic and payload that ask for a reading, if the sensor must be asked and can answer.
pub fn sensor_request(sensor: &NetworkSensor) -> Option<(String, String)> {
    match sensor {
        NetworkSensor::Shelly {
            device,
            channel,
            sleeps,
        } => (!sleeps).then(|| shelly::request(device, *channel)),
        NetworkSensor::Mqtt(_) | NetworkSensor::Zigbee { .. } | NetworkSensor::Tasmota { .. } => {
            None
        }
    }
}

/// The value is the device's own "on", before `invert` applies.
pub fn read_relay(relay: &RelayDevice, topic: &str, payload: &str) -> Heard<bool> {
    match relay {
        RelayDevice::Mqtt(relay) => mqtt::read_relay(relay, topic, payload),
        RelayDevice::Zigbee { device, endpoint } => {
            zigbee::read(device, topic, payload, |message| {
                zigbee::closed(message, endpoint.as_deref())
            })
        }
        RelayDevice::Tasmota { device, channel } => {
            tasmota::read_relay(device, *channel, topic, payload)
        }
        RelayDevice::Shelly { device, channel } => {
            shelly::read_relay(device, *channel, topic, payload)
        }
    }
}

/// If the message refuses a command: the state that was asked for, before `invert` applies.
/// [`read_relay`] gives the device's reason, as [`Junk`].
pub fn read_refusal(relay: &RelayDevice, topic: &str, payload: &str) -> Option<bool> {
    match relay {
        RelayDevice::Shelly { device, channel } => {
            shelly::refused(device, *channel, topic, payload)
        }
        RelayDevice::Mqtt(_) | RelayDevice::Zigbee { .. } | RelayDevice::Tasmota { .. } => None,
    }
}

/// The value is whether the window is open.
pub fn read_contact(contact: &NetworkContact, topic: &str, payload: &str) -> Heard<bool> {
    match contact {
        NetworkContact::Mqtt(contact) => mqtt::read_contact(contact, topic, payload),
        NetworkContact::Zigbee(device) => zigbee::read(device, topic, payload, zigbee::open),
    }
}

/// The topics and payloads that switch the load, in order: the last does the switching. None may be
/// retained.
pub fn command(relay: &NetworkRelay, invert: bool, on: bool) -> Vec<(String, String)> {
    let closed = on != invert;
    // A timer sent with the load's "off" would switch it on.
    let lease = relay.lease.filter(|_| on);
    match &relay.device {
        RelayDevice::Mqtt(relay) => mqtt::command(relay, closed),
        RelayDevice::Zigbee { device, endpoint } => {
            zigbee::command(device, endpoint.as_deref(), closed)
        }
        RelayDevice::Tasmota { device, channel } => {
            tasmota::command(device, *channel, closed, lease)
        }
        RelayDevice::Shelly { device, channel } => shelly::command(device, *channel, closed, lease),
    }
}
