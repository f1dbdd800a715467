//! Reading what goes into a backup. No lock is needed: the daemon replaces its files whole, or
//! appends lines that are skipped if torn.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Read},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use hearth_config::{Config, Source};
use jiff::Timestamp;

use super::{
    archive::LARGEST_MIB,
    contents::{Contents, Place, REPLACED},
    variables::Variables,
};
use crate::adapters::{
    house_file,
    store::{last_house, transfer},
};

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// `output` is left out, should it be in the state folder.
pub fn contents(
    house_file: &Path,
    state_dir: &Path,
    output: &Path,
    notes: &mut Vec<String>,
) -> anyhow::Result<Contents> {
    let house_file = path::absolute(house_file)?;
    let (source, files) = house(&house_file, state_dir, notes)?;
    for path in files.keys() {
        if let Place::Elsewhere(_) = Place::of(path, &house_file) {
            notes.push(format!(
                "{} is outside the house file's folder. It is in the backup, but after a restore \
                 you must put it in place",
                path.display()
            ));
        }
    }
    let others = files.keys().map(PathBuf::as_path).chain([output]);
    let others = Vec::from_iter(others.filter_map(|it| it.canonicalize().ok()));
    let state = state(state_dir, &others, notes)?;
    Ok(Contents {
        created: Timestamp::from_second(Timestamp::now().as_second())?,
        house_file,
        files,
        variables: source.variables,
        state,
    })
}

/// The house on which the daemon would start, with its files.
fn house(
    path: &Path,
    state_dir: &Path,
    notes: &mut Vec<String>,
) -> anyhow::Result<(Source, Files)> {
    let last = last_house::recall(path, state_dir).unwrap_or_else(|cause| {
        notes.push(format!("the service's variables are not known: {cause:#}"));
        None
    });
    // The service's variables are not in this process's environment, but the daemon records them.
    let variables = last.as_ref().and_then(|it| it.source.as_deref());
    let variables = variables.map(|source| source.variables.clone());
    let mistakes = match load(path, variables) {
        Ok(house) => return on_disk(&house),
        Err(mistakes) => mistakes,
    };
    let Some(last) = last else {
        bail!("{mistakes}");
    };
    notes.push(format!(
        "the house file cannot be run, so the backup has the last house that ran:\n{mistakes}"
    ));
    as_read(&last)
}

/// The house at `path`, under `variables` or else this process's.
pub fn load(path: &Path, variables: Option<Variables>) -> Result<Config, String> {
    let house = match variables {
        None => house_file::config(path)?,
        Some(variables) => {
            let house = Source::read(path, variables).and_then(Config::recall);
            let rule = |file: &Path| {
                let text = String::from_utf8(read(file)?).map_err(io::Error::other)?;
                Ok(text.into())
            };
            house_file::with_rules(house.map_err(|it| it.to_string())?, path, rule)?
        }
    };
    match house_file::is_blank(&house) {
        true => Err(format!("{}: {}", path.display(), house_file::BLANK)),
        false => Ok(house),
    }
}

fn as_read(house: &Config) -> anyhow::Result<(Source, Files)> {
    let source = house.source.as_deref().context("the house has no file")?;
    let named = (source.files.iter()).map(|(path, text)| (path, text.as_str()));
    let rules = house.agents.values().flat_map(|agent| &agent.sources);
    let files = (named.chain(rules.map(|(path, text)| (path, &**text))))
        .chain([(&source.path, source.text.as_str())])
        .map(|(path, text)| (path.clone(), text.into()));
    Ok((source.clone(), files.collect()))
}

/// A CA file need not be UTF-8, and then the house's copy of it is not exact.
fn on_disk(house: &Config) -> anyhow::Result<(Source, Files)> {
    let (source, mut files) = as_read(house)?;
    for (path, text) in &source.files {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            let bytes = read(path).map_err(|cause| cannot_read(path, cause))?;
            files.insert(path.clone(), bytes);
        }
    }
    Ok((source, files))
}

/// The folder's regular files, except for `others`.
fn state(
    folder: &Path,
    others: &[PathBuf],
    notes: &mut Vec<String>,
) -> anyhow::Result<BTreeMap<String, Vec<u8>>> {
    let (mut files, mut size, mut is_outdated) = (BTreeMap::new(), 0, false);
    let entries = match folder.canonicalize().and_then(fs::read_dir) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => {
            let folder = folder.display();
            notes.push(format!("{folder} does not exist, so no state is saved"));
            return Ok(files);
        }
        entries => entries.map_err(|cause| cannot_read(folder, cause))?,
    };
    for entry in entries {
        let entry = entry.map_err(|cause| cannot_read(folder, cause))?;
        let (path, name) = (entry.path(), entry.file_name());
        let name = name.to_string_lossy();
        is_outdated |= transfer::marks_last_house_outdated(&name);
        let is_file = entry.file_type().is_ok_and(|it| it.is_file());
        let is_state = transfer::is_portable(&name) && !name.contains(REPLACED);
        if !is_file || !is_state || others.contains(&path) {
            continue;
        }
        let bytes = match read(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => continue,
            bytes => bytes.map_err(|cause| cannot_read(&path, cause))?,
        };
        size += bytes.len() as u64;
        ensure!(
            size <= LARGEST_MIB << 20,
            "{} holds over {LARGEST_MIB} MiB; move away what is not Hearth's",
            folder.display()
        );
        match transfer::check(&name, &bytes) {
            Ok(()) => drop(files.insert(name.into(), bytes)),
            Err(cause) => notes.push(format!("{cause}. It is left out")),
        }
    }
    if is_outdated {
        files.remove(transfer::LAST_HOUSE);
    }
    Ok(files)
}

/// Stops just past a backup's limit.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take((LARGEST_MIB << 20) + 1);
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn cannot_read(path: &Path, cause: io::Error) -> anyhow::Error {
    anyhow!("cannot read {}: {cause}", path.display())
}
