//! Shelly devices. They retain only `online`, so each that is online is asked for its status.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{
    entry::{Entry, Finding, Section, words},
    network::{PREFIXES, json, latest},
};
use crate::adapters::mqtt::listener::{Message, Question};

/// A running daemon hears the answer too, and ignores it, as none of its own calls has this id.
const CALL_ID: u16 = 2000;
const REPLIES: &str = "/hearth/rpc";
const EVENTS: &str = "/events/rpc";
const FIRST_GENERATION: &str = "shellies/";

/// The answers come before `online`, which prompts the questions.
pub(super) fn filters() -> Vec<String> {
    let later = |level| PREFIXES.map(|prefix| format!("{prefix}{level}"));
    let first = ["relay/+", "ext_temperature/+", "sensor/+"];
    let first = first.map(|level| format!("{FIRST_GENERATION}+/{level}"));
    [
        first,
        later(REPLIES),
        later(EVENTS),
        later("/status/+"),
        later("/online"),
    ]
    .concat()
}

/// Neither `Shelly.GetStatus` nor the first generation's `update` changes anything.
pub(super) fn questions(message: &Message) -> Vec<Question> {
    let device = message.topic.strip_suffix("/online");
    let Some(device) = device.filter(|_| message.payload == b"true") else {
        return Vec::new();
    };
    let src = format!("{device}/hearth");
    let call = json!({ "id": CALL_ID, "src": src, "method": "Shelly.GetStatus" });
    let mut questions = vec![(format!("{device}/rpc"), call.to_string())];
    if device.starts_with(FIRST_GENERATION) {
        questions.push((format!("{device}/command"), "update".into()));
    }
    questions
}

pub(super) fn findings(messages: &[Message]) -> Vec<Finding> {
    let devices = components(messages);
    let mut heard = BTreeSet::from_iter(devices.keys().copied());
    let mut findings = Vec::new();
    for (device, components) in &devices {
        findings.extend(entries(device, components).map(Finding::from));
    }
    for ((device, level), message) in latest(messages, first_generation_topic) {
        heard.insert(device);
        findings.extend(first_generation_entry(device, level, message).map(Finding::from));
    }
    for (device, message) in latest(messages, |topic| topic.strip_suffix("/online")) {
        if !heard.contains(device) && device.to_lowercase().contains("shell") {
            findings.push(Finding::Unusable(match message.payload == b"true" {
                true => format!(
                    "Shelly {device:?} told of no relay or probe; see that \"RPC over MQTT\" is on."
                ),
                false => format!(
                    "Shelly {device:?} is offline or asleep; wake it while the scan listens."
                ),
            }));
        }
    }
    findings
}

/// The status of each component, such as `switch:0`, by device.
fn components(messages: &[Message]) -> BTreeMap<&str, BTreeMap<String, Value>> {
    let mut devices = BTreeMap::<_, BTreeMap<_, _>>::new();
    for message in messages {
        let topic = message.topic.as_str();
        let (device, status) = if let Some(device) = topic.strip_suffix(REPLIES) {
            let reply = json(message);
            (
                device,
                (reply["id"] == CALL_ID).then(|| reply["result"].clone()),
            )
        } else if let Some(device) = topic.strip_suffix(EVENTS) {
            (device, Some(json(message)["params"].clone()))
        } else if let Some((device, component)) = topic.rsplit_once("/status/") {
            (device, Some(json!({ component: json(message) })))
        } else {
            continue;
        };
        if let Some(Value::Object(status)) = status {
            let components = status.into_iter().filter(|(_, it)| it.is_object());
            devices.entry(device).or_default().extend(components);
        }
    }
    devices
}

fn entries(device: &str, components: &BTreeMap<String, Value>) -> impl Iterator<Item = Entry> {
    let kinds = [
        ("temperature:", Section::Sensors),
        ("switch:", Section::Relays),
    ];
    kinds.into_iter().flat_map(move |(kind, section)| {
        let channels: BTreeMap<u8, _> = (components.iter())
            .filter_map(|(name, status)| Some((name.strip_prefix(kind)?.parse().ok()?, status)))
            .collect();
        let has_several = channels.len() > 1;
        channels.into_iter().map(move |(channel, status)| {
            let part = has_several.then(|| channel.to_string());
            let reading = status["tC"].as_f64().map(|it| format!(": {it} °C"));
            Entry::new(
                section,
                "shelly",
                words([Some(short_name(device)), part.as_deref()]),
            )
            .comment(format!(
                "Shelly {kind}{channel}{}",
                reading.unwrap_or_default()
            ))
            .key("device", device)
            .optional("channel", (has_several || channel != 0).then_some(channel))
        })
    })
}

fn short_name(device: &str) -> &str {
    device.strip_prefix(FIRST_GENERATION).unwrap_or(device)
}

/// The device, and the two levels below it.
fn first_generation_topic(topic: &str) -> Option<(&str, (&str, &str))> {
    let (rest, last) = topic.rsplit_once('/')?;
    let (device, kind) = rest.rsplit_once('/')?;
    let is_known = matches!(kind, "relay" | "ext_temperature" | "sensor");
    (is_known && device.starts_with(FIRST_GENERATION)).then_some((device, (kind, last)))
}

/// The first generation has no driver of its own, and is a plain `mqtt` device.
fn first_generation_entry(device: &str, level: (&str, &str), message: &Message) -> Option<Entry> {
    let (topic, online) = (message.topic.as_str(), format!("{device}/online"));
    let entry = |section, part| {
        Entry::new(section, "mqtt", words([Some(short_name(device)), part]))
            .comment("Shelly, first generation".to_owned())
    };
    match level {
        ("relay", number) if number.parse::<u8>().is_ok() => Some(
            entry(Section::Relays, Some(number))
                .key("topic", format!("{topic}/command"))
                .key("on", "on")
                .key("off", "off")
                .key("state_topic", topic)
                .key("availability_topic", online),
        ),
        ("ext_temperature", number) => Some(
            entry(Section::Sensors, Some(number))
                .key("topic", topic)
                .key("unit", "C")
                .key("availability_topic", online),
        ),
        // These devices sleep, so `online` means nothing, and they report in the unit that they show.
        ("sensor", "temperature") => Some(
            entry(Section::Sensors, None)
                .comment(format!(
                    "It sent {}; write `unit = \"F\"` if that is °F.",
                    String::from_utf8_lossy(&message.payload)
                ))
                .key("topic", topic)
                .key("unit", "C"),
        ),
        ("sensor", "state") if matches!(&message.payload[..], b"open" | b"close") => Some(
            entry(Section::Contacts, None)
                .key("topic", topic)
                .key("open", "open")
                .key("closed", "close"),
        ),
        _ => None,
    }
}
