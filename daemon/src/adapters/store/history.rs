//! `history.jsonl`: a header, then lines that are only ever appended. A line that does not parse
//! is skipped, so a torn write costs that write alone.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use log::warn;

use crate::gateway::{Archive, Stretch};

const HEADER: &[u8] = br#"{"hearth_history":1}"#;
/// For each room, before the file is written afresh: over twice what its week takes.
const ALLOWANCE: u64 = 160 * 1024;
const LARGEST: u64 = 256 << 20;

pub struct HistoryFile {
    path: PathBuf,
    /// It has its header, so it can be appended to.
    is_sound: bool,
    failing: bool,
}

impl HistoryFile {
    pub fn new(state_dir: &Path) -> Self {
        Self {
            path: state_dir.join("history.jsonl"),
            is_sound: false,
            failing: false,
        }
    }

    /// A damaged file is set aside, in place of the last such one. An unreadable one is left alone.
    pub fn load(&mut self) -> Archive {
        self.try_load().unwrap_or_else(|cause| {
            let path = self.path.display();
            warn!("cannot read {path}: {cause}. It is left as it is, and its history is not shown");
            Archive::default()
        })
    }

    fn try_load(&mut self) -> io::Result<Archive> {
        let archive = self.read();
        self.is_sound = archive.is_ok();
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

    /// `news` speaks of every room. A run of failures is logged once.
    pub fn append(&mut self, news: &[Stretch]) {
        let allowed = (ALLOWANCE * news.len() as u64).min(LARGEST);
        let has_room = fs::metadata(&self.path).is_ok_and(|it| (1..allowed).contains(&it.len()));
        let outcome = match self.is_sound && has_room {
            true => (File::options().append(true).open(&self.path))
                .and_then(|file| write(file, &[], news)),
            false => self.rewrite(news),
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
    fn rewrite(&mut self, news: &[Stretch]) -> io::Result<()> {
        let mut archive = self.try_load()?;
        news.iter().for_each(|it| archive.add(it.clone()));
        let draft = self.path.with_extension("jsonl.new");
        write(File::create(&draft)?, HEADER, &archive.into_stretches(news))?;
        fs::rename(draft, &self.path)?;
        self.is_sound = true;
        Ok(())
    }
}

/// Each line begins with its line break, which also ends a torn one before it.
fn write(mut file: File, header: &[u8], stretches: &[Stretch]) -> io::Result<()> {
    let mut bytes = header.to_vec();
    for stretch in stretches {
        bytes.push(b'\n');
        serde_json::to_writer(&mut bytes, stretch)?;
    }
    file.write_all(&bytes)?;
    file.sync_data()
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
