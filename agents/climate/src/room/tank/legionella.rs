//! When a tank was last measured hot enough to kill legionella, and when it next must be.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Legionella, Temperature};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// What outlasts a restart.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub done_at: Option<Timestamp>,
    /// Since when the tank has been switched on. A cycle cannot be late before that.
    on_since: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cycle {
    NotDue,
    /// Due within a day, so cheap heat may as well do it.
    Soon,
    Due,
    /// By a day.
    Overdue,
}

#[derive(Debug, Default)]
pub(super) struct Disinfection {
    pub record: Record,
    /// When the tank will have been hot for long enough.
    pub completes_at: Option<Time>,
}

impl Disinfection {
    /// `bottom` is `None` if that sensor is lost. Any heat counts, and only what is measured.
    pub fn observe(
        &mut self,
        rule: Legionella,
        bottom: Option<Temperature>,
        is_on: bool,
        now: Time,
        wall: Timestamp,
    ) {
        let record = &mut self.record;
        // A date in the future is from a wrong clock, or the clock is wrong now. Either way, a cycle
        // must not wait for it.
        record.on_since = is_on.then(|| record.on_since.filter(|it| *it <= wall).unwrap_or(wall));
        let is_hot = bottom.is_some_and(|it| it >= rule.temperature);
        self.completes_at = is_hot.then(|| self.completes_at.unwrap_or(now + rule.hold));
        // A tank that stays hot is recorded twice a day, which spares the disk.
        let is_recent = |at: Timestamp| at <= wall && wall.duration_since(at) < DAY / 2;
        if self.completes_at.is_some_and(|at| at <= now) && !record.done_at.is_some_and(is_recent) {
            record.done_at = Some(wall);
        }
    }

    /// `None` while the tank is off. With no record, the first cycle comes within a day.
    pub fn due(&self, rule: Legionella, wall: Timestamp) -> Option<Timestamp> {
        let (on_since, done_at) = (self.record.on_since?, self.record.done_at);
        let done_at = done_at.filter(|it| *it <= wall);
        Some(done_at.map_or(later(on_since, DAY), |at| later(at, span(rule.every))))
    }

    /// `returning_since` is when the tank started again for the end of a holiday.
    pub fn cycle(
        &self,
        rule: Legionella,
        returning_since: Option<Timestamp>,
        wall: Timestamp,
    ) -> Cycle {
        let Some((on_since, due)) = self.record.on_since.zip(self.due(rule, wall)) else {
            return Cycle::NotDue;
        };
        let done_at = self.record.done_at.filter(|it| *it <= wall);
        let has_stood = returning_since.is_some_and(|since| done_at.is_none_or(|at| at < since));
        match wall {
            _ if wall >= later(due.max(on_since), DAY) => Cycle::Overdue,
            _ if wall >= due || has_stood => Cycle::Due,
            _ if later(wall, DAY.min(span(rule.every) / 4)) >= due => Cycle::Soon,
            _ => Cycle::NotDue,
        }
    }
}

fn span(duration: Duration) -> SignedDuration {
    duration.try_into().unwrap_or(SignedDuration::MAX)
}

fn later(at: Timestamp, by: SignedDuration) -> Timestamp {
    at.checked_add(by).unwrap_or(Timestamp::MAX)
}
