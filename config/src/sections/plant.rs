//! `[plants.ID]`, and whether a room has a plant or equipment of its own.

use std::{sync::Arc, time::Duration};

use indexmap::IndexMap;

use super::{
    Context,
    equipment::{self, Defaults},
};
use crate::{
    Equipment, Id, Load, PerDirection, Plant,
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
    Written { plant, can }
}

fn exercise(value: &Value) -> Option<Duration> {
    match value.as_bool() {
        Some(false) => None,
        Some(true) => value.expected(r#"a duration such as "7d", or false for none"#),
        None => value.duration(minutes(10)..=LONGEST),
    }
}

pub(super) fn supply(room: &Table, cx: &Context, plants: &IndexMap<Id, Written>) -> Supply {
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
    let own = equipment::read(room, cx, &IN_A_ROOM);
    let plant = room.optional("plant", |value| value.reference("plants", plants));
    let valve = equipment::relay(room, "valve", Load::Radiator, cx);
    let own_can = equipment::abilities(room);

    if room.has("plant") {
        if let Some(key) = equipment::KEYS.into_iter().find(|key| room.has(key)) {
            room.refuse(key, PLANT_AND_OWN);
        }
    } else if room.has("valve") {
        let problem = "a valve needs a `plant` to feed it; one whose end switch fires the boiler \
                       is the room's `heat`";
        room.refuse("valve", problem);
    } else if !own_can.heat && !own_can.cool {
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
