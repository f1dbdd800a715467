//! `state.json`, and the lock on the state folder.

use std::{
    fs::{self, File, TryLockError},
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use anyhow::{anyhow, bail};
use log::{error, info};

use super::{PUBLIC, replace_file};
use crate::gateway::{Restored, SavedState};

pub const FILE: &str = "state.json";
const LARGEST_MIB: u64 = 32;

pub struct Store {
    dir: PathBuf,
    /// The open folder, which holds the lock. `None` until it could be made.
    folder: Option<File>,
    /// The file is corrupt, and has yet to be renamed out of the way.
    ruined: bool,
    /// The file could not be read, so it may hold settings that this run lacks.
    unread: bool,
    failing: bool,
}

impl Store {
    /// Fails only when another Hearth has the folder: a bad disk must not stop the heating.
    pub fn open(dir: &Path) -> anyhow::Result<(Self, Restored)> {
        let mut store = Self::acquire(dir)?;
        let restored = match store.load(|bytes| Ok(SavedState::decode(bytes)?)) {
            Ok(Some(state)) => Restored::State(state),
            Ok(None) => Restored::Fresh,
            Err(Ruined) => Restored::Ruined,
        };
        Ok((store, restored))
    }

    /// Whether `bytes` are now on disk. A run of failures is logged once.
    pub fn save(&mut self, bytes: &[u8]) -> bool {
        let outcome = self.write(bytes);
        let dir = self.dir.display();
        match &outcome {
            Err(cause) if !self.failing => error!(
                "cannot save state in {dir}: {cause}. Control goes on, but a restart will forget \
                 new settings. Check that the disk has room and that this user may write there"
            ),
            Ok(()) if self.failing => info!("state is being saved in {dir} again"),
            _ => {}
        }
        self.failing = outcome.is_err();
        outcome.is_ok()
    }

    fn acquire(dir: &Path) -> anyhow::Result<Self> {
        let folder = match lock(dir) {
            Err(cause) if cause.kind() == ErrorKind::ResourceBusy => bail!(
                "{}: {cause}. Stop it first, or give this one another folder with --state",
                dir.display()
            ),
            // Each save tries again, and reports the cause.
            locked => locked.ok(),
        };
        Ok(Self {
            dir: dir.to_owned(),
            folder,
            ruined: false,
            unread: false,
            failing: false,
        })
    }

    fn load<T>(&mut self, decode: fn(&[u8]) -> anyhow::Result<T>) -> Result<Option<T>, Ruined> {
        let path = self.dir.join(FILE);
        let state = match read(&path) {
            Ok(bytes) => bytes.as_deref().map(decode).transpose(),
            Err(cause) if cause.kind() == ErrorKind::InvalidData => Err(anyhow!(cause)),
            Err(cause) => {
                (self.unread, self.failing) = (true, true);
                error!(
                    "cannot read {}: {cause}. It is left as it is, and nothing is saved. Rooms \
                     start from the house file's settings. Mend its owner or the disk and restart \
                     Hearth, or remove the file",
                    path.display()
                );
                return Err(Ruined);
            }
        };
        state.map_err(|cause| {
            self.ruined = true;
            let fate = match self.set_aside() {
                Ok(aside) => format!("It is kept as {}", aside.display()),
                Err(cause) => format!("It cannot be set aside either: {cause}"),
            };
            error!(
                "cannot read {}: {cause}. {fate}. Rooms start from the house file's settings",
                path.display()
            );
            Ruined
        })
    }

    fn set_aside(&mut self) -> io::Result<PathBuf> {
        let aside = (1..u32::MAX)
            .map(|number| self.dir.join(format!("{FILE}.ruined-{number}")))
            .find(|name| name.symlink_metadata().is_err())
            .ok_or(ErrorKind::AlreadyExists)?;
        fs::rename(self.dir.join(FILE), &aside)?;
        self.ruined = false;
        Ok(aside)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        // The folder may have been missing at start, or removed since.
        if self.folder.is_none() || !self.dir.is_dir() {
            self.folder = None;
            self.folder = Some(lock(&self.dir)?);
        }
        if self.unread && !matches!(read(&self.dir.join(FILE)), Ok(None)) {
            return Err(io::Error::other("it holds a state that was not read"));
        }
        self.unread = false;
        if self.ruined && self.dir.join(FILE).symlink_metadata().is_ok() {
            self.set_aside()?;
        }
        self.ruined = false;
        replace_file(&self.dir, FILE, PUBLIC, bytes)
    }
}

/// The file exists, but is corrupt or unreadable.
#[derive(Debug, PartialEq)]
struct Ruined;

/// Locks the folder itself, which works on a read-only disk too, and ends with the process.
pub fn lock(dir: &Path) -> io::Result<File> {
    fs::create_dir_all(dir)?;
    let folder = File::open(dir)?;
    match folder.try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::Error::new(
            ErrorKind::ResourceBusy,
            "another Hearth is already running on this state folder",
        )),
        // A file system without locks can still keep state.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(folder),
    }
}

/// `None` when nothing was ever saved. `InvalidData` means a corrupt file; any other error means
/// that the file may be sound.
fn read(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let about = match fs::metadata(path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        about => about?,
    };
    let flaw = match about.len() {
        _ if !about.is_file() => "it is not a file".into(),
        0 => "it is empty".into(),
        size if size > LARGEST_MIB << 20 => format!("it is over {LARGEST_MIB} MiB"),
        _ => return fs::read(path).map(Some),
    };
    Err(io::Error::new(ErrorKind::InvalidData, flaw))
}

#[cfg(test)]
mod tests {
    use tempfile::tempdir;

    use super::*;

    fn number(bytes: &[u8]) -> anyhow::Result<u32> {
        Ok(serde_json::from_slice(bytes)?)
    }

    fn reopen(dir: &Path) -> Result<Option<u32>, Ruined> {
        Store::acquire(dir).unwrap().load(number)
    }

    #[test]
    fn what_was_saved_in_a_new_folder_comes_back() {
        let root = tempdir().unwrap();
        let dir = root.path().join("var/hearth");
        assert_eq!(reopen(&dir), Ok(None));
        assert!(Store::acquire(&dir).unwrap().save(b"21"));
        assert_eq!(reopen(&dir), Ok(Some(21)));
    }

    #[test]
    fn a_write_cut_short_leaves_the_old_state() {
        let dir = tempdir().unwrap();
        assert!(Store::acquire(dir.path()).unwrap().save(b"21"));
        fs::write(dir.path().join("state.json.new"), "{\"half").unwrap();
        assert_eq!(reopen(dir.path()), Ok(Some(21)));
    }

    #[test]
    fn each_ruined_file_is_kept_under_a_name_of_its_own() {
        let dir = tempdir().unwrap();
        let ruins = ["junk", "", "\0\0\0"];
        for junk in ruins {
            fs::write(dir.path().join(FILE), junk).unwrap();
            assert!(matches!(
                Store::open(dir.path()).unwrap().1,
                Restored::Ruined
            ));
        }
        for (junk, number) in ruins.into_iter().zip(1..) {
            let aside = dir.path().join(format!("state.json.ruined-{number}"));
            assert_eq!(fs::read_to_string(aside).unwrap(), junk);
        }
        assert_eq!(reopen(dir.path()), Ok(None));
    }

    #[test]
    fn a_huge_file_or_a_folder_in_its_place_is_set_aside_unread() {
        let dir = tempdir().unwrap();
        let path = dir.path().join(FILE);
        File::create(&path)
            .unwrap()
            .set_len((LARGEST_MIB << 20) + 1)
            .unwrap();
        assert!(read(&path).unwrap_err().to_string().contains("MiB"));
        assert_eq!(reopen(dir.path()), Err(Ruined));
        fs::create_dir(&path).unwrap();
        assert_eq!(reopen(dir.path()), Err(Ruined));
        assert!(Store::acquire(dir.path()).unwrap().save(b"21"));
    }

    /// A link to itself fails every read, as permissions would not for root.
    fn make_unreadable(path: &Path) {
        std::os::unix::fs::symlink(path, path).unwrap();
    }

    #[test]
    fn an_unreadable_file_is_neither_set_aside_nor_overwritten_even_once_it_can_be_read() {
        let dir = tempdir().unwrap();
        let path = dir.path().join(FILE);
        make_unreadable(&path);
        let mut store = Store::acquire(dir.path()).unwrap();
        assert_eq!(store.load(number), Err(Ruined));
        assert!(!store.save(b"20"));
        assert!(path.is_symlink());
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);

        fs::remove_file(&path).unwrap();
        fs::write(&path, "23").unwrap();
        assert!(!store.save(b"20"));
        drop(store);
        assert_eq!(reopen(dir.path()), Ok(Some(23)));
    }

    #[test]
    fn saving_goes_on_once_an_unreadable_file_is_removed() {
        let dir = tempdir().unwrap();
        let path = dir.path().join(FILE);
        make_unreadable(&path);
        let (mut store, _) = Store::open(dir.path()).unwrap();
        fs::remove_file(&path).unwrap();
        assert!(store.save(b"20") && store.save(b"21"));
    }

    #[test]
    fn a_folder_that_cannot_be_made_fails_only_the_saves_until_it_can() {
        let root = tempdir().unwrap();
        let obstacle = root.path().join("var");
        fs::write(&obstacle, "").unwrap();
        let (mut store, restored) = Store::open(&obstacle.join("hearth")).unwrap();
        assert!(matches!(restored, Restored::Fresh));
        assert!(!store.save(b"21"));
        fs::remove_file(&obstacle).unwrap();
        assert!(store.save(b"21"));
    }

    #[test]
    fn a_second_daemon_is_refused_until_the_first_ends() {
        let dir = tempdir().unwrap();
        let first = Store::acquire(dir.path()).unwrap();
        let refusal = Store::acquire(dir.path()).err().unwrap();
        assert!(refusal.to_string().contains("already running"));
        drop(first);
        assert!(Store::acquire(dir.path()).is_ok());
    }
}
