//! Local time, as rules perceive it.

use std::time::Duration;

use agentspeak::Term;
use bdi::Time;
use jiff::{Timestamp, Zoned, tz::TimeZone};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

/// What the wall clock read at one moment.
#[derive(Debug, Clone)]
pub(super) struct Calendar {
    pub zone: TimeZone,
    pub set_at: Time,
    pub set_to: Timestamp,
}

impl Calendar {
    pub fn local(&self, at: Time) -> Zoned {
        let wall = self.set_to.checked_add(at - self.set_at);
        wall.unwrap_or(Timestamp::MAX).to_zoned(self.zone.clone())
    }

    pub fn percepts(&self, now: Time) -> Vec<Term> {
        let local = self.local(now);
        let day = DAYS[usize::from(local.weekday().to_monday_zero_offset().unsigned_abs())];
        let time = [local.hour(), local.minute()].map(|part| Term::number(part.into()));
        vec![
            Term::literal("day", [Term::atom(day)]),
            Term::literal("time", time),
        ]
    }

    pub fn next_minute(&self, now: Time) -> Time {
        let local = self.local(now);
        let past = Duration::new(
            local.second().unsigned_abs().into(),
            local.subsec_nanosecond().unsigned_abs(),
        );
        now + (Duration::from_mins(1) - past)
    }
}
