//! Noticing that a room has been far from its target for hours, and is not getting nearer.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Direction, Temperature};

const FAR: Delta = Delta::millikelvin(3000);
/// Less than [`FAR`], so that a reading's noise neither ends the problem nor restarts the count.
const NEAR: Delta = Delta::millikelvin(2500);
const GAIN: Delta = Delta::millikelvin(300);
const PERIOD: Duration = Duration::from_secs(2 * 60 * 60);
const PERIODS_TO_A_PROBLEM: u8 = 3;
/// A schedule's setback ends within this time.
const LONGEST_SETBACK: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Default)]
pub(super) struct Shortfall {
    /// Whole periods spent short of the target. The last counts only if the room gained nothing.
    pub periods: u8,
    phase: Phase,
}

#[derive(Debug, Clone, Copy, Default)]
enum Phase {
    #[default]
    Unknown,
    Short {
        period_ends: Time,
        at_period_start: Temperature,
        at_start: Temperature,
    },
    /// A setback removed the shortfall, but the room gained nothing, so the count only pauses.
    Setback { since: Time, period_left: Duration },
}

impl Shortfall {
    pub fn restored(periods: u8) -> Self {
        Self {
            periods,
            phase: Phase::Unknown,
        }
    }

    pub fn observe(
        &mut self,
        direction: Direction,
        indoors: Temperature,
        target: Option<Temperature>,
        now: Time,
    ) {
        let is_over = |bound| target.is_some_and(|it| direction.shortfall(indoors, it) > bound);
        let has_gained = |since| direction.shortfall(since, indoors) >= GAIN;
        let short = |left, at_start| Phase::Short {
            period_ends: now + left,
            at_period_start: indoors,
            at_start,
        };
        self.phase = match self.phase {
            Phase::Unknown if is_over(if self.periods > 0 { NEAR } else { FAR }) => {
                short(PERIOD, indoors)
            }
            Phase::Short {
                period_ends,
                at_period_start,
                at_start,
            } if is_over(NEAR) => {
                if now < period_ends || self.is_a_problem() {
                    return;
                }
                let most = PERIODS_TO_A_PROBLEM - u8::from(has_gained(at_period_start));
                self.periods = most.min(self.periods + 1);
                short(PERIOD, at_start)
            }
            Phase::Short {
                period_ends,
                at_start,
                ..
            } if target.is_some() && !has_gained(at_start) => Phase::Setback {
                since: now,
                period_left: period_ends - now,
            },
            Phase::Setback { since, period_left } if now < since + LONGEST_SETBACK => {
                match is_over(FAR) {
                    true => short(period_left.max(Duration::from_secs(1)), indoors),
                    false => return,
                }
            }
            _ => {
                self.periods = 0;
                if is_over(FAR) {
                    short(PERIOD, indoors)
                } else {
                    Phase::Unknown
                }
            }
        };
    }

    pub fn is_a_problem(&self) -> bool {
        self.periods >= PERIODS_TO_A_PROBLEM && matches!(self.phase, Phase::Short { .. })
    }

    pub fn deadline(&self) -> Option<Time> {
        match self.phase {
            Phase::Short { period_ends, .. } => Some(period_ends),
            Phase::Unknown | Phase::Setback { .. } => None,
        }
    }
}
