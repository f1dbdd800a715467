//! A weekly schedule in local time. The step in force is always looked up, never remembered, so
//! that a restart, a step of the clock or a change to summer time lands on the right one.

use hearth_config::{Schedule, Step};
use jiff::{
    Span, Timestamp,
    civil::{Date, DateTime},
    tz::{AmbiguousOffset, TimeZone},
};

/// How many days to search: a week, and a day more for a step at this very time of day.
const DAYS: i64 = 8;

pub(crate) fn step_at<'a>(
    schedule: &'a Schedule,
    zone: &TimeZone,
    at: Timestamp,
) -> Option<&'a Step> {
    let today = zone.to_datetime(at).date();
    let mut earlier = (0..=DAYS).flat_map(|back| steps_on(schedule, zone, today, -back).rev());
    earlier
        .find(|(start, _)| *start <= at)
        .map(|(_, step)| step)
}

/// The steps of the coming week, each with its start.
pub(crate) fn steps_after<'a>(
    schedule: &'a Schedule,
    zone: &'a TimeZone,
    at: Timestamp,
) -> impl Iterator<Item = (Timestamp, &'a Step)> {
    let today = zone.to_datetime(at).date();
    (0..=DAYS)
        .flat_map(move |ahead| steps_on(schedule, zone, today, ahead))
        .filter(move |(start, _)| *start > at)
}

/// When local clocks first read this or later: a skipped time comes when the skipped hour ends,
/// and a repeated one comes once.
pub(crate) fn moment(local: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    let ambiguous = zone.to_ambiguous_timestamp(local);
    let earlier = ambiguous.earlier().ok()?;
    match ambiguous.offset() {
        AmbiguousOffset::Gap { .. } => Some(zone.following(earlier).next()?.timestamp()),
        _ => Some(earlier),
    }
}

fn steps_on<'a>(
    schedule: &'a Schedule,
    zone: &TimeZone,
    today: Date,
    days_ahead: i64,
) -> impl DoubleEndedIterator<Item = (Timestamp, &'a Step)> {
    let date = today.checked_add(Span::new().days(days_ahead)).ok();
    schedule.steps.iter().filter_map(move |step| {
        let date = date.filter(|date| step.days.contains(&date.weekday()))?;
        Some((moment(date.to_datetime(step.at), zone)?, step))
    })
}
