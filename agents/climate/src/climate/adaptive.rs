//! For adaptive rooms: the coming targets, weather and prices, and saving the learned models.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Config, Control, Id, PerDirection};
use hearth_learning::{Flex, Horizon};

use super::{Climate, Timer};
use crate::{
    HoldKind, Outlook, PriceSlot, Weather,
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
            if let Some(memory) = room.agent.tank_memory() {
                is_new |= self.tanks.insert(id.clone(), memory.clone()) != Some(memory);
            }
            if let Some(curve) = room.agent.curve() {
                is_new |= self.curves.insert(id.clone(), curve) != Some(curve);
            }
        }
        is_new
    }

    /// Has adaptive rooms plan again, with the forecast and the prices as they now are.
    pub(super) fn renew_outlooks(&mut self) {
        for (index, (id, room)) in self.house.rooms.iter().enumerate() {
            if let Some(state) = self
                .rooms
                .get_mut(id)
                .filter(|_| room.control == Control::Adaptive)
            {
                state.setpoint = None;
                self.unsettled.insert(index);
            }
        }
    }

    pub(super) fn schedule_model_save(&mut self) {
        let mut rooms = self.house.rooms.values();
        if rooms.any(|room| room.control == Control::Adaptive)
            || !self.house.boilers.is_empty()
            || !self.house.tanks.is_empty()
        {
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

/// The forecast from now on, in the model's terms.
pub(super) fn forecast(all: &[Weather], clock: &Clock, now: Time) -> Vec<hearth_learning::Weather> {
    let wall = clock.wall(now);
    let later = all.iter().copied().filter(|it| it.at > wall);
    (Weather::interpolate(all, wall).into_iter().chain(later))
        .map(|it| hearth_learning::Weather::new(clock.when(it.at, now), it.celsius, it.sun))
        .collect()
}

/// The room's band and its prices. Someone who asks for a boost wants that very temperature.
pub(super) fn flex(
    id: &Id,
    house: &Config,
    outlook: &Outlook,
    prices: &[PriceSlot],
    clock: &Clock,
    now: Time,
) -> Option<Flex> {
    let (band, room) = (house.flex.get(id)?, house.rooms.get(id)?);
    if outlook.holds.iter().any(|it| it.kind == HoldKind::Boost) {
        return None;
    }
    let slot = |it: &PriceSlot| (clock.when(it.start, now)..clock.when(it.end, now), it.price);
    let lowest = (room.frost).map_or(room.min_target, |frost| frost.max(room.min_target));
    let flex = Flex::new(band.under, band.over, prices.iter().map(slot).collect());
    let is_priced = PerDirection::from_fn(|direction| house.follows_tariff(room, direction));
    Some(flex.within(lowest..=room.max_target).only(is_priced))
}
