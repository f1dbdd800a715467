//! `[rooms.ID]`.

use std::ops::RangeInclusive;

use indexmap::{IndexMap, IndexSet};

use super::{Context, equipment, limits, targets};
use crate::{
    Combine, Delta, Id, Mode, Room, Sensor,
    reader::{Table, Value},
};

const COMBINES: [(&str, Combine); 4] = [
    ("first", Combine::First),
    ("mean", Combine::Mean),
    ("min", Combine::Min),
    ("max", Combine::Max),
];
const TOLERANCE: Delta = Delta::millikelvin(500);
const TOLERANCES: RangeInclusive<Delta> = Delta::millikelvin(10)..=Delta::millikelvin(10_000);

pub(super) fn read(
    id: &Id,
    table: &Table,
    cx: &Context,
    all_sensors: &IndexMap<Id, Sensor>,
) -> Option<Room> {
    let name = table.optional("name", Value::line).unwrap_or(id.as_str());
    let sensors = table.required("sensor", r#""hall""#, |value| sensors(value, cx));
    let own_sensors = sensors.as_deref().unwrap_or_default();
    let combine = table.optional("combine", |value| value.choice(&COMBINES));
    let equipment = equipment::read(table, cx);
    let mode = mode(table);
    let targets = targets::read(table, cx.units);
    let tolerance = table.optional("tolerance", |value| value.delta(cx.units, TOLERANCES));
    let limits = limits::read(table, cx, all_sensors);
    let frost = limits::frost(
        table,
        cx.units,
        targets.max,
        limits::own_max(own_sensors, &limits),
    );
    let fallback_duty = table.optional("fallback_duty", Value::share).unwrap_or(0.0);

    if fallback_duty > 0.0 && !table.has("heat") {
        table.refuse("fallback_duty", "the room has no `heat` to fall back on");
    }
    for (key, target) in [
        ("target", targets.target),
        ("target_low", targets.low),
        ("target_high", targets.high),
    ] {
        let unreadable = |id| limits::unreadable(target, id, all_sensors, cx.units);
        if let Some(problem) = own_sensors
            .iter()
            .find_map(unreadable)
            .filter(|_| table.has(key))
        {
            table.refuse(key, problem);
        }
    }

    Some(Room {
        name: name.into(),
        ceiling: limits::ceiling(own_sensors, &limits),
        sensors: sensors?,
        combine: combine.unwrap_or_default(),
        equipment: equipment.into(),
        plant: None,
        valve: None,
        windows: Vec::new(),
        window_delay: std::time::Duration::from_secs(30),
        presets: IndexMap::new(),
        schedule: None,
        priority: 0,
        mode,
        target: targets.target,
        target_low: targets.low,
        target_high: targets.high,
        min_target: targets.min,
        max_target: targets.max,
        tolerance: tolerance.unwrap_or(TOLERANCE),
        frost,
        limits,
        fallback_duty,
    })
}

fn sensors(value: &Value, cx: &Context) -> Option<Vec<Id>> {
    let mut ids = IndexSet::new();
    for item in value.one_or_more()? {
        if let Some(twice) = item
            .reference("sensors", &cx.sensors)
            .and_then(|id| ids.replace(id))
        {
            return item.refuse(format!("`{twice}` is in the list twice"));
        }
    }
    Some(ids.into_iter().collect())
}

fn mode(table: &Table) -> Mode {
    let modes = Mode::ALL.map(|mode| (mode.name(), mode));
    let Some(mode) = table.optional("mode", |value| value.choice(&modes)) else {
        return if table.has("heat") {
            Mode::Heat
        } else {
            Mode::Cool
        };
    };
    for (key, needed) in [("heat", mode.heats()), ("cool", mode.cools())] {
        if needed && !table.has(key) {
            table.refuse(
                "mode",
                format!("`{mode}` needs a relay in `{key}`; add one"),
            );
        }
    }
    mode
}
