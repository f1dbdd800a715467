//! Advice on `[tanks]`.

use super::about;
use crate::{Config, Id, Tank};

pub(super) fn concerns(house: &Config) -> impl Iterator<Item = String> {
    let rooms = || house.rooms_without_tanks().map(|(_, room)| room);
    let shares_sensor = |_: &Id, tank: &Tank| {
        rooms().any(|room| room.sensors.iter().any(|it| tank.sensors.contains(it)))
    };
    let heats_rooms = |id: &Id, _: &Tank| {
        let own = house.rooms.get(id).filter(|it| it.valve.is_some());
        let plant = own.and_then(|it| it.plant.as_ref());
        let mut served = (house.rooms_without_tanks()).filter(|(_, it)| it.plant.as_ref() == plant);
        plant.is_some() && served.any(|(id, _)| house.valves_of(id).next().is_none())
    };
    let concerns = [
        scalding(house),
        about(
            "tank",
            &house.tanks,
            shares_sensor,
            "a room has the same `sensor`; if that is not in the water, Hearth never stops the heat",
        ),
        about(
            "tank",
            &house.tanks,
            heats_rooms,
            "a room on its plant has no `valve`, so it is heated whenever the tank is",
        ),
    ];
    concerns.into_iter().flatten()
}

fn scalding(house: &Config) -> Option<String> {
    let passes_target = |id: &Id, tank: &Tank| {
        let target = house.rooms.get(id).map(|it| it.target);
        let stores_heat = house.tariff.is_some() && tank.heater.is_some();
        !tank.has_written_max && (stores_heat || tank.legionella.map(|it| it.temperature) > target)
    };
    about(
        "tank",
        &house.tanks,
        passes_target,
        "a legionella cycle or cheap power takes the water past its `target`, where it scalds in \
         seconds; fit a mixing valve, and write `max_target` to say how hot it may get",
    )
}
