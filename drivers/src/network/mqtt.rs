//! Any device, with its topics and payloads spelled out in the house file.

use hearth_config::{MqttContact, MqttRelay, MqttSensor};
use serde_json::Value;

use super::{Heard, Junk, Report, Sample, battery, payload, topic_matches};
use crate::Reading;

pub(super) fn sensor_topics(sensor: &MqttSensor) -> Vec<String> {
    let mut topics = distinct([Some(&sensor.topic), sensor.availability_topic.as_ref()]);
    topics.extend(battery::first_shelly_topic(&sensor.topic));
    topics
}

pub(super) fn relay_topics(relay: &MqttRelay) -> Vec<String> {
    distinct([&relay.state_topic, &relay.availability_topic].map(Option::as_ref))
}

pub(super) fn contact_topics(contact: &MqttContact) -> Vec<String> {
    let mut topics = distinct([Some(&contact.topic), contact.availability_topic.as_ref()]);
    topics.extend(battery::first_shelly_topic(&contact.topic));
    topics
}

pub(super) fn command(relay: &MqttRelay, closed: bool) -> Vec<(String, String)> {
    let payload = if closed { &relay.on } else { &relay.off };
    vec![(relay.topic.clone(), payload.clone())]
}

pub(super) fn read_sensor(sensor: &MqttSensor, topic: &str, text: &str) -> Heard<Sample> {
    let filters = Filters {
        values: Some(&sensor.topic),
        availability: sensor.availability_topic.as_deref(),
    };
    filters.read(topic, text, |message| reading(sensor, message))
}

pub(super) fn read_relay(relay: &MqttRelay, topic: &str, text: &str) -> Heard<bool> {
    let filters = Filters {
        values: relay.state_topic.as_deref(),
        availability: relay.availability_topic.as_deref(),
    };
    filters.read(topic, text, |message| closed(relay, message))
}

pub(super) fn read_contact(contact: &MqttContact, topic: &str, text: &str) -> Heard<bool> {
    let filters = Filters {
        values: Some(&contact.topic),
        availability: contact.availability_topic.as_deref(),
    };
    filters.read(topic, text, |message| open(contact, message))
}

fn distinct(filters: [Option<&String>; 2]) -> Vec<String> {
    let mut filters: Vec<_> = filters.into_iter().flatten().cloned().collect();
    filters.dedup();
    filters
}

/// Where a device speaks.
struct Filters<'a> {
    values: Option<&'a str>,
    availability: Option<&'a str>,
}

impl Filters<'_> {
    fn read<T>(
        &self,
        topic: &str,
        text: &str,
        value: impl Fn(&Value) -> Result<Option<T>, Junk>,
    ) -> Heard<T> {
        let value = |message: &Value| value(message).map(|found| found.map(Report::Value));
        let hears = |filter: Option<&str>| filter.is_some_and(|f| topic_matches(f, topic));
        if !hears(self.availability) {
            return if hears(self.values) {
                value(&payload::parse(text))
            } else {
                Ok(None)
            };
        }
        let message = payload::parse(text);
        let availability = payload::online(&message).map(|there| Some(Report::Online(there)));
        if self.values != self.availability {
            return availability;
        }
        // On a topic that carries both, `0` is a value.
        match value(&message) {
            Ok(Some(report)) => Ok(Some(report)),
            no_value => availability.or(no_value),
        }
    }
}

/// Whether the message has all that the sensor's `match` asks for.
pub(super) fn is_from(sensor: &MqttSensor, message: &Value) -> bool {
    sensor.matches.iter().all(|(path, wanted)| {
        payload::find(message, path).is_some_and(|found| equal(found, wanted))
    })
}

fn reading(sensor: &MqttSensor, message: &Value) -> Result<Option<Sample>, Junk> {
    if !is_from(sensor, message) {
        return Ok(None);
    }
    let structured = message.is_object() || message.is_array();
    let (holder, value) = match (&sensor.field, structured) {
        (None, false) => (message, message),
        (None, true) => return Err(Junk::of(message, "is JSON, and the sensor has no `field`")),
        (Some(_), false) => return Err(Junk::of(message, "is not JSON with fields")),
        (Some(path), true) => match payload::locate(message, path) {
            Some(found) => found,
            None => return Ok(None),
        },
    };
    let humidity = holder.get("humidity").or_else(|| holder.get("Humidity"));
    let last_seen = holder.get("last_seen").or_else(|| message.get("last_seen"));
    Ok(Some(Sample {
        reading: Reading {
            temperature: payload::temperature(value, sensor.unit)?,
            humidity: humidity.and_then(payload::humidity),
        },
        taken: last_seen.and_then(payload::timestamp),
    }))
}

/// Devices disagree on whether an id is a number or a string. Two strings are compared as text.
fn equal(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Number(number), Value::String(text))
        | (Value::String(text), Value::Number(number)) => number.to_string() == text.trim(),
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => found == wanted,
    }
}

fn closed(relay: &MqttRelay, message: &Value) -> Result<Option<bool>, Junk> {
    let (on, off) = (payload::parse(&relay.on), payload::parse(&relay.off));
    let which = |is: &dyn Fn(&Value) -> bool| (is(&on) != is(&off)).then(|| is(&on));
    let state = message.get("state").unwrap_or(message);
    let known = which(&|sent| message == sent)
        .or_else(|| which(&|sent| echoes(message, sent) || echoes(state, sent)))
        .or_else(|| {
            // A file that calls `0` "on" has turned the usual words round, so they prove nothing.
            let usual = usual_word(&on) != Some(false) && usual_word(&off) != Some(true);
            usual_word(message).filter(|_| usual)
        });
    match known {
        None if !state.is_object() => Err(Junk::of(state, "is neither on nor off")),
        known => Ok(known),
    }
}

fn open(contact: &MqttContact, message: &Value) -> Result<Option<bool>, Junk> {
    let state = match &contact.field {
        Some(path) => payload::find(payload::object(message)?, path),
        None => Some(message),
    };
    let says = |state, word| echoes(state, &payload::parse(word));
    match state {
        None => Ok(None),
        Some(state) if says(state, &contact.open) => Ok(Some(true)),
        Some(state) if says(state, &contact.closed) => Ok(Some(false)),
        Some(state) => Err(Junk::of(state, "is neither its `open` nor its `closed`")),
    }
}

/// Whether `report` repeats what was `sent`, in any case and perhaps among other fields.
fn echoes(report: &Value, sent: &Value) -> bool {
    match sent {
        Value::Object(fields) => fields
            .iter()
            .all(|(key, sent)| report.get(key).is_some_and(|report| echoes(report, sent))),
        _ => {
            report == sent || payload::word(sent).is_some_and(|w| payload::word(report) == Some(w))
        }
    }
}

fn usual_word(message: &Value) -> Option<bool> {
    match payload::word(message.get("state").unwrap_or(message))?.as_str() {
        "on" | "true" | "1" => Some(true),
        // A first-generation Shelly says `overpower` once it has cut its load.
        "off" | "false" | "0" | "overpower" => Some(false),
        _ => None,
    }
}
