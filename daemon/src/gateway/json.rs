//! Lists and times in the JSON of a price feed or a forecast.

use jiff::Timestamp;
use serde_json::Value;

/// As seconds this is the year 5138, and as milliseconds 1973.
const LEAST_MILLISECONDS: i64 = 100_000_000_000;

pub(super) fn list<'a>(json: &'a Value, key: &str) -> Result<&'a [Value], String> {
    (json[key].as_array().map(Vec::as_slice)).ok_or_else(|| format!("it has no list `{key}`"))
}

/// RFC 3339, or seconds or milliseconds since 1970. A fraction of a second is dropped.
pub(super) fn time(value: &Value) -> Result<Timestamp, String> {
    let seconds = match value {
        Value::String(text) => text.trim().parse().ok().map(Timestamp::as_second),
        _ => value.as_f64().map(|number| match number as i64 {
            milliseconds @ LEAST_MILLISECONDS.. => milliseconds / 1000,
            seconds => seconds,
        }),
    };
    (seconds.and_then(|it| Timestamp::from_second(it).ok()))
        .ok_or_else(|| "a time is not valid, or has no offset from UTC".into())
}
