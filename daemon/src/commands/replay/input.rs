//! One line of `replay`'s input.

use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use bdi::Time;
use hearth_config::{Contact, House, SensorSource, Temperature};
use hearth_drivers::Reading;
use jiff::Timestamp;
use serde::Deserialize;

use crate::gateway::Event;

pub const LONGEST_LINE: usize = 16 << 20;
/// Every timer on the way fires, so a slip such as a Unix time for `t` would run for hours.
const LONGEST_STEP_DAYS: u64 = 366;

/// A valid line.
pub struct Step {
    pub time: Time,
    pub event: Option<Event>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"t": 60}"#)]
struct Line {
    t: f64,
    clock: Option<Timestamp>,
    topic: Option<String>,
    payload: Option<String>,
    retain: Option<bool>,
    sensor: Option<String>,
    value: Option<f64>,
    contact: Option<String>,
    open: Option<bool>,
    connected: Option<bool>,
}

impl Step {
    pub fn parse(line: &[u8], now: Time, house: &House) -> anyhow::Result<Self> {
        ensure!(
            line.len() <= LONGEST_LINE,
            "the line is over {} MiB",
            LONGEST_LINE >> 20
        );
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let line: Line = serde_json::from_slice(line.trim_ascii_end())?;
        Ok(Self {
            time: line.time(now)?,
            event: line.event(house)?,
        })
    }
}

impl Line {
    fn time(&self, now: Time) -> anyhow::Result<Time> {
        let (t, before) = (self.t, now.since_start().as_secs_f64());
        ensure!(
            t - before <= (LONGEST_STEP_DAYS * 86_400) as f64,
            "`t` leaps by more than {LONGEST_STEP_DAYS} days; it is seconds since the start"
        );
        let time = Duration::try_from_secs_f64(t).ok().map(Time::from_start);
        time.filter(|time| *time >= now)
            .ok_or_else(|| anyhow!("`t` goes back from {before} to {t}"))
    }

    fn event(self, house: &House) -> anyhow::Result<Option<Event>> {
        let message = match (self.topic, self.payload, self.retain) {
            (None, None, None) => None,
            (Some(topic), Some(payload), retain) => Some(Event::Message {
                topic,
                payload: payload.into_bytes(),
                retained: retain.unwrap_or(false),
            }),
            _ => bail!("a message needs both `topic` and `payload`"),
        };
        let reading = match (self.sensor, self.value) {
            (None, None) => None,
            (Some(sensor), Some(value)) => reading(house, &sensor, value)?,
            _ => bail!("a reading needs both `sensor` and `value`"),
        };
        let contact = match (self.contact, self.open) {
            (None, None) => None,
            (Some(name), Some(open)) => match house.contacts.get_key_value(name.as_str()) {
                Some((id, Contact::Wired(_))) => Some(Event::Contact {
                    contact: id.clone(),
                    open,
                }),
                _ => bail!("the house has no wired contact `{name:.64}`"),
            },
            _ => bail!("a contact needs both `contact` and `open`"),
        };
        let clock = self.clock.map(Event::Clock);
        let connected = self.connected.map(Event::Connected);
        let mut events = [message, reading, contact, clock, connected]
            .into_iter()
            .flatten();
        let event = events.next();
        ensure!(
            events.next().is_none(),
            "a line holds only one of `clock`, `topic`, `sensor`, `contact` and `connected`"
        );
        Ok(event)
    }
}

/// `None` for a value that is no temperature: like any wild reading it is dropped, and time passes.
fn reading(house: &House, name: &str, celsius: f64) -> anyhow::Result<Option<Event>> {
    let (id, sensor) = (house.sensors.get_key_value(name))
        .with_context(|| format!("the house has no sensor `{name:.64}`"))?;
    ensure!(
        matches!(sensor.source, SensorSource::Wired(_)),
        "sensor `{id}` is not wired: send a message on its topic"
    );
    Ok(
        Temperature::from_celsius(celsius).map(|temperature| Event::Reading {
            sensor: id.clone(),
            reading: Reading {
                temperature,
                humidity: None,
            },
        }),
    )
}
