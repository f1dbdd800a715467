//! A table that remembers which keys were asked for, and refuses the rest.

use std::{cell::RefCell, fmt::Display};

use indexmap::{IndexMap, IndexSet};
use toml::de::DeTable;

use super::{
    Location, Origin,
    value::{Raw, Value},
};
use crate::{Id, spelling::printable};

pub(crate) struct Table<'a> {
    location: Location<'a>,
    /// `None` where the file has no such table.
    entries: Option<&'a DeTable<'a>>,
    /// The keys asked for so far. `None` once unknown keys cannot be judged, as after a bad `type`.
    asked: RefCell<Option<IndexSet<&'static str>>>,
    is_template: bool,
    inherits: Option<Template<'a>>,
    /// The template's keys that do not apply here.
    not_inherited: RefCell<Vec<&'static str>>,
}

/// A table whose keys others inherit.
#[derive(Clone)]
pub(crate) struct Template<'a> {
    location: Location<'a>,
    entries: Option<&'a DeTable<'a>>,
}

impl<'a> Template<'a> {
    /// Reads the table `value`, with this one's keys where it has none of its own.
    pub fn under<T>(
        &self,
        value: &Value<'a>,
        build: impl FnOnce(&Table<'a>) -> Option<T>,
    ) -> Option<T> {
        let table = Table {
            inherits: Some(self.clone()),
            ..Table::new(value.location.clone(), Some(value.entries()?))
        };
        Table::read(table, build)
    }
}

impl<'a> Table<'a> {
    fn new(location: Location<'a>, entries: Option<&'a DeTable<'a>>) -> Self {
        Self {
            location,
            entries,
            asked: RefCell::new(Some(IndexSet::new())),
            is_template: false,
            inherits: None,
            not_inherited: RefCell::default(),
        }
    }

    pub(super) fn walk<T>(
        location: Location<'a>,
        entries: Option<&'a DeTable<'a>>,
        build: impl FnOnce(&Self) -> T,
    ) -> T {
        Self::read(Self::new(location, entries), build)
    }

    fn read<T>(table: Self, build: impl FnOnce(&Self) -> T) -> T {
        let built = build(&table);
        if let Some(asked) = table.asked.take() {
            for (key, value) in table.written().filter(|(key, _)| !asked.contains(key)) {
                if table.location.document.top_keys.contains(&key) {
                    value
                        .location
                        .refuse("this key belongs at the top, above the first heading");
                } else {
                    value
                        .location
                        .refuse_name("unknown key", key, asked.iter().copied());
                }
            }
        }
        built
    }

    /// The table's own value of `key`, or else the one that it inherits.
    pub fn get(&self, key: &'static str) -> Option<Value<'a>> {
        self.own(key).or_else(|| self.inherited(key))
    }

    pub fn inherited(&self, key: &'static str) -> Option<Value<'a>> {
        let Template { location, entries } = self.inherits.clone()?;
        let value = Self::new(location, entries).own(key)?;
        (!self.not_inherited.borrow().contains(&key)).then(|| self.borrowed(&value))
    }

    /// Stops inheriting `keys`.
    pub fn stop_inheriting(&self, keys: &[&'static str]) {
        self.not_inherited.borrow_mut().extend(keys);
    }

    /// Wraps a value from elsewhere in the file, so that its mistakes name this table.
    pub fn borrowed<'v>(&self, value: &Value<'v>) -> Value<'v> {
        let mut value = value.clone();
        value.location.inheritor = Some(self.name().into());
        value
    }

    /// The value of `key` in this very table, from the environment or else the file.
    pub fn own(&self, key: &'static str) -> Option<Value<'a>> {
        if let Some(asked) = self.asked.borrow_mut().as_mut() {
            asked.insert(key);
        }
        let location = self.child(key, self.location.origin);
        match self.location.document.overrides.get(&location.key) {
            Some((name, text)) => Some(Value {
                location: Location {
                    origin: Origin::Variable(name),
                    ..location
                },
                raw: Raw::Variable(text),
            }),
            None => self.written_at(key),
        }
    }

    pub fn has(&self, key: &'static str) -> bool {
        self.get(key).is_some()
    }

    /// `None` if the key is absent or wrong.
    pub fn optional<T>(
        &self,
        key: &'static str,
        read: impl FnOnce(&Value<'a>) -> Option<T>,
    ) -> Option<T> {
        read(&self.get(key)?)
    }

    /// `example` is a value to show if the key is absent.
    pub fn required<T>(
        &self,
        key: &'static str,
        example: &str,
        read: impl FnOnce(&Value<'a>) -> Option<T>,
    ) -> Option<T> {
        if !self.has(key) {
            self.refuse(
                key,
                format!("this key is missing; add one such as `{key} = {example}`"),
            );
        }
        self.optional(key, read)
    }

    /// The `type` key. Without a valid one, nothing is known of the other keys.
    pub fn kind<T: Copy>(&self, kinds: &[(&'static str, T)]) -> Option<T> {
        let example = kinds
            .first()
            .map(|(name, _)| format!("{name:?}"))
            .unwrap_or_default();
        let kind = self.required("type", &example, |value| value.choice(kinds));
        if kind.is_none() {
            self.asked.take();
        }
        kind
    }

    /// A table such as `[mqtt]`. An absent one reads as empty.
    pub fn section<T>(&self, key: &'static str, build: impl FnOnce(&Self) -> T) -> T {
        match self.get(key) {
            Some(value) => Self::walk(value.location.clone(), value.entries(), build),
            None => self.empty_section(key, build),
        }
    }

    /// A section with all its defaults, whatever the file has at `key`.
    pub fn empty_section<T>(&self, key: &'static str, build: impl FnOnce(&Self) -> T) -> T {
        Self::walk(self.child(key, self.location.origin), None, build)
    }

    /// A section for other tables to inherit. `check` reads it like such a table, but only mistakes
    /// within a value count: a missing or contradictory key is reported where it is inherited.
    pub fn template(&self, key: &'static str, check: impl FnOnce(&Self)) -> Template<'a> {
        let (location, entries) = match self.get(key) {
            Some(value) => (value.location.clone(), value.entries()),
            None => (self.child(key, self.location.origin), None),
        };
        let table = Self {
            is_template: true,
            ..Self::new(location.clone(), entries)
        };
        Self::read(table, check);
        Template { location, entries }
    }

    pub fn is_template(&self) -> bool {
        self.is_template
    }

    /// The tables `[key.ID]`, unread, so that they can refer to each other in any order.
    pub fn by_id(&self, key: &'static str) -> IndexMap<Id, Value<'a>> {
        let with_id = |(name, value): (&str, Value<'a>)| {
            match name.parse() {
            _ if !value.is_table() => value.refuse(format!(
                "expected a table; each of the {key} has a heading with its id, such as [{key}.hall]"
            )),
            Ok(id) => Some((id, value)),
            Err(bad_id) => value.refuse(bad_id),
        }
        };
        let pairs = self.optional(key, Value::pairs);
        pairs.into_iter().flatten().filter_map(with_id).collect()
    }

    /// Notes a mistake at `key`, or at the table's heading if the key is absent.
    pub fn refuse(&self, key: &'static str, message: impl Display) {
        let location = self.get(key).map(|value| value.location);
        if !self.is_template {
            location
                .unwrap_or_else(|| self.child(key, self.location.origin))
                .refuse(message);
        }
    }

    /// Notes that `value`, valid in itself, does not fit the rest of this table.
    pub fn refuse_at(&self, value: &Value, message: impl Display) {
        if !self.is_template {
            value.location.refuse(message);
        }
    }

    /// The dotted name of this table.
    pub fn name(&self) -> &str {
        &self.location.key
    }

    /// What the file holds, in its order.
    pub(super) fn written(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> {
        let keys = self.entries.into_iter().flat_map(DeTable::keys);
        keys.filter_map(|key| Some((key.get_ref().as_ref(), self.written_at(key.get_ref())?)))
    }

    /// For a table whose keys are the owner's to choose.
    pub(super) fn take_all(&self) -> Vec<(&'a str, Value<'a>)> {
        self.asked.take();
        self.written().collect()
    }

    fn written_at(&self, key: &str) -> Option<Value<'a>> {
        let (name, value) = self.entries?.get_key_value(key)?;
        let location = self.child(key, Origin::Byte(name.span().start));
        Some(Value {
            location,
            raw: Raw::Toml(value.get_ref()),
        })
    }

    fn child(&self, key: &str, origin: Origin<'a>) -> Location<'a> {
        let dot = if self.location.key.is_empty() {
            ""
        } else {
            "."
        };
        let key = format!("{}{dot}{}", self.location.key, printable(key));
        Location {
            document: self.location.document,
            key,
            origin,
            inheritor: self.location.inheritor.clone(),
        }
    }
}
