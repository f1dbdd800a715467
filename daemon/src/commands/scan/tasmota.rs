//! Tasmota devices, from their discovery messages and their answers to `Status`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::{
    entry::{Entry, Finding, Section, words},
    network::{items, json, latest},
};
use crate::adapters::mqtt::listener::{Message, Question};

/// The probes that the driver reads only by name, as they are usually the device's own temperature.
const INTERNAL: [&str; 5] = ["ESP32", "ANALOG", "BL09XX", "BL0940", "BL0906"];
const USUAL_NAME: &str = "Tasmota";
/// In discovery's `rl`. Lights and shutters have other numbers.
const PLAIN_RELAY: u8 = 1;
const MOST_RELAYS: u8 = 32;
/// Later relays have no `PulseTime` of their own.
const LAST_WITH_TIMER: u8 = 8;

#[derive(Default)]
struct Device {
    /// Null if it has discovery off.
    config: Value,
    /// As in `tele/…/SENSOR`.
    sensors: Map<String, Value>,
    /// As in `tele/…/STATE`.
    state: Map<String, Value>,
    is_offline: bool,
    /// The protocol of an air conditioner's handset that it has received.
    ir_vendor: Option<String>,
}

/// The answers come before `LWT`, which prompts the questions.
pub(super) fn filters() -> Vec<String> {
    ["tasmota/discovery/+/+", "stat/#", "tele/#"]
        .map(Into::into)
        .into()
}

/// `Status 10` reports the sensors, and `Status 11` the relays. Neither changes anything.
pub(super) fn questions(message: &Message) -> Vec<Question> {
    match split(&message.topic) {
        Some((device, "LWT")) if message.payload == b"Online" => {
            let question = |number: &str| (format!("cmnd/{device}/STATUS"), number.into());
            vec![question("10"), question("11")]
        }
        _ => Vec::new(),
    }
}

pub(super) fn findings(messages: &[Message]) -> Vec<Finding> {
    let mut devices = discovered(messages);
    for message in messages {
        if let Some((topic, level)) = split(&message.topic).filter(|_| !message.payload.is_empty())
        {
            devices
                .entry(topic.into())
                .or_default()
                .hear(level, message);
        }
    }
    (devices.iter().flat_map(|(topic, it)| it.findings(topic))).collect()
}

/// The device's topic, and the last level.
fn split(topic: &str) -> Option<(&str, &str)> {
    (topic.strip_prefix("tele/").or(topic.strip_prefix("stat/")))?.rsplit_once('/')
}

fn discovered(messages: &[Message]) -> BTreeMap<String, Device> {
    let by_address = |kind| {
        latest(messages, |topic| {
            topic.strip_prefix("tasmota/discovery/")?.strip_suffix(kind)
        })
    };
    let sensors = by_address("/sensors");
    let device = |(address, config)| {
        let config = json(config);
        let topic = config["t"].as_str()?.to_owned();
        let sensors = sensors.get(address).map(|it| json(it)).unwrap_or_default();
        let sensors = sensors["sn"].as_object().cloned().unwrap_or_default();
        Some((
            topic,
            Device {
                config,
                sensors,
                ..Device::default()
            },
        ))
    };
    by_address("/config")
        .into_iter()
        .filter_map(device)
        .collect()
}

impl Device {
    fn hear(&mut self, level: &str, message: &Message) {
        let json = json(message);
        let object = |it: &Value| it.as_object().cloned().unwrap_or_default();
        match level {
            "LWT" => self.is_offline = message.payload == b"Offline",
            "SENSOR" => self.sensors.extend(object(&json)),
            "STATUS10" => self.sensors.extend(object(&json["StatusSNS"])),
            "STATE" => self.state.extend(object(&json)),
            "STATUS11" => self.state.extend(object(&json["StatusSTS"])),
            "RESULT" => {
                let command = json.get("IrReceived").unwrap_or(&json);
                if let Some(vendor) = command["IRHVAC"]["Vendor"].as_str() {
                    self.ir_vendor = Some(vendor.into());
                }
            }
            _ => {}
        }
    }

    fn findings(&self, topic: &str) -> Vec<Finding> {
        let mut entries = self.probes(topic);
        entries.extend(self.relays(topic));
        entries.extend(self.ir_vendor.as_deref().map(|vendor| {
            (self.entry(Section::Thermostats, "tasmota_ir", topic, None)).key("vendor", vendor)
        }));
        let remark = match self.fault() {
            Some(fault) if !entries.is_empty() => format!("cannot be used: {fault}"),
            _ if entries.is_empty() && self.is_offline && self.config.is_null() => {
                "is offline".into()
            }
            _ => return entries.into_iter().map(Finding::from).collect(),
        };
        vec![Finding::Unusable(format!("Tasmota {topic:?} {remark}."))]
    }

    /// A setting that the driver cannot follow.
    fn fault(&self) -> Option<&'static str> {
        let differs = |key: &str, usual: &[&str]| {
            (items(&self.config[key]).zip(usual)).any(|(it, usual)| it != usual)
        };
        let full_topic = self.config["ft"]
            .as_str()
            .map(|it| it.trim_end_matches('/'));
        if full_topic.is_some_and(|it| it != "%prefix%/%topic%") {
            Some("set its `FullTopic` to %prefix%/%topic%/")
        } else if differs("tp", &["cmnd", "stat", "tele"]) {
            Some("set its `Prefix1` to `Prefix3` to cmnd, stat and tele")
        } else if differs("state", &["OFF", "ON"]) {
            Some("set its `StateText1` to OFF and its `StateText2` to ON")
        } else {
            None
        }
    }

    fn sleeps(&self) -> bool {
        self.config["dslp"] == 1
    }

    fn entry(&self, section: Section, kind: &str, topic: &str, part: Option<&str>) -> Entry {
        let name = self.config["dn"].as_str();
        let name = name.filter(|it| !it.is_empty() && *it != USUAL_NAME);
        let is_offline = self.is_offline && !self.sleeps();
        let caption = [
            Some("Tasmota"),
            self.config["md"].as_str(),
            is_offline.then_some("(offline)"),
        ];
        Entry::new(section, kind, words([name.or(Some(topic)), part]))
            .comment(words(caption))
            .key("device", topic)
    }

    fn probes(&self, topic: &str) -> Vec<Entry> {
        let probes = (self.sensors.iter()).filter(|(name, it)| {
            it.get("Temperature").is_some() && !INTERNAL.contains(&name.as_str())
        });
        let is_single = probes.clone().count() == 1;
        let entry = |(name, probe): (&String, &Value)| {
            // The numbers in the names shift when a probe fails, and an `Id` does not.
            let field = probe["Id"].as_str().unwrap_or(name);
            let unit = self.sensors.get("TempUnit").and_then(Value::as_str);
            let reading = probe["Temperature"].as_f64();
            let part = (!is_single).then_some(name.as_str());
            let mut entry = (self.entry(Section::Sensors, "tasmota", topic, part))
                .comment(reading.map(|it| format!("{name}: {it} °{}", unit.unwrap_or("C"))))
                .key("field", field)
                .optional("sleeps", self.sleeps().then_some(true));
            let number = name.rsplit_once(['-', '_']).map_or("1", |(_, it)| it);
            entry.other_fields = vec![name.clone(), format!("{name}.Temperature"), number.into()];
            entry.other_fields.extend(is_single.then(String::new));
            entry
        };
        probes.map(entry).collect()
    }

    fn relays(&self, topic: &str) -> Vec<Entry> {
        let channels = self.channels();
        let entry = |&channel: &u8| {
            let part = (channels.len() > 1).then(|| channel.to_string());
            let has_no_timer = channel > LAST_WITH_TIMER;
            (self.entry(Section::Relays, "tasmota", topic, part.as_deref()))
                .comment(
                    has_no_timer.then(|| "It has no timer, so it stays on if Hearth dies.".into()),
                )
                .optional(
                    "channel",
                    (part.is_some() || channel != 1).then_some(channel),
                )
                .optional("lease", has_no_timer.then_some(false))
        };
        channels.iter().map(entry).collect()
    }

    fn channels(&self) -> BTreeSet<u8> {
        if let Some(kinds) = self.config["rl"].as_array() {
            let relays = (1..=MOST_RELAYS)
                .zip(kinds)
                .filter(|(_, it)| **it == PLAIN_RELAY);
            return relays.map(|(channel, _)| channel).collect();
        }
        // Without discovery, nothing says which outputs belong to the light or the shutter.
        if self.state.contains_key("Dimmer") || self.sensors.contains_key("Shutter1") {
            return BTreeSet::new();
        }
        let channel = |key: &String| match key.strip_prefix("POWER")? {
            "" => Some(1),
            number => number.parse().ok(),
        };
        self.state.keys().filter_map(channel).collect()
    }
}
