//! The entities of a modulating boiler.

use hearth_climate::{Owner, readable_name};
use hearth_config::{Boiler, BoilerDevice, Config, Equipment, House, Id};
use serde_json::json;

use super::{boiler_id, describe, template, topics};
use crate::gateway::Publication;

/// Each boiler's sensors read its place in its owner's state.
pub(in crate::gateway::publisher) fn boiler_configs(
    house: &Config,
    owner: &Owner,
    equipment: &Equipment,
) -> Vec<Publication> {
    let state_topic = match owner {
        Owner::Room(id) => topics::state_topic(house, id.as_str()),
        Owner::Plant(id) => topics::plant_state_topic(house, id.as_str()),
    };
    let boilers = house.boilers_in(equipment).enumerate();
    Vec::from_iter(boilers.map(|(place, it)| boiler_config(house, it, &state_topic, place)))
}

fn boiler_config(
    house: &House,
    (id, boiler): (&Id, &Boiler),
    state_topic: &str,
    place: usize,
) -> Publication {
    let device = boiler_id(house, id);
    // The retained state may be from before the boiler was added.
    let value = |key| {
        let is_listed = format!("value_json.get('boilers', []) | count > {place}");
        format!("value_json.boilers[{place}].{key} if {is_listed} else None")
    };
    let thermometer = |key, name| {
        json!({
            "platform": "sensor",
            "unique_id": format!("{device}_{key}"),
            "name": name,
            "device_class": "temperature",
            "state_class": "measurement",
            "unit_of_measurement": house.units.symbol(),
            "suggested_display_precision": 0,
            "state_topic": state_topic,
            "value_template": template(&value(key), "None"),
        })
    };
    let flame = format!("{{true: 'ON', false: 'OFF'}}.get({})", value("flame"));
    let mut components = json!({
        "setpoint": thermometer("setpoint", "Flow setpoint"),
        "flow": thermometer("flow", "Flow temperature"),
        "flame": {
            "platform": "binary_sensor",
            "unique_id": format!("{device}_flame"),
            "name": "Flame",
            "icon": "mdi:fire",
            "state_topic": state_topic,
            "value_template": template(&flame, "None"),
        },
    });
    // These would never have a value.
    if let BoilerDevice::Mqtt(it) = &boiler.device {
        components["flow"]["enabled_by_default"] = false.into();
        components["flame"]["enabled_by_default"] = it.flame_topic.is_some().into();
    }
    describe(house, &device, &readable_name(id), "Boiler", components)
}
