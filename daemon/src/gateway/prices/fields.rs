//! The times and prices in a feed's JSON, and whether they make sense together.

use hearth_climate::PriceSlot;
use hearth_config::Tariff;
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::gateway::json::time;

const LONGEST_SLOT: SignedDuration = SignedDuration::from_hours(7 * 24);
const FURTHEST_START: SignedDuration = SignedDuration::from_hours(31 * 24);
/// These two are for formats that give no ends.
const LONE_SLOT: SignedDuration = SignedDuration::from_mins(15);
const LONGEST_STEP: SignedDuration = SignedDuration::from_hours(1);

/// A slot as a feed gives it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Row {
    pub start: Timestamp,
    pub end: Option<Timestamp>,
    /// `None` where the feed has `null`, as some do before the auction.
    pub price: Option<f64>,
}

impl Row {
    pub fn new(
        start: &Value,
        end: Option<&Value>,
        value: &Value,
        divisor: f64,
    ) -> Result<Self, String> {
        Ok(Self {
            start: time(start)?,
            end: end.map(time).transpose()?,
            price: price(value, divisor)?,
        })
    }
}

pub(super) fn field<'a>(item: &'a Value, key: &str) -> Result<&'a Value, String> {
    item.get(key)
        .ok_or_else(|| format!("an item has no `{key}`"))
}

/// Templates often put a number in quotes.
pub(super) fn price(value: &Value, divisor: f64) -> Result<Option<f64>, String> {
    let number = match value {
        Value::Null => return Ok(None),
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_f64(),
    };
    match number.map(|it| it / divisor) {
        Some(price) if price.abs() <= Tariff::HIGHEST_PRICE => Ok(Some(price)),
        Some(_) => Err("a price is beyond belief".into()),
        None => Err("a price is not a number".into()),
    }
}

/// Sorts the rows, and refuses them all if one makes no sense.
pub(super) fn slots(mut rows: Vec<Row>, now: Timestamp) -> Result<Vec<PriceSlot>, String> {
    rows.sort_by_key(|it| it.start);
    rows.dedup();
    let mut slots: Vec<PriceSlot> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if row.start.duration_since(now) > FURTHEST_START {
            return Err("a slot is over a month ahead, or this machine's clock is wrong".into());
        }
        let by_step = || row.start.checked_add(step_at(&rows, index)).ok();
        let end = row.end.or_else(by_step).unwrap_or(row.start);
        if end <= row.start || end.duration_since(row.start) > LONGEST_SLOT {
            return Err("a slot has no length, or lasts over a week".into());
        }
        if slots.last().is_some_and(|last| last.end > row.start) {
            return Err("two slots overlap".into());
        }
        slots.extend(row.price.map(|price| PriceSlot::new(row.start, end, price)));
    }
    Ok(slots)
}

/// The distance to the nearer neighbour, so that a missing row stays a gap.
fn step_at(rows: &[Row], index: usize) -> SignedDuration {
    let around = &rows[index.saturating_sub(1)..rows.len().min(index + 2)];
    let steps = around
        .windows(2)
        .map(|it| it[1].start.duration_since(it[0].start));
    steps.min().map_or(LONE_SLOT, |it| it.min(LONGEST_STEP))
}
