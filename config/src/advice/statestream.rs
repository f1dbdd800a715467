//! Advice on Home Assistant's entities.

use super::about;
use crate::{Config, Id, Units};

pub(super) fn concerns(config: &Config) -> impl Iterator<Item = String> {
    let sensors = &config.statestream.sensors;
    let is_a_limit = |id: &Id| {
        let mut limits = config.rooms.values().flat_map(|room| &room.limits);
        limits.any(|limit| limit.sensor == *id)
    };
    let concerns = [
        about(
            "sensor",
            sensors,
            |_, sensor| config.units == Units::Fahrenheit && sensor.unit.is_none(),
            "in a °F house, nothing is read until the unit is known; write `unit = \"F\"` or \
             `\"C\"`, or set `publish_attributes: true` in Home Assistant's `mqtt_statestream`",
        ),
        about(
            "sensor",
            sensors,
            |id, sensor| !sensor.expires && is_a_limit(id),
            "a limit trusts the last value until Home Assistant calls it `unavailable`, which some \
             integrations never do; set a `timeout`",
        ),
    ];
    concerns.into_iter().flatten()
}
