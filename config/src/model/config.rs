use std::{
    collections::{BTreeMap, BTreeSet},
    ops::{Deref, DerefMut},
};

use indexmap::IndexMap;

use crate::{
    Boiler, Control, Direction, Equipment, Flex, Forecast, House, Id, Meter, Notifier, Room,
    Statestream, Tank, Tariff, Thermostat,
};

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
    pub meter: Option<Meter>,
    pub tariff: Option<Tariff>,
    pub forecast: Option<Forecast>,
    /// By relay. See [`Config::fuel_price`].
    pub(crate) fuel_prices: BTreeMap<Id, f64>,
    pub thermostats: IndexMap<Id, Thermostat>,
    pub boilers: IndexMap<Id, Boiler>,
    /// Each is also one of the house's `rooms`.
    pub tanks: IndexMap<Id, Tank>,
    /// The plants that always have a flow path.
    pub bypassed_plants: BTreeSet<Id>,
    /// By rule and belief, the JSON field of each of its `topics` that has one.
    pub topic_fields: BTreeMap<Id, BTreeMap<String, String>>,
    /// By room.
    pub flex: BTreeMap<Id, Flex>,
    /// The rooms with `fallback_duty = "learned"`. Their [`Room::fallback_duty`] applies wherever
    /// a model does not.
    pub learned_fallbacks: BTreeSet<Id>,
}

impl Config {
    pub fn thermostats_of<'a>(
        &'a self,
        room: &Id,
    ) -> impl Iterator<Item = (&'a Id, &'a Thermostat)> {
        (self.thermostats.iter()).filter(move |(_, it)| it.room.as_ref() == Some(room))
    }

    /// What a kWh of the relay's `power` costs, if the tariff does not price it: the relay's own
    /// `fuel_price`, or else its plant's.
    pub fn fuel_price(&self, relay: &Id) -> Option<f64> {
        self.fuel_prices.get(relay).copied()
    }

    /// Whether the tariff prices the stage that starts a room's runs in this direction.
    pub fn follows_tariff(&self, room: &Room, direction: Direction) -> bool {
        let first = room.equipment.stages[direction].first();
        self.tariff.is_some() && first.is_some_and(|it| self.fuel_price(&it.relay).is_none())
    }

    /// Whether an adaptive room asks for a steady share of the output. Others pulse by a model.
    pub fn modulates(&self, id: &Id, room: &Room) -> bool {
        let has_boiler = self.boilers_in(&room.equipment).next().is_some();
        room.control == Control::Adaptive
            && (self.thermostats_of(id).next().is_some() || (has_boiler && room.valve.is_none()))
    }

    /// Whether the room learns a model, and pulses by it.
    pub fn has_model(&self, id: &Id, room: &Room) -> bool {
        room.control == Control::Adaptive && !self.modulates(id, room)
    }

    /// The thermostat that a relay stands for.
    pub fn thermostat_behind(&self, relay: &Id) -> Option<(&Id, &Thermostat)> {
        let cools = || {
            let mut all = self.thermostats.iter();
            all.find(|(_, it)| it.relays.cool.as_ref() == Some(relay))
        };
        self.thermostats.get_key_value(relay).or_else(cools)
    }

    /// The relays that let a plant's water or air into the room: its `valve`, or its thermostats.
    pub fn valves_of<'a>(&'a self, id: &Id) -> impl Iterator<Item = &'a Id> {
        let room = self.rooms.get(id).filter(|it| it.plant.is_some());
        let thermostats = self.thermostats_of(id).filter(move |_| room.is_some());
        let own = room.and_then(|it| it.valve.as_ref());
        own.into_iter().chain(thermostats.map(|(id, _)| id))
    }

    pub fn rooms_without_tanks(&self) -> impl Iterator<Item = (&Id, &Room)> {
        (self.rooms.iter()).filter(|(id, _)| !self.tanks.contains_key(*id))
    }

    /// `"tanks"` or `"rooms"`: the table of the house file, and the level of its topics.
    pub fn table_of(&self, room: &str) -> &'static str {
        match self.tanks.contains_key(room) {
            true => "tanks",
            false => "rooms",
        }
    }

    /// The heater of a tank that also has a coil on a plant. Its room's equipment is the plant's.
    pub fn second_heater(&self, room: &Id) -> Option<&Id> {
        let tank = self.tanks.get(room)?;
        tank.beside_plant.as_ref().and(tank.heater.as_ref())
    }

    /// Whether the sensor is a thermostat's own thermometer.
    pub fn is_built_in(&self, sensor: &Id) -> bool {
        (self.thermostats.values()).any(|it| it.sensor.as_ref() == Some(sensor))
    }

    /// The stages that take a flow temperature.
    pub fn boilers_in<'a>(
        &'a self,
        equipment: &Equipment,
    ) -> impl Iterator<Item = (&'a Id, &'a Boiler)> {
        (equipment.stages.heat.iter()).filter_map(|it| self.boilers.get_key_value(&it.relay))
    }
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
            meter: None,
            tariff: None,
            forecast: None,
            fuel_prices: BTreeMap::new(),
            thermostats: IndexMap::new(),
            boilers: IndexMap::new(),
            tanks: IndexMap::new(),
            bypassed_plants: BTreeSet::new(),
            topic_fields: BTreeMap::new(),
            flex: BTreeMap::new(),
            learned_fallbacks: BTreeSet::new(),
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
