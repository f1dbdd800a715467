//! One quantity of a forecast over time.

use std::ops::RangeInclusive;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

const HOUR: SignedDuration = SignedDuration::from_hours(1);
/// MET Norway's widest step. Nothing is known in a wider gap.
pub(super) const WIDEST_STEP: SignedDuration = SignedDuration::from_hours(6);

/// In order of time, without the values that are `null`.
#[derive(Debug, Default)]
pub(super) struct Series(Vec<(Timestamp, f64)>);

impl Series {
    /// `name` is the quantity's key, for an error. Templates often put a number in quotes.
    pub fn read<'a>(
        name: &str,
        rows: impl Iterator<Item = (Timestamp, &'a Value)>,
        convert: fn(f64) -> f64,
        plausible: RangeInclusive<f64>,
    ) -> Result<Self, String> {
        let mut points = Vec::new();
        for (at, value) in rows.filter(|(_, value)| !value.is_null()) {
            let number = (value.as_f64()).or_else(|| value.as_str()?.trim().parse().ok());
            let number = number.ok_or_else(|| format!("a value of `{name}` is not a number"))?;
            if !plausible.contains(&convert(number)) {
                return Err(format!("a value of `{name}` is beyond belief"));
            }
            points.push((at, convert(number)));
        }
        points.sort_by_key(|(at, _)| *at);
        points.dedup();
        match points.windows(2).any(|it| it[0].0 == it[1].0) {
            true => Err(format!("`{name}` has two values for one time")),
            false => Ok(Self(points)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes each value as the mean of the step before its time, and moves it to that step's middle.
    pub fn centred(self) -> Self {
        let steps = self.0.windows(2).map(|it| it[1].0.duration_since(it[0].0));
        let half = steps.min().unwrap_or(HOUR).min(WIDEST_STEP) / 2;
        let moved = (self.0.iter()).filter_map(|(at, it)| Some((at.checked_sub(half).ok()?, *it)));
        Self(moved.chain(self.0.last().copied()).collect())
    }

    /// Interpolates linearly, across gaps up to `widest`.
    pub fn at(&self, at: Timestamp, widest: SignedDuration) -> Option<f64> {
        let (past, coming) = self.0.split_at(self.0.partition_point(|it| it.0 < at));
        let &(end, to) = coming.first()?;
        if end == at {
            return Some(to);
        }
        let &(start, from) = past.last()?;
        let step = end.duration_since(start);
        (step <= widest)
            .then(|| from + (to - from) * at.duration_since(start).div_duration_f64(step))
    }

    /// Times an hour apart within `span`, in step with the first value. Some zones are not a whole
    /// number of hours from UTC.
    pub fn hours(&self, span: RangeInclusive<Timestamp>) -> impl Iterator<Item = Timestamp> {
        let (start, end) = (span.start().as_second(), span.end().as_second());
        let phase = self.0.first().map_or(0, |it| it.0.as_second());
        let first = start + (phase - start).rem_euclid(3600);
        ((first..=end).step_by(3600)).filter_map(|it| Timestamp::from_second(it).ok())
    }
}
