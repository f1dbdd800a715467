//! What protects a room: `limits` and `frost`.

use indexmap::IndexMap;

use super::{Context, targets::scale_hint};
use crate::{
    Delta, Id, Limit, Sensor, Temperature, Units,
    reader::{Table, Value},
};

pub(crate) const CEILING: Temperature = Temperature::whole_celsius(35);
const FROST: Temperature = Temperature::whole_celsius(7);
const FREEZING: Temperature = Temperature::whole_celsius(0);
/// The default `frost` is lowered to this far under a limit, so frost protection cannot trip it.
const CLEARANCE: Delta = Delta::millikelvin(1000);

pub(super) fn read(room: &Table, cx: &Context, sensors: &IndexMap<Id, Sensor>) -> Vec<Limit> {
    let items = room.optional("limits", |value| {
        let example = r#"a list such as [{ sensor = "floor", max = 27 }]"#;
        value.as_list().or_else(|| value.expected(example))?;
        value.any_number()
    });
    let read = |item: Value| item.table(|table| limit(table, cx, sensors));
    items.into_iter().flatten().filter_map(read).collect()
}

fn limit(table: &Table, cx: &Context, sensors: &IndexMap<Id, Sensor>) -> Option<Limit> {
    let sensor = table.required("sensor", r#""floor""#, |value| {
        value.reference("sensors", &cx.sensors)
    });
    let min = table.optional("min", |value| value.temperature(cx.units));
    let max = table.optional("max", |value| {
        let max = value.temperature(cx.units)?;
        if sensor == cx.outdoor {
            Some(max)
        } else {
            not_celsius(value, max, cx.units)
        }
    });
    if !table.has("min") && !table.has("max") {
        table.refuse("max", "a limit needs `max`, `min` or both");
    }
    if min.zip(max).is_some_and(|(min, max)| min >= max) {
        table.refuse("min", "this must be below `max`");
    }
    let sensor = sensor?;
    for (key, bound) in [("min", min), ("max", max)] {
        if let Some(problem) = bound.and_then(|t| unreadable(t, &sensor, sensors, cx.units)) {
            table.refuse(key, problem);
        }
    }
    Some(Limit { sensor, min, max })
}

/// Why a sensor can never show `temperature`, if it cannot.
pub(super) fn unreadable(
    temperature: Temperature,
    id: &Id,
    sensors: &IndexMap<Id, Sensor>,
    units: Units,
) -> Option<String> {
    let Sensor { range, offset, .. } = sensors.get(id)?;
    (!range.contains(&(temperature - *offset))).then(|| {
        format!(
            "sensor `{id}` can never read {}, as its `range` is {} to {}; change one{}",
            units.show(temperature),
            units.number(*range.start()),
            units.show(*range.end()),
            scale_hint(temperature, units),
        )
    })
}

pub(super) fn ceiling(own_sensors: &[Id], limits: &[Limit]) -> Option<Temperature> {
    own_max(own_sensors, limits).is_none().then_some(CEILING)
}

/// The lowest `max` on any of the room's own sensors.
pub(crate) fn own_max(own_sensors: &[Id], limits: &[Limit]) -> Option<Temperature> {
    let own = limits
        .iter()
        .filter(|limit| own_sensors.contains(&limit.sensor));
    own.filter_map(|limit| limit.max).min()
}

pub(super) fn frost(
    room: &Table,
    units: Units,
    heats: bool,
    max_target: Temperature,
    own_max: Option<Temperature>,
) -> Option<Temperature> {
    let limit = own_max.unwrap_or(CEILING);
    let Some(value) = room.get("frost") else {
        return heats.then(|| FROST.min(max_target).min(limit - CLEARANCE));
    };
    let frost = match value.as_bool() {
        Some(false) => return None,
        Some(true) => return value.expected("a temperature, or false for none"),
        None => not_celsius(&value, value.temperature(units)?, units)?,
    };
    let (shown, hint) = (units.show(frost), scale_hint(frost, units));
    let problem = if !heats {
        "the room has no `heat` to keep frost away with".into()
    } else if frost >= limit {
        let limit = units.show(limit);
        format!("{shown} is not below the room's limit of {limit}; lower it{hint}")
    } else if frost > max_target {
        let max = units.show(max_target);
        format!("{shown} is above `max_target` ({max}); lower it{hint}")
    } else {
        return Some(frost);
    };
    room.refuse("frost", problem);
    None
}

/// In a °F house, `frost = 7` or `max = 27` is a Celsius number that would let the room freeze.
fn not_celsius(value: &Value, temperature: Temperature, units: Units) -> Option<Temperature> {
    if units == Units::Fahrenheit && temperature < FREEZING {
        let (shown, hint) = (units.show(temperature), scale_hint(temperature, units));
        return value.refuse(format!("{shown} would let the room freeze; raise it{hint}"));
    }
    Some(temperature)
}
