//! Writes `last-house.json`. If a write fails the old copy stays: an older house is better than
//! none.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use flume::{Receiver, RecvTimeoutError};
use hearth_config::House;
use log::{info, warn};

use super::{FILE, Record, outdated, read};
use crate::adapters::{
    store::{OWNER_ONLY, replace_file},
    worker::Worker,
};

/// How long the exit waits for a write that is under way.
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);
/// Between tries, the wait doubles from the first of these to the second.
const SHORTEST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Keeps the copy on a thread of its own, so that a slow disk delays no room.
pub struct Recorder(pub(super) Option<Worker<Record>>);

impl Recorder {
    pub fn spawn(state_dir: PathBuf) -> anyhow::Result<Self> {
        let worker = Worker::spawn("record", flume::unbounded(), move |queue| {
            let mut next = queue.recv().ok();
            while let Some(record) = next {
                next = keep_until_replaced(&record, &state_dir, &queue);
            }
        })?;
        Ok(Self(Some(worker)))
    }

    /// A house that came from no file, or from a blank one, is not kept.
    pub fn note(&self, house: &House) {
        if let Some((worker, record)) = self.0.as_ref().zip(Record::of(house)) {
            worker.send(record);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if let Some(worker) = self.0.take() {
            let _ = worker.close().recv_timeout(EXIT_TIMEOUT);
        }
    }
}

/// Saves with no retry. The copy of another house file stays, as `relays-off` may depend on it.
pub fn keep_for_replay(house: &House, state_dir: &Path) {
    let Some(record) = Record::of(house) else {
        return;
    };
    let is_foreign =
        matches!(read(state_dir), Ok(Some(old)) if old.house.path != record.house.path);
    if !is_foreign && let Err(cause) = write(&record, state_dir) {
        let folder = state_dir.display();
        warn!("cannot keep a copy of the house in {folder}: {cause}");
    }
}

/// Retries until `record` is on disk or a newer house comes. Returns the next house, or `None` at
/// exit.
fn keep_until_replaced(
    record: &Record,
    state_dir: &Path,
    queue: &Receiver<Record>,
) -> Option<Record> {
    let folder = state_dir.display();
    let Err(cause) = keep(record, state_dir) else {
        return queue.recv().ok();
    };
    outdated::mark(record, state_dir);
    warn!(
        "cannot keep a copy of the house in {folder}: {cause}. Hearth keeps trying. Until that \
         works, a start on a broken house file may run an older house"
    );
    let mut wait = SHORTEST_WAIT;
    loop {
        let is_exiting = match queue.recv_timeout(wait) {
            Ok(next) => return Some(next),
            Err(end) => end == RecvTimeoutError::Disconnected,
        };
        if keep(record, state_dir).is_ok() {
            info!("the copy of the house in {folder} is up to date again");
            return queue.recv().ok();
        }
        if is_exiting {
            return None;
        }
        wait = LONGEST_WAIT.min(wait * 2);
    }
}

fn keep(record: &Record, state_dir: &Path) -> io::Result<()> {
    write(record, state_dir)?;
    outdated::unmark(state_dir);
    Ok(())
}

pub(super) fn write(record: &Record, folder: &Path) -> io::Result<()> {
    let bytes = serde_json::to_vec_pretty(record)?;
    if fs::read(folder.join(FILE)).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    // The copy may hold passwords.
    replace_file(folder, FILE, OWNER_ONLY, &bytes)
}
