//! Notices a filter that keeps missing the readings on one side.
//!
//! Between the reports of a slow sensor, a wrong model can undo each correction. Its own state then
//! shows nothing amiss, so this goes by the readings alone.

/// A reading that is this many kelvins from what was expected is a miss.
const MISS: f64 = 1.0;
/// In hours. A pulse that shows early or late is missed for less than this.
const LONGEST_RUN: f64 = 0.75;
/// Sun or cooking may well surprise an hourly sensor twice.
const MOST_IN_A_ROW: u32 = 2;

#[derive(Debug, Clone, Default)]
pub struct Misses {
    reading: f64,
    error: f64,
    /// What the last two errors have in common, so that one spike counts for nothing.
    shared_error: f64,
    /// When the misses on this side began, and how many there have been.
    run: Option<(f64, u32)>,
}

/// The nearer to zero, if both have one sign.
fn shared(one: f64, other: f64) -> f64 {
    one.clamp(other.min(0.0), other.max(0.0))
}

impl Misses {
    pub fn hear(&mut self, reading: f64, error: f64, now: f64) {
        self.reading = reading;
        self.shared_error = shared(error, std::mem::replace(&mut self.error, error));
        self.run = match self.shared_error.abs() > MISS {
            true => (self.run).map(|(since, count)| (since, count.saturating_add(1))),
            false => (error.abs() > MISS).then_some((now, 1)),
        };
    }

    pub fn have_lasted(&self, now: f64) -> bool {
        (self.run).is_some_and(|(since, count)| count > MOST_IN_A_ROW && now > since + LONGEST_RUN)
    }

    /// What must be added to `estimate`, where the readings have shown it to be well off.
    pub fn correction(&self, estimate: f64) -> f64 {
        let gap = shared(self.reading - estimate, self.shared_error);
        if gap.abs() > MISS { gap } else { 0.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Readings of 30 °C, an hour apart.
    fn after(errors: &[f64]) -> (bool, f64) {
        let (mut misses, mut now) = (Misses::default(), 0.0);
        for &error in errors {
            now += 1.0;
            misses.hear(30.0, error, now);
        }
        (misses.have_lasted(now), misses.correction(20.0))
    }

    #[test]
    fn only_repeated_misses_on_one_side_count() {
        assert_eq!(after(&[0.1, 10.0]), (false, 0.0));
        assert_eq!(after(&[10.0, -10.0, 10.0]), (false, 0.0));
        assert_eq!(after(&[0.1, 4.0, 12.0]), (false, 4.0));
        assert_eq!(after(&[12.0, 12.0, 12.0]), (true, 10.0));
        assert_eq!(after(&[12.0, 12.0, 12.0, 0.5]), (false, 0.0));
    }
}
