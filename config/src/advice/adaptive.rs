//! Advice on `flex` and `fallback_duty = "learned"`.

use super::about;
use crate::{Config, Direction, Id, Room};

pub(super) fn concerns(config: &Config) -> [Option<String>; 2] {
    let has_no_prices = |id: &Id, room: &Room| {
        let is_priced = |direction| config.follows_tariff(room, direction);
        config.flex.contains_key(id) && !Direction::BOTH.into_iter().any(is_priced)
    };
    let has_no_model = |id: &Id, room: &Room| {
        config.learned_fallbacks.contains(id)
            && !config.has_thermostats(id)
            && !config.has_model(id, room)
    };
    let no_prices = match config.tariff {
        Some(_) => "`flex` does nothing, as a `fuel_price` is the same all day",
        None => "`flex` does nothing until there is a [tariff]",
    };
    [
        about("room", &config.rooms, has_no_prices, no_prices),
        about(
            "room",
            &config.rooms,
            has_no_model,
            "only an adaptive room that a relay switches has a model, so `fallback_duty = \
             \"learned\"` heats for 25% of the time",
        ),
    ]
}
