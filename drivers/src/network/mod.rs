//! Devices that speak MQTT: decoding their messages, and encoding their commands.
//!
//! Nothing here does I/O. A dialect is one file that implements `Device`, and `Relay` for its
//! relays. This file picks the dialect, and documents each method on the function that calls it.
//! `steered` does the same for thermostats and boilers.

mod ems_esp;
mod esphome;
mod meter;
mod mqtt;
mod mqtt_boiler;
mod mqtt_thermostat;
mod otgw;
mod payload;
mod shelly;
mod steered;
mod tasmota;
mod tasmota_ir;
mod topic;
mod zigbee;
mod zigbee_thermostat;

use std::time::Duration;

use hearth_config::{NetworkContact, NetworkRelay, NetworkSensor, RelayDevice};
use jiff::Timestamp;
use serde_json::Value;

pub use meter::read_meter;
pub use payload::{Junk, read_field};
pub use steered::*;
pub use topic::topic_matches;

use self::steered::{Boiler, Thermostat};
use crate::Reading;

/// What a message says about a device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Report<T> {
    Value(T),
    /// Whether the device itself is online.
    Online(bool),
    /// Whether the device's bridge, such as Zigbee2MQTT, is online.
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

/// What a dialect provides for each kind of device. `T` is the value that the device reports.
trait Device<T> {
    fn topics(&self) -> Vec<String>;

    fn read(&self, topic: &str, message: &Value) -> Heard<T>;

    fn battery_is_low(&self, _topic: &str, _message: &Value) -> Option<bool> {
        None
    }

    fn request(&self) -> Option<(String, String)> {
        None
    }
}

/// What a dialect adds for a relay. `closed` is the state of the contacts, after `invert`.
trait Relay: Device<bool> {
    fn command(&self, closed: bool, lease: Option<Duration>) -> Vec<(String, String)>;

    fn command_topics(&self) -> Vec<String>;

    fn trip(&self, _topic: &str, _message: &Value) -> Option<&'static str> {
        None
    }

    fn refusal(&self, _topic: &str, _message: &Value) -> Option<bool> {
        None
    }
}

fn sensor_dialect(sensor: &NetworkSensor) -> Box<dyn Device<Sample> + '_> {
    match sensor {
        NetworkSensor::Mqtt(sensor) => Box::new(sensor),
        NetworkSensor::Zigbee {
            device,
            field,
            endpoint,
        } => Box::new(zigbee::Sensor(device, field, endpoint.as_deref())),
        NetworkSensor::Tasmota { device, probe } => {
            Box::new(tasmota::Sensor(device, probe.as_deref()))
        }
        NetworkSensor::Shelly {
            device,
            channel,
            sleeps,
        } => Box::new(shelly::Sensor(device, *channel, *sleeps)),
    }
}

fn relay_dialect(relay: &RelayDevice) -> Box<dyn Relay + '_> {
    match relay {
        RelayDevice::Mqtt(relay) => Box::new(relay),
        RelayDevice::Zigbee { device, endpoint } => {
            Box::new(zigbee::Switch(device, endpoint.as_deref()))
        }
        RelayDevice::Tasmota { device, channel } => Box::new(tasmota::Switch(device, *channel)),
        RelayDevice::Shelly { device, channel } => Box::new(shelly::Switch(device, *channel)),
    }
}

fn contact_dialect(contact: &NetworkContact) -> Box<dyn Device<bool> + '_> {
    match contact {
        NetworkContact::Mqtt(contact) => Box::new(contact),
        NetworkContact::Zigbee(device) => Box::new(zigbee::Contact(device)),
    }
}

/// The topic filters that carry this sensor's messages.
pub fn sensor_topics(sensor: &NetworkSensor) -> Vec<String> {
    sensor_dialect(sensor).topics()
}

/// The topic filters that carry this relay's messages.
pub fn relay_topics(relay: &RelayDevice) -> Vec<String> {
    relay_dialect(relay).topics()
}

/// The topic filters that carry this contact's messages.
pub fn contact_topics(contact: &NetworkContact) -> Vec<String> {
    contact_dialect(contact).topics()
}

/// Decodes a sensor's message. A probe's report of its own failure is [`Junk::is_failure`].
pub fn read_sensor(sensor: &NetworkSensor, topic: &str, payload: &str) -> Heard<Sample> {
    sensor_dialect(sensor).read(topic, &payload::parse(payload))
}

/// Decodes a relay's message. The value is the device's own "on", before `invert` applies.
pub fn read_relay(relay: &RelayDevice, topic: &str, payload: &str) -> Heard<bool> {
    relay_dialect(relay).read(topic, &payload::parse(payload))
}

/// Decodes a contact's message. The value is whether the window is open.
pub fn read_contact(contact: &NetworkContact, topic: &str, payload: &str) -> Heard<bool> {
    contact_dialect(contact).read(topic, &payload::parse(payload))
}

/// Whether the sensor's battery is low. `None` if the message does not say.
pub fn sensor_battery_is_low(sensor: &NetworkSensor, topic: &str, text: &str) -> Option<bool> {
    let message = payload::parse_if_about_battery(topic, text)?;
    sensor_dialect(sensor).battery_is_low(topic, &message)
}

/// Whether the contact's battery is low. `None` if the message does not say.
pub fn contact_battery_is_low(contact: &NetworkContact, topic: &str, text: &str) -> Option<bool> {
    let message = payload::parse_if_about_battery(topic, text)?;
    contact_dialect(contact).battery_is_low(topic, &message)
}

/// Whether the device is set to show °F, while [`read_sensor`] has taken its reading as °C.
pub fn may_be_fahrenheit(sensor: &NetworkSensor, payload: &str) -> bool {
    matches!(sensor, NetworkSensor::Zigbee { .. }) && zigbee::may_be_fahrenheit(payload)
}

/// The topic and payload that ask for a reading, if the sensor must be asked and can answer.
pub fn sensor_request(sensor: &NetworkSensor) -> Option<(String, String)> {
    sensor_dialect(sensor).request()
}

/// If the message refuses a command: the state that was asked for, before `invert` applies.
/// [`read_relay`] gives the device's reason, as [`Junk`].
pub fn read_refusal(relay: &RelayDevice, topic: &str, payload: &str) -> Option<bool> {
    relay_dialect(relay).refusal(topic, &payload::parse(payload))
}

/// The protection that tripped the relay, such as `overpower`, if the message names one.
pub fn read_trip(relay: &RelayDevice, topic: &str, text: &str) -> Option<&'static str> {
    let relay = relay_dialect(relay);
    relay.topics().iter().find(|it| topic_matches(it, topic))?;
    relay.trip(topic, &payload::parse(text))
}

/// The topics and payloads that switch the load, in order: the last does the switching. None may be
/// retained.
pub fn command(relay: &NetworkRelay, invert: bool, on: bool) -> Vec<(String, String)> {
    // A timer sent with the load's "off" would switch it on.
    relay_dialect(&relay.device).command(on != invert, relay.lease.filter(|_| on))
}

/// The topics at or below which a message could switch this relay. A device obeys more topics than
/// the one that [`command`] uses.
pub fn command_topics(relay: &RelayDevice) -> Vec<String> {
    relay_dialect(relay).command_topics()
}
