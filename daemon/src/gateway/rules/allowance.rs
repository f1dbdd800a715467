//! How much of something a rule may do: a burst at once, and then a steady trickle.

use std::time::Duration;

use bdi::Time;

#[derive(Debug, Clone, Copy)]
pub(super) struct Allowance {
    burst: u32,
    one_every: Duration,
    /// When all that has been spent will have been earned back.
    whole_at: Time,
}

impl Allowance {
    pub const fn new(burst: u32, one_every: Duration) -> Self {
        Self {
            burst,
            one_every,
            whole_at: Time::ZERO,
        }
    }

    /// From when there is at least one to spend.
    pub fn ready_at(&self) -> Time {
        let credit = self.one_every * (self.burst - 1);
        Time::from_start(self.whole_at.since_start().saturating_sub(credit))
    }

    pub fn has_any(&self, now: Time) -> bool {
        self.ready_at() <= now
    }

    /// It may go into debt, as some costs are known only afterwards.
    pub fn spend(&mut self, now: Time, count: u32) {
        self.whole_at = self.whole_at.max(now) + self.one_every * count;
    }

    /// Spends one, if there is one.
    pub fn take(&mut self, now: Time) -> bool {
        let has_any = self.has_any(now);
        if has_any {
            self.spend(now, 1);
        }
        has_any
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: u64) -> Time {
        Time::from_start(Duration::from_secs(second))
    }

    #[test]
    fn a_burst_is_followed_by_a_trickle_and_a_long_rest_earns_only_one_burst() {
        let mut allowance = Allowance::new(3, Duration::from_secs(10));
        let mut taken = |second| (0..9).filter(|_| allowance.take(at(second))).count();
        assert_eq!([0, 9, 10, 30, 9999].map(&mut taken), [3, 0, 1, 2, 3]);
    }

    #[test]
    fn a_debt_is_paid_off_first() {
        let mut allowance = Allowance::new(3, Duration::from_secs(10));
        allowance.spend(at(5), 7);
        assert_eq!(allowance.ready_at(), at(55));
    }
}
