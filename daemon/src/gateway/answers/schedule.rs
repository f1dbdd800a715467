//! A schedule: as a room's week, and as it is written.

use hearth_config::{Aim, Direction, Id, StepSetting, Units};
use serde::Serialize;
use serde_json::Number;

use super::{find, number};
use crate::gateway::{Context, text::day_name};

#[derive(Debug, Serialize)]
pub(crate) struct Schedule {
    id: Option<Id>,
    /// A user's edit stands in place of the house file's steps.
    edited: bool,
    rooms: Vec<Id>,
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize)]
struct Step {
    at: String,
    cool: Option<Number>,
    day: &'static str,
    heat: Option<Number>,
    preset: Option<Id>,
    target: Option<Target>,
}

/// A step as the house file has it, and as a schedule's `set` topic takes it.
#[derive(Debug, Serialize)]
pub(crate) struct WrittenStep {
    days: Vec<&'static str>,
    at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Target>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<Id>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
enum Target {
    One(Option<Number>),
    Both([Option<Number>; 2]),
}

impl Target {
    fn of(sets: &StepSetting, units: Units) -> Option<Self> {
        let degrees = |target| number(units.number(target));
        match *sets {
            StepSetting::Target(Aim::One(target)) => Some(Self::One(degrees(target))),
            StepSetting::Target(Aim::Both { heat, cool }) => {
                Some(Self::Both([heat, cool].map(degrees)))
            }
            StepSetting::Preset(_) => None,
        }
    }
}

impl WrittenStep {
    pub(in crate::gateway) fn all(cx: &Context, schedule: &Id) -> Vec<Self> {
        let climate = cx.climate();
        let steps = climate.house().schedules.get(schedule).into_iter();
        let written = |step: &hearth_config::Step| Self {
            days: step.days.iter().copied().map(day_name).collect(),
            at: step.at.strftime("%H:%M").to_string(),
            target: Target::of(&step.sets, cx.config.units),
            preset: match &step.sets {
                StepSetting::Preset(name) => Some(name.clone()),
                StepSetting::Target(_) => None,
            },
        };
        steps.flat_map(|it| &it.steps).map(written).collect()
    }
}

impl Schedule {
    pub(in crate::gateway) fn of(cx: &Context, room: &str) -> Result<Self, String> {
        let climate = cx.climate();
        let house = climate.house();
        let (_, room) = find("room", room, &house.rooms)?;
        let id = room.schedule.clone();
        let schedule = id.as_ref().and_then(|id| house.schedules.get(id));
        let mut week: [Vec<_>; 7] = Default::default();
        for step in schedule.iter().flat_map(|it| &it.steps) {
            let (aim, preset) = match &step.sets {
                StepSetting::Target(aim) => (Some(aim), None),
                StepSetting::Preset(name) => (room.presets.get(name), Some(name)),
            };
            let target = |direction| {
                let aim = aim.filter(|_| room.equipment.can(direction))?;
                let target = aim.towards(direction, room.usual_direction())?;
                number(house.units.number(target))
            };
            for day in &step.days {
                week[usize::from(day.to_monday_zero_offset().unsigned_abs())].push(Step {
                    day: day_name(*day),
                    at: step.at.strftime("%H:%M").to_string(),
                    heat: target(Direction::Heat),
                    cool: target(Direction::Cool),
                    preset: preset.cloned(),
                    target: Target::of(&step.sets, house.units),
                });
            }
        }
        let rooms = (house.rooms.iter()).filter(|(_, room)| id.is_some() && room.schedule == id);
        Ok(Self {
            edited: id.as_ref().is_some_and(|id| climate.is_edited(id)),
            rooms: rooms.map(|(id, _)| id.clone()).collect(),
            steps: week.concat(),
            id,
        })
    }
}
