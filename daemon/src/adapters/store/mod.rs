//! The files of the state folder.

pub mod history;
pub mod last_house;
pub mod records;
pub mod sessions;
pub mod state;
pub mod state_writer;
pub mod transfer;

use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    os::unix::fs::OpenOptionsExt,
    path::Path,
};

/// The usual permissions of a new file, before the umask.
const PUBLIC: u32 = 0o666;
const OWNER_ONLY: u32 = 0o600;

/// Writes `NAME.new`, syncs it and renames it, so that a power cut leaves the old file or the new.
fn replace_file(folder: &Path, name: &str, mode: u32, bytes: &[u8]) -> io::Result<()> {
    replace_file_with(folder, name, mode, |draft| draft.write_all(bytes))
}

/// For a large file. The allocator would keep the memory of its whole text.
fn replace_file_with(
    folder: &Path,
    name: &str,
    mode: u32,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let draft_path = folder.join(format!("{name}.new"));
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(mode);
    let mut draft = BufWriter::new(options.open(&draft_path)?);
    write(&mut draft)?;
    draft.into_inner()?.sync_all()?;
    fs::rename(draft_path, folder.join(name))?;
    File::open(folder)?.sync_all()
}
