//! One thing that was found on the broker.

use hearth_config::{Temperature, Units};
use toml::{Table, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Sensors,
    Contacts,
    Relays,
    Thermostats,
}

impl Section {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sensors => "sensors",
            Self::Contacts => "contacts",
            Self::Relays => "relays",
            Self::Thermostats => "thermostats",
        }
    }
}

pub(super) enum Finding {
    Entry(Entry),
    /// Says of a device why it has no table.
    Unusable(String),
}

/// A table of the house file, still without an id.
pub(super) struct Entry {
    pub section: Section,
    /// The id is made from this.
    pub name: String,
    pub comments: Vec<String>,
    pub keys: Table,
    /// The other values of `field` that choose the same probe. An empty one stands for no `field`.
    pub other_fields: Vec<String>,
}

impl Entry {
    pub fn new(section: Section, kind: &str, name: impl Into<String>) -> Self {
        Self {
            section,
            name: name.into(),
            comments: Vec::new(),
            keys: Table::from_iter([("type".into(), kind.into())]),
            other_fields: Vec::new(),
        }
    }

    pub fn key(self, key: &str, value: impl Into<Value>) -> Self {
        self.optional(key, Some(value))
    }

    pub fn optional(mut self, key: &str, value: Option<impl Into<Value>>) -> Self {
        self.keys.extend(value.map(|it| (key.into(), it.into())));
        self
    }

    pub fn comment(mut self, text: impl Into<Option<String>>) -> Self {
        self.comments
            .extend(text.into().filter(|it| !it.is_empty()));
        self
    }

    /// The lowest and highest setpoint and its step, from °C to the house's `units`. Nothing
    /// below freezing is of use to a room.
    pub fn setpoints(self, units: Units, [min, max, step]: [Option<f64>; 3]) -> Self {
        let point = |celsius| Some(number(units.number(Temperature::from_celsius(celsius)?)));
        let delta = |kelvin| Some(number(units.degrees(Units::Celsius.delta(kelvin)?)));
        self.optional("min_setpoint", min.map(|it| it.max(0.0)).and_then(point))
            .optional("max_setpoint", max.and_then(point))
            .optional("setpoint_step", step.and_then(delta))
    }
}

impl From<Entry> for Finding {
    fn from(entry: Entry) -> Self {
        Self::Entry(entry)
    }
}

/// A whole number is written without its `.0`.
fn number(value: f64) -> Value {
    match value.fract() == 0.0 {
        true => Value::Integer(value as i64),
        false => Value::Float(value),
    }
}

/// The parts that are present, with spaces between them.
pub(super) fn words<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> String {
    let parts = parts.into_iter().flatten().filter(|it| !it.is_empty());
    Vec::from_iter(parts).join(" ")
}
