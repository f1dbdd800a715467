//! Probes that will not be found, and relays that will not fail safe.

use std::collections::HashSet;

use super::about;
use crate::{
    Config, Contact, House, Id, Load, Output, Probe, Sensor, SensorSource, WiredRelay, WiredSensor,
};

/// Where `dtoverlay=w1-gpio` puts the bus by default.
const ONE_WIRE_PIN: u32 = 4;
const ON_ONE_WIRE: &str = "GPIO 4 is the 1-Wire bus of a `ds18b20`, unless `config.txt` moves that \
                           with `gpiopin`; use another pin";
const WHOLE_ID: &str = "28-0316a2795cff";

pub(super) fn concerns(house: &Config) -> [Option<String>; 4] {
    let has_probe = house.sensors.values().any(|it| probe_id(it).is_some());
    let takes_the_bus = |pin| has_probe && pin == ONE_WIRE_PIN;
    let helpers = valves_fans_and_pumps(house);
    [
        about(
            "sensor",
            &house.sensors,
            |_, sensor| probe_id(sensor).is_some_and(|id| id.len() != WHOLE_ID.len()),
            "a real probe's `id` has 12 digits after `28-`; `hearth scan` prints it",
        ),
        about(
            "relay",
            &house.relays,
            |_, relay| {
                matches!(relay.output, Output::Wired(WiredRelay::Gpio { chip: None, pin })
                    if takes_the_bus(pin))
            },
            ON_ONE_WIRE,
        ),
        about(
            "contact",
            &house.contacts,
            |_, contact| matches!(contact, Contact::Wired(it) if takes_the_bus(it.pin)),
            ON_ONE_WIRE,
        ),
        about(
            "relay",
            &house.relays,
            |id, relay| {
                let burns = matches!(relay.load, Load::Furnace | Load::Boiler);
                matches!(&relay.output, Output::Network(it) if it.lease.is_none())
                    && (burns || helpers.contains(id))
                    && !house.boilers.contains_key(id)
            },
            "with no `lease`, a burner, valve, fan or pump stays as it is when the Pi or the \
             network fails; wire it, or use a `shelly` or `tasmota` relay with a lease",
        ),
    ]
}

fn probe_id(sensor: &Sensor) -> Option<&str> {
    match &sensor.source {
        SensorSource::Wired(WiredSensor {
            probe: Probe::Ds18b20 { id },
            ..
        }) => Some(id),
        _ => None,
    }
}

fn valves_fans_and_pumps(house: &House) -> HashSet<&Id> {
    let rooms = house.rooms.values();
    rooms
        .flat_map(|room| room.equipment.accessories().chain(&room.valve))
        .collect()
}
