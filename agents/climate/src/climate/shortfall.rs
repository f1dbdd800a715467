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

#[derive(Debug, Default)]
pub(super) struct Shortfall {
    /// How many whole periods it has lasted. The last counts only if the room gained nothing in it.
    pub periods: u8,
    /// When the present period ends, and the temperature at its start.
    period: Option<(Time, Temperature)>,
}

impl Shortfall {
    pub fn lasting(periods: u8) -> Self {
        Self {
            periods,
            period: None,
        }
    }

    pub fn observe(
        &mut self,
        direction: Direction,
        indoors: Temperature,
        target: Option<Temperature>,
        now: Time,
    ) {
        let has_begun = self.period.is_some() || self.periods > 0;
        let bound = if has_begun { NEAR } else { FAR };
        if target.is_none_or(|target| direction.shortfall(indoors, target) <= bound) {
            *self = Self::default();
            return;
        }
        let (end, at_start) = *self.period.get_or_insert((now + PERIOD, indoors));
        if end <= now && !self.is_a_problem() {
            let is_gaining = direction.shortfall(at_start, indoors) >= GAIN;
            self.periods = (self.periods + 1).min(PERIODS_TO_A_PROBLEM - u8::from(is_gaining));
            self.period = Some((now + PERIOD, indoors));
        }
    }

    pub fn is_a_problem(&self) -> bool {
        self.periods >= PERIODS_TO_A_PROBLEM
    }

    pub fn deadline(&self) -> Option<Time> {
        self.period.map(|(end, _)| end)
    }
}
