//! What a sensor or a contact says of its battery.

use hearth_config::{NetworkContact, NetworkSensor, ZigbeeDevice};
use serde_json::Value;

use super::{mqtt, payload, shelly, tasmota, topic_matches};

const LOW_PERCENT: f64 = 15.0;
/// A cell's level moves with its temperature, so a level just over the low one proves nothing.
const GOOD_PERCENT: f64 = 25.0;

/// `None` if the message does not settle it.
pub fn sensor_battery_is_low(sensor: &NetworkSensor, topic: &str, text: &str) -> Option<bool> {
    if !mentions_battery(topic, text) {
        return None;
    }
    let message = payload::parse(text);
    match sensor {
        NetworkSensor::Mqtt(sensor) if mqtt::is_from(sensor, &message) => {
            plain(&sensor.topic, topic, &message)
        }
        NetworkSensor::Mqtt(_) => None,
        NetworkSensor::Zigbee { device, .. } => zigbee(device, topic, &message),
        NetworkSensor::Tasmota { probe, .. } => {
            let (probe, _) = tasmota::find_probe(&message, probe.as_deref()).ok()??;
            level_is_low(payload::number(probe.get("Battery")?)?)
        }
        NetworkSensor::Shelly { device, .. } => {
            let supply = shelly::power_supply(device, topic, &message)?;
            // On USB with no cells, it reports 0%.
            match supply["external"]["present"] == true {
                true => Some(false),
                false => level_is_low(payload::number(&supply["battery"]["percent"])?),
            }
        }
    }
}

/// `None` if the message does not settle it.
pub fn contact_battery_is_low(contact: &NetworkContact, topic: &str, text: &str) -> Option<bool> {
    if !mentions_battery(topic, text) {
        return None;
    }
    let message = payload::parse(text);
    match contact {
        NetworkContact::Mqtt(contact) => plain(&contact.topic, topic, &message),
        NetworkContact::Zigbee(device) => zigbee(device, topic, &message),
    }
}

/// Where a first-generation Shelly gives its level, if `filter` is another of its `sensor` topics.
pub(super) fn first_shelly_topic(filter: &str) -> Option<String> {
    let (device, _) = filter.strip_prefix("shellies/")?.split_once("/sensor/")?;
    Some(format!("shellies/{device}/sensor/battery"))
}

/// Spares most messages a second parsing.
fn mentions_battery(topic: &str, text: &str) -> bool {
    topic.ends_with("/battery") || text.contains("battery") || text.contains("Battery")
}

fn zigbee(device: &ZigbeeDevice, topic: &str, message: &Value) -> Option<bool> {
    let percent = payload::number(&message["battery"]);
    verdict(message, percent).filter(|_| topic == device.topic())
}

fn plain(filter: &str, topic: &str, message: &Value) -> Option<bool> {
    if first_shelly_topic(filter).is_some_and(|own| topic_matches(&own, topic)) {
        return level_is_low(payload::number(message)?);
    }
    // From an unknown device, a fraction is likely volts and 1 a flag.
    let whole = payload::number(&message["battery"]).filter(|it| it.fract() == 0.0 && *it != 1.0);
    // rtl_433 gives a share from 0 to 1.
    let share = payload::number(&message["battery_ok"]).map(|share| share * 100.0);
    verdict(message, share.or(whole)).filter(|_| topic_matches(filter, topic))
}

/// The battery is low if either the device's own word or its level says so.
fn verdict(message: &Value, percent: Option<f64>) -> Option<bool> {
    let by_word = |key: &str| match payload::word(&message[key])?.as_str() {
        "low" => Some(true),
        "ok" | "medium" | "middle" | "high" => Some(false),
        _ => None,
    };
    let said = (message["battery_low"].as_bool())
        .or_else(|| by_word("battery_state"))
        .or_else(|| by_word("battery"));
    match (said, percent) {
        (Some(true), _) | (_, None) => said,
        (_, Some(percent)) => level_is_low(percent),
    }
}

fn level_is_low(percent: f64) -> Option<bool> {
    let is_low = (0.0..LOW_PERCENT).contains(&percent);
    (is_low || percent >= GOOD_PERCENT).then_some(is_low)
}
