use std::{
    collections::BTreeSet,
    ops::{Deref, DerefMut},
};

use indexmap::IndexMap;

use crate::{House, Id, Notifier, Statestream};

/// All that a house file says: the [`House`], and the keys that its types have no field for.
///
/// Programs build a `House` field by field, so a new field would break them. New keys go here.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Config {
    pub house: House,
    /// False with `mqtt = false`. Then the house has no network device.
    pub uses_mqtt: bool,
    /// The Tasmota sensors that are offline between their reports.
    pub sleeping_sensors: BTreeSet<Id>,
    /// The sensors and contacts that are entities of Home Assistant.
    pub statestream: Statestream,
    /// The `[notify.ID]` tables.
    pub notifiers: IndexMap<Id, Notifier>,
}

/// Every other key has its default.
impl From<House> for Config {
    fn from(house: House) -> Self {
        Self {
            house,
            uses_mqtt: true,
            sleeping_sensors: BTreeSet::new(),
            statestream: Statestream::default(),
            notifiers: IndexMap::new(),
        }
    }
}

impl Deref for Config {
    type Target = House;

    fn deref(&self) -> &House {
        &self.house
    }
}

impl DerefMut for Config {
    fn deref_mut(&mut self) -> &mut House {
        &mut self.house
    }
}
