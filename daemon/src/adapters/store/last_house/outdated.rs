//! Telling `relays-off` which house ran, when the disk would not take the copy of it.
//!
//! Under systemd the house goes to the runtime folder, which is in memory. The state folder gets a
//! marker: an empty file, which a full disk still takes, named after a hash of the house.

use std::{
    env,
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hearth_config::{House, Source};
use ring::digest::{SHA256, digest};

use super::{FILE, Kept, recorder, relays};

const MARKER: &str = "last-house.outdated-";

/// What ran after the house in `last-house.json`.
pub enum Successor {
    None,
    Known(Box<House>),
    /// Something did, or may have. With the house file, if that is valid.
    Unknown(Option<Box<House>>),
}

pub fn successor(house_file: &Path, state_dir: &Path, last: Option<&House>) -> Successor {
    if let Some(Ok(Some(house))) = runtime_dir(state_dir).as_deref().map(relays) {
        return Successor::Known(house.into());
    }
    let file = || House::load(house_file).ok().map(Box::new);
    let markers = markers(state_dir);
    if !markers.is_empty() {
        let is_marked = |source: &Source| markers == [marker(source, state_dir)];
        return match file() {
            Some(file) if file.source.as_deref().is_some_and(is_marked) => Successor::Known(file),
            file => Successor::Unknown(file),
        };
    }
    // A read-only disk takes no marker.
    let differs = |file: &House, last: &House| {
        file.relays != last.relays
            || (&file.broker.host, file.broker.port) != (&last.broker.host, last.broker.port)
    };
    let last = last.filter(|_| is_read_only(state_dir));
    match last.and_then(|last| file().filter(|file| differs(file, last))) {
        Some(file) => Successor::Unknown(Some(file)),
        None => Successor::None,
    }
}

/// `running` could not be written. Each of these steps may fail too, and is then left out.
pub(super) fn mark(running: &Kept, state_dir: &Path) {
    let marker = marker(&running.house, state_dir);
    let older = markers(state_dir).into_iter().filter(|it| *it != marker);
    let _ = File::create(&marker);
    older.for_each(|it| drop(fs::remove_file(it)));
    if let Some(folder) = runtime_dir(state_dir)
        && recorder::write(running, &folder).is_err()
    {
        let _ = fs::remove_file(folder.join(FILE));
    }
}

pub(super) fn unmark(state_dir: &Path) {
    let spare = runtime_dir(state_dir);
    let files = markers(state_dir).into_iter();
    (files.chain(spare.map(|folder| folder.join(FILE)))).for_each(|it| drop(fs::remove_file(it)));
}

/// Set by systemd, for `relays-off` too.
fn runtime_dir(state_dir: &Path) -> Option<PathBuf> {
    let folder = env::var_os("RUNTIME_DIRECTORY").filter(|it| !it.is_empty());
    folder.map(PathBuf::from).filter(|it| it != state_dir)
}

fn marker(source: &Source, state_dir: &Path) -> PathBuf {
    let bytes = serde_json::to_vec(&(&source.text, &source.variables)).unwrap_or_default();
    let hash = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, &bytes));
    state_dir.join(format!("{MARKER}{hash}"))
}

fn markers(state_dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(state_dir).into_iter().flatten().flatten();
    let markers = entries.filter(|it| it.file_name().to_string_lossy().starts_with(MARKER));
    markers.map(|it| it.path()).collect()
}

fn is_read_only(state_dir: &Path) -> bool {
    let opened = File::options().append(true).open(state_dir.join(FILE));
    opened.is_err_and(|cause| cause.kind() == ErrorKind::ReadOnlyFilesystem)
}
