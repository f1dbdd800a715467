//! A room's windows as one: open or closed only once they have been so for `window_delay`.

use std::time::Duration;

use bdi::Time;
use hearth_config::Id;

#[derive(Debug, Default)]
pub(super) struct Windows {
    pub open: Option<Id>,
    /// Since when the contacts have said otherwise.
    differs_since: Option<Time>,
    has_looked: bool,
}

impl Windows {
    /// Takes in the first window that is open now, and says when to look again.
    pub fn observe(&mut self, open: Option<&Id>, delay: Duration, now: Time) -> Option<Time> {
        // A window that is open at the first look was open before the start, and has had its delay.
        let is_first = !std::mem::replace(&mut self.has_looked, true);
        let differs = !is_first && open.is_some() != self.open.is_some();
        self.differs_since = differs.then(|| self.differs_since.unwrap_or(now));
        let due = self
            .differs_since
            .map(|since| since + delay)
            .filter(|&due| due > now);
        if due.is_none() {
            (self.open, self.differs_since) = (open.cloned(), None);
        }
        due
    }
}
