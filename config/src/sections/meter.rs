//! `[meter]`.

use std::time::Duration;

use super::{
    power::{self, LEAST_LIKELY_LIMIT},
    sensor::json_path,
    topic,
};
use crate::{
    Meter,
    duration::{DAY, SECOND, minutes},
    reader::{Table, Value},
};

pub(super) fn read(top: &Table, base_topic: &str) -> Option<Meter> {
    top.optional("meter", |value| {
        value.table(|table| keys(table, base_topic))
    })
}

fn keys(table: &Table, base_topic: &str) -> Option<Meter> {
    let topic = table.required("topic", r#""meter/power""#, |value| {
        topic::report(value, base_topic)
    });
    let field = table.optional("field", |value| json_path(value, value.line()?));
    let scale = table.optional("scale", scale);
    let timeout = table.optional("timeout", |value| value.duration(SECOND..=DAY));
    let limit = table.required("limit", "5000", limit);
    let window = table.optional("window", window);
    Some(Meter {
        topic: topic?,
        field,
        scale: scale.unwrap_or(1.0),
        timeout: timeout.unwrap_or(minutes(5)),
        limit: limit?,
        window: window.unwrap_or(minutes(60)),
    })
}

/// A negative scale suits a current clamp that was fitted the wrong way round.
fn scale(value: &Value) -> Option<f64> {
    (value.as_number().filter(|it| *it != 0.0))
        .or_else(|| value.expected("a number other than 0, such as 1000 for a meter that sends kW"))
}

fn limit(value: &Value) -> Option<u32> {
    match power::limit(value)? {
        watts if watts < LEAST_LIKELY_LIMIT => value.refuse(format!(
            "no house stays under {watts} W; write the limit in watts, such as 5000 for 5 kW"
        )),
        watts => Some(watts),
    }
}

fn window(value: &Value) -> Option<Duration> {
    let window = value.duration(minutes(1)..=DAY)?;
    if !DAY.as_secs().is_multiple_of(window.as_secs()) {
        return value.refuse(
            r#"windows follow the clock, so a day must be a whole number of them; try "15m", "30m" or "1h""#,
        );
    }
    Some(window)
}
