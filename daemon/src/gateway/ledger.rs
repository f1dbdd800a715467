//! Which states have reached the disk, and which rooms must wait for one that has not.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::Id;

const RETRY_AFTER: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, Default)]
pub(super) struct Ledger {
    revision: u64,
    answered: u64,
    wanted: bool,
    /// The revision that holds each room's last command.
    awaited: BTreeMap<Id, u64>,
    failing: bool,
    /// The last run's settings were lost, and no one has set anything since.
    ruined: bool,
    retry_at: Option<Time>,
}

impl Ledger {
    pub fn new(ruined: bool) -> Self {
        Self {
            ruined,
            wanted: true,
            ..Self::default()
        }
    }

    pub fn want_save(&mut self) {
        self.wanted = true;
    }

    /// The room is not to be shown until the next save is answered.
    pub fn want_save_for(&mut self, room: Id) {
        self.wanted = true;
        self.awaited.insert(room, self.revision + 1);
    }

    /// The revision to save now, if any.
    pub fn take_due(&mut self, now: Time) -> Option<u64> {
        let retry = self.retry_at.take_if(|at| *at <= now).is_some();
        (std::mem::take(&mut self.wanted) || retry).then(|| {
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

    /// No answer will come. The shell keeps the last states until the disk has had its chance.
    pub fn release_all(&mut self) {
        self.awaited.clear();
        self.answered = u64::MAX;
    }

    pub fn trouble(&self) -> Option<&'static str> {
        let failing = "Settings cannot be saved, and will be lost at a restart. The disk may be full or read-only.";
        let ruined = "The saved settings were lost, so the house file's apply. Check each room, and set any one to end this.";
        self.failing
            .then_some(failing)
            .or(self.ruined.then_some(ruined))
    }

    pub fn is_troubled(&self) -> bool {
        self.trouble().is_some()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.retry_at
    }
}
