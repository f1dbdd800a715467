//! Writing the copy. One that cannot be replaced stays: an older house is better than none.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

use hearth_config::House;
use log::{info, warn};

use super::{FILE, Kept, outdated, read};

pub(super) const DRAFT: &str = "last-house.json.new";
/// At exit, for a copy that is still on its way to the disk.
const PATIENCE: Duration = Duration::from_secs(2);
/// Between tries, the wait doubles from the first of these to the second.
const SHORTEST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Keeps the copy on a thread of its own, so that a slow disk delays no room.
pub struct Recorder {
    pub(super) houses: Option<Sender<Kept>>,
    /// Hangs up when the thread has ended.
    pub(super) ended: Receiver<()>,
}

impl Recorder {
    pub fn spawn(state_dir: PathBuf) -> io::Result<Self> {
        let ((houses, queue), (alive, ended)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("record".into());
        thread.spawn(move || {
            let mut next = queue.recv().ok();
            while let Some(kept) = next {
                next = keep_until_replaced(&kept, &state_dir, &queue);
            }
            drop(alive);
        })?;
        Ok(Self {
            houses: Some(houses),
            ended,
        })
    }

    /// A house that came from no file, or from a blank one, is not kept.
    pub fn note(&self, house: &House) {
        if let Some((houses, kept)) = self.houses.as_ref().zip(Kept::of(house)) {
            let _ = houses.send(kept);
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.houses = None;
        let _ = self.ended.recv_timeout(PATIENCE);
    }
}

/// Tries once. The copy of another house file stays, as `relays-off` may depend on it.
pub fn keep_for_replay(house: &House, state_dir: &Path) {
    let Some(kept) = Kept::of(house) else { return };
    let is_foreign = matches!(read(state_dir), Ok(Some(old)) if old.house.path != kept.house.path);
    if !is_foreign && let Err(cause) = write(&kept, state_dir) {
        let folder = state_dir.display();
        warn!("cannot keep a copy of the house in {folder}: {cause}");
    }
}

/// Tries until `kept` is on disk. Gives the next house, or `None` at exit.
fn keep_until_replaced(kept: &Kept, state_dir: &Path, queue: &Receiver<Kept>) -> Option<Kept> {
    let folder = state_dir.display();
    let Err(cause) = keep(kept, state_dir) else {
        return queue.recv().ok();
    };
    outdated::mark(kept, state_dir);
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
        if keep(kept, state_dir).is_ok() {
            info!("the copy of the house in {folder} is up to date again");
            return queue.recv().ok();
        }
        if is_exiting {
            return None;
        }
        wait = LONGEST_WAIT.min(wait * 2);
    }
}

fn keep(kept: &Kept, state_dir: &Path) -> io::Result<()> {
    write(kept, state_dir)?;
    outdated::unmark(state_dir);
    Ok(())
}

pub(super) fn write(kept: &Kept, folder: &Path) -> io::Result<()> {
    let bytes = serde_json::to_vec_pretty(kept)?;
    let (path, draft_path) = (folder.join(FILE), folder.join(DRAFT));
    if fs::read(&path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let mut options = File::options();
    // It may hold passwords.
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut draft = options.open(&draft_path)?;
    draft.write_all(&bytes)?;
    draft.sync_all()?;
    fs::rename(draft_path, path)?;
    File::open(folder)?.sync_all()
}
