//! Everything that a house was read from, so that it can be read again when the files have changed.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use serde::{Deserialize, Serialize};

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

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({})", self.path.display())
    }
}
