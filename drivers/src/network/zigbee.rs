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
            // A unit chosen on the device changes only its display.
            temperature: payload::temperature(value, Units::Celsius)?,
            humidity: humidity.and_then(payload::humidity),
        },
        taken: message.get("last_seen").and_then(payload::timestamp),
    }))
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
