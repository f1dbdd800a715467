//! How old a dated reading is, when the clock that dated it may be wrong.
//!
//! One old date may be an old reading. Two dates that are as far apart as their arrivals come from
//! a clock that runs, whatever time it shows.

use std::time::Duration;

use bdi::Time;
use jiff::{SignedDuration, Timestamp};

/// A date this near to our own clock is taken as it is.
const AGREEMENT: Duration = Duration::from_secs(60);
/// How much the transit times of two messages may differ.
const JITTER: Duration = Duration::from_secs(30);
/// A queue of old messages arrives in less than this.
const SHORTEST_PROOF: Duration = Duration::from_secs(10);

/// A message's date, and when it arrived.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stamp {
    pub date: Timestamp,
    pub arrived: Time,
}

impl Stamp {
    /// How much longer this message took to arrive than the earlier one did.
    fn delay_beyond(self, earlier: Self) -> SignedDuration {
        let elapsed = SignedDuration::try_from(self.arrived - earlier.arrived);
        let dated = self.date.duration_since(earlier.date);
        elapsed.unwrap_or(SignedDuration::MAX).saturating_sub(dated)
    }
}

/// The clock of a bridge or a device.
#[derive(Debug, Default)]
pub(super) struct ForeignClock {
    last: Option<Stamp>,
    /// While the clock differs from Hearth's: a stamp that is known to have arrived without delay.
    reference: Option<Stamp>,
}

impl ForeignClock {
    /// Learns from a live message with a new date. True if the message is proved to be fresh
    /// although its date is not ours.
    pub fn observe(&mut self, stamp: Stamp, wall: Timestamp) -> bool {
        let elapsed = |since: Stamp| stamp.arrived - since.arrived;
        let keeps_pace = |since: Stamp| {
            let drift = stamp.delay_beyond(since).unsigned_abs();
            elapsed(since) >= SHORTEST_PROOF && drift <= JITTER.min(elapsed(since) / 2)
        };
        let agrees = wall.duration_since(stamp.date).unsigned_abs() <= AGREEMENT;
        let is_proved = !agrees && self.reference.into_iter().chain(self.last).any(keeps_pace);
        if agrees || is_proved {
            self.reference = is_proved.then_some(stamp);
        }
        // If each message of a busy bridge replaced the last, no two would be far enough apart.
        if self.last.is_none_or(|last| elapsed(last) >= SHORTEST_PROOF) {
            self.last = Some(stamp);
        }
        is_proved
    }

    /// When the message was dated, by our clock. `None` if the two clocks are not known to differ.
    pub fn translate(&self, stamp: Stamp, wall: Timestamp) -> Option<Timestamp> {
        let age = stamp
            .delay_beyond(self.reference?)
            .max(SignedDuration::ZERO);
        Some(wall.checked_sub(age).unwrap_or(Timestamp::MIN))
    }

    /// How far the clock is ahead of ours, which reads `wall` at `now`.
    pub fn lead(&self, now: Time, wall: Timestamp) -> SignedDuration {
        let ours = Stamp {
            date: wall,
            arrived: now,
        };
        (self.reference).map_or(SignedDuration::ZERO, |reference| {
            ours.delay_beyond(reference)
        })
    }
}
