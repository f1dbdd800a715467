//! What the house tells those who ask.

use bdi::Time;
use hearth_config::Id;
use jiff::Timestamp;

use super::{Climate, STOPPED};

impl Climate {
    /// What the wall clock, as it is set now, reads at `at`.
    pub fn wall(&self, at: Time) -> Timestamp {
        let since = self.now.max(at) - at;
        let wall = self.clock.wall(self.now.max(at));
        wall.checked_sub(since).unwrap_or(Timestamp::MIN)
    }

    pub fn is_on(&self, relay: &Id) -> bool {
        self.guard.is_on(relay)
    }

    /// `None` for a plant that the house does not have.
    pub fn plant_reason(&self, plant: &Id) -> Option<String> {
        let plant = self.plants.get(plant)?;
        Some(match self.stopped {
            true => STOPPED.into(),
            false => plant.reason(),
        })
    }
}
