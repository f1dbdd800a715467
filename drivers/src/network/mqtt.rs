//! Any device, with its topics and payloads spelled out in the house file.

use std::time::Duration;

use hearth_config::{MqttContact, MqttRelay, MqttSensor};
use serde_json::Value;

use super::{Device, Heard, Junk, Relay, Report, Sample, payload, shelly, tasmota, topic_matches};

impl Device<Sample> for &MqttSensor {
    fn topics(&self) -> Vec<String> {
        input_topics(&self.topic, self.availability_topic.clone())
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<Sample> {
        let filters = [Some(&self.topic), self.availability_topic.as_ref()];
        read(filters, topic, message, || reading(self, message))
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        battery_is_low(&self.topic, topic, message).filter(|_| is_from(self, message))
    }
}

impl Device<bool> for &MqttContact {
    fn topics(&self) -> Vec<String> {
        input_topics(&self.topic, self.availability_topic.clone())
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        let filters = [Some(&self.topic), self.availability_topic.as_ref()];
        read(filters, topic, message, || open(self, message))
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        battery_is_low(&self.topic, topic, message)
    }
}

impl Device<bool> for &MqttRelay {
    fn topics(&self) -> Vec<String> {
        distinct([self.state_topic.clone(), self.availability_topic.clone()])
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        let filters = [self.state_topic.as_ref(), self.availability_topic.as_ref()];
        read(filters, topic, message, || closed(self, message))
    }
}

impl Relay for &MqttRelay {
    fn command(&self, closed: bool, _: Option<Duration>) -> Vec<(String, String)> {
        let payload = if closed { &self.on } else { &self.off };
        vec![(self.topic.clone(), payload.clone())]
    }

    /// The shape of the topic may show a maker whose devices obey other topics too.
    fn command_topics(&self) -> Vec<String> {
        match self.topic.split('/').collect::<Vec<_>>()[..] {
            ["cmnd", device, _] => tasmota::Switch(device, 1).command_topics(),
            [device, "command", _] => shelly::Switch(device, 0).command_topics(),
            [ref device @ .., "set", _] => vec![[device, &["set"]].concat().join("/")],
            _ => vec![self.topic.clone()],
        }
    }

    /// A first-generation Shelly reports the cause of a trip as its state.
    fn trip(&self, _: &str, message: &Value) -> Option<&'static str> {
        shelly::trip_named_in(message.get("state").unwrap_or(message))
    }
}

pub(super) fn distinct(filters: [Option<String>; 2]) -> Vec<String> {
    let mut filters = Vec::from_iter(filters.into_iter().flatten());
    filters.dedup();
    filters
}

/// The topics of a sensor or a contact, which may have a battery.
fn input_topics(values: &str, availability: Option<String>) -> Vec<String> {
    let mut topics = distinct([Some(values.into()), availability]);
    topics.extend(gen1_battery_topic(values));
    topics
}

/// `value` decodes the message, if it came on the topic for values.
pub(super) fn read<T>(
    [values, availability]: [Option<&String>; 2],
    topic: &str,
    message: &Value,
    value: impl FnOnce() -> Result<Option<T>, Junk>,
) -> Heard<T> {
    let matches = |filter: Option<&String>| filter.is_some_and(|it| topic_matches(it, topic));
    let online = || payload::online(message).map(|online| Some(Report::Online(online)));
    let value = || Ok(value()?.map(Report::Value));
    match (matches(values), matches(availability)) {
        (false, false) => Ok(None),
        (true, false) => value(),
        _ if values != availability => online(),
        // On a topic that carries both, `0` is a value, so the value is tried first.
        _ => match value() {
            Ok(Some(report)) => Ok(Some(report)),
            no_value => online().or(no_value),
        },
    }
}

/// A first-generation Shelly's battery topic, if `filter` is another of its `sensor` topics.
fn gen1_battery_topic(filter: &str) -> Option<String> {
    let (device, _) = filter.strip_prefix("shellies/")?.split_once("/sensor/")?;
    Some(format!("shellies/{device}/sensor/battery"))
}

fn battery_is_low(filter: &str, topic: &str, message: &Value) -> Option<bool> {
    if gen1_battery_topic(filter).is_some_and(|own| topic_matches(&own, topic)) {
        return payload::level_is_low(payload::number(message)?);
    }
    // From an unknown device, a number with a fraction is likely volts, and 1 is likely a flag.
    let whole = payload::number(&message["battery"]).filter(|it| it.fract() == 0.0 && *it != 1.0);
    // rtl_433 gives a share from 0 to 1.
    let share = payload::number(&message["battery_ok"]).map(|share| share * 100.0);
    payload::battery_is_low(message, share.or(whole)).filter(|_| topic_matches(filter, topic))
}

/// Whether the message has all that the sensor's `match` asks for.
fn is_from(sensor: &MqttSensor, message: &Value) -> bool {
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
    payload::sample(value, sensor.unit, humidity, last_seen).map(Some)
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
            // If the house file makes `0` mean "on", the usual words cannot be trusted.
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
