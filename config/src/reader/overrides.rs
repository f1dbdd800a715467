//! Environment variables over the file: `HEARTH_MQTT__PORT` stands for `mqtt.port`.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    io,
    path::{Path, PathBuf},
};

use config::{Environment, Source};

use crate::{
    errors::{Mistake, Place},
    load::{absolute, read_small_file},
    nearest,
    spelling::printable,
};

#[derive(Default)]
pub(crate) struct Overrides {
    /// Text by variable. Only the key's reader gives it a type, so a password `007` stays `007`.
    variables: BTreeMap<String, String>,
    asked: RefCell<BTreeSet<String>>,
    /// The contents of the files that keys name. A file that is here is not read from the disk.
    files: RefCell<BTreeMap<PathBuf, String>>,
}

impl Overrides {
    pub fn collect(environment: Environment) -> Result<Self, &'static str> {
        let source = environment
            .prefix("HEARTH")
            .prefix_separator("_")
            .separator("__")
            .ignore_empty(true);
        // The `config` crate's error is dropped, since it quotes the value, which may be a
        // password.
        let found = source
            .collect()
            .map_err(|_| "a HEARTH_ environment variable is not UTF-8")?;
        let variables = found
            .iter()
            .map(|(key, text)| (variable(key), text.to_string()))
            .collect();
        Ok(Self::new(variables, BTreeMap::new()))
    }

    pub fn new(variables: BTreeMap<String, String>, files: BTreeMap<PathBuf, String>) -> Self {
        Self {
            variables,
            asked: RefCell::default(),
            files: files.into(),
        }
    }

    pub fn into_parts(self) -> (BTreeMap<String, String>, BTreeMap<PathBuf, String>) {
        (self.variables, self.files.into_inner())
    }

    pub(super) fn file(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (mut files, key) = (self.files.borrow_mut(), absolute(path));
        if let Some(text) = files.get(&key) {
            return Ok(text.clone().into());
        }
        let bytes = read_small_file(path)?;
        files.insert(key, String::from_utf8_lossy(&bytes).into());
        Ok(bytes)
    }

    /// The name and text of the variable that stands for a dotted key.
    pub(super) fn get(&self, key: &str) -> Option<(&str, &str)> {
        if self.variables.is_empty() {
            return None;
        }
        let name = variable(key);
        let found = self.variables.get_key_value(&name);
        self.asked.borrow_mut().insert(name);
        found.map(|(name, text)| (name.as_str(), text.as_str()))
    }

    /// A name with no `__` may be meant for something other than the file, so it is no mistake.
    pub(super) fn unused(&self) -> Vec<Mistake> {
        let asked = self.asked.borrow();
        let mistake = |name: &String| {
            let advice = nearest(name, asked.iter().map(String::as_str))
                .map_or("unset it".into(), |near| format!("did you mean {near}?"));
            Mistake {
                place: Place::Variable(printable(name)),
                key: String::new(),
                message: format!("it stands for no key of the house file; {advice}"),
            }
        };
        let names = self.variables.keys();
        names
            .filter(|name| name.contains("__") && !asked.contains(*name))
            .map(mistake)
            .collect()
    }
}

fn variable(key: &str) -> String {
    format!(
        "HEARTH_{}",
        key.replace('.', "__").replace('-', "_").to_uppercase()
    )
}
