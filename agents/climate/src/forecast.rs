//! The coming weather.

use jiff::{SignedDuration, Timestamp};

/// A service may begin its forecast with the coming hour.
const LONGEST_LEAD: SignedDuration = SignedDuration::from_hours(1);

/// The weather at one instant. Between two of them it changes linearly.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Weather {
    pub at: Timestamp,
    pub celsius: f64,
    /// Global horizontal irradiance in W/m², if the forecast has it.
    pub sun: Option<f64>,
}

impl Weather {
    pub fn new(at: Timestamp, celsius: f64, sun: Option<f64>) -> Self {
        Self { at, celsius, sun }
    }

    /// The weather at `at` by a forecast that is in order. `None` if it does not cover that time.
    pub(crate) fn interpolate(forecast: &[Self], at: Timestamp) -> Option<Self> {
        let (past, coming) = forecast.split_at(forecast.partition_point(|it| it.at < at));
        let after = coming.first()?;
        let Some(before) = past.last() else {
            return (after.at.duration_since(at) <= LONGEST_LEAD).then_some(Self { at, ..*after });
        };
        let share =
            (at.duration_since(before.at)).div_duration_f64(after.at.duration_since(before.at));
        let between = |(from, to): (f64, f64)| from + (to - from) * share;
        Some(Self {
            at,
            celsius: between((before.celsius, after.celsius)),
            sun: before.sun.zip(after.sun).map(between),
        })
    }
}
