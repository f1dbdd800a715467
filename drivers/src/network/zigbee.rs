//! Devices behind Zigbee2MQTT.

use std::time::Duration;

use hearth_config::{Units, ZigbeeDevice};
use serde_json::{Value, json};

use super::{Device, Heard, Junk, Relay, Report, Sample, payload};

/// The device, the field that holds its temperature, and the endpoint.
pub(super) struct Sensor<'a>(pub &'a ZigbeeDevice, pub &'a str, pub Option<&'a str>);
/// The device and the endpoint.
pub(super) struct Switch<'a>(pub &'a ZigbeeDevice, pub Option<&'a str>);
pub(super) struct Contact<'a>(pub &'a ZigbeeDevice);

impl Device<Sample> for Sensor<'_> {
    fn topics(&self) -> Vec<String> {
        topics(self.0).into()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<Sample> {
        let Self(device, field, endpoint) = *self;
        read(device, topic, message, || {
            let Some(value) = payload::find(message, &key(field, endpoint)) else {
                return Ok(None);
            };
            let humidity = message.get(key("humidity", endpoint));
            let sample = payload::sample(value, unit(message), humidity, message.get("last_seen"));
            sample.map(Some)
        })
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        battery_is_low(self.0, topic, message)
    }
}

impl Device<bool> for Contact<'_> {
    fn topics(&self) -> Vec<String> {
        topics(self.0).into()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        // `contact` is true while the magnet is near, which is while the window is closed.
        let open = || Ok(flag(message, "contact")?.map(|touching| !touching));
        read(self.0, topic, message, open)
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        battery_is_low(self.0, topic, message)
    }
}

impl Device<bool> for Switch<'_> {
    fn topics(&self) -> Vec<String> {
        topics(self.0).into()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        let closed = || flag(message, &key("state", self.1));
        read(self.0, topic, message, closed)
    }
}

impl Relay for Switch<'_> {
    fn command(&self, closed: bool, _: Option<Duration>) -> Vec<(String, String)> {
        let state = json!({ key("state", self.1): if closed { "ON" } else { "OFF" } });
        vec![(format!("{}/set", self.0.topic()), state.to_string())]
    }

    fn command_topics(&self) -> Vec<String> {
        command_topics(self.0)
    }
}

pub(super) fn command_topics(device: &ZigbeeDevice) -> Vec<String> {
    vec![device.topic(), format!("{}/bridge", device.base_topic)]
}

pub(super) fn topics(device: &ZigbeeDevice) -> [String; 3] {
    let topic = device.topic();
    let availability = format!("{topic}/availability");
    let bridge = format!("{}/bridge/state", device.base_topic);
    [topic, availability, bridge]
}

/// `value` decodes the message, if it is a JSON object on the device's own topic.
pub(super) fn read<T>(
    device: &ZigbeeDevice,
    topic: &str,
    message: &Value,
    value: impl FnOnce() -> Result<Option<T>, Junk>,
) -> Heard<T> {
    let [own, availability, bridge] = topics(device);
    // An empty message clears a retained one, as when a device is renamed.
    if message == "" {
        Ok(None)
    } else if topic == own {
        payload::object(message)?;
        Ok(value()?.map(Report::Value))
    } else if topic == availability {
        Ok(Some(Report::Online(payload::online(message)?)))
    } else if topic == bridge {
        Ok(Some(Report::Bridge(payload::online(message)?)))
    } else {
        Ok(None)
    }
}

/// On most devices `temperature_unit` changes only the display, but some converters for the Rti-Tek
/// STHZB send °F. They also send `vpd`, worked out from the true temperature, which shows the unit.
fn unit(message: &Value) -> Units {
    let number = |key| payload::number(message.get(key)?);
    let fits_fahrenheit = || {
        let (degrees, humidity, deficit) =
            (number("temperature")?, number("humidity")?, number("vpd")?);
        let error = |celsius| (vapour_pressure_deficit(celsius, humidity) - deficit).abs();
        Some(error((degrees - 32.0) / 1.8) < error(degrees))
    };
    match shows_fahrenheit(message) && fits_fahrenheit() == Some(true) {
        true => Units::Fahrenheit,
        false => Units::Celsius,
    }
}

/// In kPa, by Tetens's equation.
fn vapour_pressure_deficit(celsius: f64, humidity: f64) -> f64 {
    let saturated = 0.61078 * (17.27 * celsius / (celsius + 237.3)).exp();
    saturated * (100.0 - humidity) / 100.0
}

fn shows_fahrenheit(message: &Value) -> bool {
    let unit = message.get("temperature_unit").and_then(payload::word);
    matches!(unit.as_deref(), Some("fahrenheit" | "f" | "°f"))
}

pub(super) fn may_be_fahrenheit(text: &str) -> bool {
    let message = payload::parse(text);
    shows_fahrenheit(&message) && unit(&message) == Units::Celsius
}

pub(super) fn battery_is_low(device: &ZigbeeDevice, topic: &str, message: &Value) -> Option<bool> {
    let percent = payload::number(&message["battery"]);
    payload::battery_is_low(message, percent).filter(|_| topic == device.topic())
}

/// An on/off field. The bridge writes null for a field that the device has yet to report.
fn flag(message: &Value, key: &str) -> Result<Option<bool>, Junk> {
    let value = message.get(key).filter(|value| !value.is_null());
    value.map(payload::switch).transpose()
}

fn key(property: &str, endpoint: Option<&str>) -> String {
    endpoint.map_or_else(|| property.into(), |end| format!("{property}_{end}"))
}
