//! Describing the house, its rooms, tanks, plants and boilers to Home Assistant, each as one device of MQTT
//! discovery.
//!
//! Names and presets travel only as JSON strings. No template holds text from the house file.

mod boiler;
mod room;

use std::fmt::Write;

use hearth_config::{Config, House, Id};
use serde_json::{Value, json};

pub(super) use self::{boiler::boiler_configs, room::config};
use super::topics;
use crate::gateway::{Publication, usage::Subject};

/// Where Home Assistant says `online` when it starts.
pub const BIRTH_TOPIC: &str = "homeassistant/status";
const DEVICES: &str = "homeassistant/device/";

/// Home Assistant's recorder keeps no attributes over 16 KiB, so the list and its texts are cut.
const PROBLEM_LIST: &str = "{\"problems\": [{% for it in (value_json[:20] if value else []) %}\
    {{ dict(it, text=it.text | truncate(500, true, '…', 0)) | tojson }}\
    {{ '' if loop.last else ',' }}{% endfor %}]}";

pub(super) fn is_birth(topic: &str, payload: &[u8]) -> bool {
    topic == BIRTH_TOPIC && payload.trim_ascii().eq_ignore_ascii_case(b"online")
}

pub fn topic(house: &House, room: &Id) -> String {
    format!("{DEVICES}{}/config", device_id(house, room))
}

pub fn house_topic(house: &House) -> String {
    format!("{DEVICES}{}/config", house_id(house))
}

pub(super) fn is_config(topic: &str) -> bool {
    topic.starts_with(DEVICES) && topic.ends_with("/config")
}

pub fn plant_topic(house: &House, plant: &Id) -> String {
    format!("{DEVICES}{}/config", plant_id(house, plant))
}

pub(in crate::gateway) fn boiler_topic(house: &House, boiler: &Id) -> String {
    format!("{DEVICES}{}/config", boiler_id(house, boiler))
}

pub(super) fn plant_config(house: &Config, plant: &Id, meter: Meter<'_>) -> Publication {
    let (id, mut components) = (plant_id(house, plant), json!({}));
    meter.add_to(&mut components, house, &id);
    describe(house, &id, &meter.subject.name, "Plant", components)
}

/// The sensors of a room's or a plant's usage.
#[derive(Clone, Copy)]
pub(super) struct Meter<'a> {
    pub subject: &'a Subject,
    /// Home Assistant may still have its `energy`.
    pub had_power: bool,
    /// Home Assistant may still have its `cost`.
    pub had_tariff: bool,
}

impl Meter<'_> {
    fn add_to(self, components: &mut Value, house: &Config, device: &str) {
        let sensor = |entity: &str, name, class, key, unit| {
            json!({
                "platform": "sensor",
                "unique_id": format!("{device}_{entity}"),
                "name": name,
                "device_class": class,
                "state_class": "total_increasing",
                "unit_of_measurement": unit,
                "state_topic": topics::usage_topic(house, self.subject),
                "value_template": field(key),
            })
        };
        components["hours"] = sensor("hours", "Run time", "duration", "hours", "h");
        if self.subject.has_power() {
            components["energy"] = sensor("energy", "Energy", "energy", "kwh", "kWh");
        } else if self.had_power {
            components["energy"] = json!({ "platform": "sensor" });
        }
        if let Some(tariff) = house.tariff.as_ref().filter(|_| self.subject.has_power()) {
            components["cost"] = sensor("cost", "Cost", "monetary", "cost", &tariff.currency);
            // A negative price makes it fall.
            components["cost"]["state_class"] = "total".into();
        } else if self.had_power && self.had_tariff {
            components["cost"] = json!({ "platform": "sensor" });
        }
    }
}

/// The device that holds the list of problems, and the price.
pub(super) fn house_config(house: &Config, had_tariff: bool) -> Publication {
    let (id, list) = (house_id(house), topics::problems_topic(house));
    let mut components = json!({
        "problem": {
            "platform": "binary_sensor",
            "unique_id": format!("{id}_problem"),
            "name": "Problem",
            "device_class": "problem",
            "state_topic": list,
            "value_template": template("'ON' if value_json else 'OFF'", "None"),
        },
        "problems": {
            "platform": "sensor",
            "unique_id": format!("{id}_problems"),
            "name": "Problems",
            "icon": "mdi:alert-outline",
            "state_class": "measurement",
            "state_topic": list,
            "value_template": template("value_json | count", "None"),
            "json_attributes_topic": list,
            "json_attributes_template": PROBLEM_LIST,
        },
    });
    if let Some(tariff) = &house.tariff {
        components["price"] = json!({
            "platform": "sensor",
            "unique_id": format!("{id}_price"),
            "name": "Price",
            "icon": "mdi:cash",
            "state_class": "measurement",
            "unit_of_measurement": format!("{}/kWh", tariff.currency),
            "state_topic": topics::tariff_topic(house),
            "value_template": field("price"),
            "json_attributes_topic": topics::tariff_topic(house),
            "json_attributes_template": attributes(&["known_until"]),
        });
    } else if had_tariff {
        components["price"] = json!({ "platform": "sensor" });
    }
    let name = match house.broker.base_topic.as_str() {
        "hearth" => "Hearth".into(),
        base => format!("Hearth {base}"),
    };
    describe(house, &id, &name, "House", components)
}

fn describe(house: &House, id: &str, name: &str, model: &str, components: Value) -> Publication {
    let version = env!("CARGO_PKG_VERSION");
    let payload = json!({
        "device": {
            "identifiers": [id],
            "name": name,
            "manufacturer": "Hearth",
            "model": model,
            "sw_version": version,
        },
        "origin": { "name": "Hearth", "sw_version": version },
        // A room with a lost sensor stays available, or it could not be turned off.
        "availability_topic": topics::last_will(house).topic,
        "qos": 1,
        "components": components,
    });
    Publication::retained(format!("{DEVICES}{id}/config"), payload.to_string())
}

/// The base has its `_` escaped, so no two houses or rooms on a broker share an id.
fn house_id(house: &House) -> String {
    format!("hearth_{}", escape(&house.broker.base_topic, false))
}

fn device_id(house: &House, room: &Id) -> String {
    format!("{}_{}", house_id(house), escape(room.as_str(), true))
}

/// No escaped text holds `-p`, so this is no room's id.
fn plant_id(house: &House, plant: &Id) -> String {
    format!("{}-plant_{}", house_id(house), escape(plant.as_str(), true))
}

/// No escaped text holds `-bo` either.
fn boiler_id(house: &House, boiler: &Id) -> String {
    format!(
        "{}-boiler_{}",
        house_id(house),
        escape(boiler.as_str(), true)
    )
}

/// Home Assistant allows only ASCII letters, digits, `_` and `-` in an id. Other bytes become `-`
/// and two hex digits.
fn escape(text: &str, keeps_underscore: bool) -> String {
    let mut id = String::new();
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() || (byte == b'_' && keeps_underscore) {
            id.push(byte.into());
        } else {
            let _ = write!(id, "-{byte:02x}");
        }
    }
    id
}

fn field(key: &str) -> String {
    template(&format!("value_json.{key}"), "None")
}

fn attributes(keys: &[&str]) -> String {
    let pairs: Vec<_> = keys
        .iter()
        .map(|key| format!("'{key}': value_json.{key}"))
        .collect();
    template(&format!("{{{}}} | tojson", pairs.join(", ")), "'{}'")
}

/// A removed room's state is emptied, and may reach its entities before they have gone.
fn template(expression: &str, when_empty: &str) -> String {
    format!("{{{{ ({expression}) if value else {when_empty} }}}}")
}
