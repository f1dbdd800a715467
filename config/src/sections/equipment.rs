//! The keys that say which relays heat and cool, in a room or in a plant.

use std::time::Duration;

use super::{Context, stages};
use crate::{
    Direction, Equipment, Id, Load, PerDirection, Reversing,
    duration::minutes,
    reader::{Table, Value},
};

pub(super) const KEYS: [&str; 8] = [
    "heat",
    "cool",
    "fan",
    "pump",
    "overrun",
    "reversing_valve",
    "reversing_on",
    "changeover",
];
const CHANGEOVER: Duration = minutes(5);
pub(super) const DIRECTIONS: [(&str, Direction); 2] =
    [("cool", Direction::Cool), ("heat", Direction::Heat)];

/// The defaults that differ between a room and a plant.
pub(super) struct Defaults {
    pub heater: Load,
    pub overrun: Duration,
}

/// The directions that the owner meant the equipment to have, even where a stage is misspelt.
pub(super) fn abilities(table: &Table) -> PerDirection<bool> {
    PerDirection {
        heat: table.has("heat"),
        cool: table.has("cool"),
    }
}

pub(super) fn read(table: &Table, cx: &Context, usual: &Defaults) -> Equipment {
    let stages = stages::read(table, cx, usual.heater);
    let [fan, pump, valve] =
        ["fan", "pump", "reversing_valve"].map(|key| relay(table, key, Load::Accessory, cx));
    let on = table.optional("reversing_on", |value| value.choice(&DIRECTIONS));
    if table.own("reversing_on").is_some() && !table.has("reversing_valve") {
        table.refuse("reversing_on", "there is no `reversing_valve`; add one");
    }
    let time = |key| table.optional(key, Value::up_to_a_day);
    Equipment {
        stages,
        fan,
        pump,
        overrun: time("overrun").unwrap_or(usual.overrun),
        reversing: valve.map(|valve| Reversing {
            valve,
            on: on.unwrap_or(Direction::Cool),
        }),
        changeover: time("changeover").unwrap_or(CHANGEOVER),
    }
}

/// The relay that `key` names, which from now on has that job.
pub(super) fn relay(table: &Table, key: &'static str, load: Load, cx: &Context) -> Option<Id> {
    let value = table.get(key)?;
    let id = value.reference("relays", &cx.relays)?;
    if cx.boilers.contains_key(&id) {
        return value.refuse(format!(
            "`{id}` is a boiler, which can only be a stage of `heat`"
        ));
    }
    cx.claims.assign_job(&id, load, table, key, &value);
    Some(id)
}
