//! What a scan needs of the house file, which may be missing or half written.

use std::{
    env,
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use hearth_config::{Broker, Config, Source, Units};
use toml::{Table, Value};

const LARGEST_FILE: u64 = 1 << 20;

pub(super) struct KnownHouse {
    /// An error says why there is no broker to listen to.
    pub broker: Result<Broker, String>,
    pub units: Units,
    /// As much of the file as is TOML.
    pub tables: Table,
}

impl KnownHouse {
    pub fn read(path: &Path, mut notes: impl Write) -> io::Result<Self> {
        let name = path.display();
        let text = match read_text(path) {
            Ok(text) => {
                if Config::load(path).is_err() {
                    writeln!(
                        notes,
                        "note: {name} has mistakes, which `hearth check` lists"
                    )?;
                }
                text
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                writeln!(
                    notes,
                    "note: there is no {name}, so [mqtt] has its defaults"
                )?;
                String::new()
            }
            Err(cause) => {
                return Ok(Self {
                    broker: Err(format!("cannot read {name}: {cause}")),
                    units: Units::default(),
                    tables: Table::new(),
                });
            }
        };
        Ok(Self::of_text(&text, path))
    }

    fn of_text(text: &str, path: &Path) -> Self {
        let (tables, broker_is_unreadable) = match text.parse() {
            Ok(tables) => (tables, false),
            Err(_) => salvage(text),
        };
        let broker = match only("mqtt", &tables, path) {
            _ if broker_is_unreadable => Err("the house file's [mqtt] is not valid TOML".into()),
            Ok(config) if config.uses_mqtt => Ok(config.house.broker),
            Ok(_) => Err("the house file says `mqtt = false`".into()),
            Err(mistake) => Err(mistake),
        };
        Self {
            broker,
            units: only("units", &tables, path).map_or(Units::default(), |it| it.units),
            tables,
        }
    }

    /// The ids and tables under a heading such as `sensors`.
    pub fn section(&self, name: &str) -> impl Iterator<Item = (&String, &Value)> {
        let section = self.tables.get(name).and_then(Value::as_table);
        section.into_iter().flatten()
    }
}

fn read_text(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    let mut file = File::open(path)?.take(LARGEST_FILE + 1);
    if file.read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
        return Err(io::Error::other("it is larger than 1 MiB"));
    }
    if bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]) {
        return Err(io::Error::other(
            "this is not UTF-8 text; save the file as UTF-8",
        ));
    }
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// The house that one top-level key makes by itself, with its `HEARTH_` variables over it.
fn only(key: &str, tables: &Table, path: &Path) -> Result<Config, String> {
    let kept = Table::from_iter(tables.get(key).map(|it| (key.to_owned(), it.clone())));
    let prefix = format!("HEARTH_{}", key.to_uppercase());
    let variables = env::vars_os()
        .filter_map(|(name, text)| Some((name.into_string().ok()?, text.into_string().ok()?)))
        .filter(|(name, text)| name.starts_with(&prefix) && !text.is_empty());
    let source = Source {
        path: path.into(),
        text: kept.to_string(),
        variables: variables.collect(),
        files: Default::default(),
        is_copy: false,
    };
    Config::recall(source).map_err(|errors| super::listing::first_mistake(&errors, path))
}

/// Reads each line that is TOML under its heading. The flag is set if a line of `mqtt` is not.
fn salvage(text: &str) -> (Table, bool) {
    let (mut tables, mut broker_is_unreadable) = (Table::new(), false);
    let mut heading = "";
    for line in text.lines().map(str::trim) {
        let parsed = match line.starts_with('[') {
            true => {
                heading = line;
                line.parse()
            }
            false => format!("{heading}\n{line}").parse(),
        };
        match parsed {
            Ok(table) => merge(&mut tables, table),
            Err(_) => {
                let start = if heading.is_empty() { line } else { heading };
                let start = start.trim_start_matches(['[', ' ', '"', '\'']);
                broker_is_unreadable |= start.starts_with("mqtt");
            }
        }
    }
    (tables, broker_is_unreadable)
}

/// Of a key that is written twice, the first counts.
fn merge(into: &mut Table, from: Table) {
    for (key, value) in from {
        match (into.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(_), _) => {}
            (None, value) => drop(into.insert(key, value)),
        }
    }
}
