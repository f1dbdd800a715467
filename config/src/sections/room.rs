//! `[rooms.ID]`, and `[room_defaults]` under them.

use std::{ops::RangeInclusive, time::Duration};

use indexmap::{IndexMap, IndexSet};

use super::{
    Context, adaptive, claims::Claim, limits, plant, presets, schedule, targets, thermostat,
};
use crate::{
    Aim, Combine, Control, Delta, Direction, Id, Mode, PerDirection, Room, Sensor, StepSetting,
    nearest,
    reader::{Table, Value},
};

const COMBINES: [(&str, Combine); 4] = [
    ("first", Combine::First),
    ("mean", Combine::Mean),
    ("min", Combine::Min),
    ("max", Combine::Max),
];
const TOLERANCE: Delta = Delta::millikelvin(500);
const TOLERANCES: RangeInclusive<Delta> = Delta::ZERO..=Delta::millikelvin(10_000);
const WINDOW_DELAY: Duration = Duration::from_secs(30);
const MOST_THERMOSTATS: usize = 16;
const PRIORITIES: RangeInclusive<i32> = -1_000_000..=1_000_000;

/// What rooms refer to, already read.
pub(super) struct Shared<'a, 'h> {
    pub sensors: &'h IndexMap<Id, Sensor>,
    pub plants: &'h IndexMap<Id, plant::Written>,
    pub schedules: &'h IndexMap<Id, schedule::Written<'a>>,
    pub thermostats: &'h IndexMap<Id, thermostat::Written>,
}

pub(super) struct Written {
    pub room: Room,
    pub thermostats: Vec<Id>,
    pub adaptive: adaptive::Written,
}

pub(super) fn read_all(top: &Table, cx: &Context, shared: &Shared) -> IndexMap<Id, Written> {
    let defaults = top.template("room_defaults", |table| drop(read("", table, cx, shared)));
    let room = |(id, value): (Id, Value)| {
        let room = defaults.under(&value, |table| read(id.as_str(), table, cx, shared))?;
        Some((id, room))
    };
    top.by_id("rooms").into_iter().filter_map(room).collect()
}

fn read(id: &str, table: &Table, cx: &Context, shared: &Shared) -> Option<Written> {
    let name = table.optional("name", Value::line).unwrap_or(id);
    let thermostats = thermostats(table, cx, shared);
    let built_in = thermostats.iter().filter_map(|(_, it)| it.sensor.as_ref());
    let built_in = Vec::from_iter(built_in.map(|(id, _)| id.clone()));
    // A thermostat that could not be read may have been the room's sensor.
    let needs_sensor =
        built_in.is_empty() && (!thermostats.is_empty() || !table.has("thermostats"));
    let sensors = match needs_sensor || table.has("sensor") {
        true => table.required("sensor", r#""hall""#, |value| {
            references(&value.one_or_more()?, "sensors", &cx.sensors)
        }),
        false => Some(built_in).filter(|it| !it.is_empty()),
    };
    let own_sensors = sensors.as_deref().unwrap_or_default();
    let combine = table.optional("combine", |value| value.choice(&COMBINES));
    let supply = plant::supply(table, cx, shared.plants, &thermostats);
    let can = supply.can;
    if !can.heat {
        table.stop_inheriting(&["frost", "fallback_duty"]);
    }
    if !(can.heat && can.cool) {
        table.stop_inheriting(&["target_low", "target_high"]);
    }
    let mode = mode(table, can);
    let targets = targets::read(table, cx.units);
    let control = table.optional("control", control).unwrap_or_default();
    let tolerance = table.optional("tolerance", |value| value.delta(cx.units, TOLERANCES));
    let limits = limits::read(table, cx, shared.sensors);
    let own_max = limits::own_max(own_sensors, &limits);
    let frost = limits::frost(table, cx.units, can.heat, targets.max, own_max);
    let adaptive = adaptive::read(table, cx.units, control);
    let fallback_duty = adaptive.fallback_duty;
    let windows = table.optional("windows", |value| {
        references(&value.any_number()?, "contacts", &cx.contacts)
    });
    let window_delay = table.optional("window_delay", Value::up_to_a_day);
    let presets = presets::read(table, cx.units);
    let (schedule, priority) = (followed_schedule(table, shared), priority(table));

    if fallback_duty > 0.0 && !can.heat {
        table.refuse("fallback_duty", "the room has no `heat` to fall back on");
    }
    let unreadable = |target| {
        let problem = |id| limits::unreadable(target, id, shared.sensors, cx.units);
        let mut thermostats = thermostats.iter();
        let out_of_range = thermostats.find_map(|(id, it)| it.out_of_range(id, target, cx.units));
        own_sensors.iter().find_map(problem).or(out_of_range)
    };
    for (key, target) in [
        ("target", targets.target),
        ("target_low", targets.low),
        ("target_high", targets.high),
    ] {
        if let Some(problem) = unreadable(target).filter(|_| table.has(key)) {
            table.refuse(key, problem);
        }
    }
    let unreachable = |aim: Aim| {
        let usual = if can.heat {
            Direction::Heat
        } else {
            Direction::Cool
        };
        let directions = Direction::BOTH
            .into_iter()
            .filter(|&direction| can[direction]);
        directions
            .filter_map(|direction| aim.towards(direction, usual))
            .find_map(|it| {
                targets
                    .out_of_bounds(it, cx.units)
                    .or_else(|| unreadable(it))
            })
    };
    refuse_unreachable_aims(table, &presets, schedule.as_ref(), shared, unreachable);

    let room = Room {
        name: name.into(),
        ceiling: limits::ceiling(own_sensors, &limits),
        sensors: sensors?,
        combine: combine.unwrap_or_default(),
        equipment: supply.equipment,
        plant: supply.plant,
        valve: supply.valve,
        mode,
        target: targets.target,
        target_low: targets.low,
        target_high: targets.high,
        min_target: targets.min,
        max_target: targets.max,
        control,
        tolerance: tolerance.unwrap_or(TOLERANCE),
        frost,
        limits,
        fallback_duty,
        windows: windows.unwrap_or_default(),
        window_delay: window_delay.unwrap_or(WINDOW_DELAY),
        presets: aims(presets),
        schedule,
        priority,
    };
    Some(Written {
        room,
        thermostats: thermostats.iter().map(|it| it.0.clone()).collect(),
        adaptive,
    })
}

/// Refuses each preset, and each step of the `schedule`, for which `unreachable` names a problem.
pub(super) fn refuse_unreachable_aims(
    table: &Table,
    presets: &IndexMap<Id, presets::Written>,
    schedule: Option<&Id>,
    shared: &Shared,
    unreachable: impl Fn(Aim) -> Option<String>,
) {
    for preset in presets.values() {
        if let Some(problem) = preset.aim.and_then(&unreachable) {
            table.refuse_at(&preset.at, problem);
        }
    }
    let followed = schedule.and_then(|id| shared.schedules.get(id));
    for (setting, at) in followed.iter().flat_map(|it| &it.settings) {
        let problem = match setting {
            StepSetting::Target(aim) => unreachable(*aim),
            StepSetting::Preset(name) => missing_preset(name, presets),
        };
        if let Some(problem) = problem {
            table.refuse_at(&table.borrowed(at), problem);
        }
    }
}

pub(super) fn aims(presets: IndexMap<Id, presets::Written>) -> IndexMap<Id, Aim> {
    (presets
        .into_iter()
        .filter_map(|(id, it)| Some((id, it.aim?))))
    .collect()
}

pub(super) fn followed_schedule(table: &Table, shared: &Shared) -> Option<Id> {
    table.optional("schedule", |value| match value.as_bool() {
        Some(false) => None,
        _ => value.reference("schedules", shared.schedules),
    })
}

pub(super) fn priority(table: &Table) -> i32 {
    (table.optional("priority", |value| value.integer(PRIORITIES))).unwrap_or(0)
}

fn thermostats<'h>(
    table: &Table,
    cx: &Context,
    shared: &Shared<'_, 'h>,
) -> Vec<(&'h Id, &'h thermostat::Written)> {
    let ids = table.optional("thermostats", |value| {
        let items = value.one_or_more()?;
        if items.len() > MOST_THERMOSTATS {
            return value.refuse(format!("a room has at most {MOST_THERMOSTATS} thermostats"));
        }
        references(&items, "thermostats", &cx.thermostats)
    });
    let reserve = |id: &Id| {
        let claim = Claim::Thermostat(id.clone());
        !table.is_template() && cx.claims.reserve(claim, table, "thermostats")
    };
    let ids = ids.into_iter().flatten().filter(reserve);
    ids.filter_map(|id| shared.thermostats.get_key_value(&id))
        .collect()
}

pub(super) fn references(
    items: &[Value],
    section: &str,
    declared: &IndexMap<Id, Value>,
) -> Option<Vec<Id>> {
    let mut ids = IndexSet::new();
    for item in items {
        if let Some(twice) = item
            .reference(section, declared)
            .and_then(|id| ids.replace(id))
        {
            return item.refuse(format!("`{twice}` is in the list twice"));
        }
    }
    Some(ids.into_iter().collect())
}

fn mode(table: &Table, can: PerDirection<bool>) -> Mode {
    let usual = if can.heat { Mode::Heat } else { Mode::Cool };
    let modes = Mode::ALL.map(|mode| (mode.name(), mode));
    let mode = table
        .optional("mode", |value| value.choice(&modes))
        .unwrap_or(usual);
    let lacking = match mode {
        _ if mode.heats() && !can.heat => "heat",
        _ if mode.cools() && !can.cool => "cool",
        _ => return mode,
    };
    if table.own("mode").is_some() {
        let whose = if table.has("plant") {
            "its plant's "
        } else {
            ""
        };
        table.refuse(
            "mode",
            format!("`{mode}` needs a relay in {whose}`{lacking}`; add one"),
        );
    }
    usual
}

fn control(value: &Value) -> Option<Control> {
    value.choice(&[
        ("hysteresis", Control::Hysteresis),
        ("adaptive", Control::Adaptive),
    ])
}

fn missing_preset(name: &Id, presets: &IndexMap<Id, presets::Written>) -> Option<String> {
    if presets.contains_key(name) {
        return None;
    }
    let advice = match nearest(name.as_str(), presets.keys().map(Id::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "add it to `presets`, in the room or in [room_defaults]".into(),
    };
    Some(format!("there is no preset `{name}`; {advice}"))
}
