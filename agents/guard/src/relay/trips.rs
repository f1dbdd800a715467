//! Backing off from a relay that switches itself off again and again, as on an overload.

use std::time::Duration;

use crate::Time;

const MINUTE: Duration = Duration::from_secs(60);
/// The wait after each trip in a row. The last repeats.
const BACK_OFF_MINUTES: [u32; 4] = [5, 15, 45, 120];
/// Dropouts with no stated cause that are retried at once: a person may have pressed a button.
const FREE_DROPOUTS: usize = 2;
/// A run this long that ends unasked is no sign of an overload.
const HELD: Duration = Duration::from_secs(10 * 60);
const FORGOTTEN_AFTER: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone, Default, Hash)]
pub struct Trips {
    dropouts: usize,
    trips: usize,
    /// The device's own word for the last trip.
    pub cause: Option<&'static str>,
    /// The relay is not switched on before this.
    pub retry_at: Option<Time>,
    last_at: Time,
}

impl Trips {
    /// The relay went off unasked, after a `run` of this length.
    pub(super) fn note(&mut self, cause: Option<&'static str>, run: Duration, now: Time) {
        self.last_at = now;
        if cause.is_none() {
            self.dropouts += usize::from(run < HELD);
            if run >= HELD || (self.dropouts <= FREE_DROPOUTS && self.trips == 0) {
                return;
            }
        }
        let minutes = BACK_OFF_MINUTES[self.trips.min(BACK_OFF_MINUTES.len() - 1)];
        self.trips += 1;
        self.cause = cause.or(self.cause);
        self.retry_at = Some(now + MINUTE * minutes);
    }

    /// The device gave its cause only after it had reported off.
    pub(super) fn explain(&mut self, cause: &'static str, now: Time) {
        match self.retry_at.is_some_and(|at| at > now) {
            true => self.cause = Some(cause),
            false => self.note(Some(cause), Duration::ZERO, now),
        }
    }

    /// When the trips are forgotten, if the relay has tripped no more by then.
    pub(super) fn forgotten_at(&self) -> Option<Time> {
        let last = self.retry_at.unwrap_or_default().max(self.last_at);
        (self.dropouts + self.trips > 0).then(|| last + FORGOTTEN_AFTER)
    }
}
