//! `hearth backup`.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::{OpenOptionsExt, PermissionsExt},
    path::{self, Path, PathBuf},
    process,
};

use anyhow::{Context, ensure};
use jiff::Zoned;

use super::{archive, collect, owners, report};
use crate::adapters::house_file;

/// `output` is a file, or a folder for one that is named after the time.
/// With no `state_dir` it is the usual one, which a house that has never run does not have.
pub fn run(
    house_file: &Path,
    state_dir: Option<&Path>,
    output: &Path,
    force: bool,
) -> anyhow::Result<()> {
    if let Some(named) = state_dir {
        ensure!(
            !is_missing(named),
            "no backup was made: the state folder {} does not exist",
            named.display()
        );
    }
    let state_dir = state_dir.unwrap_or(Path::new(house_file::USUAL_STATE_DIR));
    let output = file_in(output)?;
    let shown = output.display();
    if let Ok(existing) = output.symlink_metadata() {
        ensure!(
            existing.is_file(),
            "{shown} exists, and is not a plain file"
        );
        ensure!(
            force,
            "{shown} exists already. Give another name, or --force to replace it"
        );
    }
    let mut notes = Vec::new();
    let contents = collect::contents(house_file, state_dir, &output, &mut notes)
        .with_context(|| format!("no backup was made{}", owners::sudo_hint(state_dir)))?;
    let bytes = archive::encode(&contents)?;
    // The day of a restore is too late to learn that it is refused.
    let house = (archive::decode(&bytes[..]).and_then(|it| it.check()))
        .context("no backup was made, as it could not be restored")?;
    write(&output, &bytes, force).with_context(|| format!("cannot write {shown}"))?;

    let is_private = fs::metadata(&output).is_ok_and(|it| it.permissions().mode() & 0o077 == 0);
    if !is_private {
        notes.push("this disk keeps no permissions, so others may read the backup".into());
    }
    let done = format!(
        "Saved {} and {} of state in {shown}\nIt holds the house's passwords, unencrypted. Keep it \
         safe, and not on this card.",
        house_file::summary(&house),
        match contents.state.len() {
            1 => "1 file".into(),
            count => format!("{count} files"),
        },
    );
    report(&done, &notes);
    Ok(())
}

/// A path that may not be looked at is left to the error of reading or writing it.
fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

fn file_in(output: &Path) -> anyhow::Result<PathBuf> {
    let name = || Zoned::now().strftime("hearth-%Y-%m-%d-%H%M%S.tar.gz");
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with('/');
    let file = path::absolute(match is_folder {
        true => output.join(name().to_string()),
        false => output.into(),
    })?;
    if let Some(folder) = file.parent() {
        ensure!(
            !is_missing(folder),
            "no backup was made: the folder {} does not exist. Create it first",
            folder.display()
        );
    }
    Ok(file)
}

/// An older backup is replaced only by a whole one.
fn write(output: &Path, bytes: &[u8], force: bool) -> io::Result<()> {
    let draft = match force {
        true => output.with_added_extension(format!("{}.new", process::id())),
        false => output.into(),
    };
    let mut options = File::options();
    let mut file = (options.write(true).create_new(true).mode(0o600)).open(&draft)?;
    owners::give_to_sudo_user(&file);
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    (written.and_then(|()| fs::rename(&draft, output)))
        .inspect_err(|_| drop(fs::remove_file(&draft)))?;
    let folder = output.parent().ok_or(ErrorKind::NotFound)?;
    // Not every disk can sync a folder.
    let _ = File::open(folder).and_then(|it| it.sync_all());
    Ok(())
}
