//! The typed answer to each [question](super::Question). The daemon writes these types as JSON,
//! and the command line reads them back.

mod holds;
mod meter;
mod schedule;
mod snapshot;
mod steered;
mod tank;
mod why;

use std::collections::BTreeMap;

use hearth_climate::Refusal;
use hearth_config::Id;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Number;

pub(crate) use self::{holds::*, meter::*, schedule::*, snapshot::*, steered::*, why::*};
use super::history::Chart;

#[derive(Debug)]
pub(crate) enum Answer {
    House(Snapshot),
    Why(Explanation),
    History(Chart),
    Schedule(Schedule),
    /// In Prometheus's text format.
    Metrics(String),
}

impl Answer {
    pub fn into_text(self) -> String {
        match self {
            Self::House(snapshot) => to_json(&snapshot),
            Self::Why(explanation) => to_json(&explanation),
            Self::History(chart) => to_json(&chart),
            Self::Schedule(schedule) => to_json(&schedule),
            Self::Metrics(text) => text,
        }
    }
}

/// The reply to a command for the whole house: the cause of each room that refused.
#[derive(Serialize, Deserialize)]
pub(crate) struct Refusals {
    pub refused: BTreeMap<Id, String>,
}

/// An error, on MQTT and over HTTP.
#[derive(Serialize, Deserialize)]
pub(crate) struct ErrorBody {
    pub error: String,
}

pub(crate) fn to_json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).unwrap_or_default()
}

/// Written `21`, not `21.0`.
pub(in crate::gateway) fn number(value: f64) -> Option<Number> {
    match value.fract() == 0.0 {
        true => Some((value as i64).into()),
        false => Number::from_f64(value),
    }
}

pub(super) fn find<'a, T>(
    kind: &str,
    name: &str,
    among: &'a IndexMap<Id, T>,
) -> Result<(&'a Id, &'a T), String> {
    let unknown = || Refusal::unknown(kind, name, among.keys().map(Id::as_str)).0;
    among.get_key_value(name).ok_or_else(unknown)
}
