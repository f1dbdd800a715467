//! When a hold ends, on a clock that may be stepped, or wrong at a start.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub(super) const DAY: SignedDuration = SignedDuration::from_hours(24);
/// If the clock is set back by this much, its time before or after the step cannot be true.
const ABSURD_STEP: SignedDuration = SignedDuration::from_hours(-366 * 24);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct End {
    at: Timestamp,
    /// Only on disk: how long the hold had still to run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    seconds_left: Option<u32>,
    /// When the time left runs out, so that the hold ends even if the clock never reaches `at`.
    #[serde(skip)]
    at_latest: Option<Timestamp>,
    /// Given as a duration since this start, so `at` moves when the clock is stepped.
    #[serde(skip)]
    is_relative: bool,
}

impl End {
    pub fn new(at: Timestamp, is_relative: bool) -> Self {
        Self {
            at,
            seconds_left: None,
            at_latest: None,
            is_relative,
        }
    }

    pub fn due(self) -> Timestamp {
        self.at_latest.map_or(self.at, |latest| latest.min(self.at))
    }

    /// Whether this hold goes on once the newer hold has ended. A far date replaces another.
    pub fn outlasts(self, newer: Self, now: Timestamp) -> bool {
        self.due() > newer.due() && !(self.is_far_date(now) && newer.is_far_date(now))
    }

    pub fn is_far_date(self, now: Timestamp) -> bool {
        !self.is_relative && self.due().duration_since(now) > DAY
    }

    pub fn follow_clock(&mut self, step: SignedDuration) {
        // A step forward is noted too, so that the step which undoes it does not seem absurd.
        let is_doubtful = step < ABSURD_STEP || step > -ABSURD_STEP;
        let latest = self.at_latest.or(is_doubtful.then_some(self.at));
        self.at_latest = latest.map(|at| moved(at, step));
        if self.is_relative {
            self.at = moved(self.at, step);
        }
    }

    /// As it is saved. An end that has passed is kept only while the clock is in doubt.
    pub fn to_save(self, now: Timestamp) -> Self {
        let left = self.due().duration_since(now);
        Self {
            seconds_left: (left.as_secs() + 1).try_into().ok(),
            ..Self::new(self.at, false)
        }
    }

    /// At startup, caps the hold at its saved time left, as the clock may be wrong.
    pub fn resume_counting(&mut self, now: Timestamp) {
        let left = (self.seconds_left.take()).map(|it| SignedDuration::from_secs(it.into()));
        self.at_latest = left.and_then(|left| now.checked_add(left).ok());
    }
}

pub(super) fn moved(at: Timestamp, by: SignedDuration) -> Timestamp {
    at.checked_add(by).unwrap_or(at)
}
