//! Which states have reached the disk, and which rooms must wait for a save.

mod format;

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use bdi::Time;
use hearth_climate::Outcome;
use hearth_config::Id;
use ring::digest::{SHA256, digest};

pub use self::format::{Restored, SavedState, Unreadable};
use super::HouseEvent;

const RETRY_AFTER: Duration = Duration::from_secs(5 * 60);

/// A short hash, by which the state file knows a text that is long or may hold a secret.
pub(super) fn fingerprint(parts: &[&str]) -> String {
    BASE64_STANDARD.encode(&digest(&SHA256, parts.join("\n").as_bytes()).as_ref()[..6])
}

#[derive(Debug, Default)]
pub(super) struct SaveTracker {
    revision: u64,
    answered: u64,
    wanted: bool,
    /// The revision that holds the last command to each room or schedule.
    awaited: BTreeMap<Id, u64>,
    failing: bool,
    /// The last run's settings were lost, and no one has set anything since.
    ruined: bool,
    retry_at: Option<Time>,
    is_stopped: bool,
}

impl SaveTracker {
    pub fn new(ruined: bool) -> Self {
        Self {
            ruined,
            wanted: true,
            ..Self::default()
        }
    }

    pub fn on_event(&mut self, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Remember) => self.wanted = true,
            // A repeat need not wear the disk, unless the first command may not have been saved.
            HouseEvent::CommandRepeated(_) if self.problem().is_none() => {}
            HouseEvent::CommandObeyed(id, ..)
            | HouseEvent::CommandRepeated(id)
            | HouseEvent::ScheduleEdited(id) => {
                self.wanted = true;
                self.awaited.insert(id.clone(), self.revision + 1);
            }
            _ => {}
        }
    }

    /// The revision to save now, if any. `is_changed` forces a save.
    pub fn take_due(&mut self, now: Time, is_changed: bool) -> Option<u64> {
        let retry = self.retry_at.take_if(|at| *at <= now).is_some();
        (std::mem::take(&mut self.wanted) || retry || is_changed).then(|| {
            self.revision += 1;
            self.revision
        })
    }

    pub fn answer(&mut self, now: Time, revision: u64, ok: bool) {
        self.answered = self.answered.max(revision);
        let waiting = self.awaited.len();
        self.awaited.retain(|_, awaited| *awaited > revision);
        self.ruined &= !ok || self.awaited.len() == waiting;
        self.failing = !ok;
        self.retry_at = self.failing.then(|| now + RETRY_AFTER);
    }

    /// A room's state is not published until the save of its last command is answered.
    pub fn holds_back(&self, room: &Id) -> bool {
        self.awaited.contains_key(room)
    }

    /// The revision that holds the last command to a room, or to any; 0 if that is stored.
    pub fn awaited(&self, room: Option<&str>) -> u64 {
        let revision = match room {
            Some(room) => self.awaited.get(room),
            None => self.awaited.values().max(),
        };
        revision.copied().unwrap_or_default()
    }

    pub fn has_answered(&self, revision: u64) -> bool {
        revision <= self.answered
    }

    /// Asks for the last save, for which no room waits.
    pub fn stop(&mut self) {
        (self.is_stopped, self.wanted) = (true, true);
        self.release_all();
    }

    pub fn is_failing(&self) -> bool {
        self.failing
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// No answer will come. The shell keeps the last states until the save has ended or timed out.
    pub fn release_all(&mut self) {
        self.awaited.clear();
        self.answered = u64::MAX;
    }

    pub fn problem(&self) -> Option<&'static str> {
        let failing = "Settings cannot be saved, and will be lost at a restart. The disk may be full or read-only.";
        let ruined = "The saved settings were lost, so the house file's apply. Check each room, and set any one to end this.";
        self.failing
            .then_some(failing)
            .or(self.ruined.then_some(ruined))
    }

    pub fn deadline(&self) -> Option<Time> {
        self.retry_at
    }
}
