//! From a file and the environment to a `House`.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use config::Environment;

use crate::{
    Config, Errors, House, Source,
    errors::Place,
    reader::{self, Overrides},
    sections,
};

const LARGEST_FILE: usize = 1 << 20;
const TOO_LARGE: &str = "it is larger than 1 MiB";

/// These read the whole file, and drop the keys that only a [`Config`] holds.
impl House {
    /// See [`Config::load`].
    pub fn load(path: &Path) -> Result<Self, Errors> {
        Ok(Config::load(path)?.house)
    }

    /// See [`Config::recall`].
    pub fn recall(source: Source) -> Result<Self, Errors> {
        Ok(Config::recall(source)?.house)
    }

    /// See [`Config::parse`].
    pub fn parse(text: &str, path: &Path) -> Result<Self, Errors> {
        Ok(Config::parse(text, path)?.house)
    }
}

impl Config {
    /// Reads the file at `path`, with variables such as `HEARTH_MQTT__PASSWORD` over it.
    pub fn load(path: &Path) -> Result<Self, Errors> {
        Self::load_under(path, Environment::default())
    }

    fn load_under(path: &Path, environment: Environment) -> Result<Self, Errors> {
        let bytes = read_small_file(path).map_err(|cause| cannot_read(path, cause))?;
        let text = str::from_utf8(&bytes).map_err(|error| {
            let place = Place::of_byte(&bytes, error.valid_up_to());
            Errors::unreadable(
                path,
                place,
                "this is not UTF-8 text; save the file as UTF-8",
            )
        })?;
        let overrides = Overrides::collect(environment)
            .map_err(|message| Errors::unreadable(path, Place::File, message))?;
        let mut house = Self::read(text, path, &overrides)?;
        let (variables, files) = overrides.into_parts();
        house.source = Some(Arc::new(Source {
            path: absolute(path),
            text: text.into(),
            variables,
            files,
            is_copy: false,
        }));
        Ok(house)
    }

    /// Parses a saved [`Source`] again, whatever the disk and the environment hold now.
    pub fn recall(mut source: Source) -> Result<Self, Errors> {
        let overrides = Overrides::new(source.variables.clone(), source.files.clone());
        let mut house = Self::read(&source.text, &source.path, &overrides)?;
        source.is_copy = true;
        house.source = Some(Arc::new(source));
        Ok(house)
    }

    /// Reads `text` as if it were the file at `path`, with no variables over it.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Errors> {
        if text.len() > LARGEST_FILE {
            return Err(cannot_read(path, io::Error::other(TOO_LARGE)));
        }
        Self::read(text, path, &Overrides::default())
    }

    fn read(text: &str, path: &Path, overrides: &Overrides) -> Result<Self, Errors> {
        reader::read(text, path, overrides, sections::TOP_KEYS, sections::config)
    }
}

pub(crate) fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

fn cannot_read(path: &Path, cause: io::Error) -> Errors {
    Errors::unreadable(
        path,
        Place::File,
        format!("cannot read the house file: {cause}"),
    )
}

pub(crate) fn read_small_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?
        .take(LARGEST_FILE as u64 + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() > LARGEST_FILE {
        return Err(io::Error::other(TOO_LARGE));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests;
