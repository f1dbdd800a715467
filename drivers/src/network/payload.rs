//! The pieces that every dialect's payloads are made of.

use hearth_config::{Direction, Temperature, Units};
use jiff::Timestamp;
use serde_json::Value;

use super::Sample;
use crate::Reading;

const LONGEST_QUOTE: usize = 40;
/// As seconds this is the year 5138, and as milliseconds 1973.
const SMALLEST_EPOCH_MILLISECONDS: f64 = 1e11;
/// What devices and the programs that pass their readings on send in place of a failed reading.
const FAILURES: [&str; 12] = [
    "nan",
    "-nan",
    "inf",
    "-inf",
    "ovf",
    "null",
    "none",
    "unavailable",
    "unknown",
    "error",
    "failed",
    "n/a",
];
/// For a setpoint, a room or a boiler's water.
const PLAUSIBLE_CELSIUS: std::ops::RangeInclusive<f64> = -40.0..=120.0;
const LOW_BATTERY_PERCENT: f64 = 15.0;
/// A cell's level moves with its temperature, so a low battery is cleared only well above "low".
const GOOD_BATTERY_PERCENT: f64 = 25.0;

/// A payload that was meant for a device and makes no sense. It is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{quote:?} {reason}")]
pub struct Junk {
    quote: String,
    reason: &'static str,
    is_failure: bool,
}

impl Junk {
    /// Whether the payload is the device's own report that it cannot measure.
    pub fn is_failure(&self) -> bool {
        self.is_failure
    }

    pub(super) fn failure(self) -> Self {
        Self {
            is_failure: true,
            ..self
        }
    }

    pub(super) fn new(text: &str, reason: &'static str) -> Self {
        let mut rest = text.chars();
        let mut quote: String = rest.by_ref().take(LONGEST_QUOTE).collect();
        quote.extend(rest.next().map(|_| '…'));
        Self {
            quote,
            reason,
            is_failure: false,
        }
    }

    pub(super) fn of(value: &Value, reason: &'static str) -> Self {
        let junk = match value {
            Value::String(text) => Self::new(text, reason),
            other => Self::new(&other.to_string(), reason),
        };
        let is_failure = |word: &&str| junk.quote.trim().eq_ignore_ascii_case(word);
        Self {
            is_failure: FAILURES.iter().any(is_failure),
            ..junk
        }
    }
}

/// The payload as JSON, or else as a string. Firmware in C often sends its closing NUL too.
pub(super) fn parse(payload: &str) -> Value {
    let text = payload.trim_matches(|c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}');
    let json = serde_json::from_str(text).ok();
    json.or_else(|| parse_with_nan(text))
        .unwrap_or_else(|| text.into())
}

/// JSON has no NaN, but `printf` and Python write one for a failed reading. It is read as null.
fn parse_with_nan(text: &str) -> Option<Value> {
    if !text.starts_with('{') {
        return None;
    }
    let spellings = [":nan", ": nan", ":-nan", ": -nan", ":NaN", ": NaN"];
    let mended = spellings
        .iter()
        .fold(text.to_owned(), |text, nan| text.replace(nan, ":null"));
    serde_json::from_str(&mended).ok()
}

/// The value at a dotted path in a JSON message.
pub fn read_field(text: &str, path: &str) -> Result<Value, Junk> {
    let message = parse(text);
    find(&message, path).cloned().ok_or_else(|| match message {
        Value::Object(_) | Value::Array(_) => Junk::of(&message, "lacks the `field`"),
        _ => Junk::of(&message, "is not JSON with fields"),
    })
}

/// Follows a dotted path, in which a number indexes an array.
pub(super) fn find<'a>(message: &'a Value, path: &str) -> Option<&'a Value> {
    locate(message, path).map(|(_, value)| value)
}

/// The object or array that holds the end of a dotted path, and the value there. A key may itself
/// contain dots.
pub(super) fn locate<'a>(holder: &'a Value, path: &str) -> Option<(&'a Value, &'a Value)> {
    let child = |key: &str| match holder {
        Value::Array(items) => items.get(key.parse::<usize>().ok()?),
        other => other.get(key),
    };
    child(path).map(|value| (holder, value)).or_else(|| {
        path.match_indices('.')
            .find_map(|(dot, _)| locate(child(&path[..dot])?, &path[dot + 1..]))
    })
}

/// A finite number, which may have been sent as a string.
pub(super) fn number(value: &Value) -> Option<f64> {
    match value {
        Value::String(text) => text.trim().parse().ok(),
        other => other.as_f64(),
    }
    .filter(|number| number.is_finite())
}

/// A string, number or boolean as a lower-case word.
pub(super) fn word(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_lowercase()),
        Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
        _ => None,
    }
}

/// A bad temperature is junk. A bad humidity or time is only left out.
pub(super) fn sample(
    value: &Value,
    unit: Units,
    humidity: Option<&Value>,
    time: Option<&Value>,
) -> Result<Sample, Junk> {
    let degrees = number(value).ok_or_else(|| Junk::of(value, "is not a number"))?;
    let temperature = unit.temperature(degrees);
    let reading = Reading {
        temperature: temperature.ok_or_else(|| Junk::of(value, "is not a temperature"))?,
        humidity: (humidity.and_then(number)).filter(|percent| (0.0..=100.0).contains(percent)),
    };
    let taken = time.and_then(timestamp);
    Ok(Sample { reading, taken })
}

/// `None` if the device says that it has no such value.
pub(super) fn temperature(value: &Value, unit: Units) -> Result<Option<Temperature>, Junk> {
    let temperature = number(value).and_then(|it| unit.temperature(it));
    let junk = Junk::of(value, "is not a temperature");
    match temperature.filter(|it| PLAUSIBLE_CELSIUS.contains(&it.celsius())) {
        None if !junk.is_failure() => Err(junk),
        temperature => Ok(temperature),
    }
}

/// The direction of a thermostat's mode. `None` for off, and for a mode that Hearth never sets.
pub(super) fn direction(mode: &Value) -> Option<Direction> {
    match word(mode)?.as_str() {
        "heat" => Some(Direction::Heat),
        "cool" => Some(Direction::Cool),
        _ => None,
    }
}

/// ISO 8601 with an offset, or seconds or milliseconds since 1970.
fn timestamp(value: &Value) -> Option<Timestamp> {
    let Some(epoch) = number(value) else {
        return value.as_str()?.trim().parse().ok();
    };
    let in_seconds = epoch < SMALLEST_EPOCH_MILLISECONDS;
    let milliseconds = if in_seconds { epoch * 1000.0 } else { epoch };
    Timestamp::from_millisecond(milliseconds as i64).ok()
}

/// Whether an availability message says that the device is online.
pub(super) fn online(message: &Value) -> Result<bool, Junk> {
    match word(message.get("state").unwrap_or(message)).as_deref() {
        Some("online" | "true" | "1" | "on" | "connected") => Ok(true),
        Some("offline" | "false" | "0" | "off" | "disconnected") => Ok(false),
        _ => Err(Junk::of(message, "is neither online nor offline")),
    }
}

/// Whether a switch is on, in any of the usual words.
pub(super) fn switch(value: &Value) -> Result<bool, Junk> {
    match word(value).as_deref() {
        Some("on" | "true" | "1") => Ok(true),
        Some("off" | "false" | "0") => Ok(false),
        _ => Err(Junk::of(value, "is neither on nor off")),
    }
}

/// The message, if it is a JSON object.
pub(super) fn object(message: &Value) -> Result<&Value, Junk> {
    match message {
        Value::Object(_) => Ok(message),
        _ => Err(Junk::of(message, "is not JSON with fields")),
    }
}

/// `None` unless the message mentions a battery, which spares most messages a second parsing.
pub(super) fn parse_if_about_battery(topic: &str, text: &str) -> Option<Value> {
    (topic.ends_with("/battery") || text.contains("battery") || text.contains("Battery"))
        .then(|| parse(text))
}

/// The battery is low if either a flag in the message or the level in `percent` says so.
pub(super) fn battery_is_low(message: &Value, percent: Option<f64>) -> Option<bool> {
    let by_word = |key: &str| match word(&message[key])?.as_str() {
        "low" => Some(true),
        "ok" | "medium" | "middle" | "high" => Some(false),
        _ => None,
    };
    let flag = (message["battery_low"].as_bool())
        .or_else(|| by_word("battery_state"))
        .or_else(|| by_word("battery"));
    match (flag, percent) {
        (Some(true), _) | (_, None) => flag,
        (_, Some(percent)) => level_is_low(percent),
    }
}

/// `None` between the low level and the good one.
pub(super) fn level_is_low(percent: f64) -> Option<bool> {
    let is_low = (0.0..LOW_BATTERY_PERCENT).contains(&percent);
    (is_low || percent >= GOOD_BATTERY_PERCENT).then_some(is_low)
}
