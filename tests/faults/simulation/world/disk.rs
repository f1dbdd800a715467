//! The state file. One write is under way at a time, and a newer state replaces one that waits.

use hearth::gateway::{Event, Restored, SavedState};

use super::{Due, Fault, World};
use crate::simulation::{
    SECOND,
    checker::{Checked, Checker},
};

/// Only every so many saves are read back: that is slow, and a corrupt number stays corrupt.
const READ_BACK_EVERY: u64 = 16;

struct Write {
    /// The gateway's number for it, and the checker's.
    revision: u64,
    save: u64,
    bytes: Vec<u8>,
}

#[derive(Default)]
pub struct Disk {
    pub is_full: bool,
    /// The power will fail around the time of the next write.
    pub cuts_at_next_write: bool,
    file: Option<Vec<u8>>,
    is_torn: bool,
    /// The first is being written.
    writes: Vec<Write>,
}

impl World {
    pub(super) fn save(&mut self, revision: u64, state: &SavedState) -> Checked {
        let bytes = state.encode();
        self.say(format!("saves {} bytes", bytes.len()));
        let save = self.checker.saves(self.now, bytes.len())?;
        if save % READ_BACK_EVERY == 2 {
            Checker::check_finite(&format!("{state:?}"))?;
            SavedState::decode(&bytes).map_err(|it| format!("saved state: {it}"))?;
        }
        self.disk.writes.truncate(1);
        self.disk.writes.push(Write {
            revision,
            save,
            bytes,
        });
        if self.disk.writes.len() == 1 {
            self.begin_write();
        }
        Ok(())
    }

    fn begin_write(&mut self) {
        let length = self.rng.span(4 * SECOND);
        self.after(
            length,
            Due::Written {
                boot: self.host.boots,
            },
        );
        if std::mem::take(&mut self.disk.cuts_at_next_write) {
            let delay = self.rng.within(0..=2 * length);
            self.after(delay, Due::PowerCut);
        }
    }

    pub(super) fn finish_write(&mut self, boot: u32) -> Checked {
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
        let write = self.disk.writes.remove(0);
        if self.disk.is_full {
            self.say("a write fails");
            self.checker.write_fails(write.bytes.len());
        } else {
            self.disk.file = Some(write.bytes);
            self.checker.write_lands(write.save);
        }
        (write.revision, !self.disk.is_full)
    }

    /// A clean exit waits for the disk.
    pub(super) fn flush(&mut self) {
        while !self.disk.writes.is_empty() {
            self.write();
        }
    }

    /// The write under way lands, is lost, or is torn by a card that lied about its last sync.
    pub(super) fn interrupt_write(&mut self) {
        if self.disk.writes.is_empty() || self.rng.percent(35) && self.write().1 {
        } else if self.rng.percent(75) || self.disk.writes.is_empty() {
            self.count(Fault::WriteLost, 0);
        } else {
            self.count(Fault::WriteTorn, 0);
            let mut bytes = self.disk.writes.remove(0).bytes;
            let length = bytes.len();
            bytes.truncate(self.rng.below(length));
            bytes.resize(self.rng.pick(&[bytes.len(), length]), 0);
            (self.disk.file, self.disk.is_torn) = (Some(bytes), true);
        }
        self.disk.writes.clear();
    }

    /// As the store does it: a file that cannot be read is set aside. Also gives whether it was torn.
    pub(super) fn restore(&mut self) -> (Restored, bool) {
        let restored = match self.disk.file.as_deref().map(SavedState::decode) {
            None => Restored::Fresh,
            Some(Ok(state)) => Restored::State(state),
            Some(Err(_)) => {
                self.disk.file = None;
                Restored::Ruined
            }
        };
        (restored, std::mem::take(&mut self.disk.is_torn))
    }
}
