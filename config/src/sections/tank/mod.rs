//! `[tanks.ID]`.

mod supply;

use std::{ops::RangeInclusive, time::Duration};

use indexmap::IndexMap;

use super::{Context, limits, presets, room, targets::Targets};
use crate::{
    Aim, Boiler, Combine, Control, Delta, Direction, Id, Legionella, Mode, Relay, Room, Sensor,
    Tank, Temperature, Units,
    duration::{DAY, minutes},
    reader::{Table, Value},
};

const SENSOR_RANGE: RangeInclusive<Temperature> = celsius(-5)..=celsius(110);
const MAX_TARGETS: RangeInclusive<Temperature> = celsius(30)..=celsius(95);
/// Legionella survives under this, however long it is held.
const LEAST_DISINFECTION: Temperature = celsius(50);
const MIN_TARGET: Temperature = celsius(5);
const TOLERANCES: RangeInclusive<Delta> = Delta::ZERO..=Delta::millikelvin(30_000);
/// A tank's top is at least this much warmer than its bottom, and a coil's water than the tank's.
const TOP_OVER_BOTTOM: Delta = Delta::millikelvin(1000);
const FLOW_OVER_TANK: Delta = Delta::millikelvin(3000);
const MODES: [(&str, Mode); 2] = [("off", Mode::Off), ("heat", Mode::Heat)];
const LEGIONELLA: Legionella = Legionella {
    temperature: celsius(60),
    hold: minutes(60),
    every: minutes(7 * 24 * 60),
};

const fn celsius(degrees: i16) -> Temperature {
    Temperature::whole_celsius(degrees)
}

pub(super) struct Written {
    pub room: Room,
    pub tank: Tank,
    /// The relay that stands for a boiler's own hot-water circuit.
    pub circuit: Option<(Id, Relay)>,
}

/// Water is hotter than any room, so a tank's sensors have a wider default `range`.
pub(super) fn widen_ranges(
    tanks: &IndexMap<Id, Value>,
    cx: &Context,
    sensors: &mut IndexMap<Id, Sensor>,
) {
    let named = tanks.values().filter_map(|it| it.peek("sensor"));
    for name in named.flat_map(|it| it.as_list().unwrap_or_else(|| vec![it])) {
        let id = name.as_str().unwrap_or_default();
        let has_default = cx
            .sensors
            .get(id)
            .is_some_and(|it| it.peek("range").is_none());
        if let Some(sensor) = sensors.get_mut(id).filter(|_| has_default) {
            sensor.range = SENSOR_RANGE;
        }
    }
}

pub(super) fn read(
    id: &Id,
    table: &Table,
    cx: &Context,
    shared: &room::Shared,
    boilers: &IndexMap<Id, Boiler>,
) -> Option<Written> {
    let units = cx.units;
    let name = table.optional("name", Value::line).unwrap_or(id.as_str());
    let sensors = table.required("sensor", r#""cylinder""#, |value| {
        room::references(&value.one_or_more()?, "sensors", &cx.sensors)
    });
    let supply = supply::read(id, table, cx, shared.plants, boilers);
    let mode = table.optional("mode", |value| value.choice(&MODES));
    let (targets, minimum) = targets(table, units);
    let tolerance = table.optional("tolerance", |value| value.delta(units, TOLERANCES));
    let first = table.optional("first", Value::flag).unwrap_or(true);
    let legionella =
        (table.get("legionella")).map_or(Some(LEGIONELLA), |it| legionella(&it, units));
    let presets = presets::read(table, units);
    let schedule = room::followed_schedule(table, shared);
    let priority = room::priority(table);
    let (sensors, supply) = sensors.zip(supply)?;

    // Only a heater can take the water past what the boiler's flow can.
    let max_flow = (supply.coil_source.as_ref().and_then(|it| boilers.get(it)))
        .filter(|_| supply.heater.is_none() && supply.circuit.is_none())
        .map(|it| celsius(it.max_flow.into()));
    let out_of_reach = |wanted: Temperature| {
        let unreadable = |id| limits::unreadable(wanted, id, shared.sensors, units);
        let too_cool = max_flow.filter(|it| *it < wanted + FLOW_OVER_TANK).map(|it| {
            let (flow, wanted) = (units.show(it), units.show(wanted));
            format!("the boiler's `max_flow` ({flow}) cannot heat the tank to {wanted}; raise that, or add a heater in `heat`")
        });
        sensors.iter().find_map(unreadable).or(too_cool)
    };
    if let Some(problem) = out_of_reach(targets.target) {
        table.refuse("target", problem);
    } else if let Some(wanted) = legionella.map(|it| it.temperature) {
        let is_capped = wanted + TOP_OVER_BOTTOM > targets.max;
        let capped = is_capped.then(|| {
            let (wanted, max) = (units.show(wanted), units.show(targets.max));
            format!(
                "a cycle at {wanted} needs a `max_target` of at least 1 K more, and that is {max}"
            )
        });
        if let Some(problem) = capped.or_else(|| out_of_reach(wanted)) {
            let key = if table.has("legionella") || !is_capped {
                "legionella"
            } else {
                "max_target"
            };
            table.refuse(key, format!("{problem}; or write `legionella = false`"));
        }
    }
    let unreachable = |aim: Aim| {
        let target = aim.towards(Direction::Heat, Direction::Heat)?;
        targets
            .out_of_bounds(target, units)
            .or_else(|| out_of_reach(target))
    };
    room::refuse_unreachable_aims(table, &presets, schedule.as_ref(), shared, unreachable);

    let room = Room {
        name: name.into(),
        sensors: sensors.iter().take(1).cloned().collect(),
        combine: Combine::First,
        equipment: supply.equipment,
        plant: supply.plant,
        valve: supply.valve,
        mode: mode.unwrap_or(Mode::Heat),
        target: targets.target,
        target_low: targets.low,
        target_high: targets.high,
        min_target: targets.min,
        max_target: targets.max,
        control: Control::Hysteresis,
        tolerance: tolerance.unwrap_or(Delta::millikelvin(5000)),
        frost: Some(MIN_TARGET),
        limits: Vec::new(),
        ceiling: Some(targets.max),
        fallback_duty: 0.0,
        windows: Vec::new(),
        window_delay: Duration::ZERO,
        presets: room::aims(presets),
        schedule,
        priority,
    };
    let tank = Tank {
        sensors,
        heater: supply.heater,
        beside_plant: supply.beside_plant,
        coil_source: supply.coil_source,
        first,
        legionella,
        minimum,
        has_written_max: table.has("max_target"),
    };
    let circuit = supply.circuit;
    Some(Written {
        room,
        tank,
        circuit,
    })
}

/// With the `minimum`. Defaults give way to what is written.
fn targets(table: &Table, units: Units) -> (Targets, Temperature) {
    let [max, target, minimum] = ["max_target", "target", "minimum"]
        .map(|key| table.optional(key, |value| value.temperature(units)));
    let max = max.unwrap_or(celsius(65));
    let target = target.unwrap_or(celsius(55).min(max));
    let targets = Targets {
        target,
        low: target,
        high: target,
        min: MIN_TARGET,
        max,
    };
    if !MAX_TARGETS.contains(&max) {
        let (least, most) = (
            units.show(*MAX_TARGETS.start()),
            units.show(*MAX_TARGETS.end()),
        );
        table.refuse("max_target", format!("a tank's is from {least} to {most}"));
    } else if let Some(problem) = targets.out_of_bounds(target, units) {
        table.refuse("target", problem);
    } else if let Some(minimum) = minimum.filter(|it| *it > target) {
        let (minimum, target) = (units.show(minimum), units.show(target));
        table.refuse(
            "minimum",
            format!("{minimum} is above `target` ({target}); change one"),
        );
    }
    (targets, minimum.unwrap_or(celsius(45).min(target)))
}

fn legionella(value: &Value, units: Units) -> Option<Legionella> {
    if let Some(is_on) = value.as_bool() {
        return is_on.then_some(LEGIONELLA);
    }
    value.table(|table| {
        let temperature = table.optional("temperature", |value| {
            let least = units.show(LEAST_DISINFECTION);
            match value.temperature(units)? {
                it if it < LEAST_DISINFECTION => {
                    value.refuse(format!("legionella survives under {least}"))
                }
                it => Some(it),
            }
        });
        let hold = table.optional("hold", |value| {
            value.duration(Duration::ZERO..=minutes(6 * 60))
        });
        let every = table.optional("every", |value| value.duration(DAY..=31 * DAY));
        Some(Legionella {
            temperature: temperature.unwrap_or(LEGIONELLA.temperature),
            hold: hold.unwrap_or(LEGIONELLA.hold),
            every: every.unwrap_or(LEGIONELLA.every),
        })
    })
}
