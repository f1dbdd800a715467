//! `heat` and `cool`: their stages, and the weather in which each runs.

use std::ops::RangeInclusive;

use super::Context;
use crate::{
    Delta, Direction, Load, PerDirection, Stage, Temperature, Units,
    reader::{Table, Value},
};

const MOST_STAGES: usize = 16;
const GAPS: RangeInclusive<Delta> = Delta::ZERO..=Delta::millikelvin(30_000);
const KEYS: PerDirection<&str> = PerDirection {
    heat: "heat",
    cool: "cool",
};

struct Written<'a> {
    stage: Stage,
    relay: Value<'a>,
    outdoor_min: Option<Value<'a>>,
}

/// `heater` is the usual load of a stage that only heats.
pub(super) fn read(table: &Table, cx: &Context, heater: Load) -> PerDirection<Vec<Stage>> {
    let [heat, cool] = Direction::BOTH.map(|direction| {
        let stages = table.optional(KEYS[direction], |value| list(value, direction, cx));
        stages.unwrap_or_default()
    });
    let is_in = |list: &[Written], it: &Written| {
        list.iter().any(|other| other.stage.relay == it.stage.relay)
    };
    for it in &heat {
        let load = if is_in(&cool, it) {
            Load::Compressor
        } else {
            heater
        };
        cx.claims
            .assign_job(&it.stage.relay, load, table, "heat", &it.relay);
    }
    for it in &cool {
        let relay = &it.stage.relay;
        if cx.boilers.contains_key(relay) {
            table.refuse_at(&it.relay, format!("`{relay}` is a boiler, and cannot cool"));
        } else if !is_in(&heat, it) {
            cx.claims
                .assign_job(relay, Load::Compressor, table, "cool", &it.relay);
        } else if !table.has("reversing_valve") {
            let owner = table.name();
            let problem = format!(
                "relay `{relay}` is already used by {owner}.heat; if it is a heat pump, add its \
                 `reversing_valve`"
            );
            table.refuse_at(&it.relay, problem);
        }
    }
    let [heat, cool] = [heat, cool].map(|list| list.into_iter().map(|it| it.stage).collect());
    PerDirection { heat, cool }
}

fn list<'a>(value: &Value<'a>, direction: Direction, cx: &Context) -> Option<Vec<Written<'a>>> {
    let items = value.one_or_more()?;
    if items.len() > MOST_STAGES {
        return value.refuse(format!("there can be at most {MOST_STAGES} stages"));
    }
    let mut stages: Vec<Written> = Vec::new();
    for it in items.iter().filter_map(|item| stage(item, direction, cx)) {
        let relay = &it.stage.relay;
        if stages.iter().any(|other| other.stage.relay == *relay) {
            it.relay
                .refuse::<()>(format!("`{relay}` is in the list twice"));
        } else {
            stages.push(it);
        }
    }
    // A stage that could not be read may be the one that fills a gap.
    if stages.len() == items.len() {
        refuse_gap(&stages, direction, cx.units);
    }
    Some(stages)
}

fn stage<'a>(item: &Value<'a>, direction: Direction, cx: &Context) -> Option<Written<'a>> {
    if item.is_table() {
        return item.table(|table| conditional_stage(table, direction, cx));
    }
    if item.as_str().is_none() {
        return item.expected(r#"a relay's id in quotes, or a table such as { relay = "strips" }"#);
    }
    let is_thermostat = |id: &str| cx.thermostats.contains_key(id) && !cx.relays.contains_key(id);
    if item.as_str().is_some_and(is_thermostat) {
        return item.refuse("this is a thermostat; list it in the room's `thermostats`");
    }
    Some(Written {
        stage: Stage::plain(item.reference("relays", &cx.relays)?),
        relay: item.clone(),
        outdoor_min: None,
    })
}

fn conditional_stage<'a>(
    table: &Table<'a>,
    direction: Direction,
    cx: &Context,
) -> Option<Written<'a>> {
    let relay = table.required("relay", r#""strips""#, |value| {
        value.reference("relays", &cx.relays)
    });
    let after = table.optional("after", Value::up_to_a_day);
    let gap = table.optional("gap", |value| value.delta(cx.units, GAPS));
    let [outdoor_min, outdoor_max] = ["outdoor_min", "outdoor_max"].map(|key| {
        table.optional(key, |value| {
            if !cx.has_outdoor {
                return value.refuse(
                    "a lockout needs the weather; name a sensor in `outdoor`, at the top of the file",
                );
            }
            value.temperature(cx.units)
        })
    });
    let [alone, backup] =
        ["alone", "backup"].map(|key| table.optional(key, Value::flag).unwrap_or(false));

    if backup && direction == Direction::Cool {
        table.refuse("backup", "only a stage of `heat` can be emergency heat");
    }
    if let Some((min, max)) = outdoor_min.zip(outdoor_max).filter(|(min, max)| min >= max) {
        let (min, max) = (cx.units.show(min), cx.units.show(max));
        table.refuse(
            "outdoor_min",
            format!("{min} is not below `outdoor_max` ({max}), so the stage would never run"),
        );
        return None;
    }
    Some(Written {
        stage: Stage {
            relay: relay?,
            after,
            gap,
            outdoor_min,
            outdoor_max,
            alone,
            backup,
        },
        relay: table.get("relay")?,
        outdoor_min: table.get("outdoor_min"),
    })
}

/// Refuses a range of outdoor temperatures with no stage, between two ranges that have a stage.
fn refuse_gap(stages: &[Written], direction: Direction, units: Units) -> Option<()> {
    let mut from_coldest: Vec<_> = stages.iter().collect();
    from_coldest.sort_by_key(|it| it.stage.outdoor_min);
    let (coldest, rest) = from_coldest.split_first()?;
    let mut reach: (Temperature, _) = (coldest.stage.outdoor_max?, &coldest.stage.relay);
    for it in rest {
        if let Some(min) = it.stage.outdoor_min.filter(|&min| min > reach.0) {
            return it.outdoor_min.as_ref()?.refuse(format!(
                "there would be no {direction} between {} and {} outdoors; lower this, or raise \
                 the `outdoor_max` of `{}`",
                units.show(reach.0),
                units.show(min),
                reach.1,
            ));
        }
        reach = reach.max((it.stage.outdoor_max?, &it.stage.relay));
    }
    Some(())
}
