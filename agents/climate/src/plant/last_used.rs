//! When each valve and pump was last used. The times are wall times and are saved, so that frequent
//! restarts cannot postpone an exercise for ever.

use std::collections::{BTreeMap, BTreeSet};

use hearth_config::Id;
use jiff::{SignedDuration, Timestamp};

/// The saved times may be this far behind, which spares the disk a write at every switching.
const LARGEST_LAG: SignedDuration = SignedDuration::from_hours(12);

#[derive(Debug, Default)]
pub(crate) struct LastUsed {
    pub used: BTreeMap<Id, Timestamp>,
    saved: BTreeMap<Id, Timestamp>,
    on: BTreeSet<Id>,
    pub must_save: bool,
}

impl LastUsed {
    pub fn recall(used: BTreeMap<Id, Timestamp>) -> Self {
        Self {
            saved: used.clone(),
            used,
            ..Self::default()
        }
    }

    /// Records a relay's state, and returns when the relay was last in use.
    pub fn note(&mut self, relay: &Id, is_on: bool, now: Timestamp) -> Timestamp {
        let was_on = if is_on {
            !self.on.insert(relay.clone())
        } else {
            self.on.remove(relay)
        };
        let used = self.used.entry(relay.clone()).or_insert(now);
        // A time in the future came from a wrong clock, and would put the exercise off.
        if is_on || was_on || *used > now {
            *used = now;
        }
        let used = *used;
        if self
            .saved
            .get(relay)
            .is_none_or(|saved| used.duration_since(*saved).abs() > LARGEST_LAG)
        {
            (self.saved, self.must_save) = (self.used.clone(), true);
        }
        used
    }
}
