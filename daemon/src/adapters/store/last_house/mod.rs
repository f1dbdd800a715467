//! `last-house.json` in the state folder: all that the running house was read from.
//!
//! `hearth run` starts on it when the house file is blank or has mistakes, and
//! `hearth relays-off` finds the relays in it.

mod outdated;
mod recorder;

use std::{
    collections::BTreeMap,
    fs,
    io::ErrorKind,
    path::{self, Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, anyhow, ensure};
use hearth_config::{Config, House, Source};
use log::error;
use serde::{Deserialize, Serialize};

pub use self::{
    outdated::{Successor, successor},
    recorder::{Recorder, keep_for_replay},
};
use crate::adapters::house_file;

const FILE: &str = "last-house.json";
const FORMAT: u32 = 1;
/// The tables that switching off needs. The others are dropped, so that an error in them cannot
/// prevent it.
const RELAY_TABLES: [&str; 3] = ["mqtt", "gpio", "relays"];

#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    house: Arc<Source>,
    rules: BTreeMap<PathBuf, Arc<str>>,
}

impl Record {
    /// `None` for a house that came from no file, or from a blank one.
    fn of(house: &House) -> Option<Self> {
        let rules = (house.agents.values().flat_map(|agent| &agent.sources))
            .filter_map(|(file, text)| Some((path::absolute(file).ok()?, text.clone())));
        Some(Self {
            format: FORMAT,
            house: (house.source.clone()).filter(|_| !house_file::is_blank(house))?,
            rules: rules.collect(),
        })
    }
}

/// The house that a run starts on.
pub struct Startup {
    pub config: Config,
    /// What is wrong with the house file, if anything.
    pub refusal: Option<String>,
}

/// The house file or, if that is blank or has mistakes, what it held when it was last run.
pub fn load_or_recall(house_file: &Path, state_dir: &Path) -> anyhow::Result<Startup> {
    let start = |config, refusal| Ok(Startup { config, refusal });
    let (blank, cause) = match house_file::config(house_file) {
        Ok(config) if house_file::is_blank(&config) => (Some(config), house_file::BLANK.to_owned()),
        Ok(config) => return start(config, None),
        Err(mistakes) => (None, mistakes.trim_end().to_owned()),
    };
    let is_missing = matches!(house_file.try_exists(), Ok(false));
    ensure!(!is_missing, cause);
    match (recall(house_file, state_dir), blank) {
        (Ok(Some(config)), _) => {
            error!(
                "THE HOUSE FILE HAS MISTAKES, so Hearth starts on the last house that it ran. \
                 Mend them, then reload:\n{cause}"
            );
            start(config, Some(cause))
        }
        (Ok(None), Some(blank)) => start(blank, None),
        (Err(fault), Some(blank)) => {
            error!("{cause}, and the last house that Hearth ran cannot stand in: {fault:#}");
            start(blank, None)
        }
        (Ok(None), None) => Err(anyhow!(cause)),
        (Err(fault), None) => Err(anyhow!(
            "{cause}\nthe last house that Hearth ran cannot stand in: {fault:#}"
        )),
    }
}

/// The text of the `house_file` problem. `cause` has a line for each mistake.
pub fn problem(cause: &str) -> String {
    let first = cause.lines().next().unwrap_or_default();
    let first = first.trim_end_matches('.');
    format!(
        "The house file was refused, so Hearth runs the last good one. Mend the file, then \
         reload. The first cause: {first}."
    )
}

/// The warning at the start of systemd's status line, if the house is the saved copy.
pub fn status_prefix(house: &House) -> &'static str {
    match house.source.as_ref().is_some_and(|source| source.is_copy) {
        true => "THE HOUSE FILE HAS MISTAKES; running the last good one: ",
        false => "",
    }
}

/// The house that last ran from `house_file`, with the variables and files that it had then.
pub fn recall(house_file: &Path, state_dir: &Path) -> anyhow::Result<Option<Config>> {
    let house_file = path::absolute(house_file)?;
    let Some(record) = read(state_dir)?.filter(|record| record.house.path == house_file) else {
        return Ok(None);
    };
    let house = Config::recall(Arc::unwrap_or_clone(record.house))?;
    let rule = |file: &Path| {
        let text = record.rules.get(file).cloned();
        text.ok_or(ErrorKind::NotFound.into())
    };
    let house = house_file::with_rules(house, &house_file, rule);
    house.map(Some).map_err(|mistakes| anyhow!(mistakes))
}

/// The last house, with only its relays. `None` if no daemon has run on this folder.
pub fn relays(state_dir: &Path) -> anyhow::Result<Option<House>> {
    let Some(record) = read(state_dir)? else {
        return Ok(None);
    };
    let mut source = Arc::unwrap_or_clone(record.house);
    // The parser's own error quotes the line, which may hold a password.
    let mut file: toml::Table = source.text.parse().ok().context(damaged(state_dir))?;
    file.retain(|key, _| RELAY_TABLES.contains(&key));
    source.text = file.to_string();
    let prefixes = RELAY_TABLES.map(|table| format!("HEARTH_{}__", table.to_uppercase()));
    (source.variables).retain(|name, _| prefixes.iter().any(|it| name.starts_with(it)));
    Ok(Some(House::recall(source)?))
}

/// All of the last house but its rules. `None` if there is none that this version can read.
pub fn without_rules(state_dir: &Path) -> Option<Config> {
    Config::recall(Arc::unwrap_or_clone(read(state_dir).ok()??.house)).ok()
}

/// The [`relays`] of the last run, if that ran the same file as `house`.
pub fn relays_before(house: &House, state_dir: &Path) -> Option<House> {
    let last = relays(state_dir).ok()??;
    (last.source.as_ref()?.path == house.source.as_ref()?.path).then_some(last)
}

fn read(state_dir: &Path) -> anyhow::Result<Option<Record>> {
    let path = state_dir.join(FILE);
    let bytes = match fs::read(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let record: Option<Record> = serde_json::from_slice(&bytes).ok();
    let record = record.context(damaged(state_dir))?;
    ensure!(
        record.format == FORMAT,
        "{} has format {}, which this version of Hearth cannot read",
        path.display(),
        record.format
    );
    // Earlier versions kept a blank file too.
    Ok(Some(record).filter(|record| !house_file::is_blank_text(&record.house.text)))
}

fn damaged(state_dir: &Path) -> String {
    format!("{} is damaged", state_dir.join(FILE).display())
}

#[cfg(test)]
pub(crate) mod tests;
