//! Debounces a room's windows: they count as open or closed only after `window_delay`.

use std::time::Duration;

use bdi::Time;
use hearth_config::Id;

#[derive(Debug, Default)]
pub(super) struct Windows {
    pub open: Option<Id>,
    /// Since when the contacts have disagreed with `open`.
    differs_since: Option<Time>,
    has_looked: bool,
}

impl Windows {
    /// `open` is the first window that is open now. Returns when to call again.
    pub fn observe(&mut self, open: Option<&Id>, delay: Duration, now: Time) -> Option<Time> {
        // A window that is open at the first call was open before startup, so it needs no delay.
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
