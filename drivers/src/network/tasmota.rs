//! Tasmota, with its default `FullTopic`.

use std::time::Duration;

use hearth_config::Units;
use serde_json::Value;

use super::{Heard, Junk, Report, Sample, payload};
use crate::Reading;

/// The device's own temperatures: of its processor, of a relay's thermistor and of a power meter.
/// One is read only if `field` names it.
const INTERNAL: [&str; 5] = ["ESP32", "ANALOG", "BL09XX", "BL0940", "BL0906"];

pub(super) fn sensor_topics(device: &str) -> Vec<String> {
    vec![format!("tele/{device}/SENSOR"), will(device)]
}

pub(super) fn relay_topics(device: &str, channel: u8) -> Vec<String> {
    let outputs = names(channel).map(|name| format!("stat/{device}/{name}"));
    let summaries = [
        format!("stat/{device}/RESULT"),
        format!("tele/{device}/STATE"),
        format!("stat/{device}/WARNING"),
    ];
    outputs.chain(summaries).chain([will(device)]).collect()
}

/// The device keeps its `PulseTime`, so each closing sets or clears what may be there from before.
pub(super) fn command(
    device: &str,
    channel: u8,
    closed: bool,
    lease: Option<Duration>,
) -> Vec<(String, String)> {
    let topic = |command| format!("cmnd/{device}/{command}{channel}");
    if !closed {
        return vec![(topic("POWER"), "OFF".into())];
    }
    vec![
        (topic("PulseTime"), lease.map_or(0, pulse_time).to_string()),
        (topic("POWER"), "ON".into()),
    ]
}

/// Up to 111 it counts tenths of a second, and from there seconds plus 100.
fn pulse_time(lease: Duration) -> u64 {
    match lease.as_secs() {
        seconds @ ..=11 => seconds * 10,
        seconds => seconds + 100,
    }
}

pub(super) fn read_sensor(
    device: &str,
    probe: Option<&str>,
    topic: &str,
    text: &str,
) -> Heard<Sample> {
    read(&sensor_topics(device), topic, text, |_, message| {
        sample(payload::object(message)?, probe)
    })
}

pub(super) fn read_relay(device: &str, channel: u8, topic: &str, text: &str) -> Heard<bool> {
    let closed = |level: &str, message: &Value| {
        if level.starts_with("POWER") && !message.is_object() {
            return payload::switch(message).map(Some);
        }
        let message = payload::object(message)?;
        let state = names(channel).find_map(|name| message.get(name));
        state.map(payload::switch).transpose()
    };
    read(&relay_topics(device, channel), topic, text, closed)
}

/// `value` is given the topic's last level.
fn read<T>(
    topics: &[String],
    topic: &str,
    text: &str,
    value: impl FnOnce(&str, &Value) -> Result<Option<T>, Junk>,
) -> Heard<T> {
    let message = payload::parse(text);
    if message == "" || !topics.iter().any(|known| known == topic) {
        return Ok(None);
    }
    match topic.rsplit('/').next().unwrap_or(topic) {
        "LWT" => Ok(Some(Report::Online(payload::online(&message)?))),
        level => Ok(value(level, &message)?.map(Report::Value)),
    }
}

fn will(device: &str) -> String {
    format!("tele/{device}/LWT")
}

/// A device with one relay leaves the number out.
fn names(channel: u8) -> impl Iterator<Item = String> {
    let bare = (channel == 1).then(|| "POWER".into());
    bare.into_iter().chain([format!("POWER{channel}")])
}

fn sample(message: &Value, wanted: Option<&str>) -> Result<Option<Sample>, Junk> {
    let Some((probe, value)) = find_probe(message, wanted)? else {
        return no_probe(message, wanted);
    };
    let unit = match message.get("TempUnit") {
        None => Units::Celsius,
        Some(unit) if unit == "C" => Units::Celsius,
        Some(unit) if unit == "F" => Units::Fahrenheit,
        Some(unit) => return Err(Junk::of(unit, "is not a `TempUnit`")),
    };
    Ok(Some(Sample {
        reading: Reading {
            temperature: payload::temperature(value, unit)?,
            humidity: probe.get("Humidity").and_then(payload::humidity),
        },
        // `Time` is local with no offset, and 1970 until the device finds a time server.
        taken: None,
    }))
}

/// Tasmota leaves a failed probe out. Only a message with `TempUnit` lists all the temperatures:
/// a power meter, for one, also reports alone, and radio probes come a few to a message.
fn no_probe(message: &Value, wanted: Option<&str>) -> Result<Option<Sample>, Junk> {
    let mut probes = message.as_object().into_iter().flatten();
    if message.get("TempUnit").is_none() || probes.any(|(_, it)| it.get("RSSI").is_some()) {
        return Ok(None);
    }
    let junk = match wanted {
        Some(wanted) => Junk::new(wanted, "is not among the device's probes"),
        None if message["ANALOG"].get("Temperature").is_some() => Junk::new(
            "ANALOG",
            "may be the device's own thermistor; if it is the probe, name it in `field`",
        ),
        None => Junk::new("SENSOR", "lists no probe"),
    };
    Err(junk.failure())
}

/// `DS18B20-2` is the second, or `DS18B20_2` with `SetOption64 1`. Tasmota numbers probes only
/// where there are several of a kind.
fn number(name: &str) -> &str {
    name.rsplit_once(['-', '_'])
        .map_or("1", |(_, number)| number)
}

/// The probe's object, and the temperature in it.
pub(super) fn find_probe<'a>(
    message: &'a Value,
    wanted: Option<&str>,
) -> Result<Option<(&'a Value, &'a Value)>, Junk> {
    let probes = (message.as_object().into_iter().flatten())
        .filter_map(|(name, probe)| Some((name.as_str(), probe, probe.get("Temperature")?)));
    let Some(wanted) = wanted else {
        let probes: Vec<_> = probes
            .filter(|(name, ..)| !INTERNAL.contains(name))
            .collect();
        return match probes[..] {
            [] => Ok(None),
            [(_, probe, value)] => Ok(Some((probe, value))),
            _ => {
                let names: Vec<_> = probes.iter().map(|(name, ..)| *name).collect();
                let complaint = "are several probes; choose one with `field`";
                Err(Junk::new(&names.join(", "), complaint))
            }
        };
    };
    let with_hyphens = |text: &str| text.replace('_', "-");
    let is_wanted = |text: &str| with_hyphens(text).eq_ignore_ascii_case(&with_hyphens(wanted));
    let mut named = probes.filter(|(name, probe, _)| {
        is_wanted(name)
            || (!INTERNAL.contains(name) && number(name) == wanted)
            || probe
                .get("Id")
                .and_then(Value::as_str)
                .is_some_and(is_wanted)
    });
    let found = named.next().map(|(_, probe, value)| (probe, value));
    Ok(found.or_else(|| payload::locate(message, wanted)))
}
