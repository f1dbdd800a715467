//! `last-house.json` in the state folder: all that the running house was read from.
//!
//! `hearth run` starts on it when the house file has mistakes, and `hearth relays-off` finds the
//! relays in it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::OpenOptionsExt,
    path::{self, Path, PathBuf},
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use hearth_config::{House, Source};
use log::{error, warn};
use serde::{Deserialize, Serialize};

use crate::load;

const FILE: &str = "last-house.json";
const DRAFT: &str = "last-house.json.new";
const FORMAT: u32 = 1;
/// At exit, for a copy that is still on its way to the disk.
const PATIENCE: Duration = Duration::from_secs(2);
/// All that switching off needs. The rest must not be able to stand in its way.
const RELAY_TABLES: [&str; 3] = ["mqtt", "gpio", "relays"];

#[derive(Serialize, Deserialize)]
struct Kept {
    format: u32,
    house: Arc<Source>,
    rules: BTreeMap<PathBuf, Arc<str>>,
}

/// The house file or, if that has mistakes, what it held when it was last run.
pub fn load_or_recall(house_file: &Path, state_dir: &Path) -> anyhow::Result<House> {
    let mistakes = match load::house(house_file) {
        Ok(house) => return Ok(house),
        Err(mistakes) => mistakes.trim_end().to_owned(),
    };
    let is_missing = matches!(house_file.try_exists(), Ok(false));
    ensure!(!is_missing, mistakes);
    match recall(house_file, state_dir) {
        Ok(Some(house)) => {
            error!(
                "THE HOUSE FILE HAS MISTAKES, so Hearth starts on the last house that it ran. \
                 Mend them, then reload:\n{mistakes}"
            );
            Ok(house)
        }
        Ok(None) => Err(anyhow!(mistakes)),
        Err(cause) => Err(anyhow!(
            "{mistakes}\nthe last house that Hearth ran cannot stand in: {cause:#}"
        )),
    }
}

/// What goes before the service's status.
pub fn notice(house: &House) -> &'static str {
    match house.source.as_ref().is_some_and(|source| source.is_copy) {
        true => "THE HOUSE FILE HAS MISTAKES; running the last good one: ",
        false => "",
    }
}

fn recall(house_file: &Path, state_dir: &Path) -> anyhow::Result<Option<House>> {
    let house_file = path::absolute(house_file)?;
    let Some(kept) = read(state_dir)?.filter(|kept| kept.house.path == house_file) else {
        return Ok(None);
    };
    let house = House::recall(Arc::unwrap_or_clone(kept.house))?;
    let rule = |file: &Path| {
        let text = kept.rules.get(file).cloned();
        text.ok_or(ErrorKind::NotFound.into())
    };
    let house = load::with_rules(house.into(), &house_file, rule).map(|it| it.house);
    house.map(Some).map_err(|mistakes| anyhow!(mistakes))
}

/// The last house, with only its relays. `None` if no daemon has run on this folder.
pub fn relays(state_dir: &Path) -> anyhow::Result<Option<House>> {
    let Some(kept) = read(state_dir)? else {
        return Ok(None);
    };
    let mut source = Arc::unwrap_or_clone(kept.house);
    // The parser's own error quotes the line, which may hold a password.
    let mut file: toml::Table = source.text.parse().ok().context(damaged(state_dir))?;
    file.retain(|key, _| RELAY_TABLES.contains(&key));
    source.text = file.to_string();
    let prefixes = RELAY_TABLES.map(|table| format!("HEARTH_{}__", table.to_uppercase()));
    (source.variables).retain(|name, _| prefixes.iter().any(|it| name.starts_with(it)));
    Ok(Some(House::recall(source)?))
}

fn read(state_dir: &Path) -> anyhow::Result<Option<Kept>> {
    let path = state_dir.join(FILE);
    let bytes = match fs::read(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let kept: Option<Kept> = serde_json::from_slice(&bytes).ok();
    let kept = kept.context(damaged(state_dir))?;
    ensure!(
        kept.format == FORMAT,
        "{} has format {}, which this version of Hearth cannot read",
        path.display(),
        kept.format
    );
    Ok(Some(kept))
}

fn damaged(state_dir: &Path) -> String {
    format!("{} is damaged", state_dir.join(FILE).display())
}

/// Keeps the copy on a thread of its own, so that a slow disk delays no room.
pub struct Recorder {
    houses: Option<Sender<Kept>>,
    /// Hangs up when the thread has ended.
    ended: Receiver<()>,
}

impl Recorder {
    pub fn spawn(state_dir: PathBuf) -> io::Result<Self> {
        let ((houses, queue), (alive, ended)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::Builder::new().name("record".into());
        thread.spawn(move || {
            queue.iter().for_each(|kept| keep(&kept, &state_dir));
            drop(alive);
        })?;
        Ok(Self {
            houses: Some(houses),
            ended,
        })
    }

    /// A house that came from no file is not kept.
    pub fn note(&self, house: &House) {
        if let Some((houses, source)) = self.houses.as_ref().zip(house.source.clone()) {
            let rules = (house.agents.values().flat_map(|agent| &agent.sources))
                .filter_map(|(file, text)| Some((path::absolute(file).ok()?, text.clone())));
            let _ = houses.send(Kept {
                format: FORMAT,
                house: source,
                rules: rules.collect(),
            });
        }
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.houses = None;
        let _ = self.ended.recv_timeout(PATIENCE);
    }
}

fn keep(kept: &Kept, state_dir: &Path) {
    if let Err(cause) = write(kept, state_dir) {
        // An older house may have other pins, or another `invert`.
        let outcome = match fs::remove_file(state_dir.join(FILE)) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => "may go by an older house",
            _ => "will depend on a valid house file",
        };
        warn!(
            "cannot keep a copy of the house in {}: {cause}. A restart and `hearth relays-off` \
             {outcome}",
            state_dir.display()
        );
    }
}

fn write(kept: &Kept, state_dir: &Path) -> io::Result<()> {
    let bytes = serde_json::to_vec_pretty(kept)?;
    let (path, draft_path) = (state_dir.join(FILE), state_dir.join(DRAFT));
    if fs::read(&path).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    let mut options = File::options();
    // It may hold passwords.
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut draft = options.open(&draft_path)?;
    draft.write_all(&bytes)?;
    draft.sync_all()?;
    fs::rename(draft_path, path)?;
    File::open(state_dir)?.sync_all()
}

#[cfg(test)]
pub(crate) mod tests;
