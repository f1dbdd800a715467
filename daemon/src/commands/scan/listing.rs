//! From findings to TOML that can be added to the house file as it is.

use std::{
    collections::{HashMap, HashSet},
    io::{self, Write},
    path::Path,
};

use hearth_config::{Config, Errors, Units};
use toml::{Table, Value};

use super::{
    entry::{Entry, Finding, Section},
    house::KnownHouse,
    identity,
};
use crate::gateway::text::printable;

const SECTIONS: [Section; 4] = [
    Section::Sensors,
    Section::Contacts,
    Section::Relays,
    Section::Thermostats,
];
/// In characters. An id has at most 64, which leaves room for a number.
const LONGEST_STEM: usize = 56;
const LONGEST_COMMENT: usize = 300;

pub(super) struct Listing<'a> {
    house: &'a KnownHouse,
    /// Each id, in lower case, with its namespace.
    taken: HashSet<(&'static str, String)>,
    /// The id of each device in the house file, by section and identity.
    known: HashMap<(&'static str, String), &'a str>,
    listed: HashSet<(&'static str, String)>,
}

impl<'a> Listing<'a> {
    pub fn new(house: &'a KnownHouse, wired_ids: Vec<String>) -> Self {
        let mut taken = HashSet::from_iter(wired_ids.into_iter().map(|id| ("sensors", id)));
        for section in SECTIONS.map(Section::name).into_iter().chain(["boilers"]) {
            let ids = house.section(section).map(|(id, _)| id.to_lowercase());
            taken.extend(ids.map(|id| (namespace(section), id)));
        }
        let known = SECTIONS.into_iter().flat_map(|section| {
            house.section(section.name()).filter_map(move |(id, keys)| {
                let identity = identity::of_table(section, keys.as_table()?)?;
                Some(((section.name(), identity), id.as_str()))
            })
        });
        Self {
            house,
            taken,
            known: known.collect(),
            listed: HashSet::new(),
        }
    }

    /// Returns how many devices Hearth can use, with those that the house has already.
    pub fn write(mut self, findings: Vec<Finding>, mut out: impl Write) -> io::Result<usize> {
        let (mut usable, mut remarks) = (0, Vec::new());
        for finding in findings {
            let entry = match finding {
                Finding::Entry(entry) => entry,
                Finding::Unusable(remark) => {
                    remarks.push(remark);
                    continue;
                }
            };
            let (section, name) = (entry.section.name(), &entry.name);
            let identities = identity::of_entry(&entry).into_iter();
            let identities = Vec::from_iter(identities.map(|it| (section, it)));
            if (identities.last()).is_some_and(|own| !self.listed.insert(own.clone())) {
                continue;
            }
            if let Some(id) = identities.iter().find_map(|it| self.known.get(it)) {
                usable += 1;
                remarks.push(format!("{name:?} is in the house file, as {section}.{id}."));
            } else if let Err(mistake) = self.check(&entry) {
                remarks.push(format!("{name:?} cannot be used: {mistake}."));
            } else {
                usable += 1;
                let id = self.new_id(&entry);
                let comments = String::from_iter(entry.comments.iter().map(|it| comment(it)));
                writeln!(out, "{comments}{}", table(&id, &entry))?;
            }
        }
        for remark in remarks {
            write!(out, "{}", comment(&remark))?;
        }
        Ok(usable)
    }

    /// Has the house file's own reader judge the table, so that none is printed that it refuses.
    fn check(&self, entry: &Entry) -> Result<(), String> {
        let units = match self.house.units {
            Units::Celsius => "C",
            Units::Fahrenheit => "F",
        };
        let mut text = format!("units = '{units}'\ntimezone = 'UTC'\n");
        if let Ok(broker) = &self.house.broker {
            text += &format!("mqtt.base_topic = {}\n", Value::from(&*broker.base_topic));
        }
        let path = Path::new("scan");
        let parsed = Config::parse(&(text + &table("it", entry)), path);
        parsed.map(drop).map_err(|errors| {
            let own_key = format!("{}.it.", entry.section.name());
            first_mistake(&errors, path).replacen(&own_key, "", 1)
        })
    }

    fn new_id(&mut self, entry: &Entry) -> String {
        let (namespace, stem) = (namespace(entry.section.name()), stem(&entry.name));
        let (mut id, mut number) = (stem.clone(), 1);
        while !self.taken.insert((namespace, id.clone())) {
            number += 1;
            id = format!("{stem}-{number}");
        }
        id
    }
}

/// Without its file and line, which mean nothing for text that the scan put together.
pub(super) fn first_mistake(errors: &Errors, path: &Path) -> String {
    let (text, path) = (errors.to_string(), path.display().to_string());
    let line = text.lines().next().unwrap_or_default();
    let place = |c: char| c == ':' || c == ' ' || c.is_ascii_digit();
    let mistake = line
        .strip_prefix(&path)
        .map(|it| it.trim_start_matches(place));
    mistake.unwrap_or(line).into()
}

/// Relays, thermostats and boilers share their ids.
fn namespace(section: &'static str) -> &'static str {
    match section {
        "thermostats" | "boilers" => "relays",
        other => other,
    }
}

fn stem(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    let joined = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
    match String::from_iter(joined.chars().take(LONGEST_STEM)).trim_end_matches('-') {
        "" => "device".into(),
        stem => stem.into(),
    }
}

fn table(id: &str, entry: &Entry) -> String {
    let id = match id.is_ascii() {
        true => id.to_owned(),
        false => Value::from(id).to_string(),
    };
    format!("[{}.{id}]\n{}", entry.section.name(), lines(&entry.keys))
}

/// `Table`'s own format would give an inner table a heading.
fn lines(keys: &Table) -> String {
    String::from_iter(keys.iter().map(|(key, value)| format!("{key} = {value}\n")))
}

fn comment(text: &str) -> String {
    let start = String::from_iter(text.chars().take(LONGEST_COMMENT));
    let cut = if start.len() < text.len() { "…" } else { "" };
    format!("# {}{cut}\n", printable(&start).trim_end())
}
