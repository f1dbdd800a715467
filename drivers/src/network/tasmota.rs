//! Tasmota, with its default `FullTopic`.

use std::time::Duration;

use hearth_config::Units;
use serde_json::Value;

use super::{Device, Heard, Junk, Relay, Report, Sample, payload};

/// The device's own temperatures: of its processor, of a relay's thermistor and of a power meter.
/// One is read only if `field` names it.
const INTERNAL: [&str; 5] = ["ESP32", "ANALOG", "BL09XX", "BL0940", "BL0906"];

/// The device's topic, and the probe that the house file names.
pub(super) struct Sensor<'a>(pub &'a str, pub Option<&'a str>);
/// The device's topic, and the relay's channel.
pub(super) struct Switch<'a>(pub &'a str, pub u8);

impl Device<Sample> for Sensor<'_> {
    fn topics(&self) -> Vec<String> {
        vec![format!("tele/{}/SENSOR", self.0), will(self.0)]
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<Sample> {
        let value = |_: &str| sample(payload::object(message)?, self.1);
        read(&self.topics(), topic, message, value)
    }

    fn battery_is_low(&self, _: &str, message: &Value) -> Option<bool> {
        let (probe, _) = find_probe(message, self.1).ok()??;
        payload::level_is_low(payload::number(probe.get("Battery")?)?)
    }
}

impl Device<bool> for Switch<'_> {
    fn topics(&self) -> Vec<String> {
        let Self(device, channel) = *self;
        let outputs = names(channel).map(|name| format!("stat/{device}/{name}"));
        let summaries = [
            format!("stat/{device}/RESULT"),
            format!("tele/{device}/STATE"),
            format!("stat/{device}/WARNING"),
        ];
        outputs.chain(summaries).chain([will(device)]).collect()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        read(&self.topics(), topic, message, |level| {
            if level.starts_with("POWER") && !message.is_object() {
                return payload::switch(message).map(Some);
            }
            let message = payload::object(message)?;
            let state = names(self.1).find_map(|name| message.get(name));
            state.map(payload::switch).transpose()
        })
    }
}

impl Relay for Switch<'_> {
    /// The device remembers `PulseTime`, so every ON also sets it, or clears an earlier one.
    fn command(&self, closed: bool, lease: Option<Duration>) -> Vec<(String, String)> {
        let topic = |command| format!("cmnd/{}/{command}{}", self.0, self.1);
        if !closed {
            return vec![(topic("POWER"), "OFF".into())];
        }
        vec![
            (topic("PulseTime"), lease.map_or(0, pulse_time).to_string()),
            (topic("POWER"), "ON".into()),
        ]
    }

    fn command_topics(&self) -> Vec<String> {
        vec![format!("cmnd/{}", self.0), "cmnd/tasmotas".into()]
    }

    fn trip(&self, _: &str, message: &Value) -> Option<&'static str> {
        let warning = (message.get("MaxPowerReached")).or(message.get("MaxPowerReachedRetry"));
        warning.map(|_| "overpower")
    }
}

/// Up to 111, `PulseTime` counts tenths of a second. From there it is seconds plus 100.
fn pulse_time(lease: Duration) -> u64 {
    match lease.as_secs() {
        seconds @ ..=11 => seconds * 10,
        seconds => seconds + 100,
    }
}

/// `value` is given the topic's last level.
pub(super) fn read<T>(
    topics: &[String],
    topic: &str,
    message: &Value,
    value: impl FnOnce(&str) -> Result<Option<T>, Junk>,
) -> Heard<T> {
    if message == "" || !topics.iter().any(|known| known == topic) {
        return Ok(None);
    }
    match topic.rsplit('/').next().unwrap_or(topic) {
        "LWT" => Ok(Some(Report::Online(payload::online(message)?))),
        level => Ok(value(level)?.map(Report::Value)),
    }
}

pub(super) fn will(device: &str) -> String {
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
    // `Time` is of no use: it has no offset, and is 1970 until the device finds a time server.
    payload::sample(value, unit, probe.get("Humidity"), None).map(Some)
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
fn find_probe<'a>(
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
                let reason = "are several probes; choose one with `field`";
                Err(Junk::new(&names.join(", "), reason))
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
