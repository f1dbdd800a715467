//! A tariff's fixed periods, as prices over time. They follow the clock as a schedule's steps do.

use hearth_config::PricePeriod;
use jiff::{Span, Timestamp, tz::TimeZone};

use crate::{PriceSlot, schedule::moment};

/// Today and two days more, so that at least 47 hours lie ahead.
const DAYS: i64 = 3;

impl PriceSlot {
    /// The periods' own prices, from the start of the day that holds `at`, for three days.
    pub fn of_periods(periods: &[PricePeriod], zone: &TimeZone, at: Timestamp) -> Vec<Self> {
        let today = zone.to_datetime(at).date();
        let day = |ahead: i64| today.checked_add(Span::new().days(ahead)).ok();
        let midnight = |ahead| moment(day(ahead)?.into(), zone);
        let (Some(first), Some(last)) = (midnight(0), midnight(DAYS)) else {
            return Vec::new();
        };
        // The period in force may have begun a week ago.
        let starts = Vec::from_iter((-7..DAYS).filter_map(day).flat_map(|date| {
            let on_day = (periods.iter()).filter(move |it| it.days.contains(&date.weekday()));
            on_day.filter_map(move |it| Some((moment(date.to_datetime(it.at), zone)?, it.price)))
        }));
        let ends = starts.iter().skip(1).map(|(at, _)| *at).chain([last]);
        (starts.iter().zip(ends))
            .map(|(&(start, price), end)| Self::new(start.max(first), end, price))
            .filter(|it| it.start < it.end)
            .collect()
    }
}
