//! The prices that are known, before surcharge and VAT.

use hearth_climate::PriceSlot;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Eight days of quarter-hours. The nearest are kept.
const MOST_SLOTS: usize = 768;

/// Every save of the state holds hundreds, so they are short.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SavedSlot {
    /// A start and an end in seconds since 1970, and a price.
    Timed(i64, i64, f64),
    /// The price of a slot that follows the last one, and is as long.
    Next(f64),
}

/// The start and the end of a [`SavedSlot::Next`] that follows this slot.
fn next_times(slot: &PriceSlot) -> (i64, i64) {
    let (start, end) = (slot.start.as_second(), slot.end.as_second());
    (end, end + (end - start))
}

/// In order, and without overlaps.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<SavedSlot>", into = "Vec<SavedSlot>")]
pub(super) struct PriceTable(Vec<PriceSlot>);

impl PriceTable {
    /// `slots` are in order, and without overlaps.
    pub fn new(slots: Vec<PriceSlot>) -> Self {
        Self(slots)
    }

    pub fn slots(&self) -> &[PriceSlot] {
        &self.0
    }

    /// The slots that have not ended.
    pub fn ahead(&self, now: Timestamp) -> &[PriceSlot] {
        &self.0[self.0.partition_point(|it| it.end <= now)..]
    }

    pub fn at(&self, now: Timestamp) -> Option<&PriceSlot> {
        self.ahead(now).first().filter(|it| it.start <= now)
    }

    /// The end of the unbroken run of slots that holds `now`.
    pub fn known_until(&self, now: Timestamp) -> Option<Timestamp> {
        self.at(now)?;
        let run = self.ahead(now).chunk_by(|a, b| a.end == b.start).next()?;
        run.last().map(|it| it.end)
    }

    /// When the next slot starts or ends.
    pub fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        let slot = self.ahead(now).first()?;
        Some(if slot.start > now {
            slot.start
        } else {
            slot.end
        })
    }

    /// `new` is in order, and replaces what it overlaps. True if that changed any price ahead, and
    /// only then does the past go: a clock that is ahead for a while must not empty the table.
    pub fn add(&mut self, new: &[PriceSlot], now: Timestamp) -> bool {
        let mut merged = new.to_vec();
        for old in self.ahead(now) {
            let later = &new[new.partition_point(|it| it.end <= old.start)..];
            let mut start = old.start;
            for cover in later.iter().take_while(|it| it.start < old.end) {
                merged.push(PriceSlot::new(start, cover.start, old.price));
                start = cover.end;
            }
            merged.push(PriceSlot::new(start, old.end, old.price));
        }
        merged.retain(|it| it.start < it.end && it.end > now);
        merged.sort_by_key(|it| it.start);
        merged.truncate(MOST_SLOTS);
        let is_changed = merged != self.ahead(now);
        if is_changed {
            merged.shrink_to_fit();
            self.0 = merged;
        }
        is_changed
    }
}

/// A file that was edited loses the slots that are out of order.
impl From<Vec<SavedSlot>> for PriceTable {
    fn from(saved: Vec<SavedSlot>) -> Self {
        let mut slots: Vec<PriceSlot> = Vec::new();
        let mut next = None;
        for slot in saved.into_iter().take(MOST_SLOTS) {
            let (start, end, price) = match (slot, next.take()) {
                (SavedSlot::Timed(start, end, price), _) => (start, end, price),
                (SavedSlot::Next(price), Some((start, end))) => (start, end, price),
                (SavedSlot::Next(_), None) => continue,
            };
            if let [Ok(start), Ok(end)] = [start, end].map(Timestamp::from_second)
                && start < end
                && slots.last().is_none_or(|last| last.end <= start)
            {
                slots.push(PriceSlot::new(start, end, price));
                next = slots.last().map(next_times);
            }
        }
        Self(slots)
    }
}

impl From<PriceTable> for Vec<SavedSlot> {
    fn from(table: PriceTable) -> Self {
        let mut next = None;
        let saved = |it: &PriceSlot| {
            let (start, end) = (it.start.as_second(), it.end.as_second());
            match next.replace(next_times(it)) == Some((start, end)) {
                true => SavedSlot::Next(it.price),
                false => SavedSlot::Timed(start, end, it.price),
            }
        };
        table.0.iter().map(saved).collect()
    }
}
