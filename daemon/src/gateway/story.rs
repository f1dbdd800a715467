//! What goes into the log, and how often a complaint may be repeated there.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::Id;
use log::Level;

use super::Entry;

const QUIET_FOR: Duration = Duration::from_secs(15 * 60);

/// Whom a line is about. Ids come from the house file, so there are only so many.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Subject {
    pub room: Option<Id>,
    pub relay: Option<Id>,
    pub sensor: Option<Id>,
    /// And which of its troubles, so that one does not hush another.
    pub agent: Option<(Id, &'static str)>,
}

impl Subject {
    pub fn room(id: &Id) -> Self {
        Self {
            room: Some(id.clone()),
            ..Self::default()
        }
    }

    pub fn relay(id: &Id, room: Option<Id>) -> Self {
        Self {
            relay: Some(id.clone()),
            room,
            ..Self::default()
        }
    }

    pub fn sensor(id: &Id) -> Self {
        Self {
            sensor: Some(id.clone()),
            ..Self::default()
        }
    }

    pub fn agent(id: &Id, trouble: &'static str) -> Self {
        Self {
            agent: Some((id.clone(), trouble)),
            ..Self::default()
        }
    }

    pub fn entry(self, level: Level, text: String) -> Entry {
        Entry {
            level,
            room: self.room,
            relay: self.relay,
            sensor: self.sensor,
            text,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Complaints {
    /// When each may next be logged, and how many have gone untold.
    quiet: BTreeMap<Subject, (Time, u64)>,
}

impl Complaints {
    /// A warning, unless there was one about the same subject lately.
    pub fn note(
        &mut self,
        now: Time,
        subject: Subject,
        text: impl FnOnce() -> String,
    ) -> Option<Entry> {
        let (until, untold) = self.quiet.entry(subject.clone()).or_insert((now, 0));
        if now < *until {
            *untold += 1;
            return None;
        }
        *until = now + QUIET_FOR;
        let text = match std::mem::take(untold) {
            0 => text(),
            more => format!("{} (and {more} more since the last such line)", text()),
        };
        Some(subject.entry(Level::Warn, text))
    }
}
