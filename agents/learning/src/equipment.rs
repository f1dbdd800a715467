//! What the house file says about a room's emitters and their pulses.

use std::time::Duration;

use hearth_config::{Direction, House, Load, PerDirection, Relay, Room};

use super::{
    HOUR,
    model::Loads,
    pulses::{Pulses, StartBudget},
};

fn first_stage<'a>(room: &Room, house: &'a House, direction: Direction) -> Option<&'a Relay> {
    house
        .relays
        .get(&room.equipment.stages[direction].first()?.relay)
}

fn valve<'a>(room: &Room, house: &'a House) -> Option<&'a Relay> {
    house.relays.get(room.valve.as_ref()?)
}

/// The kind of emitter that heats or cools the room: behind a valve the radiator or the floor,
/// behind a damper the plant's air.
pub fn loads(room: &Room, house: &House) -> Loads {
    PerDirection::from_fn(|direction| {
        let stage = first_stage(room, house, direction)?.load;
        let is_ducted = room.equipment.fan.is_some() || stage == Load::Furnace;
        let valve = valve(room, house).filter(|_| !is_ducted);
        Some(valve.map_or(stage, |valve| valve.load))
    })
}

pub fn pulses(room: &Room, house: &House, direction: Direction) -> Option<Pulses> {
    let (stage, valve) = (first_stage(room, house, direction)?, valve(room, house));
    let plant = room.plant.as_ref().and_then(|id| house.plants.get(id));
    let travel = plant.map_or(Duration::ZERO, |plant| plant.valve_time);
    let on = valve.map_or(stage.min_on, |valve| {
        stage.min_on.max(valve.min_on.saturating_sub(travel))
    });
    let off = valve.map_or(stage.min_off, |valve| {
        stage.min_off.max(valve.min_off + travel)
    });
    let shortest = (on.div_duration_f64(HOUR), off.div_duration_f64(HOUR));
    Some(Pulses::new(
        StartBudget::of(valve.unwrap_or(stage).load),
        shortest,
    ))
}
