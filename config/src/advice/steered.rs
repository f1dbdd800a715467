//! What thermostats and boilers do without Hearth.

use super::about;
use crate::{BoilerDevice, Config, Id, Load};

/// In °C, the most that a heated floor takes.
const FLOOR_FLOW: u8 = 55;

type Test = fn(&BoilerDevice) -> bool;

const WITHOUT_HEARTH: [(Test, &str); 3] = [
    (
        |it| matches!(it, BoilerDevice::Otgw { .. }),
        "a minute after Hearth stops or dies, the gateway hands control back to the wall \
         thermostat; with none, there is no heat",
    ),
    (
        |it| matches!(it, BoilerDevice::EmsEsp { .. }),
        "about five minutes after Hearth stops or dies, the boiler returns to the flow temperature \
         on its panel and may run unattended; set the panel no higher than `max_flow`",
    ),
    (
        |it| matches!(it, BoilerDevice::Mqtt(_)),
        "if Hearth dies, the boiler keeps its last flow temperature for good; give the device a \
         watchdog that ends the heat when `flow_topic` has been silent for two minutes",
    ),
];

pub(super) fn concerns(house: &Config) -> impl Iterator<Item = String> {
    let boilers = WITHOUT_HEARTH
        .map(|(test, text)| about("boiler", &house.boilers, |_, it| test(&it.device), text));
    let thermostats = [
        about(
            "thermostat",
            &house.thermostats,
            |_, it| it.room.is_none(),
            "no room lists it in `thermostats`, so it is left alone",
        ),
        about(
            "thermostat",
            &house.thermostats,
            |_, it| it.room.is_some() && !it.can_answer(),
            "it cannot answer, so Hearth trusts that it obeys",
        ),
        about(
            "thermostat",
            &house.thermostats,
            |_, it| it.has_modes() && it.room.as_ref().is_some_and(|room| needs_flow(room, house)),
            "its plant has no `bypass`, and takes it for an open valve whenever it calls; a mini-split is none",
        ),
        about(
            "room",
            &house.rooms,
            |id, room| {
                let is_floor = |it| {
                    house
                        .relays
                        .get(it)
                        .is_some_and(|it| it.load == Load::Underfloor)
                };
                let mut boilers = house.boilers_in(&room.equipment);
                house.valves_of(id).any(is_floor) && boilers.any(|(_, it)| it.max_flow > FLOOR_FLOW)
            },
            "its floor can get water that is too hot for it; lower the boiler's `max_flow`, unless the floor has a mixing valve",
        ),
    ];
    boilers.into_iter().chain(thermostats).flatten()
}

fn needs_flow(room: &Id, house: &Config) -> bool {
    let plant = house.rooms.get(room).and_then(|it| it.plant.as_ref());
    plant.is_some_and(|it| !house.bypassed_plants.contains(it))
}
