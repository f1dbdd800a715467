//! The entities of a room or a tank.

use hearth_config::{Config, Id, Mode, Room, Tank, Units};
use serde_json::{Value, json};

use super::{Meter, attributes, describe, device_id, field, template, topics};
use crate::gateway::Publication;

/// Home Assistant limits a state to 255 characters. The whole reason is an attribute.
const SHORT_REASON: &str = "value_json.reason | truncate(255, true, '…', 0)";

/// `had_backup` says that Home Assistant may still have the room's `heat_source`.
pub(in crate::gateway::publisher) fn config(
    house: &Config,
    id: &Id,
    room: &Room,
    had_backup: bool,
    meter: Meter<'_>,
) -> Publication {
    let device = Device {
        id: device_id(house, id),
        state_topic: topics::state_topic(house, id.as_str()),
        set_topic: topics::set_topic(house, id.as_str()),
    };
    let mut components = json!({
        "reason": device.reason(),
        "problem": device.problem(),
    });
    let model = match house.tanks.get(id) {
        Some(tank) => {
            components["water_heater"] = device.water_heater(room, tank, house.units);
            "Tank"
        }
        None => {
            components["climate"] = device.climate(room, house.units);
            "Room"
        }
    };
    if room.equipment.has_backup() {
        components["heat_source"] = device.heat_source();
    } else if had_backup {
        // An entity that is just left out stays. An entity with only its platform is removed.
        components["heat_source"] = json!({ "platform": "select" });
    }
    meter.add_to(&mut components, house, &device.id);
    describe(house, &device.id, &room.name, model, components)
}

struct Device {
    id: String,
    state_topic: String,
    set_topic: String,
}

impl Device {
    fn climate(&self, room: &Room, units: Units) -> Value {
        let (unit, step) = match units {
            Units::Celsius => ("C", 0.5),
            Units::Fahrenheit => ("F", 1.0),
        };
        let modes: Vec<_> = Mode::ALL.into_iter().filter(|&m| room.allows(m)).collect();
        let mut climate = json!({
            "platform": "climate",
            "unique_id": self.unique_id("climate"),
            "name": null,
            "modes": modes,
            "temperature_unit": unit,
            "precision": 0.1,
            "temp_step": step,
            "min_temp": units.number(room.min_target),
            "max_temp": units.number(room.max_target),
        });
        for (name, key) in [
            ("action", "action"),
            ("current_temperature", "temperature"),
            ("current_humidity", "humidity"),
        ] {
            climate[format!("{name}_topic")] = json!(self.state_topic);
            climate[format!("{name}_template")] = field(key).into();
        }
        let mut settings = vec![("mode", "mode"), ("temperature", "target")];
        if room.allows(Mode::HeatCool) {
            settings.push(("temperature_low", "target_low"));
            settings.push(("temperature_high", "target_high"));
        }
        if !room.presets.is_empty() {
            climate["preset_modes"] = room.presets.keys().map(Id::as_str).collect();
            settings.push(("preset_mode", "preset"));
        }
        if room.equipment.fan.is_some() {
            climate["fan_modes"] = json!(["auto", "on"]);
            settings.push(("fan_mode", "fan_mode"));
        }
        for (name, key) in settings {
            let template = if key == "preset" { "value" } else { "state" };
            climate[format!("{name}_command_topic")] = self.command_topic(key).into();
            climate[format!("{name}_state_topic")] = json!(self.state_topic);
            climate[format!("{name}_{template}_template")] = field(key).into();
        }
        climate
    }

    /// Home Assistant has no plain `heat` for water, so the mode names the usual source.
    fn water_heater(&self, room: &Room, tank: &Tank, units: Units) -> Value {
        let heat = match tank.coil_source {
            Some(_) => "gas",
            None => "electric",
        };
        let mode = format!("'off' if value_json.mode == 'off' else '{heat}'");
        json!({
            "platform": "water_heater",
            "unique_id": self.unique_id("water_heater"),
            "name": null,
            "modes": ["off", heat],
            "mode_state_topic": self.state_topic,
            "mode_state_template": template(&mode, "None"),
            "mode_command_topic": self.command_topic("mode"),
            "mode_command_template": "{{ 'off' if value == 'off' else 'heat' }}",
            "power_command_topic": self.command_topic("mode"),
            "payload_on": "heat",
            "payload_off": "off",
            "current_temperature_topic": self.state_topic,
            "current_temperature_template": field("temperature"),
            "temperature_state_topic": self.state_topic,
            "temperature_state_template": field("target"),
            "temperature_command_topic": self.command_topic("target"),
            "temperature_unit": units.symbol().trim_start_matches('°'),
            "precision": 0.1,
            "min_temp": units.number(room.min_target),
            "max_temp": units.number(room.max_target),
            "json_attributes_topic": self.state_topic,
            "json_attributes_template":
                attributes(&["action", "bottom_temperature", "legionella_at", "heats"]),
        })
    }

    fn reason(&self) -> Value {
        json!({
            "platform": "sensor",
            "unique_id": self.unique_id("reason"),
            "name": "Reason",
            "icon": "mdi:comment-question-outline",
            "state_topic": self.state_topic,
            "value_template": template(SHORT_REASON, "None"),
            "json_attributes_topic": self.state_topic,
            "json_attributes_template": attributes(&["reason", "until"]),
        })
    }

    fn problem(&self) -> Value {
        json!({
            "platform": "binary_sensor",
            "unique_id": self.unique_id("problem"),
            "name": "Problem",
            "device_class": "problem",
            "state_topic": self.state_topic,
            "value_template": template("'ON' if value_json.alarms else 'OFF'", "None"),
            "json_attributes_topic": self.state_topic,
            "json_attributes_template": attributes(&["alarms"]),
        })
    }

    fn heat_source(&self) -> Value {
        json!({
            "platform": "select",
            "unique_id": self.unique_id("heat_source"),
            "name": "Heat source",
            "icon": "mdi:heating-coil",
            "options": ["auto", "backup"],
            "command_topic": self.command_topic("heat_source"),
            "state_topic": self.state_topic,
            "value_template": field("heat_source"),
        })
    }

    fn unique_id(&self, entity: &str) -> String {
        format!("{}_{entity}", self.id)
    }

    fn command_topic(&self, key: &str) -> String {
        format!("{}/{key}", self.set_topic)
    }
}
