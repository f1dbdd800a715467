//! `relays.toml` in the state folder: the running house, cut down to what switching off needs.
//!
//! It is a house file, so every kind of relay is read back by the ordinary parser. It leaves out
//! rooms and sensors, whose edits would wear the card and whose files may have gone since.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Write},
    os::unix::fs::OpenOptionsExt,
    path::{self, Path, PathBuf},
    sync::mpsc::{self, Sender},
    thread,
};

use anyhow::{Context, anyhow};
use hearth_config::{House, Output};
use log::warn;
use toml::{Table, Value};

const FILE: &str = "relays.toml";
const DRAFT: &str = "relays.toml.new";
const HEADING: &str = "# Written by Hearth for `hearth relays-off`. Edits here are lost.\n\n";

/// Keeps the record on a thread of its own, so that a slow disk delays no room.
pub struct Recorder(Sender<House>);

impl Recorder {
    /// A house that came from no file is not recorded.
    pub fn spawn(house_file: Option<PathBuf>, state_dir: PathBuf) -> io::Result<Self> {
        let (recorder, houses) = mpsc::channel();
        if let Some(house_file) = house_file {
            thread::Builder::new()
                .name("record".into())
                .spawn(move || {
                    for house in houses {
                        if let Err(cause) = write(&house, &house_file, &state_dir) {
                            warn!(
                                "cannot record the relays in {}: {cause}. `hearth relays-off` \
                                 will depend on a valid house file",
                                state_dir.display()
                            );
                        }
                    }
                })?;
        }
        Ok(Self(recorder))
    }

    pub fn note(&self, house: &House) {
        let _ = self.0.send(house.clone());
    }
}

/// `None` if no daemon has run on this folder.
pub fn read(state_dir: &Path) -> anyhow::Result<Option<House>> {
    let path = state_dir.join(FILE);
    let unreadable = || format!("cannot read {}", path.display());
    let text = match fs::read_to_string(&path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        text => text.with_context(unreadable)?,
    };
    let house = House::parse(&text, &path).ok().or_else(|| {
        // A certificate that has gone must not keep the wired relays on.
        let mut record = table(&text).ok()?;
        record.get_mut("mqtt")?.as_table_mut()?.remove("ca_file");
        parse(&record)
    });
    let house = house.context("it is damaged").with_context(unreadable)?;
    Ok(Some(house))
}

pub(super) fn write(house: &House, house_file: &Path, state_dir: &Path) -> anyhow::Result<()> {
    let file = table(&fs::read_to_string(house_file)?)?;
    let text = format!("{HEADING}{}", cut_down(house, &file)?);
    let (path, draft_path) = (state_dir.join(FILE), state_dir.join(DRAFT));
    if fs::read_to_string(&path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    let mut options = File::options();
    // It may hold the broker's password.
    options.write(true).create(true).truncate(true).mode(0o600);
    let mut draft = options.open(&draft_path)?;
    draft.write_all(text.as_bytes())?;
    draft.sync_all()?;
    fs::rename(draft_path, path)?;
    Ok(File::open(state_dir)?.sync_all()?)
}

fn cut_down(house: &House, file: &Table) -> io::Result<Table> {
    let mut record = Table::from_iter([("mqtt".into(), broker(house)?.into())]);
    record.extend(file.get("gpio").map(|gpio| ("gpio".into(), gpio.clone())));
    let mut relays = Table::new();
    for (id, running) in &house.relays {
        let keys = file.get("relays").and_then(|all| all.get(id.as_str()));
        let entry = Table::from_iter(keys.map(|keys| (id.to_string(), keys.clone())));
        let mut alone = record.clone();
        alone.insert("relays".into(), entry.clone().into());
        // A wrong pin or `invert` would have `relays-off` switch something on.
        let written = parse(&alone).and_then(|mut house| house.relays.swap_remove(id));
        if written.is_some_and(|it| it.output == running.output && it.invert == running.invert) {
            relays.extend(entry);
        } else {
            warn!(
                relay = id.as_str();
                "relay {id} is not as the house file has it, so `hearth relays-off` will depend on \
                 a valid file for it; put its keys in the file, not the environment, and reload"
            );
        }
    }
    record.insert("relays".into(), relays.into());
    Ok(record)
}

/// The settings in force, wherever they came from. Only network relays justify a password's copy.
fn broker(house: &House) -> io::Result<Table> {
    let mut outputs = house.relays.values().map(|relay| &relay.output);
    if !outputs.any(|output| matches!(output, Output::Network(_))) {
        return Ok(Table::new());
    }
    let broker = &house.broker;
    let ca_file = broker.ca_file.as_ref().map(path::absolute).transpose()?;
    let keys: [(&str, Option<Value>); _] = [
        ("host", Some(broker.host.as_str().into())),
        ("port", Some(i64::from(broker.port).into())),
        ("base_topic", Some(broker.base_topic.as_str().into())),
        ("agents_base", Some(broker.agents_base.as_str().into())),
        ("tls", Some(broker.tls.into())),
        ("ca_file", ca_file.map(|it| it.display().to_string().into())),
        ("username", broker.username.as_deref().map(Into::into)),
        (
            "password",
            broker.password.as_ref().map(|it| it.reveal().into()),
        ),
    ];
    let set = keys.into_iter();
    Ok(set
        .filter_map(|(key, value)| Some((key.into(), value?)))
        .collect())
}

/// The parser's own error quotes the line, which may hold a password.
fn table(text: &str) -> anyhow::Result<Table> {
    let table = text.parse();
    table.map_err(|_| anyhow!("the house file is no longer TOML"))
}

fn parse(record: &Table) -> Option<House> {
    House::parse(&record.to_string(), FILE.as_ref()).ok()
}
