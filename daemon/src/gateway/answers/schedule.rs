//! A room's week, step by step.

use hearth_config::{Direction, House, Id, StepSetting};
use serde::Serialize;
use serde_json::Number;

use super::{find, number};
use crate::gateway::text::day_name;

#[derive(Debug, Serialize)]
pub(crate) struct Schedule {
    id: Option<Id>,
    steps: Vec<Step>,
}

#[derive(Debug, Clone, Serialize)]
struct Step {
    at: String,
    cool: Option<Number>,
    day: &'static str,
    heat: Option<Number>,
    preset: Option<Id>,
}

impl Schedule {
    pub fn of(house: &House, room: &str) -> Result<Self, String> {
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
                });
            }
        }
        let steps = week.concat();
        Ok(Self { id, steps })
    }
}
