//! Keeps a device that fails, or fails on and off, from flooding the log.

use std::time::{Duration, Instant};

use hearth_config::Id;
use log::{Level, log};

use crate::Fault;

const PERIOD: Duration = Duration::from_secs(3600);
const PER_PERIOD: u8 = 3;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Sensor,
    Contact,
    Relay,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FailureLog {
    /// Whether the last line that was logged is a failure.
    is_failing: bool,
    period_began: Option<Instant>,
    logged: u8,
}

impl FailureLog {
    /// Logs the outcome of an attempt to read or switch a device, if it is a change.
    pub fn record(&mut self, kind: Kind, id: &Id, fault: Option<&Fault>) {
        if !self.should_log(fault.is_some(), Instant::now()) {
            return;
        }
        let (level, key, noun, verb, effect) = match kind {
            Kind::Sensor => (Level::Warn, "sensor", "sensor", "read", ""),
            Kind::Contact => (
                Level::Warn,
                "sensor",
                "contact",
                "read",
                ", and counts as closed",
            ),
            Kind::Relay => (Level::Error, "relay", "relay", "switched", ""),
        };
        let more = match self.logged {
            PER_PERIOD => " (it keeps failing; further lapses this hour are not logged)",
            _ => "",
        };
        let id = id.as_str();
        match fault {
            Some(fault) => {
                log!(level, (key) = id; "{noun} {id} cannot be {verb}{effect}: {fault}{more}")
            }
            None => log!(Level::Info, (key) = id; "{noun} {id} can be {verb} again"),
        }
    }

    fn should_log(&mut self, failed: bool, now: Instant) -> bool {
        if failed == self.is_failing {
            return false;
        }
        if failed {
            if self.period_began.is_none_or(|began| now - began >= PERIOD) {
                (self.period_began, self.logged) = (Some(now), 0);
            }
            if self.logged == PER_PERIOD {
                return false;
            }
            self.logged += 1;
        }
        self.is_failing = failed;
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_wire_costs_six_lines_an_hour_and_a_lasting_failure_is_still_logged() {
        let (mut log, start) = (FailureLog::default(), Instant::now());
        let mut logs = |failed, second| log.should_log(failed, start + Duration::from_secs(second));
        assert_eq!((0..3600).filter(|&it| logs(it % 2 == 1, it)).count(), 6);
        assert_eq!((3600..20_000).filter(|&it| logs(true, it)).count(), 1);
    }
}
