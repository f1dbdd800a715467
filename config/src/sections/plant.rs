//! `[plants.ID]`, and whether a room has a plant or equipment of its own.

use std::{cell::Cell, sync::Arc, time::Duration};

use indexmap::IndexMap;

use super::{
    Context,
    equipment::{self, Defaults},
    thermostat,
};
use crate::{
    Direction, Equipment, Id, Load, PerDirection, Plant, Stage,
    duration::{LONGEST, minutes},
    reader::{Table, Value},
};

const IN_A_PLANT: Defaults = Defaults {
    heater: Load::Boiler,
    overrun: minutes(3),
};
const IN_A_ROOM: Defaults = Defaults {
    heater: Load::Radiator,
    overrun: minutes(1),
};
const VALVE_TIME: Duration = minutes(3);
const EXERCISE: Duration = minutes(7 * 24 * 60);
const IDLES: [(&str, bool); 2] = [("closed", false), ("open", true)];
const NOTHING_TO_SWITCH: &str = "there is nothing to switch; name a relay in `heat` or `cool`";
const PLANT_AND_OWN: &str = "a room on a `plant` has no equipment of its own but its `valve`; move \
                             this key to the plant, or remove one";

pub(super) struct Written {
    pub plant: Plant,
    pub bypass: bool,
    /// Some room names it, whether or not that room has mistakes.
    has_room: Cell<bool>,
    can: PerDirection<bool>,
}

/// Where a room gets its heating and cooling.
pub(super) struct Supply {
    pub equipment: Arc<Equipment>,
    pub plant: Option<Id>,
    pub valve: Option<Id>,
    pub can: PerDirection<bool>,
}

pub(super) fn read(table: &Table, cx: &Context) -> Written {
    let equipment = equipment::read(table, cx, &IN_A_PLANT);
    let can = equipment::abilities(table);
    if !can.heat && !can.cool {
        table.refuse("heat", NOTHING_TO_SWITCH);
    }
    let valve_time = table.optional("valve_time", Value::up_to_a_day);
    let idle_open = table.optional("idle", |value| value.choice(&IDLES));
    let plant = Plant {
        equipment: equipment.into(),
        valve_time: valve_time.unwrap_or(VALVE_TIME),
        idle_open: idle_open.unwrap_or(false),
        exercise: table
            .get("exercise")
            .as_ref()
            .map_or(Some(EXERCISE), exercise),
    };
    let bypass = table.optional("bypass", Value::flag).unwrap_or(false);
    Written {
        plant,
        bypass,
        has_room: Cell::new(false),
        can,
    }
}

/// Refuses a plant whose boiler has nowhere to send its water.
pub(super) fn refuse_without_flow(
    tables: &IndexMap<Id, Value>,
    plants: &IndexMap<Id, Written>,
    cx: &Context,
) {
    for (id, it) in plants
        .iter()
        .filter(|(_, it)| !it.has_room.get() && !it.bypass)
    {
        if it
            .plant
            .equipment
            .stage_relays()
            .any(|it| cx.boilers.contains_key(it))
        {
            tables[id]
                .refuse::<()>("its boiler has no flow path; name this plant in a room's `plant`");
        }
    }
}

fn exercise(value: &Value) -> Option<Duration> {
    match value.as_bool() {
        Some(false) => None,
        Some(true) => value.expected(r#"a duration such as "7d", or false for none"#),
        None => value.duration(minutes(10)..=LONGEST),
    }
}

/// `thermostats` are those that the room lists.
pub(super) fn supply(
    room: &Table,
    cx: &Context,
    plants: &IndexMap<Id, Written>,
    thermostats: &[(&Id, &thermostat::Written)],
) -> Supply {
    if let Some(stages) = room.own("heat").or_else(|| room.own("cool")) {
        room.stop_inheriting(&["plant", "valve"]);
        // No room would inherit both keys, so the clash must be refused here in the defaults.
        if room.is_template() && room.has("plant") {
            stages.refuse::<()>(PLANT_AND_OWN);
        }
    }
    if room.has("plant") {
        room.stop_inheriting(&equipment::KEYS);
    }
    let mut own = equipment::read(room, cx, &IN_A_ROOM);
    let plant = room.optional("plant", |value| value.reference("plants", plants));
    if let Some(written) = plant.as_ref().and_then(|id| plants.get(id)) {
        written.has_room.update(|it| it || !room.is_template());
    }
    let valve = equipment::relay(room, "valve", Load::Radiator, cx);
    let mut own_can = equipment::abilities(room);
    let has_bypass = (plant.as_ref()).is_none_or(|id| plants.get(id).is_none_or(|it| it.bypass));
    if let Some(problem) = thermostat_clash(room, cx, &own, has_bypass, thermostats) {
        room.refuse("thermostats", problem);
    }
    // Without a plant, the thermostats are the room's first stages.
    for direction in Direction::BOTH {
        let relays =
            (thermostats.iter()).filter_map(|(_, it)| it.thermostat.relays[direction].clone());
        own.stages[direction].splice(..0, relays.map(Stage::plain));
        own_can[direction] |= own.can(direction);
    }

    if room.has("plant") {
        if let Some(key) = equipment::KEYS.into_iter().find(|key| room.has(key)) {
            room.refuse(key, PLANT_AND_OWN);
        }
    } else if room.has("valve") {
        let problem = "a valve needs a `plant` to feed it; one whose end switch fires the boiler \
                       is the room's `heat`";
        room.refuse("valve", problem);
    } else if !own_can.heat && !own_can.cool && !room.has("thermostats") {
        room.refuse("heat", format!("{NOTHING_TO_SWITCH}, or a `plant`"));
    }

    let (equipment, can) = match plant.as_ref().and_then(|id| plants.get(id)) {
        Some(shared) => (shared.plant.equipment.clone(), shared.can),
        None => (own.into(), own_can),
    };
    // Having no stage is already a mistake, and must not cause further ones.
    let is_unknown = !can.heat && !can.cool;
    Supply {
        equipment,
        plant,
        valve,
        can: PerDirection {
            heat: can.heat || is_unknown,
            cool: can.cool || is_unknown,
        },
    }
}

/// Why the guard could not be sure of a flow path with these thermostats, if it could not.
fn thermostat_clash(
    room: &Table,
    cx: &Context,
    own: &Equipment,
    has_bypass: bool,
    thermostats: &[(&Id, &thermostat::Written)],
) -> Option<&'static str> {
    let mut all = thermostats.iter().map(|(_, it)| it);
    let has_boiler = own.stage_relays().any(|it| cx.boilers.contains_key(it));
    if !room.has("plant") {
        let needs_flow = has_boiler || own.pump.is_some();
        return (needs_flow && all.any(|it| !it.thermostat.has_modes())).then_some(
            "a radiator valve can shut off the room's own boiler or pump; move those to a \
             [plants.ID] table, and name it in `plant`",
        );
    }
    if room.has("valve") && !thermostats.is_empty() {
        return Some(
            "a room has a `valve` or `thermostats`, not both; a zone valve that feeds radiator \
             valves is their plant's `heat`",
        );
    }
    let has_valve = all.clone().any(|it| !it.thermostat.has_modes());
    all.find_map(|it| match it.thermostat.relays.heat {
        None => Some("a thermostat on a plant must be able to heat"),
        Some(_) if it.is_infrared() && !has_bypass => Some(
            "an infrared unit opens no flow path for the plant; give it a room with no `plant`, or \
             set the plant's `bypass = true`",
        ),
        Some(_) if it.thermostat.relays.cool.is_some() && has_valve && !has_bypass => Some(
            "a unit that can cool would count as an open valve; set the plant's `bypass = true`, or \
             write `modes = \"heat\"` if it does open a flow path",
        ),
        Some(_) => None,
    })
}
