//! For adaptive rooms: the horizon of coming targets, and saving the learned models.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Control, PerDirection};
use hearth_learning::Horizon;

use super::{Climate, Timer};
use crate::{
    clock::Clock,
    user_settings::{Programme, UserSettings, above_frost},
};

const SAVE_EVERY: Duration = Duration::from_secs(3600);
const DAY: Duration = Duration::from_secs(24 * 3600);
const MOST_CHANGES: usize = 64;

impl Climate {
    /// Copies each room's model to where `memory` reads it, and returns whether any has changed.
    pub(super) fn copy_models(&mut self) -> bool {
        let mut is_new = false;
        for (id, room) in &self.rooms {
            if let Some(saved_model) = room.agent.saved_model() {
                is_new |= self.models.insert(id.clone(), saved_model.clone()) != Some(saved_model);
            }
            if let Some(curve) = room.agent.curve() {
                is_new |= self.curves.insert(id.clone(), curve) != Some(curve);
            }
        }
        is_new
    }

    pub(super) fn schedule_model_save(&mut self) {
        let mut rooms = self.house.rooms.values();
        if rooms.any(|room| room.control == Control::Adaptive) || !self.house.boilers.is_empty() {
            self.timers
                .advance_to(Timer::SaveModels, Some(self.now + SAVE_EVERY));
        }
    }
}

/// The coming targets. It is rebuilt only at a change, so it reaches a day past the first change.
pub(super) fn horizon(
    settings: &UserSettings,
    programme: Programme<'_>,
    clock: &Clock,
    now: Time,
) -> Horizon {
    let changes = std::iter::successors(Some(clock.wall(now)), |&at| {
        settings.next_change(programme, at)
    });
    let mut horizon = Horizon::default();
    for at in changes.take(MOST_CHANGES) {
        let (from, setpoint) = (clock.when(at, now), settings.setpoint(programme, at));
        let first_change = horizon.0.get(1);
        if first_change.is_some_and(|(first, _)| from > *first + DAY) {
            break;
        }
        let target = |direction| {
            Some(above_frost(
                setpoint.towards(direction)?,
                programme.room.frost,
            ))
        };
        horizon.0.push((from, PerDirection::from_fn(target)));
    }
    horizon
}
