//! The state file. One write is under way at a time, and a newer state replaces one that waits.

use hearth::gateway::{Event, Restored, SavedState};

use super::{Due, Fault, World};
use crate::simulation::{
    SECOND,
    checker::{Legacy, Verdict},
};

#[derive(Default)]
pub struct Disk {
    pub is_full: bool,
    /// The power will fail about the next write.
    pub is_doomed: bool,
    file: Option<Vec<u8>>,
    /// With their revisions. The first is being written.
    writes: Vec<(u64, Vec<u8>)>,
    legacy: Legacy,
}

impl World {
    pub(super) fn save(&mut self, revision: u64, state: &SavedState) -> Verdict {
        let bytes = state.encode();
        self.checker.saves(self.now, state, bytes.len())?;
        self.disk.legacy.lacks_last_write = true;
        self.disk.writes.truncate(1);
        self.disk.writes.push((revision, bytes));
        if self.disk.writes.len() == 1 {
            self.begin_write();
        }
        Ok(())
    }

    fn begin_write(&mut self) {
        let length = self.dice.span(4 * SECOND);
        self.after(
            length,
            Due::Written {
                boot: self.host.boots,
            },
        );
        if std::mem::take(&mut self.disk.is_doomed) {
            let delay = self.dice.within(0..=2 * length);
            self.after(delay, Due::PowerCut);
        }
    }

    pub(super) fn finish_write(&mut self, boot: u32) -> Verdict {
        if boot != self.host.boots || self.disk.writes.is_empty() {
            return Ok(());
        }
        let (revision, ok) = self.write();
        if !self.disk.writes.is_empty() {
            self.begin_write();
        }
        self.tell(Event::Saved { revision, ok })
    }

    fn write(&mut self) -> (u64, bool) {
        let (revision, bytes) = self.disk.writes.remove(0);
        if !self.disk.is_full {
            self.disk.file = Some(bytes);
            self.disk.legacy = Legacy {
                lacks_last_write: !self.disk.writes.is_empty(),
                ..Legacy::default()
            };
        }
        (revision, !self.disk.is_full)
    }

    /// A clean exit waits for the disk.
    pub(super) fn flush(&mut self) {
        while !self.disk.writes.is_empty() {
            self.write();
        }
    }

    /// The write under way lands, is lost, or is torn by a card that lied about its last sync.
    pub(super) fn interrupt_write(&mut self) {
        if self.disk.writes.is_empty() || self.dice.percent(35) && self.write().1 {
        } else if self.dice.percent(75) || self.disk.writes.is_empty() {
            self.count(Fault::WriteLost, 0);
        } else {
            self.count(Fault::WriteTorn, 0);
            let mut bytes = self.disk.writes.remove(0).1;
            let length = bytes.len();
            bytes.truncate(self.dice.below(length));
            bytes.resize(self.dice.pick(&[bytes.len(), length]), 0);
            (self.disk.file, self.disk.legacy.is_torn) = (Some(bytes), true);
        }
        self.disk.writes.clear();
    }

    /// As the store does it: a file that cannot be read is set aside.
    pub(super) fn restore(&mut self) -> (Restored, Legacy) {
        let restored = match self.disk.file.as_deref().map(SavedState::decode) {
            None => Restored::Fresh,
            Some(Ok(state)) => Restored::State(state),
            Some(Err(_)) => {
                self.disk.file = None;
                Restored::Ruined
            }
        };
        let next = Legacy {
            lacks_last_write: true,
            lacks_whole_run: true,
            is_torn: false,
        };
        (restored, std::mem::replace(&mut self.disk.legacy, next))
    }
}
