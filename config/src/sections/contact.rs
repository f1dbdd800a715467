//! `[contacts.ID]`.

use super::{Context, claims::Claim, device, sensor::json_path, statestream, topic};
use crate::{
    Contact, MqttContact, NetworkContact, WiredContact,
    reader::{Table, Value},
};

type ReadContact = fn(&Table, &Context) -> Option<Contact>;

const KINDS: [(&str, ReadContact); 4] = [
    ("gpio", gpio),
    ("zigbee2mqtt", zigbee),
    ("mqtt", mqtt),
    (statestream::KIND, statestream::contact),
];

pub(super) fn read(table: &Table, cx: &Context) -> Option<Contact> {
    table.kind(&KINDS)?(table, cx)
}

fn gpio(table: &Table, cx: &Context) -> Option<Contact> {
    let invert = table.optional("invert", Value::flag).unwrap_or(false);
    let pin = table.required("pin", "22", |value| value.integer(0..=27))?;
    cx.claims.reserve(Claim::pin(None, pin), table, "pin");
    Some(Contact::Wired(WiredContact { pin, invert }))
}

fn zigbee(table: &Table, cx: &Context) -> Option<Contact> {
    let device = device::zigbee(table, cx)?;
    Some(Contact::Network(NetworkContact::Zigbee(device)))
}

fn mqtt(table: &Table, cx: &Context) -> Option<Contact> {
    let base = &cx.base_topic;
    let topic = table.required("topic", r#""hall/window""#, |value| {
        topic::filter(value, base)
    });
    let field = table.optional("field", |value| json_path(value, value.line()?));
    let availability_topic =
        table.optional("availability_topic", |value| topic::report(value, base));
    let [open, closed] = words(table, ["ON", "OFF"]);
    Some(Contact::Network(NetworkContact::Mqtt(MqttContact {
        topic: topic?,
        field,
        open,
        closed,
        availability_topic,
    })))
}

/// The keys `open` and `closed`, given their defaults.
pub(super) fn words(table: &Table, [open, closed]: [&str; 2]) -> [String; 2] {
    let [open, closed] = [("open", open), ("closed", closed)]
        .map(|(key, usual)| table.optional(key, word).unwrap_or_else(|| usual.into()));
    if open.to_lowercase() == closed.to_lowercase() {
        let key = if table.has("closed") {
            "closed"
        } else {
            "open"
        };
        table.refuse(
            key,
            "`open` and `closed` are the same, so they tell nothing",
        );
    }
    [open, closed]
}

/// A field in JSON is as often `true` or `1` as it is text.
fn word(value: &Value) -> Option<String> {
    (value.as_bool().map(|flag| flag.to_string()))
        .or_else(|| value.as_integer().map(|number| number.to_string()))
        .or_else(|| value.line().map(|text| text.trim().into()))
}
