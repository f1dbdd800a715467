//! Which device a table names, however it spells it. The table may have mistakes.

use toml::{Table, Value};

use super::entry::{Entry, Section};

/// Two tables of a section name the same thing if their identities are equal.
pub(super) fn of_table(section: Section, keys: &Table) -> Option<String> {
    let text = |key| match keys.get(key)? {
        Value::String(text) => Some(text.clone()),
        other => Some(other.to_string()),
    };
    let (kind, channel, field) = (text("type")?, text("channel"), text("field"));
    if kind == "mqtt" {
        let topic = text("topic")?;
        // A Tasmota's first relay has two topics.
        let number = if topic.ends_with("/POWER") { "1" } else { "" };
        return Some(format!("{topic}{number}"));
    }
    let device = text("device")?;
    let part = match (kind.as_str(), section) {
        ("zigbee2mqtt", _) => {
            let base = text("base_topic").unwrap_or("zigbee2mqtt".into());
            format!("{base} {}", zigbee_property(section, keys))
        }
        ("tasmota", Section::Relays) => {
            return Some(format!(
                "cmnd/{device}/POWER{}",
                channel.unwrap_or("1".into())
            ));
        }
        ("tasmota", _) => (field.or(channel).unwrap_or_default().to_lowercase()).replace('_', "-"),
        ("shelly", _) => {
            let number = field.map(|it| it.replace(|c: char| !c.is_ascii_digit(), ""));
            (number.filter(|it| !it.is_empty()).or(channel)).unwrap_or("0".into())
        }
        _ => text("climate").unwrap_or_default(),
    };
    Some(format!("{kind}\n{device}\n{part}"))
}

pub(super) fn of_entry(entry: &Entry) -> Vec<String> {
    let others = entry.other_fields.iter().map(|field| {
        let mut keys = entry.keys.clone();
        keys.insert("field".into(), field.as_str().into());
        keys
    });
    (others.chain([entry.keys.clone()]))
        .filter_map(|keys| of_table(entry.section, &keys))
        .collect()
}

fn zigbee_property(section: Section, keys: &Table) -> String {
    let text = |key| keys.get(key).and_then(Value::as_str);
    let endpoint = match keys.get("channel") {
        Some(Value::Integer(gang)) => Some(format!("l{gang}")),
        _ => text("channel").map(|it| it.to_lowercase().replacen("state_", "", 1)),
    };
    match section {
        // With no endpoint, a unit with several gangs switches its first.
        Section::Relays => endpoint.unwrap_or("l1".into()),
        Section::Sensors => {
            let field = text("field").unwrap_or("temperature");
            endpoint.map_or(field.into(), |endpoint| format!("{field}_{endpoint}"))
        }
        Section::Contacts | Section::Thermostats => String::new(),
    }
}
