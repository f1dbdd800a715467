//! One value, read strictly as the type that its key wants. `None` means that a mistake was noted.

use std::{
    fmt::Display,
    ops::RangeInclusive,
    path::{Path, PathBuf},
    time::Duration,
};

use indexmap::IndexMap;
use toml::de::{DeTable, DeValue};

use super::{Location, Origin, Table};
use crate::{Delta, Id, Secret, Temperature, Units, duration, parse_duration, spelling::printable};

const LONGEST_TEXT: usize = 1024;
const LONGEST_LIST: usize = 1000;
const PLAUSIBLE: RangeInclusive<Temperature> =
    Temperature::whole_celsius(-273)..=Temperature::whole_celsius(1000);

#[derive(Clone)]
pub(crate) struct Value<'a> {
    pub(super) location: Location<'a>,
    pub(super) raw: Raw<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Raw<'a> {
    Toml(&'a DeValue<'a>),
    /// Text from the environment, which has no type of its own.
    Variable(&'a str),
}

impl<'a> Value<'a> {
    /// Notes a mistake here. Always `None`.
    pub fn refuse<T>(&self, message: impl Display) -> Option<T> {
        self.location.refuse(message);
        None
    }

    /// Refuses a value of the wrong type. Text is not quoted, as it could be a misplaced password.
    pub fn expected<T>(&self, wanted: impl Display) -> Option<T> {
        let found = match self.raw {
            Raw::Toml(DeValue::Integer(number)) => printable(&number.to_string()),
            Raw::Toml(DeValue::Float(number)) => printable(number.as_str()),
            Raw::Toml(DeValue::Boolean(flag)) => flag.to_string(),
            Raw::Toml(DeValue::String(_)) => "text in quotes".into(),
            Raw::Toml(DeValue::Datetime(_)) => "a date or time".into(),
            Raw::Toml(DeValue::Array(_)) => "a list".into(),
            Raw::Toml(DeValue::Table(_)) => "a table".into(),
            Raw::Variable(_) => "other text".into(),
        };
        self.refuse(format!("expected {wanted}, but found {found}"))
    }

    pub fn is_from_environment(&self) -> bool {
        matches!(self.raw, Raw::Variable(_))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.raw, Raw::Toml(DeValue::Table(_)))
    }

    // The `as_` methods look without refusing, for keys that take more than one type.

    pub fn as_str(&self) -> Option<&'a str> {
        match self.raw {
            Raw::Toml(value) => value.as_str(),
            Raw::Variable(text) => Some(text),
        }
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.raw {
            Raw::Toml(value) => value.as_bool(),
            Raw::Variable(text) => text.trim().to_lowercase().parse().ok(),
        }
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self.raw {
            Raw::Toml(value) => {
                let integer = value.as_integer()?;
                i64::from_str_radix(integer.as_str(), integer.radix()).ok()
            }
            Raw::Variable(text) => text.trim().parse().ok(),
        }
    }

    pub fn as_number(&self) -> Option<f64> {
        let number = match self.raw {
            Raw::Toml(DeValue::Float(number)) => number.as_str().parse().ok()?,
            Raw::Toml(_) => self.as_integer()? as f64,
            Raw::Variable(text) => text.trim().parse().ok()?,
        };
        Some(number).filter(|number| number.is_finite())
    }

    /// The value of `key`, if this is a table that has it.
    pub fn peek(&self, key: &str) -> Option<Self> {
        let Raw::Toml(DeValue::Table(entries)) = self.raw else {
            return None;
        };
        Some(Self {
            location: self.location.clone(),
            raw: Raw::Toml(entries.get(key)?.get_ref()),
        })
    }

    /// A date or time without quotes.
    pub fn as_bare_time(&self) -> Option<String> {
        match self.raw {
            Raw::Toml(DeValue::Datetime(time)) => Some(time.to_string()),
            _ => None,
        }
    }

    /// Text that is neither blank nor huge.
    pub fn text(&self) -> Option<&'a str> {
        match self.as_str() {
            None => self.expected("text in quotes"),
            Some(text) if text.trim().is_empty() => self.refuse("this cannot be empty"),
            Some(text) if text.len() > LONGEST_TEXT => {
                self.refuse(format!("this is longer than {LONGEST_TEXT} bytes"))
            }
            Some(text) => Some(text),
        }
    }

    /// Text with no control characters.
    pub fn line(&self) -> Option<&'a str> {
        let text = self.text()?;
        if text.contains(char::is_control) {
            return self.refuse("this cannot hold a line break or other control character");
        }
        Some(text)
    }

    pub fn secret(&self) -> Option<Secret> {
        if self.as_str().is_none() {
            return self.refuse("expected text in quotes");
        }
        Some(Secret::new(self.text()?.into()))
    }

    /// Relative to the house file.
    pub fn path(&self) -> Option<PathBuf> {
        let folder = self
            .location
            .document
            .path
            .parent()
            .unwrap_or(Path::new(""));
        Some(folder.join(self.line()?))
    }

    /// The contents of a file that this value names.
    pub fn read_file(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        self.location.document.overrides.file(path)
    }

    pub fn flag(&self) -> Option<bool> {
        self.as_bool().or_else(|| self.expected("true or false"))
    }

    pub fn integer<T>(&self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        let number = self
            .as_integer()
            .and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).or_else(|| {
            self.expected(format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    pub fn temperature(&self, units: Units) -> Option<Temperature> {
        let temperature = self
            .as_number()
            .and_then(|degrees| units.temperature(degrees));
        temperature
            .filter(|temperature| PLAUSIBLE.contains(temperature))
            .or_else(|| self.expected(format!("a temperature in {} as a number", units.symbol())))
    }

    pub fn delta(&self, units: Units, range: RangeInclusive<Delta>) -> Option<Delta> {
        let delta = self.as_number().and_then(|degrees| units.delta(degrees));
        delta.filter(|delta| range.contains(delta)).or_else(|| {
            let (least, most) = (units.degrees(*range.start()), units.degrees(*range.end()));
            self.expected(format!("a number of degrees from {least} to {most}"))
        })
    }

    pub fn duration(&self, range: RangeInclusive<Duration>) -> Option<Duration> {
        let Some(text) = self.as_str() else {
            return self.expected(r#"a duration in quotes, such as "90s" or "5m""#);
        };
        let problem = match parse_duration(text) {
            Ok(duration) if range.contains(&duration) => return Some(duration),
            Err(malformed @ duration::BadDuration::Malformed) => malformed.to_string(),
            _ => {
                let (least, most) = (duration::show(*range.start()), duration::show(*range.end()));
                format!("choose from \"{least}\" to \"{most}\"")
            }
        };
        self.refuse(format!("`{}` will not do; {problem}", printable(text)))
    }

    pub fn up_to_a_day(&self) -> Option<Duration> {
        self.duration(Duration::ZERO..=duration::DAY)
    }

    /// A percentage, as a number from 0 to 1.
    pub fn share(&self) -> Option<f64> {
        const WANTED: &str = r#"a share from "0%" to "100%""#;
        let Some(text) = self.as_str() else {
            return self.expected(WANTED);
        };
        let percent = text
            .trim()
            .strip_suffix('%')
            .and_then(|number| number.trim().parse().ok());
        percent
            .filter(|percent| (0.0..=100.0).contains(percent))
            .map(|percent: f64| percent / 100.0)
            .or_else(|| self.refuse(format!("`{}` is not {WANTED}", printable(text))))
    }

    pub fn choice<T: Copy>(&self, choices: &[(&'static str, T)]) -> Option<T> {
        let word = self.text()?;
        let found = choices.iter().find(|(name, _)| *name == word);
        if found.is_none() {
            let problem = format!("`{}` is not known here", printable(word));
            self.location
                .refuse_name(problem, word, choices.iter().map(|(name, _)| *name));
        }
        found.map(|(_, choice)| *choice)
    }

    pub fn id(&self) -> Option<Id> {
        self.text()?
            .parse()
            .map_or_else(|bad| self.refuse(bad), Some)
    }

    /// The id of one of the tables `[section.ID]`.
    pub fn reference<T>(&self, section: &str, declared: &IndexMap<Id, T>) -> Option<Id> {
        let word = self
            .as_str()
            .or_else(|| self.expected("one id in quotes"))?;
        let found = declared.get_key_value(word);
        if found.is_none() {
            let problem = match word.is_empty() {
                true => "this cannot be empty".into(),
                false => format!("there is no [{section}.{}]", printable(word)),
            };
            self.location
                .refuse_name(problem, word, declared.keys().map(Id::as_str));
        }
        found.map(|(id, _)| id.clone())
    }

    pub fn as_list(&self) -> Option<Vec<Self>> {
        let Raw::Toml(DeValue::Array(items)) = self.raw else {
            return None;
        };
        let items = items.iter().map(|item| Self {
            location: Location {
                origin: Origin::Byte(item.span().start),
                ..self.location.clone()
            },
            raw: Raw::Toml(item.get_ref()),
        });
        Some(items.collect())
    }

    /// A list, or a lone value as a list of one.
    pub fn one_or_more(&self) -> Option<Vec<Self>> {
        let items = self.any_number()?;
        if items.is_empty() {
            return self.refuse("this list cannot be empty");
        }
        Some(items)
    }

    /// As [`Self::one_or_more`], but the list may be empty.
    pub fn any_number(&self) -> Option<Vec<Self>> {
        match self.as_list() {
            Some(items) if items.len() > LONGEST_LIST => {
                self.refuse(format!("a list holds at most {LONGEST_LIST} items"))
            }
            Some(items) => Some(items),
            None => Some(vec![self.clone()]),
        }
    }

    /// Reads a table, and refuses the keys that `build` did not ask for.
    pub fn table<T>(&self, build: impl FnOnce(&Table<'a>) -> Option<T>) -> Option<T> {
        Table::walk(self.location.clone(), Some(self.entries()?), build)
    }

    /// A table whose keys are the owner's to choose.
    pub fn pairs(&self) -> Option<Vec<(&'a str, Self)>> {
        self.table(|table| Some(table.take_all()))
    }

    pub(super) fn entries(&self) -> Option<&'a DeTable<'a>> {
        match self.raw {
            Raw::Toml(DeValue::Table(entries)) => Some(entries),
            _ => self.expected("a table"),
        }
    }
}
