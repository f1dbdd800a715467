//! The keys of the house file, their defaults, and the rules between them.

mod adaptive;
mod agent;
mod boiler;
mod broker;
mod claims;
mod contact;
mod device;
mod equipment;
mod forecast;
mod lease;
mod limits;
mod meter;
mod notify;
mod plant;
mod power;
mod presets;
mod relay;
mod room;
mod schedule;
mod sensor;
mod stages;
mod statestream;
mod tank;
mod targets;
mod tariff;
mod thermostat;
mod timezone;
mod topic;
mod web;
mod when;
mod wired;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use jiff::tz::TimeZone;

pub use self::thermostat::has_thermostat_profile;
use self::{claims::Claims, power::PowerCheck};
pub(crate) use self::{
    limits::{CEILING, own_max},
    power::LEAST_LIKELY_LIMIT,
    targets::target_is_misplaced,
    timezone::zones_called,
};
use crate::{
    Config, GpioBackend, House, Id, Statestream, Units,
    reader::{Table, Value},
};

pub(crate) const TOP_KEYS: &[&str] = &["units", "timezone", "outdoor", "power_limit", "mqtt"];
const UNITS: [(&str, Units); 2] = [("C", Units::Celsius), ("F", Units::Fahrenheit)];
const BACKENDS: [(&str, GpioBackend); 2] =
    [("cdev", GpioBackend::Cdev), ("rppal", GpioBackend::Rppal)];

/// What one table needs to know of the others.
struct Context<'a> {
    units: Units,
    gpio: GpioBackend,
    base_topic: String,
    outdoor: Option<Id>,
    /// True even if `outdoor` names no sensor, so that one mistake is not reported twice.
    has_outdoor: bool,
    /// Every table with a heading, valid or not, so that one mistake is not reported twice.
    sensors: IndexMap<Id, Value<'a>>,
    /// With the boilers, whose ids stand where a relay's would.
    relays: IndexMap<Id, Value<'a>>,
    boilers: IndexMap<Id, Value<'a>>,
    thermostats: IndexMap<Id, Value<'a>>,
    contacts: IndexMap<Id, Value<'a>>,
    claims: Claims,
}

impl Context<'_> {
    fn has_output(&self, id: &Id) -> bool {
        self.relays.contains_key(id) || self.thermostats.contains_key(id)
    }
}

pub(crate) fn config(top: &Table) -> Config {
    let units = top
        .optional("units", |value| value.choice(&UNITS))
        .unwrap_or_default();
    let timezone = top
        .optional("timezone", timezone::read)
        .unwrap_or_else(TimeZone::system);
    let (broker, uses_mqtt) = broker::read_or_flag(top);
    let web = top.section("web", web::read);
    let backend = |gpio: &Table| gpio.optional("backend", |value| value.choice(&BACKENDS));
    let gpio = top.section("gpio", backend).unwrap_or_default();
    let sensors = top.by_id("sensors");
    let relay_tables = top.by_id("relays");
    let mut relays = relay_tables.clone();
    let (boilers, thermostats) = (top.by_id("boilers"), top.by_id("thermostats"));
    refuse_taken(&relays, &boilers);
    relays.extend(boilers.clone());
    refuse_taken(&relays, &thermostats);
    let cx = Context {
        thermostats,
        boilers,
        units,
        gpio,
        base_topic: broker.base_topic.clone(),
        outdoor: top.optional("outdoor", |value| value.reference("sensors", &sensors)),
        has_outdoor: top.has("outdoor"),
        sensors,
        relays,
        contacts: top.by_id("contacts"),
        claims: Claims::default(),
    };

    let mut sleeping_sensors = BTreeSet::new();
    let mut statestream = Statestream::default();
    let mut sensors = each(&cx.sensors, |id, table| {
        let sensor = sensor::read(table, &cx)?;
        sleeping_sensors.extend(device::is_sleeping_tasmota(table, &sensor).then(|| id.clone()));
        statestream.note_sensor(id, table, &cx);
        Some(sensor)
    });
    let tank_tables = top.by_id("tanks");
    tank::widen_ranges(&tank_tables, &cx, &mut sensors);
    let schedules = schedule::read_all(top, units);
    // Plants and rooms come before relays, because a relay's defaults follow from its job.
    let plant_tables = top.by_id("plants");
    let mut fuel_prices = BTreeMap::new();
    let plants = each(&plant_tables, |_, table| {
        let written = plant::read(table, &cx);
        if let Some(price) = tariff::fuel_price(table) {
            fuel_prices.extend((written.plant.equipment.relays()).map(|id| (id.clone(), price)));
        }
        Some(written)
    });
    let mut thermostats = each(&cx.thermostats, |id, table| {
        thermostat::read(id, table, &cx)
    });
    let shared = room::Shared {
        thermostats: &thermostats,
        sensors: &sensors,
        plants: &plants,
        schedules: &schedules,
    };
    let written_rooms = room::read_all(top, &cx, &shared);
    // The relays that stand for boilers and their hot-water circuits.
    let (mut stand_ins, mut boiler_powers) = (IndexMap::new(), Vec::new());
    let boilers = each(&cx.boilers, |id, table| {
        fuel_prices.extend(tariff::fuel_price(table).map(|price| (id.clone(), price)));
        let (boiler, relay) = boiler::read(table, &cx)?;
        let power = top.has("power_limit").then(|| power::required(table));
        boiler_powers.extend(power.flatten().map(|it| (id.clone(), it)));
        stand_ins.insert(id.clone(), relay);
        Some(boiler)
    });
    let written_tanks = each(&tank_tables, |id, table| {
        tank::read(id, table, &cx, &shared, &boilers)
    });
    let mut rooms = IndexMap::new();
    let (mut flex, mut learned_fallbacks) = (BTreeMap::new(), BTreeSet::new());
    for (id, written) in written_rooms {
        for thermostat in &written.thermostats {
            sensors.extend(thermostats[thermostat].assign(&id, &written.room));
        }
        flex.extend(written.adaptive.flex.map(|it| (id.clone(), it)));
        learned_fallbacks.extend(written.adaptive.is_fallback_learned.then(|| id.clone()));
        rooms.insert(id, written.room);
    }
    let mut tanks = IndexMap::new();
    for (id, written) in written_tanks {
        if rooms.insert(id.clone(), written.room).is_some() {
            tank_tables[&id].refuse::<()>(format!("a room is called `{id}` too; rename one"));
        }
        stand_ins.extend(written.circuit);
        tanks.insert(id, written.tank);
    }
    plant::refuse_without_flow(&plant_tables, &plants, &cx);
    let bypassed = plants.iter().filter(|(_, it)| it.bypass);
    let bypassed_plants = bypassed.map(|(id, _)| id.clone()).collect();
    let plants = plants.into_iter().map(|(id, it)| (id, it.plant)).collect();
    let mut budget = PowerCheck::read(top, &plants, &rooms, &tanks);
    budget.written.extend(boiler_powers);
    let mut relays = each(&relay_tables, |id, table| {
        budget.note(id, table);
        fuel_prices.extend(tariff::fuel_price(table).map(|price| (id.clone(), price)));
        relay::read(id, table, &cx)
    });
    relays.extend(stand_ins);
    let thermostats = thermostat::finish(thermostats, &mut relays);
    let power_limit = budget.check(&relays);
    let contacts = each(&cx.contacts, |id, table| {
        contact::read(table, &cx).inspect(|_| statestream.note_contact(id, table, &cx))
    });
    let (agents, topic_fields) = agent::read_all(top, &rooms, &cx.base_topic);
    let house = House {
        agents,
        units,
        timezone,
        outdoor: cx.outdoor,
        power_limit,
        contacts,
        schedules: schedules
            .into_iter()
            .map(|(id, it)| (id, it.schedule))
            .collect(),
        plants,
        broker,
        web,
        gpio,
        sensors,
        relays,
        rooms,
        source: None,
    };
    let config = Config {
        house,
        uses_mqtt,
        sleeping_sensors,
        statestream,
        notifiers: notify::read_all(top),
        meter: meter::read(top, &cx.base_topic),
        tariff: tariff::read(top, &cx.base_topic),
        forecast: forecast::read(top, &cx.base_topic),
        fuel_prices,
        thermostats,
        boilers,
        tanks,
        bypassed_plants,
        topic_fields,
        flex,
        learned_fallbacks,
    };
    if !uses_mqtt {
        broker::refuse_if_needed(top, &config);
    }
    config
}

/// Refuses each of `tables` whose id is `taken`. Relays, boilers and thermostats share their ids.
fn refuse_taken(taken: &IndexMap<Id, Value>, tables: &IndexMap<Id, Value>) {
    for (id, table) in tables.iter().filter(|(id, _)| taken.contains_key(*id)) {
        table.refuse::<()>(format!(
            "a relay or a boiler is called `{id}` too; rename one"
        ));
    }
}

fn each<'a, T>(
    tables: &IndexMap<Id, Value<'a>>,
    mut read: impl FnMut(&Id, &Table<'a>) -> Option<T>,
) -> IndexMap<Id, T> {
    tables
        .iter()
        .filter_map(|(id, value)| Some((id.clone(), value.table(|table| read(id, table))?)))
        .collect()
}
