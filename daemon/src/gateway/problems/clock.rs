//! Noticing a clock that is behind the time of an earlier save.

use std::time::Duration;

use bdi::Time;
use jiff::{SignedDuration, Timestamp};

const TOLERANCE: SignedDuration = SignedDuration::from_mins(2);
/// After this, the saved time is taken to have been the wrong one.
const DISTRUST_SAVED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);
/// The start of 2026. A clock before it has never been set.
const EARLIEST: Timestamp = Timestamp::constant(1_767_225_600, 0);

#[derive(Debug, Default)]
pub(in crate::gateway) struct ClockCheck {
    /// The latest time at which the state was saved.
    saved_at: Option<Timestamp>,
    behind_since: Option<Time>,
}

impl ClockCheck {
    pub fn new(saved_at: Option<Timestamp>) -> Self {
        Self {
            saved_at,
            behind_since: None,
        }
    }

    /// Gives the time to store.
    pub fn note_save(&mut self, wall: Timestamp) -> Option<Timestamp> {
        self.saved_at = self.saved_at.max(Some(wall));
        self.saved_at
    }

    /// A clock that was behind and has been set forward is right, whatever was saved.
    pub fn note_step(&mut self, from: Timestamp, to: Timestamp) {
        if to.duration_since(from) > TOLERANCE && to >= EARLIEST {
            self.saved_at = self.saved_at.min(Some(to));
        }
    }

    /// The saved time, if the clock is behind it.
    pub fn review(&mut self, now: Time, wall: Timestamp) -> Option<Timestamp> {
        if wall >= EARLIEST
            && self
                .behind_since
                .is_some_and(|since| now >= since + DISTRUST_SAVED_AFTER)
        {
            self.saved_at = Some(wall);
        }
        let ahead = self
            .saved_at
            .filter(|at| at.duration_since(wall) > TOLERANCE);
        self.behind_since = ahead.map(|_| self.behind_since.unwrap_or(now));
        ahead
    }

    pub fn deadline(&self, now: Time, wall: Timestamp) -> Option<Time> {
        let lapses_at = self.behind_since? + DISTRUST_SAVED_AFTER;
        let behind = Duration::try_from(self.saved_at?.duration_since(wall)).ok()?;
        Some(lapses_at.min(now + behind)).filter(|&at| at > now)
    }
}
