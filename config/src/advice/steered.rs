//! What thermostats and boilers do without Hearth.

use super::about;
use crate::{BoilerDevice, Config};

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
    ];
    boilers.into_iter().chain(thermostats).flatten()
}
