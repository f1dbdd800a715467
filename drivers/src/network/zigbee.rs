//! Devices behind Zigbee2MQTT.

use hearth_config::{Units, ZigbeeDevice};
use serde_json::{Value, json};

use super::{Heard, Junk, Report, Sample, payload};
use crate::Reading;

pub(super) fn topics(device: &ZigbeeDevice) -> [String; 3] {
    let topic = device.topic();
    let availability = format!("{topic}/availability");
    let bridge = format!("{}/bridge/state", device.base_topic);
    [topic, availability, bridge]
}

pub(super) fn command(
    device: &ZigbeeDevice,
    endpoint: Option<&str>,
    closed: bool,
) -> Vec<(String, String)> {
    let state = json!({ key("state", endpoint): if closed { "ON" } else { "OFF" } });
    vec![(format!("{}/set", device.topic()), state.to_string())]
}

/// `value` finds what is wanted in a message on the device's own topic.
pub(super) fn read<T>(
    device: &ZigbeeDevice,
    topic: &str,
    text: &str,
    value: impl FnOnce(&Value) -> Result<Option<T>, Junk>,
) -> Heard<T> {
    let [own, availability, bridge] = topics(device);
    let message = payload::parse(text);
    // An empty message clears a retained one, as when a device is renamed.
    if message == "" {
        Ok(None)
    } else if topic == own {
        Ok(value(payload::object(&message)?)?.map(Report::Value))
    } else if topic == availability {
        Ok(Some(Report::Online(payload::online(&message)?)))
    } else if topic == bridge {
        Ok(Some(Report::Bridge(payload::online(&message)?)))
    } else {
        Ok(None)
    }
}

pub(super) fn sample(
    message: &Value,
    field: &str,
    endpoint: Option<&str>,
) -> Result<Option<Sample>, Junk> {
    let Some(value) = payload::find(message, &key(field, endpoint)) else {
        return Ok(None);
    };
    let humidity = message.get(key("humidity", endpoint));
    Ok(Some(Sample {
        reading: Reading {
            temperature: payload::temperature(value, unit(message))?,
            humidity: humidity.and_then(payload::humidity),
        },
        taken: message.get("last_seen").and_then(payload::timestamp),
    }))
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

pub(super) fn closed(message: &Value, endpoint: Option<&str>) -> Result<Option<bool>, Junk> {
    known(message, &key("state", endpoint))
        .map(payload::switch)
        .transpose()
}

/// `contact` is true while the magnet is near.
pub(super) fn open(message: &Value) -> Result<Option<bool>, Junk> {
    known(message, "contact")
        .map(|contact| payload::switch(contact).map(|touching| !touching))
        .transpose()
}

/// The bridge writes null for what the device has yet to report.
fn known<'a>(message: &'a Value, key: &str) -> Option<&'a Value> {
    message.get(key).filter(|value| !value.is_null())
}

fn key(property: &str, endpoint: Option<&str>) -> String {
    endpoint.map_or_else(|| property.into(), |end| format!("{property}_{end}"))
}
