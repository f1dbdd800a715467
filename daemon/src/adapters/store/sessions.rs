//! `sessions.json`: the devices that are signed in to the web page.

use std::{
    fs,
    io::{self, ErrorKind},
    path::Path,
};

use anyhow::Context;
use serde::{Deserialize, Serialize};

use super::{OWNER_ONLY, replace_file};

const FILE: &str = "sessions.json";
const FORMAT: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedSessions {
    format: u32,
    pub salt: String,
    /// It shows that the password was changed between two runs.
    pub password_hash: String,
    /// Newest first.
    pub token_hashes: Vec<String>,
}

impl SavedSessions {
    pub fn new(password_hash: String, salt: String) -> Self {
        Self {
            format: FORMAT,
            salt,
            password_hash,
            token_hashes: Vec::new(),
        }
    }
}

/// `None` if nobody has signed in.
pub fn read(state_dir: &Path) -> anyhow::Result<Option<SavedSessions>> {
    let path = state_dir.join(FILE);
    let bytes = match fs::read(&path) {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        bytes => bytes.with_context(|| format!("cannot read {}", path.display()))?,
    };
    let saved: Option<SavedSessions> = serde_json::from_slice(&bytes).ok();
    let flaw = || format!("{} is damaged, or of another version", path.display());
    let saved = saved.filter(|it| it.format == FORMAT).with_context(flaw)?;
    Ok(Some(saved))
}

pub fn write(state_dir: &Path, saved: &SavedSessions) -> io::Result<()> {
    replace_file(state_dir, FILE, OWNER_ONLY, &serde_json::to_vec(saved)?)
}
