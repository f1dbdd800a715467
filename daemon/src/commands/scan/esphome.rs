//! ESPHome's entities, from the discovery messages that it retains for Home Assistant.

use hearth_config::Units;
use serde_json::Value;

use super::{
    entry::{Entry, Finding, Section, words},
    network::{PREFIXES, items, json, latest},
};
use crate::adapters::mqtt::listener::Message;

const COMPONENTS: [&str; 4] = ["climate", "switch", "binary_sensor", "sensor"];
const OPENINGS: [&str; 4] = ["window", "door", "opening", "garage_door"];
/// Home Assistant's abbreviations, which ESPHome uses unless it is told not to.
const ABBREVIATIONS: [(&str, &str); 13] = [
    ("availability_topic", "avty_t"),
    ("command_topic", "cmd_t"),
    ("device", "dev"),
    ("device_class", "dev_cla"),
    ("entity_category", "ent_cat"),
    ("icon", "ic"),
    ("manufacturer", "mf"),
    ("mode_command_topic", "mode_cmd_t"),
    ("state_topic", "stat_t"),
    ("sw_version", "sw"),
    ("temperature_command_topic", "temp_cmd_t"),
    ("unique_id", "uniq_id"),
    ("unit_of_measurement", "unit_of_meas"),
];

/// One discovery message.
struct Entity<'a> {
    node: &'a str,
    object: &'a str,
    config: Value,
}

pub(super) fn filters() -> Vec<String> {
    let states = PREFIXES.map(|it| format!("{it}/climate/+/target_temperature/state"));
    let configs = COMPONENTS.map(|it| format!("+/{it}/+/+/config"));
    states.into_iter().chain(configs).collect()
}

pub(super) fn findings(messages: &[Message], units: Units) -> Vec<Finding> {
    let configs = latest(
        messages,
        |topic| match Vec::from_iter(topic.split('/'))[..] {
            [_, component, node, object, "config"] => Some((node, component, object)),
            _ => None,
        },
    );
    let discovered = configs
        .into_iter()
        .filter_map(|((node, component, object), message)| {
            let entity = Entity {
                node,
                object,
                config: json(message),
            };
            match component {
                _ if !entity.is_esphome() || entity.is_internal() => None,
                "climate" => Some(entity.climate(units)),
                "switch" => entity.relay().map(Finding::from),
                "binary_sensor" => entity.contact().map(Finding::from),
                "sensor" => entity.sensor().map(Finding::from),
                _ => None,
            }
        });
    // With discovery off, a climate still shows by its state. One that is both is listed once.
    let states = latest(messages, |topic| {
        climate_of(topic, "/target_temperature/state")
    });
    let undiscovered = states.into_keys().map(|(device, climate)| {
        Entry::new(
            Section::Thermostats,
            "esphome",
            format!("{device} {climate}"),
        )
        .comment("ESPHome, with discovery off: see that `modes` are its own.".to_owned())
        .key("device", device)
        .key("climate", climate)
        .key("modes", vec!["heat", "cool"])
        .into()
    });
    discovered.chain(undiscovered).collect()
}

/// The device's topic prefix, and the climate's object id.
fn climate_of<'a>(topic: &'a str, ending: &str) -> Option<(&'a str, &'a str)> {
    topic.strip_suffix(ending)?.rsplit_once("/climate/")
}

fn lookup<'a>(object: &'a Value, key: &str) -> &'a Value {
    let short = ABBREVIATIONS.iter().find(|(long, _)| *long == key);
    (short.and_then(|(_, short)| object.get(short))).unwrap_or(&object[key])
}

impl Entity<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        lookup(&self.config, key).as_str()
    }

    fn of_device(&self, key: &str) -> Option<&str> {
        lookup(lookup(&self.config, "device"), key).as_str()
    }

    /// No one mark is in every version and setting.
    fn is_esphome(&self) -> bool {
        let version = self
            .of_device("sw_version")
            .unwrap_or_default()
            .to_lowercase();
        let has_own_id = |id: &str| {
            COMPONENTS
                .iter()
                .any(|it| id.starts_with(&format!("ESP{it}")))
        };
        version.contains("esphome")
            || version.contains("(config hash")
            || self.text("unique_id").is_some_and(has_own_id)
            || (self.of_device("manufacturer") == Some("Espressif") && self.has_usual_topic())
    }

    fn has_usual_topic(&self) -> bool {
        let topic = self.text("state_topic").or(self.text("mode_command_topic"));
        let has =
            |topic: &str, component| topic.contains(&format!("/{component}/{}/", self.object));
        topic.is_some_and(|topic| COMPONENTS.iter().any(|it| has(topic, it)))
    }

    /// Such as the processor's temperature, or the switch that restarts it.
    fn is_internal(&self) -> bool {
        self.text("entity_category").is_some()
            || self
                .text("icon")
                .is_some_and(|it| it.starts_with("mdi:restart"))
    }

    fn entry(&self, section: Section, kind: &str) -> Entry {
        let part =
            (self.object.replace('_', "-") != self.node.replace('_', "-")).then_some(self.object);
        Entry::new(section, kind, words([Some(self.node), part])).comment(words([
            Some("ESPHome"),
            self.of_device("name"),
            self.text("name"),
        ]))
    }

    fn with_availability(&self, entry: Entry) -> Entry {
        entry.optional("availability_topic", self.text("availability_topic"))
    }

    fn sensor(&self) -> Option<Entry> {
        let unit = self.text("unit_of_measurement")?.strip_prefix('°');
        let entry = (self.entry(Section::Sensors, "mqtt"))
            .key("topic", self.text("state_topic")?)
            .key("unit", unit.filter(|it| matches!(*it, "C" | "F"))?);
        Some(self.with_availability(entry))
    }

    fn contact(&self) -> Option<Entry> {
        self.text("device_class")
            .filter(|it| OPENINGS.contains(it))?;
        let entry = (self.entry(Section::Contacts, "mqtt")).key("topic", self.text("state_topic")?);
        Some(self.with_availability(entry))
    }

    fn relay(&self) -> Option<Entry> {
        let entry = (self.entry(Section::Relays, "mqtt"))
            .key("topic", self.text("command_topic")?)
            .optional("state_topic", self.text("state_topic"));
        Some(self.with_availability(entry))
    }

    fn climate(&self, units: Units) -> Finding {
        let entry = self.entry(Section::Thermostats, "esphome");
        let unusable =
            |cause| Finding::Unusable(format!("{:?} cannot be used: {cause}.", entry.name));
        let Some(target) = self.text("temperature_command_topic") else {
            return unusable("it has two setpoints");
        };
        let Some((device, climate)) = climate_of(target, "/target_temperature/command") else {
            return unusable("it has topics of its own, which need `type = \"mqtt\"`");
        };
        let offers = |mode: &&str| items(&self.config["modes"]).any(|it| it == mode);
        let modes = Vec::from_iter(["heat", "cool"].into_iter().filter(offers));
        if modes.is_empty() {
            return unusable("it has neither a heat nor a cool mode");
        }
        let range = ["min_temp", "max_temp", "temp_step"].map(|key| self.config[key].as_f64());
        let entry = (entry.key("device", device).key("climate", climate))
            .optional("modes", (modes.len() == 1).then_some(modes));
        entry.setpoints(units, range).into()
    }
}
