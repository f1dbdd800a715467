//! A room's week, step by step.

use hearth_config::{Direction, StepSetting};
use serde_json::json;

use super::find;
use crate::gateway::{Gateway, topics::number};

const DAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

impl Gateway {
    pub(in crate::gateway) fn describe_schedule(&self, room: &str) -> Result<String, String> {
        let house = self.house();
        let (_, room) = find("room", room, &house.rooms)?;
        let schedule = room
            .schedule
            .as_ref()
            .and_then(|id| house.schedules.get(id));
        let mut week = DAYS.map(|_| Vec::new());
        for step in schedule.iter().flat_map(|it| &it.steps) {
            let (aim, preset) = match &step.sets {
                StepSetting::Target(aim) => (Some(aim), None),
                StepSetting::Preset(name) => (room.presets.get(name), Some(name)),
            };
            let target = |way| {
                let aim = aim.filter(|_| room.equipment.can(way))?;
                let target = aim.towards(way, room.usual_direction())?;
                number(house.units.number(target))
            };
            for day in &step.days {
                let day = usize::from(day.to_monday_zero_offset().unsigned_abs());
                week[day].push(json!({
                    "day": DAYS[day],
                    "at": step.at.strftime("%H:%M").to_string(),
                    "heat": target(Direction::Heat),
                    "cool": target(Direction::Cool),
                    "preset": preset,
                }));
            }
        }
        Ok(json!({ "id": room.schedule, "steps": week.concat() }).to_string())
    }
}
