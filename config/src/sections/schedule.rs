//! `[schedules]`.

use std::collections::HashSet;

use indexmap::IndexMap;
use jiff::civil::{Time, Weekday};

use super::{presets, when};
use crate::{
    Id, Schedule, Step, StepSetting, Units,
    reader::{self, Overrides, Table, Value},
};

const EXAMPLE: &str = r#"[{ at = "06:30", target = 21 }, { at = "22:30", target = 17 }]"#;

pub(super) struct Written<'a> {
    pub schedule: Schedule,
    /// Each distinct setting, with its first occurrence in the file, for the rooms to check.
    pub settings: Vec<(StepSetting, Value<'a>)>,
}

/// Every schedule with an id, valid or not.
pub(super) fn read_all<'a>(top: &Table<'a>, units: Units) -> IndexMap<Id, Written<'a>> {
    let with_id = |(name, value): (&str, Value<'a>)| match name.parse() {
        Ok(id) => Some((id, read(&value, units))),
        Err(bad_id) => value.refuse(bad_id),
    };
    let pairs = top.optional("schedules", Value::pairs);
    pairs.into_iter().flatten().filter_map(with_id).collect()
}

impl Schedule {
    /// Reads a list of steps, written as in the house file. An error is the first mistake.
    pub fn parse(steps: &str, units: Units) -> Result<Self, String> {
        let text = format!("steps = {steps}");
        let build = |top: &Table| top.get("steps").map(|it| read(&it, units).schedule);
        let schedule = reader::read(&text, "".as_ref(), &Overrides::default(), &[], build);
        (schedule.map_err(|errors| errors.first())?).ok_or_else(|| "there are no steps".into())
    }
}

fn read<'a>(value: &Value<'a>, units: Units) -> Written<'a> {
    let items = match value.as_list() {
        Some(_) => value.one_or_more(),
        None => value.expected(format!("a list of steps such as {EXAMPLE}")),
    };
    let (mut steps, mut settings) = (Vec::new(), Vec::new());
    let mut taken = HashSet::new();
    for item in items.into_iter().flatten() {
        let Some((step, setting)) = item.table(|table| {
            let (step, setting) = step(table, units)?;
            if let Some(day) = step.days.iter().find(|day| !taken.insert((**day, step.at))) {
                table.refuse("at", clash(*day, step.at));
            }
            Some((step, setting))
        }) else {
            continue;
        };
        if !settings.iter().any(|(sets, _)| *sets == step.sets) {
            settings.push((step.sets.clone(), setting));
        }
        steps.push(step);
    }
    steps.sort_by_key(|step: &Step| step.at);
    Written {
        schedule: Schedule { steps },
        settings,
    }
}

pub(super) fn clash(day: Weekday, at: Time) -> String {
    let alias = match at == Time::midnight() {
        true => format!(", which is also 24:00 on {:?}", day.previous()),
        false => String::new(),
    };
    let time = at.strftime("%H:%M");
    format!("{day:?} already has a step at {time}{alias}; remove one")
}

/// Reads a step, and returns it with the value of its target or preset, for later mistakes.
fn step<'a>(table: &Table<'a>, units: Units) -> Option<(Step, Value<'a>)> {
    let days = when::days_of(table);
    let at = table.required("at", r#""06:30""#, when::time);
    let (sets, setting) = match (table.get("target"), table.get("preset")) {
        (Some(target), None) => (StepSetting::Target(presets::aim(&target, units)?), target),
        (None, Some(preset)) => (StepSetting::Preset(preset.id()?), preset),
        (Some(_), Some(preset)) => {
            return preset.refuse("a step sets a `target` or a `preset`, not both");
        }
        (None, None) => {
            table.refuse("target", "a step needs a `target` or a `preset`");
            return None;
        }
    };
    let (days, at) = at?.on(days?);
    Some((Step { days, at, sets }, setting))
}
