//! Everything that a house was read from, so that it can be read again when the files have changed.

use std::{
    collections::BTreeMap,
    fmt,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::{
    Errors,
    errors::Place,
    load::{absolute, read_small_file},
    reader::{self, Overrides},
    sections,
};

/// It may hold passwords, so no formatting shows more than its path. Paths are absolute.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
    /// The `HEARTH_` variables that overrode the text.
    pub variables: BTreeMap<String, String>,
    /// What the files that it names held, such as a `password_file`.
    pub files: BTreeMap<PathBuf, String>,
    /// This source was saved by an earlier run, and the file at `path` may have changed since.
    #[serde(skip)]
    pub is_copy: bool,
}

impl Source {
    /// Reads a valid house file and the files that it names, under `variables` in place of this
    /// process's own.
    pub fn read(path: &Path, variables: BTreeMap<String, String>) -> Result<Self, Errors> {
        let unreadable = |cause: &dyn fmt::Display| {
            let message = format!("cannot read the house file: {cause}");
            Errors::unreadable(path, Place::File, message)
        };
        let bytes = read_small_file(path).map_err(|cause| unreadable(&cause))?;
        let text = String::from_utf8(bytes).map_err(|_| unreadable(&"it is not UTF-8 text"))?;
        let overrides = Overrides::new(variables, BTreeMap::new());
        reader::read(
            &text,
            path,
            &overrides,
            sections::TOP_KEYS,
            sections::config,
        )?;
        let (variables, files) = overrides.into_parts();
        Ok(Self {
            path: absolute(path),
            text,
            variables,
            files,
            is_copy: false,
        })
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.path.display())
    }
}
