//! Civil time, derived from monotonic time and the last reading of the wall clock.

use std::time::Duration;

use bdi::Time;
use jiff::{Timestamp, Zoned, tz::TimeZone};

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Clock {
    pub zone: TimeZone,
    set_at: Time,
    set_to: Timestamp,
}

impl Clock {
    pub fn new(zone: TimeZone, now: Time, wall: Timestamp) -> Self {
        Self {
            zone,
            set_at: now,
            set_to: wall,
        }
    }

    pub fn wall(&self, at: Time) -> Timestamp {
        self.set_to
            .checked_add(at.max(self.set_at) - self.set_at)
            .and_then(|wall| wall.checked_sub(self.set_at - at.min(self.set_at)))
            .unwrap_or(Timestamp::MAX)
    }

    pub fn local(&self, at: Time) -> Zoned {
        self.wall(at).to_zoned(self.zone.clone())
    }

    pub fn hour_in_utc(&self, at: Time) -> f64 {
        self.wall(at).as_millisecond().rem_euclid(86_400_000) as f64 / 3_600_000.0
    }

    /// When the wall clock will read `wall`; `now` if that is past.
    pub fn when(&self, wall: Timestamp, now: Time) -> Time {
        now + Duration::try_from(wall.duration_since(self.wall(now))).unwrap_or_default()
    }

    /// Such as `06:33`.
    pub fn show(&self, at: Time) -> String {
        self.local(at).strftime("%H:%M").to_string()
    }
}
