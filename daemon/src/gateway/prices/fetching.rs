//! When to fetch prices, and for which days.

use std::time::Duration;

use bdi::Time;
use hearth_climate::PriceSlot;
use hearth_config::{PriceFeed, PriceFormat, Secret, Tariff, Url};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use crate::gateway::fetching::{
    FIRST_FAILURE_PAUSE, FetchFailure, LONGEST_HOLD_OFF, backoff, jitter,
};

/// The day-ahead auction is published at 13:00, and its prices run to midnight.
const AUCTION_LEAD: Duration = Duration::from_hours(11);
/// Agile is published at 16:00, and runs to 23:00.
const AGILE_LEAD: Duration = Duration::from_hours(7);
/// Prices that reach far ahead may be revised.
const REFRESH: Duration = Duration::from_hours(24);
const NEXT_DAY_PAUSE: Duration = Duration::from_secs(2);
const FIRST_LATE_PAUSE: Duration = Duration::from_mins(15);
/// A service's day may begin this long before the house's.
const ZONE_MARGIN: Duration = Duration::from_hours(3);

/// A fetch for the shell to make. It must be answered with one [`FetchedPrices`].
#[derive(Debug)]
pub(crate) struct PriceRequest {
    pub feed: PriceFeed,
    pub currency: String,
    /// One for each day, if the address needs a date.
    pub urls: Vec<Url>,
    pub is_dated: bool,
    pub token: Option<Secret>,
    pub now: Timestamp,
}

#[derive(Debug, Default)]
pub(crate) struct FetchedPrices {
    /// The slots of each page that was read.
    pub pages: Vec<Vec<PriceSlot>>,
    pub failure: Option<FetchFailure>,
}

impl From<FetchFailure> for FetchedPrices {
    fn from(failure: FetchFailure) -> Self {
        Self {
            pages: Vec::new(),
            failure: Some(failure),
        }
    }
}

impl PriceRequest {
    pub(super) fn new(
        tariff: &Tariff,
        zone: &TimeZone,
        now: Timestamp,
        known_until: Option<Timestamp>,
    ) -> Option<Self> {
        let ((url, token), feed) = (tariff.url()?, tariff.feed()?);
        let dates = wanted_dates(zone, known_until.unwrap_or(now));
        let mut urls = Vec::from_iter(dates.into_iter().filter_map(|date| url.on(date)));
        urls.dedup();
        Some(Self {
            feed: feed.clone(),
            currency: tariff.currency.clone(),
            urls,
            is_dated: url.needs_date(),
            token: token.cloned(),
            now,
        })
    }
}

/// The day of the first unknown price, by the house's clock and by the service's.
fn wanted_dates(zone: &TimeZone, unknown_from: Timestamp) -> [Date; 2] {
    let later = unknown_from
        .checked_add(ZONE_MARGIN)
        .unwrap_or(unknown_from);
    [unknown_from, later].map(|at| zone.to_datetime(at).date())
}

/// The timing of one address's fetches.
#[derive(Debug)]
pub(super) struct FetchTimer {
    /// More prices can be expected once the known ones reach no further than this.
    lead: Duration,
    is_dated: bool,
    pub is_under_way: bool,
    not_before: Time,
    refresh_at: Time,
    /// Fetches in a row that brought nothing new.
    misses: u32,
}

impl FetchTimer {
    /// `None` unless the tariff has an address.
    pub fn new(tariff: &Tariff, now: Time, wall: Timestamp) -> Option<Self> {
        let lead = match tariff.feed()?.format {
            PriceFormat::Octopus => AGILE_LEAD,
            _ => AUCTION_LEAD,
        };
        Some(Self {
            lead: lead - jitter(wall),
            is_dated: tariff.url()?.0.needs_date(),
            is_under_way: false,
            not_before: now,
            refresh_at: now + REFRESH,
            misses: 0,
        })
    }

    /// `known_for` is how far the known prices reach.
    pub fn due(&self, now: Time, known_for: Duration) -> Option<Time> {
        let expected = now + known_for.saturating_sub(self.lead);
        (!self.is_under_way).then(|| expected.min(self.refresh_at).max(self.not_before))
    }

    /// Obeys a `Retry-After`, and returns how long that holds.
    pub fn hold_off(&mut self, now: Time, asked: Duration) -> Duration {
        let pause = asked.min(LONGEST_HOLD_OFF);
        self.not_before = self.not_before.max(now + pause);
        pause
    }

    /// `has_more` says that the known prices now reach further.
    pub fn finish(&mut self, now: Time, has_more: bool, has_failed: bool) {
        self.misses = if has_more {
            0
        } else {
            self.misses.saturating_add(1)
        };
        let first = match (has_failed, has_more && self.is_dated) {
            (true, _) => FIRST_FAILURE_PAUSE,
            (false, true) => NEXT_DAY_PAUSE,
            (false, false) => FIRST_LATE_PAUSE,
        };
        self.not_before = now + backoff(first, self.misses);
        self.is_under_way = false;
        if !has_failed {
            self.refresh_at = now + REFRESH;
        }
    }
}
