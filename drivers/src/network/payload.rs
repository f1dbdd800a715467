//! The pieces that every dialect's payloads are made of.

use hearth_config::{Temperature, Units};
use jiff::Timestamp;
use serde_json::Value;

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

/// A payload that was meant for a device and makes no sense. It is safe to log.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{quote:?} {complaint}")]
pub struct Junk {
    quote: String,
    complaint: &'static str,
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

    pub(super) fn new(text: &str, complaint: &'static str) -> Self {
        let mut rest = text.chars();
        let mut quote: String = rest.by_ref().take(LONGEST_QUOTE).collect();
        quote.extend(rest.next().map(|_| '…'));
        Self {
            quote,
            complaint,
            is_failure: false,
        }
    }

    pub(super) fn of(value: &Value, complaint: &'static str) -> Self {
        let junk = match value {
            Value::String(text) => Self::new(text, complaint),
            other => Self::new(&other.to_string(), complaint),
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

/// Follows a dotted path, in which a number indexes an array.
pub(super) fn find<'a>(message: &'a Value, path: &str) -> Option<&'a Value> {
    locate(message, path).map(|(_, value)| value)
}

/// What holds the end of a dotted path, and the value there. A key may itself contain dots.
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

pub(super) fn temperature(value: &Value, unit: Units) -> Result<Temperature, Junk> {
    let degrees = number(value).ok_or_else(|| Junk::of(value, "is not a number"))?;
    unit.temperature(degrees)
        .ok_or_else(|| Junk::of(value, "is not a temperature"))
}

pub(super) fn humidity(value: &Value) -> Option<f64> {
    number(value).filter(|percent| (0.0..=100.0).contains(percent))
}

/// ISO 8601 with an offset, or seconds or milliseconds since 1970.
pub(super) fn timestamp(value: &Value) -> Option<Timestamp> {
    let Some(epoch) = number(value) else {
        return value.as_str()?.trim().parse().ok();
    };
    let in_seconds = epoch < SMALLEST_EPOCH_MILLISECONDS;
    let milliseconds = if in_seconds { epoch * 1000.0 } else { epoch };
    Timestamp::from_millisecond(milliseconds as i64).ok()
}

/// Whether an availability message says that the device is there.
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
