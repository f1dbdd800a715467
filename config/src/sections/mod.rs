//! The keys of the house file, their defaults, and the rules between them.

mod broker;
mod claims;
mod contact;
mod equipment;
mod limits;
mod relay;
mod room;
mod sensor;
mod targets;
mod topic;
mod wired;

use indexmap::IndexMap;
use jiff::tz::{self, TimeZone};

use self::claims::Claims;
pub(crate) use self::{limits::own_max, targets::target_is_misplaced};
use crate::{
    GpioBackend, House, Id, Units, nearest,
    reader::{Table, Value},
    spelling::printable,
};

pub(crate) const TOP_KEYS: &[&str] = &["units", "timezone", "outdoor"];
const UNITS: [(&str, Units); 2] = [("C", Units::Celsius), ("F", Units::Fahrenheit)];
const BACKENDS: [(&str, GpioBackend); 2] =
    [("cdev", GpioBackend::Cdev), ("rppal", GpioBackend::Rppal)];

/// What one table needs to know of the others.
struct Context<'a> {
    units: Units,
    gpio: GpioBackend,
    base_topic: String,
    outdoor: Option<Id>,
    /// Every table with a heading, sound or not, so that one mistake is not reported twice.
    sensors: IndexMap<Id, Value<'a>>,
    relays: IndexMap<Id, Value<'a>>,
    contacts: IndexMap<Id, Value<'a>>,
    claims: Claims,
}

pub(crate) fn house(top: &Table) -> House {
    let units = top
        .optional("units", |value| value.choice(&UNITS))
        .unwrap_or_default();
    let timezone = top
        .optional("timezone", timezone)
        .unwrap_or_else(TimeZone::system);
    let broker = top.section("mqtt", broker::read);
    let backend = |gpio: &Table| gpio.optional("backend", |value| value.choice(&BACKENDS));
    let gpio = top.section("gpio", backend).unwrap_or_default();
    let sensors = top.by_id("sensors");
    let cx = Context {
        units,
        gpio,
        base_topic: broker.base_topic.clone(),
        outdoor: top.optional("outdoor", |value| value.reference("sensors", &sensors)),
        sensors,
        relays: top.by_id("relays"),
        contacts: top.by_id("contacts"),
        claims: Claims::default(),
    };

    let sensors = each(&cx.sensors, |_, table| sensor::read(table, &cx));
    // Rooms come before relays, because a relay's defaults follow from its job.
    let rooms = each(&top.by_id("rooms"), |id, table| {
        room::read(id, table, &cx, &sensors)
    });
    let relays = each(&cx.relays, |id, table| relay::read(id, table, &cx));
    let contacts = each(&cx.contacts, |_, table| contact::read(table, &cx));
    House {
        units,
        timezone,
        outdoor: cx.outdoor,
        power_limit: None,
        contacts,
        schedules: IndexMap::new(),
        plants: IndexMap::new(),
        broker,
        gpio,
        sensors,
        relays,
        rooms,
    }
}

fn each<T>(
    tables: &IndexMap<Id, Value>,
    read: impl Fn(&Id, &Table) -> Option<T>,
) -> IndexMap<Id, T> {
    tables
        .iter()
        .filter_map(|(id, value)| Some((id.clone(), value.table(|table| read(id, table))?)))
        .collect()
}

fn timezone(value: &Value) -> Option<TimeZone> {
    let name = value.line()?;
    TimeZone::get(name).ok().or_else(|| {
        let known: Vec<_> = tz::db().available().collect();
        let advice = match nearest(name, known.iter().map(|zone| zone.as_str())) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "install the tzdata package".into(),
            None => "write one such as \"Europe/Berlin\"".into(),
        };
        value.refuse(format!(
            "`{}` is not a time zone; {advice}",
            printable(name)
        ))
    })
}
