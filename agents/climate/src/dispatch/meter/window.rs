//! The windows of the local clock, and what a restart knows of the one that it falls in.

use std::time::Duration;

use jiff::{Timestamp, Zoned};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub start: Timestamp,
    pub elapsed: Duration,
    /// Never zero.
    pub left: Duration,
}

impl Window {
    /// Windows count from local midnight, so an hour in India starts at half past in UTC.
    pub fn at(now: &Zoned, length: Duration) -> Self {
        let since_midnight = now.time().duration_since(jiff::civil::Time::midnight());
        let nanoseconds = since_midnight.unsigned_abs().as_nanos() % length.as_nanos();
        let elapsed = Duration::from_nanos(nanoseconds as u64);
        Self {
            start: (now.timestamp().checked_sub(elapsed)).unwrap_or(Timestamp::MIN),
            elapsed,
            left: length - elapsed,
        }
    }

    /// The joules of the window's first `span`, for one who has only a `checkpoint` to go by.
    /// Time that is not accounted for is taken to have drawn at least `watts`.
    pub fn presumed_joules(
        &self,
        span: Duration,
        watts: f64,
        checkpoint: Option<&Checkpoint>,
    ) -> f64 {
        let known = checkpoint.filter(|it| it.window == self.start);
        known.map_or(watts * span.as_secs_f64(), |it| {
            let since = span.saturating_sub(Duration::from_secs(it.seconds.into()));
            it.joules as f64 + watts.max(it.watts.into()) * since.as_secs_f64()
        })
    }
}

/// A window's energy at one moment, as it is saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    /// The window's start, and how far into it the moment was.
    pub window: Timestamp,
    pub seconds: u32,
    pub joules: u64,
    /// What the whole house drew then, and the other loads' part of that.
    pub watts: i32,
    pub others: i32,
}
