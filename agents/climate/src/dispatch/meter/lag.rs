//! How long the meter takes to show one of Hearth's switchings. Until it has, a change in the other
//! loads can hide behind the switching.

use std::time::Duration;

/// How much older than the report before it a meter's reading may be.
pub(super) const DELAY: Duration = Duration::from_secs(30);
/// A smaller switching is lost among the other loads.
const LEAST_WATTS: f64 = 300.0;
/// A reading shows a switching if it is out by less than this share of it.
const TOLERANCE: f64 = 0.15;

/// The soonest that a reading has shown a switching, since one last failed to.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Lag(Option<Duration>);

impl Lag {
    /// A reading may be late, or a mean since the last report, which was `interval` before.
    pub fn longest(interval: Duration) -> Duration {
        interval + DELAY
    }

    pub fn get(self, interval: Duration) -> Duration {
        self.0.unwrap_or(Duration::MAX).min(Self::longest(interval))
    }

    /// A reading came `age` after a change of `watts`, and was `error` more than it would be if it
    /// showed all of that change.
    pub fn learn(&mut self, age: Duration, watts: f64, error: f64) {
        if watts.abs() < LEAST_WATTS {
            return;
        }
        let missing = -error / watts;
        if missing.abs() < TOLERANCE {
            self.0 = Some(self.0.map_or(age, |lag| lag.min(age)));
        } else if (0.0..1.0 + TOLERANCE).contains(&missing) {
            self.0.take_if(|lag| *lag <= age);
        }
    }
}
