//! Keeps a device that fails, or fails on and off, from flooding the log.

use std::time::{Duration, Instant};

const PERIOD: Duration = Duration::from_secs(3600);
const PER_PERIOD: u8 = 3;

#[derive(Debug, PartialEq)]
pub(super) enum Remark {
    /// With words to add to the line.
    Failed(&'static str),
    Recovered,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Complaints {
    /// The log's last word is that the device fails.
    standing: bool,
    period_began: Option<Instant>,
    made: u8,
}

impl Complaints {
    /// What to log, if anything, of an attempt.
    pub fn remark(&mut self, working: bool, now: Instant) -> Option<Remark> {
        if working != self.standing {
            return None;
        }
        if working {
            self.standing = false;
            return Some(Remark::Recovered);
        }
        if self.period_began.is_none_or(|began| now - began >= PERIOD) {
            (self.period_began, self.made) = (Some(now), 0);
        }
        if self.made == PER_PERIOD {
            return None;
        }
        (self.standing, self.made) = (true, self.made + 1);
        Some(Remark::Failed(match self.made {
            PER_PERIOD => " (it keeps failing; further lapses this hour are not logged)",
            _ => "",
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_wire_costs_six_lines_an_hour_and_a_lasting_failure_is_still_told() {
        let (mut complaints, start) = (Complaints::default(), Instant::now());
        let mut remark =
            |working, second| complaints.remark(working, start + Duration::from_secs(second));
        assert_eq!(
            (0..3600)
                .filter_map(|second| remark(second % 2 == 0, second))
                .count(),
            6
        );
        let later: Vec<_> = (3600..20_000)
            .filter_map(|second| remark(false, second))
            .collect();
        assert_eq!(later, [Remark::Failed("")]);
    }
}
