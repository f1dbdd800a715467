//! Loads that the meter's limit cannot hold back, or would hold back for good.

use std::collections::HashSet;

use super::about;
use crate::{Config, Id, Load, Relay};

pub(super) fn concerns(house: &Config) -> Vec<String> {
    let Some(meter) = &house.meter else {
        return Vec::new();
    };
    let of_rooms = house.rooms.values().map(|room| &room.equipment);
    let equipment = of_rooms.chain(house.plants.values().map(|plant| &plant.equipment));
    let stages: HashSet<_> = equipment.flat_map(|it| it.stage_relays()).collect();
    let about_stages = |applies: &dyn Fn(&Id, &Relay) -> bool, concern| {
        let applies = |id: &Id, relay: &Relay| stages.contains(id) && applies(id, relay);
        about("relay", &house.relays, applies, concern)
    };
    let may_burn_fuel = |id: &Id, relay: &Relay| match relay.load {
        Load::Boiler | Load::Furnace => true,
        Load::Radiator => house.thermostat_behind(id).is_some(),
        _ => false,
    };
    // A minimum run may lie half in one window and half in the next.
    let overfills_a_window = |id: &Id, relay: &Relay| {
        (relay.min_on / 2).min(meter.window) * house.electric_watts(id) > meter.window * meter.limit
    };
    let has_no_load = stages.iter().all(|id| house.electric_watts(id) == 0);
    let unmetered = about_stages(
        &|id, relay| {
            relay.power == 0 && house.fuel_price(id).is_none() && !may_burn_fuel(id, relay)
        },
        "with no `power` it is never held back for the meter's `limit`; give its watts if it is \
         electric",
    );
    [
        unmetered.or_else(|| {
            has_no_load.then(|| {
                "no electric stage has a `power`, so nothing is held back for the meter's `limit`"
                    .into()
            })
        }),
        about_stages(
            &|id, relay| house.electric_watts(id) > 0 && may_burn_fuel(id, relay),
            "its `power` counts as electricity under the meter's `limit`; if it burns fuel, give \
             it a `fuel_price` or no `power`",
        ),
        about_stages(
            &overfills_a_window,
            "one minimum run takes the house past the meter's `limit`, so it runs only against \
             frost; shorten `min_on`, or raise the limit",
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}
