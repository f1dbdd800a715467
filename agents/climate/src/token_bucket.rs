//! The one rate limiter: a burst at once, and then a steady rate.

use std::time::Duration;

use bdi::Time;

#[derive(Debug, Clone, Copy)]
pub struct TokenBucket {
    burst: u32,
    one_every: Duration,
    /// When the bucket will be full again.
    full_at: Time,
}

impl TokenBucket {
    pub const fn new(burst: u32, one_every: Duration) -> Self {
        Self {
            burst,
            one_every,
            full_at: Time::ZERO,
        }
    }

    /// From when the bucket holds a token.
    pub fn ready_at(&self) -> Time {
        let credit = self.one_every * (self.burst - 1);
        Time::from_start(self.full_at.since_start().saturating_sub(credit))
    }

    pub fn has_token(&self, now: Time) -> bool {
        self.ready_at() <= now
    }

    pub fn is_full(&self, now: Time) -> bool {
        self.full_at <= now
    }

    /// The bucket may go into debt, as some costs are known only afterwards.
    pub fn spend(&mut self, now: Time, count: u32) {
        self.full_at = self.full_at.max(now) + self.one_every * count;
    }

    /// Spends a token, if there is one.
    pub fn take(&mut self, now: Time) -> bool {
        let has_token = self.has_token(now);
        if has_token {
            self.spend(now, 1);
        }
        has_token
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: u64) -> Time {
        Time::from_start(Duration::from_secs(second))
    }

    #[test]
    fn a_burst_is_followed_by_a_steady_rate_and_a_long_pause_refills_only_one_burst() {
        let mut bucket = TokenBucket::new(3, Duration::from_secs(10));
        let mut taken = |second| (0..9).filter(|_| bucket.take(at(second))).count();
        assert_eq!([0, 9, 10, 30, 9999].map(&mut taken), [3, 0, 1, 2, 3]);
    }

    #[test]
    fn a_debt_is_paid_off_first() {
        let mut bucket = TokenBucket::new(3, Duration::from_secs(10));
        bucket.spend(at(5), 7);
        assert_eq!(bucket.ready_at(), at(55));
    }
}
