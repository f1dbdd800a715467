//! The last forecast that came, as the state file keeps it.

use hearth_climate::Weather;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{formats::Bulletin, series::WIDEST_STEP};

pub(super) const PAST: SignedDuration = SignedDuration::from_hours(6);
pub(super) const AHEAD: SignedDuration = SignedDuration::from_hours(72);
/// A forecast that comes once a day may be half a day late.
pub(super) const STALE_AFTER: SignedDuration = SignedDuration::from_hours(36);
/// With the clock further behind a forecast's issue, its hours would be read at the wrong times.
const CLOCK_TOLERANCE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Known {
    issued: Timestamp,
    /// Seconds since 1970, °C and W/m².
    hours: Vec<(i64, f64, Option<u16>)>,
}

impl Known {
    /// MET Norway gives no past, so the hours before the bulletin's come from the `old` forecast.
    pub fn new(bulletin: Bulletin, old: Option<&Self>, now: Timestamp) -> Self {
        let first = bulletin.hours.first().map_or(now, |it| it.at);
        let mut hours = old.map(|it| it.weather(now)).unwrap_or_default();
        hours.retain(|it| it.at < first && now.duration_since(it.at) <= PAST);
        if (hours.last()).is_some_and(|it| first.duration_since(it.at) > WIDEST_STEP) {
            hours.clear();
        }
        hours.extend(bulletin.hours);
        let row = |it: &Weather| (it.at.as_second(), it.celsius, it.sun.map(|it| it as u16));
        Self {
            issued: bulletin.issued,
            hours: hours.iter().map(row).collect(),
        }
    }

    /// When it becomes stale, or runs out. `None` if it cannot be used `now`.
    pub fn good_until(&self, now: Timestamp) -> Option<Timestamp> {
        let end = Timestamp::from_second(self.hours.last()?.0.saturating_add(1)).ok()?;
        let until = end.min(self.issued.checked_add(STALE_AFTER).ok()?);
        (now < until && self.issued.duration_since(now) <= CLOCK_TOLERANCE).then_some(until)
    }

    /// Empty if it cannot be used `now`.
    pub fn weather(&self, now: Timestamp) -> Vec<Weather> {
        let weather = |&(second, celsius, sun): &(i64, f64, Option<u16>)| {
            let at = Timestamp::from_second(second).ok()?;
            Some(Weather::new(at, celsius, sun.map(f64::from)))
        };
        match self.good_until(now) {
            Some(_) => self.hours.iter().filter_map(weather).collect(),
            None => Vec::new(),
        }
    }
}
