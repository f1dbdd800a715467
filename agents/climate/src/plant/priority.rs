//! How long a plant's rooms wait for its tanks.

use std::time::Duration;

use bdi::Time;

const LONGEST: Duration = Duration::from_hours(1);

#[derive(Debug, Default)]
pub(super) struct Priority {
    /// Since when the rooms have waited.
    since: Option<Time>,
    /// The rooms then get at least as long as they have waited.
    rooms_until: Time,
}

impl Priority {
    /// Returns until when the tanks go first, if they do. `is_wanted` if a tank that goes first calls
    /// while rooms call too, none of them in frost.
    pub fn observe(&mut self, is_wanted: bool, now: Time) -> Option<Time> {
        if let Some(since) = (self.since).take_if(|since| !is_wanted || *since + LONGEST <= now) {
            self.rooms_until = now + (now - since);
        }
        if is_wanted && now >= self.rooms_until {
            self.since.get_or_insert(now);
        }
        self.since.map(|since| since + LONGEST)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let end = self.since.map_or(self.rooms_until, |since| since + LONGEST);
        (end > now).then_some(end)
    }
}
