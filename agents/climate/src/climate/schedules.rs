//! Users' edits of schedules, which stand in place of the house file's.

use hearth_config::{Direction, Id, Room, Schedule, StepSetting, Units};

use super::Climate;
use crate::{
    Refusal,
    schedule_edit::{SavedSchedule, ScheduleEdit},
    user_settings::{check_bounds, find_preset},
};

impl Climate {
    /// Replaces a schedule in [`house`](Self::house) or, with `None`, goes back to the file's.
    /// Returns whether that changed anything that must be saved.
    pub fn edit_schedule(&mut self, id: &Id, mut new: Option<Schedule>) -> Result<bool, Refusal> {
        let present = self.house.schedules.get(id).map(SavedSchedule::from);
        let present = present.ok_or_else(|| Refusal(format!("there is no schedule {id}")))?;
        let rooms = self.house.rooms.values();
        for room in rooms.filter(|it| it.schedule.as_ref() == Some(id)) {
            let mut steps = new.iter_mut().flat_map(|it| &mut it.steps);
            let checked = steps.try_for_each(|it| check(&mut it.sets, room, self.house.units));
            checked.map_err(|cause| Refusal(format!("for {}, {cause}", room.name)))?;
        }
        let edit = self.schedule_edits.remove(id);
        let file = edit.map_or_else(|| present.clone(), |it| it.file);
        let steps = new.as_ref().map_or_else(|| file.clone(), Into::into);
        let is_change = steps != present;
        self.house.schedules.insert(id.clone(), (&steps).into());
        if steps != file {
            (self.schedule_edits).insert(id.clone(), ScheduleEdit { steps, file });
        }
        if is_change {
            self.configure_settings();
            self.follow_schedules();
        }
        Ok(is_change)
    }

    pub fn is_edited(&self, schedule: &Id) -> bool {
        self.schedule_edits.contains_key(schedule)
    }

    /// For a house that is fresh from its file. An edit outlasts its schedule's absence, so that a
    /// typo loses nothing.
    pub(super) fn apply_schedule_edits(&mut self) {
        self.schedule_edits.retain(|id, edit| {
            let Some(schedule) = self.house.schedules.get_mut(id) else {
                return true;
            };
            let stands = edit.file == SavedSchedule::from(&*schedule);
            if stands {
                *schedule = (&edit.steps).into();
            }
            stands
        });
    }
}

/// A preset's name is put as the room spells it.
fn check(sets: &mut StepSetting, room: &Room, units: Units) -> Result<(), Refusal> {
    match sets {
        StepSetting::Preset(name) => find_preset(name.as_str(), room).map(|known| *name = known),
        StepSetting::Target(aim) => (Direction::BOTH.into_iter())
            .filter(|it| room.equipment.can(*it))
            .filter_map(|it| aim.towards(it, room.usual_direction()))
            .try_for_each(|target| check_bounds("the target", target, room, units)),
    }
}
