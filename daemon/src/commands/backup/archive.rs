//! A backup as a gzipped tar archive. `docs/command-line.md` describes its entries.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::{self, BufRead, BufReader, ErrorKind, Read},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};
use jiff::Timestamp;
use ring::digest::{SHA256, digest};
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Place};
use crate::adapters::store::transfer;

const FORMAT: u64 = 1;
const MANIFEST: &str = "manifest.json";
const VARIABLES: &str = "variables.json";
const STATE: &str = "state";
const FOREIGN: &str = "it is not a backup of Hearth's";
/// Unpacked. A backup is checked in memory, before anything is written.
pub const LARGEST_MIB: u64 = 64;
const MOST_ENTRIES: usize = 8192;

type Entries = BTreeMap<PathBuf, Vec<u8>>;

#[derive(Serialize, Deserialize)]
struct Manifest {
    /// The format.
    hearth_backup: u64,
    /// Of the Hearth that made it, for people.
    version: String,
    created: Timestamp,
    house_file: PathBuf,
    named_files: BTreeSet<PathBuf>,
    /// Of every other entry.
    sha256: BTreeMap<PathBuf, String>,
}

pub fn encode(contents: &Contents) -> anyhow::Result<Vec<u8>> {
    let variables = serde_json::to_vec_pretty(&contents.variables)?;
    let mut entries = BTreeMap::from([(PathBuf::from(VARIABLES), &variables)]);
    for (path, bytes) in &contents.files {
        entries.insert(entry_of(path, &contents.house_file), bytes);
    }
    for (name, bytes) in &contents.state {
        entries.insert(Path::new(STATE).join(name), bytes);
    }
    let manifest = serde_json::to_vec_pretty(&Manifest {
        hearth_backup: FORMAT,
        version: env!("CARGO_PKG_VERSION").into(),
        created: contents.created,
        house_file: contents.house_file.clone(),
        named_files: contents.named(),
        sha256: (entries.iter().map(|(it, bytes)| (it.clone(), sum(bytes)))).collect(),
    })?;
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (name, bytes) in [(MANIFEST.into(), &manifest)].into_iter().chain(entries) {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(contents.created.as_second().try_into().unwrap_or(0));
        tar.append_data(&mut header, name, &bytes[..])?;
    }
    Ok(tar.into_inner()?.finish()?)
}

pub fn read(file: &Path) -> anyhow::Result<Contents> {
    decode(BufReader::new(File::open(file)?))
}

pub fn decode(input: impl BufRead) -> anyhow::Result<Contents> {
    let mut entries = entries(&unpack(input)?)?;
    let manifest = manifest(&entries.remove(Path::new(MANIFEST)).context(FOREIGN)?)?;
    for (name, expected) in &manifest.sha256 {
        let bytes = (entries.get(name)).with_context(|| format!("it is damaged: no {name:?}"))?;
        ensure!(
            sum(bytes) == *expected,
            "it is damaged: {name:?} does not match its checksum"
        );
    }
    if let Some(name) = entries.keys().find(|it| !manifest.sha256.contains_key(*it)) {
        bail!("its manifest does not list {name:?}");
    }
    contents(manifest, entries)
}

fn contents(manifest: Manifest, mut entries: Entries) -> anyhow::Result<Contents> {
    let house_file = manifest.house_file;
    let variables = entries.remove(Path::new(VARIABLES));
    // The parser's own error may quote a password.
    let variables = (variables.and_then(|bytes| serde_json::from_slice(&bytes).ok()))
        .context("it is damaged: its variables cannot be read")?;
    let (mut files, mut used, mut size) = (BTreeMap::new(), BTreeSet::new(), 0);
    for path in manifest.named_files.into_iter().chain([house_file.clone()]) {
        let name = entry_of(&path, &house_file);
        let is_file = path.is_absolute() && name.components().count() > 1;
        let bytes = (entries.get(&name).filter(|_| is_file))
            .with_context(|| format!("it is damaged: no entry holds {path:?}"))?;
        // Many paths can name one entry.
        size += bytes.len() as u64;
        ensure!(size <= LARGEST_MIB << 20, too_large());
        files.insert(path, bytes.clone());
        used.insert(name);
    }
    let mut state = BTreeMap::new();
    for (entry, bytes) in entries.into_iter().filter(|(it, _)| !used.contains(it)) {
        let name = (entry.strip_prefix(STATE).ok().and_then(Path::to_str))
            .filter(|it| !it.is_empty() && !it.contains('/') && transfer::is_portable(it))
            .with_context(|| format!("{entry:?} is no part of a house or of its state"))?;
        state.insert(name.into(), bytes);
    }
    Ok(Contents {
        created: manifest.created,
        house_file,
        files,
        variables,
        state,
    })
}

/// Also takes a plain tar archive, which is what some browsers make of a download.
fn unpack(mut input: impl BufRead) -> anyhow::Result<Vec<u8>> {
    let (mut bytes, limit) = (Vec::new(), LARGEST_MIB << 20);
    let start = input.fill_buf()?;
    ensure!(!start.is_empty(), "it is empty");
    if start.starts_with(&[0x1f, 0x8b]) {
        let mut unpacked = GzDecoder::new(input).take(limit + 1);
        unpacked.read_to_end(&mut bytes).map_err(damaged)?;
    } else {
        ensure!(is_tar(start), FOREIGN);
        input.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(is_tar(&bytes), FOREIGN);
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}

fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar")
}

fn entries(tar: &[u8]) -> anyhow::Result<Entries> {
    let mut entries = Entries::new();
    let mut archive = tar::Archive::new(tar);
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        ensure!(count < MOST_ENTRIES, "it has over {MOST_ENTRIES} entries");
        let mut entry = entry.map_err(damaged)?;
        let path = entry.path().map_err(damaged)?;
        let steps = path.components().filter(|it| *it != Component::CurDir);
        let name: PathBuf = steps.collect();
        ensure!(
            (name.components()).all(|it| matches!(it, Component::Normal(_))),
            "its entry {name:?} leads outside the house's folders"
        );
        let kind = entry.header().entry_type();
        if kind.is_dir() {
            continue;
        }
        ensure!(kind.is_file(), "its entry {name:?} is not a plain file");
        ensure!(!entries.contains_key(&name), "it has {name:?} twice");
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        entries.insert(name, bytes);
    }
    Ok(entries)
}

fn manifest(bytes: &[u8]) -> anyhow::Result<Manifest> {
    #[derive(Deserialize)]
    struct Header {
        hearth_backup: u64,
    }
    let Header { hearth_backup } = serde_json::from_slice(bytes).ok().context(FOREIGN)?;
    ensure!(
        hearth_backup <= FORMAT,
        "it has format {hearth_backup}, which needs a newer Hearth"
    );
    serde_json::from_slice(bytes).context("its manifest is damaged")
}

fn entry_of(file: &Path, house_file: &Path) -> PathBuf {
    match Place::of(file, house_file) {
        Place::House(path) => Path::new("house").join(path),
        Place::Elsewhere(path) => Path::new("elsewhere").join(path),
    }
}

fn sum(bytes: &[u8]) -> String {
    let hash = digest(&SHA256, bytes);
    hash.as_ref().iter().map(|it| format!("{it:02x}")).collect()
}

fn too_large() -> String {
    format!("it holds over {LARGEST_MIB} MiB")
}

fn damaged(cause: io::Error) -> anyhow::Error {
    match cause.kind() {
        ErrorKind::UnexpectedEof => anyhow!("it is cut short"),
        _ => anyhow!("it is damaged: {}", cause.to_string().escape_debug()),
    }
}
