//! Replacing a set of files: all of them, or none.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Write},
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
    process,
};

use anyhow::{Context, ensure};

use super::{contents::REPLACED, owners::Ownership};

/// A file to put at `path`. With no `bytes`, what is there is only set aside.
pub struct Change {
    pub path: PathBuf,
    pub bytes: Option<Vec<u8>>,
    pub ownership: Ownership,
}

enum Step {
    MadeFolder(PathBuf),
    MadeFile(PathBuf),
    Renamed { from: PathBuf, to: PathBuf },
}

/// Dropping it undoes its steps, unless it was committed.
#[derive(Default)]
pub struct Transaction(Vec<Step>);

impl Transaction {
    /// Makes what is missing of `folder`. Only the last part gets `ownership`.
    pub fn make_folder(&mut self, folder: &Path, ownership: Ownership) -> anyhow::Result<()> {
        let missing = Vec::from_iter(folder.ancestors().take_while(|it| !it.exists()));
        for path in missing.into_iter().rev() {
            let cannot = || format!("cannot make {}", path.display());
            fs::create_dir(path).with_context(cannot)?;
            self.0.push(Step::MadeFolder(path.into()));
            if path == folder {
                ownership.apply_to_folder(path).with_context(cannot)?;
            }
        }
        Ok(())
    }

    /// Gives the names under which the replaced files are kept. Every file is written in full
    /// before the first is replaced, so a full disk changes nothing.
    pub fn replace(&mut self, changes: &[Change]) -> anyhow::Result<Vec<PathBuf>> {
        let cannot = |change: &Change| format!("cannot write {}", change.path.display());
        let mut paths = BTreeSet::new();
        for change in changes {
            let path = change.path.display();
            ensure!(
                paths.insert(&change.path),
                "two of its files would both be {path}"
            );
            self.write_draft(change).with_context(|| cannot(change))?;
        }
        let is_free = |number: &u32| changes.iter().all(|it| !exists(&kept(&it.path, *number)));
        let number = (1..u32::MAX).find(is_free).context("no name is free")?;
        let mut replaced = Vec::new();
        for change in changes {
            let aside = self.swap(change, number).with_context(|| cannot(change))?;
            replaced.extend(aside);
        }
        Ok(replaced)
    }

    pub fn commit(mut self) {
        self.0.clear();
    }

    fn write_draft(&mut self, change: &Change) -> anyhow::Result<()> {
        ensure!(!change.path.is_dir(), "it is a folder");
        let Some(bytes) = &change.bytes else {
            return Ok(());
        };
        let folders = Vec::from_iter(change.path.ancestors().skip(1));
        for folder in folders.into_iter().rev() {
            self.make_folder(folder, change.ownership)?;
        }
        let mut options = File::options();
        options.write(true).create_new(true).mode(0o600);
        let mut file = options.open(draft(&change.path))?;
        self.0.push(Step::MadeFile(draft(&change.path)));
        change.ownership.apply_to_file(&file)?;
        file.write_all(bytes)?;
        Ok(file.sync_all()?)
    }

    fn swap(&mut self, change: &Change, number: u32) -> io::Result<Option<PathBuf>> {
        let path = &change.path;
        let aside = exists(path).then(|| kept(path, number));
        if let Some(aside) = &aside {
            self.rename(path.clone(), aside.clone())?;
        }
        if change.bytes.is_some() {
            self.rename(draft(path), path.clone())?;
        }
        if let Some(folder) = path.parent().filter(|it| it.exists()) {
            File::open(folder)?.sync_all()?;
        }
        Ok(aside)
    }

    fn rename(&mut self, from: PathBuf, to: PathBuf) -> io::Result<()> {
        fs::rename(&from, &to)?;
        self.0.push(Step::Renamed { from, to });
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        for step in self.0.drain(..).rev() {
            let (outcome, path) = match step {
                Step::MadeFolder(path) => (fs::remove_dir(&path), path),
                Step::MadeFile(path) => (fs::remove_file(&path), path),
                Step::Renamed { from, to } => (fs::rename(&to, from), to),
            };
            if let Err(cause) = outcome {
                let path = path.display();
                let _ = writeln!(io::stderr(), "cannot take back {path}: {cause}");
            }
        }
    }
}

fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn draft(path: &Path) -> PathBuf {
    path.with_added_extension(format!("{}.new", process::id()))
}

fn kept(path: &Path, number: u32) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!("{REPLACED}{number}"));
    name.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_transaction_that_is_not_committed_takes_back_its_files_and_folders() {
        let folder = tempfile::tempdir().unwrap();
        let (ownership, _) = Ownership::for_restore(folder.path());
        let [old, new] = ["old", "sub/folder/new"].map(|it| folder.path().join(it));
        fs::write(&old, "before").unwrap();
        let changes = [&old, &new].map(|path| Change {
            path: path.clone(),
            bytes: Some("after".into()),
            ownership,
        });
        let mut transaction = Transaction::default();
        assert_eq!(transaction.replace(&changes).unwrap(), [kept(&old, 1)]);
        assert_eq!(fs::read_to_string(&new).unwrap(), "after");

        drop(transaction);
        assert_eq!(fs::read_to_string(&old).unwrap(), "before");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
