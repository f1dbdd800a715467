//! `history.jsonl`: a header, then lines that are only ever appended. A line that does not parse
//! is skipped, so a torn write costs that write alone.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use log::warn;

use super::{PUBLIC, replace_file_with};
use crate::{
    adapters::{event_queue::EventQueue, worker::Worker},
    gateway::{Archive, Event, Stretch},
};

const FILE: &str = "history.jsonl";
const HEADER: &[u8] = br#"{"hearth_history":1}"#;
/// Past this size for each room, the file is compacted. It is over twice what a week takes.
const BYTES_PER_ROOM: u64 = 160 * 1024;
const LARGEST: u64 = 256 << 20;
const HOURS_QUEUED: usize = 8;

/// Appends to the history on a thread of its own. If the disk stalls for long, history is dropped.
pub struct HistoryWriter(Worker<Vec<Stretch>>);

impl HistoryWriter {
    /// First loads the file, and posts what it held to `events`.
    pub fn spawn(state_dir: &Path, events: Arc<EventQueue>) -> anyhow::Result<Self> {
        let mut file = HistoryFile::new(state_dir);
        let worker = Worker::spawn("history", flume::bounded(HOURS_QUEUED), move |hours| {
            events.post(None, Event::History(file.load()));
            hours.iter().for_each(|it: Vec<_>| file.append(&it));
        });
        worker.map(Self)
    }

    pub fn save(&self, samples: Option<Vec<Stretch>>) {
        if samples.is_some_and(|samples| !self.0.send(samples)) {
            warn!("the disk is not answering, so an hour of history is not saved");
        }
    }

    /// Returns when everything has been written.
    pub async fn finish(self) {
        let _ = self.0.close().recv_async().await;
    }
}

pub struct HistoryFile {
    path: PathBuf,
    /// Whether the file can be appended to.
    has_header: bool,
    failing: bool,
}

impl HistoryFile {
    pub fn new(state_dir: &Path) -> Self {
        Self {
            path: state_dir.join(FILE),
            has_header: false,
            failing: false,
        }
    }

    /// A damaged file is renamed to `history.jsonl.ruined`. An unreadable file is left alone.
    pub fn load(&mut self) -> Archive {
        self.try_load().unwrap_or_else(|cause| {
            let path = self.path.display();
            warn!("cannot read {path}: {cause}. It is left as it is, and its history is not shown");
            Archive::default()
        })
    }

    fn try_load(&mut self) -> io::Result<Archive> {
        let archive = self.read();
        self.has_header = archive.is_ok();
        archive.or_else(|cause| {
            match cause.kind() {
                ErrorKind::NotFound | ErrorKind::NotADirectory => {}
                ErrorKind::InvalidData => {
                    let path = self.path.display();
                    warn!("cannot read {path}: {cause}. History starts afresh");
                    let _ = fs::rename(&self.path, self.path.with_extension("jsonl.ruined"));
                }
                _ => return Err(cause),
            }
            Ok(Archive::default())
        })
    }

    /// `samples` must cover every room, as compaction drops the others. A run of failures is logged
    /// once.
    pub fn append(&mut self, samples: &[Stretch]) {
        let allowed = (BYTES_PER_ROOM * samples.len() as u64).min(LARGEST);
        let has_room = fs::metadata(&self.path).is_ok_and(|it| (1..allowed).contains(&it.len()));
        let outcome = match self.has_header && has_room {
            true => (File::options().append(true).open(&self.path)).and_then(|mut file| {
                let mut lines = Vec::new();
                write_lines(&mut lines, samples)?;
                file.write_all(&lines)?;
                file.sync_data()
            }),
            false => self.rewrite(samples),
        };
        if let (Err(cause), false) = (&outcome, self.failing) {
            warn!("cannot save history in {}: {cause}", self.path.display());
        }
        self.failing = outcome.is_err();
    }

    fn read(&self) -> io::Result<Archive> {
        let damaged = |how| Err(io::Error::new(ErrorKind::InvalidData, how));
        if !fs::metadata(&self.path)?.is_file() {
            return damaged("it is not a file");
        }
        let mut lines = BufReader::new(File::open(&self.path)?.take(LARGEST)).split(b'\n');
        if lines.next().transpose()?.as_deref().map(<[u8]>::trim_ascii) != Some(HEADER) {
            return damaged("it is damaged, or of another version");
        }
        let mut archive = Archive::default();
        for line in lines {
            if let Ok(stretch) = serde_json::from_slice(&line?) {
                archive.add(stretch);
            }
        }
        Ok(archive)
    }

    /// Leaves out what is over a week old, and rooms that are gone.
    fn rewrite(&mut self, samples: &[Stretch]) -> io::Result<()> {
        let mut archive = self.try_load()?;
        samples.iter().for_each(|it| archive.add(it.clone()));
        replace_file_with(&self.path.with_file_name("."), FILE, PUBLIC, |draft| {
            draft.write_all(HEADER)?;
            write_lines(draft, &archive.into_stretches(samples))
        })?;
        self.has_header = true;
        Ok(())
    }
}

/// Each line begins with its line break, which also ends a torn one before it.
fn write_lines(file: &mut dyn Write, stretches: &[Stretch]) -> io::Result<()> {
    for stretch in stretches {
        file.write_all(b"\n")?;
        serde_json::to_writer(&mut *file, stretch)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unreadable_file_is_neither_set_aside_nor_replaced() {
        let dir = tempfile::tempdir().unwrap();
        let mut file = HistoryFile::new(dir.path());
        // A link to itself fails every read, as permissions would not for root.
        std::os::unix::fs::symlink(&file.path, &file.path).unwrap();
        file.load();
        file.append(&[]);
        assert!(file.path.is_symlink());
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }
}
