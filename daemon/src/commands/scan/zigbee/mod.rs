//! The devices in Zigbee2MQTT's `bridge/devices`, judged by what they expose.

mod thermostat;

use hearth_config::Units;
use serde_json::Value;

use super::{
    entry::{Entry, Finding, Section, words},
    network::{PREFIXES, items, json, latest},
};
use crate::adapters::mqtt::listener::Message;

const USUAL_BASE: &str = "zigbee2mqtt";
/// Bits of an expose's `access`.
const PUBLISHED: u64 = 1;
const SETTABLE: u64 = 2;
/// The temperatures of a place. Others are a device's own, or a setting.
const TEMPERATURES: [&str; 9] = [
    "temperature",
    "local_temperature",
    "room_temperature",
    "floor_temperature",
    "outdoor_temperature",
    "water_temperature",
    "external_temperature",
    "probe_temperature",
    "temperature_probe",
];

struct Device<'a> {
    base: &'a str,
    name: &'a str,
    definition: &'a Value,
}

pub(super) fn filters() -> Vec<String> {
    PREFIXES.map(|it| format!("{it}/bridge/devices")).into()
}

pub(super) fn findings(messages: &[Message], units: Units) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (base, message) in latest(messages, |topic| topic.strip_suffix("/bridge/devices")) {
        let list = json(message);
        if !list.is_array() {
            let remark = format!("{:?} does not hold a list of devices.", message.topic);
            findings.push(Finding::Unusable(remark));
        }
        let mut listed = Vec::from_iter(items(&list));
        listed.sort_by_key(|it| it["friendly_name"].as_str());
        for it in listed {
            let Some(name) = it["friendly_name"].as_str() else {
                continue;
            };
            let definition = &it["definition"];
            let found = Device {
                base,
                name,
                definition,
            }
            .findings(units);
            if it["disabled"] == true && !found.is_empty() {
                findings.push(Finding::Unusable(format!(
                    "{name:?} is disabled in Zigbee2MQTT."
                )));
            } else {
                findings.extend(found);
            }
        }
    }
    findings
}

impl<'a> Device<'a> {
    fn findings(&self, units: Units) -> Vec<Finding> {
        let mut findings = Vec::from_iter(thermostat::finding(self, units));
        let is_thermostat = !findings.is_empty();
        // A thermostat's switches are its settings.
        let relays = if is_thermostat {
            Vec::new()
        } else {
            self.relays()
        };
        let sensors = self.sensors(!relays.is_empty());
        let entries = sensors.chain(self.contact()).chain(relays);
        findings.extend(entries.map(Finding::from));
        findings
    }

    fn exposes(&self) -> impl Iterator<Item = &'a Value> + Clone + use<'a> {
        items(&self.definition["exposes"])
    }

    fn of_type(&self, kind: &'static str) -> impl Iterator<Item = &'a Value> + Clone + use<'a> {
        self.exposes().filter(move |it| it["type"] == kind)
    }

    /// `part` tells the entries of one device apart.
    fn entry(&self, section: Section, part: Option<&str>) -> Entry {
        let [vendor, model, description] =
            ["vendor", "model", "description"].map(|key| self.definition[key].as_str());
        let make = words([vendor, model]);
        Entry::new(section, "zigbee2mqtt", words([Some(self.name), part]))
            .comment(description.map_or(make.clone(), |it| format!("{make}: {it}")))
            .key("device", self.name)
            .optional("base_topic", (self.base != USUAL_BASE).then_some(self.base))
    }

    fn sensors(&self, has_relay: bool) -> impl Iterator<Item = Entry> {
        self.of_type("numeric").filter_map(move |it| {
            let (name, property) = (it["name"].as_str()?, it["property"].as_str()?);
            let is_reading = can(it, PUBLISHED) && !can(it, SETTABLE) && it["unit"] == "°C";
            if !is_reading || !TEMPERATURES.contains(&name) || it["category"] == "diagnostic" {
                return None;
            }
            let endpoint = it["endpoint"].as_str();
            let endpoint = endpoint.filter(|end| property == format!("{name}_{end}"));
            let channel = endpoint.and_then(channel);
            let field = if channel.is_some() { name } else { property };
            let part = property.replace("temperature", "");
            let entry = (self.entry(Section::Sensors, Some(part.trim_matches('_'))))
                .optional("field", (field != "temperature").then_some(field))
                .optional("channel", channel);
            let warning = "This may be the relay's own temperature.";
            Some(entry.comment((has_relay && name == "temperature").then(|| warning.into())))
        })
    }

    fn contact(&self) -> Option<Entry> {
        let is_contact = |it: &Value| it["property"] == "contact" && it["value_on"] == false;
        (self.of_type("binary").any(is_contact)).then(|| self.entry(Section::Contacts, None))
    }

    fn relays(&self) -> Vec<Entry> {
        let states = (self.of_type("switch").flat_map(|it| items(&it["features"])))
            .filter(|it| can(it, SETTABLE) && it["value_on"] == "ON" && it["value_off"] == "OFF")
            .filter_map(|it| it["property"].as_str());
        let endpoints = states.clone().filter_map(|it| it.strip_prefix("state_"));
        let gangs = endpoints.clone().filter_map(|endpoint| {
            let entry = self.entry(Section::Relays, Some(endpoint));
            Some(entry.key("channel", channel(endpoint)?))
        });
        // Beside `state_l1`, a bare `state` is the first gang again, or all of them.
        let is_single =
            { states }.any(|it| it == "state") && !endpoints.clone().any(|it| it == "l1");
        let single = is_single.then(|| self.entry(Section::Relays, None));
        single.into_iter().chain(gangs).collect()
    }
}

fn can(expose: &Value, access: u64) -> bool {
    expose["access"].as_u64().is_some_and(|it| it & access != 0)
}

/// The house file's `channel` for an endpoint. It cannot name one with capitals.
fn channel(endpoint: &str) -> Option<toml::Value> {
    match (1..=32).find(|gang| endpoint == format!("l{gang}")) {
        Some(gang) => Some(gang.into()),
        None => (endpoint == endpoint.to_lowercase()).then(|| endpoint.into()),
    }
}
