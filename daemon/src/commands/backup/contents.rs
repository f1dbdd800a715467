//! What a backup holds, and whether that is a house which this Hearth can run.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::ErrorKind,
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, anyhow, ensure};
use hearth_config::{Config, Source};
use jiff::Timestamp;

use super::variables::{self, Variables};
use crate::adapters::{house_file, store::transfer};

/// In the name of a file that a restore has replaced, before a number.
pub const REPLACED: &str = ".before-restore-";

pub struct Contents {
    pub created: Timestamp,
    /// Absolute, on the machine that made the backup.
    pub house_file: PathBuf,
    /// The house file and the files that it names, by their absolute paths as it names them.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    pub variables: Variables,
    /// The state folder's files, by name.
    pub state: BTreeMap<String, Vec<u8>>,
}

/// Where a file was. Both paths are relative, and have no `..`.
pub enum Place {
    /// From the house file's folder.
    House(PathBuf),
    /// From the root.
    Elsewhere(PathBuf),
}

impl Place {
    pub fn of(file: &Path, house_file: &Path) -> Self {
        let (file, mut folder) = (from_root(file), from_root(house_file));
        folder.pop();
        match file.strip_prefix(folder) {
            Ok(inside) => Self::House(inside.into()),
            Err(_) => Self::Elsewhere(file),
        }
    }
}

/// Resolves `..` by the text alone, as the path may be another machine's.
fn from_root(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => plain.push(name),
            Component::ParentDir => _ = plain.pop(),
            _ => {}
        }
    }
    plain
}

impl Contents {
    /// Gives the house, if every part is sound.
    pub fn check(&self) -> anyhow::Result<Config> {
        variables::check(&self.variables)?;
        for (name, bytes) in &self.state {
            transfer::check(name, bytes)?;
        }
        self.house()
    }

    fn house(&self) -> anyhow::Result<Config> {
        let text = |path: &Path| Some(String::from_utf8_lossy(self.files.get(path)?).into_owned());
        let files = self.files.keys();
        let source = Source {
            path: self.house_file.clone(),
            text: text(&self.house_file).context("it has no house file")?,
            variables: self.variables.clone(),
            files: (files.filter_map(|path| Some((path.clone(), text(path)?)))).collect(),
            is_copy: true,
        };
        let mistakes = |it| anyhow!("this Hearth finds mistakes in its house:\n{it}");
        let house = Config::recall(source).map_err(|it| mistakes(it.to_string()))?;
        ensure!(!house_file::is_blank(&house), house_file::BLANK);
        let rule = |path: &Path| text(path).map(Into::into).ok_or(ErrorKind::NotFound.into());
        house_file::with_rules(house, &self.house_file, rule).map_err(mistakes)
    }

    /// The files that the house names, other than the house file.
    pub fn named(&self) -> BTreeSet<PathBuf> {
        let paths = self.files.keys().filter(|it| **it != self.house_file);
        paths.cloned().collect()
    }
}
