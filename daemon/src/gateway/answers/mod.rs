//! The answer to each [question](super::Question).

mod house;
mod metrics;
mod problems;
mod schedule;
mod why;

use hearth_climate::Refusal;
use hearth_config::{House, Id};
use indexmap::IndexMap;
use jiff::Timestamp;
use serde::Serialize;

/// Such as `2027-01-11T07:00:00+01:00`.
pub(super) fn local(house: &House, at: Timestamp) -> String {
    format!(
        "{:.0}",
        at.display_with_offset(house.timezone.to_offset(at))
    )
}

fn json(answer: &impl Serialize) -> String {
    serde_json::to_string(answer).unwrap_or_default()
}

pub(super) fn find<'a, T>(
    kind: &str,
    name: &str,
    among: &'a IndexMap<Id, T>,
) -> Result<(&'a Id, &'a T), String> {
    let unknown = || Refusal::unknown(kind, name, among.keys().map(Id::as_str)).0;
    among.get_key_value(name).ok_or_else(unknown)
}
