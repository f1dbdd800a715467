//! Any thermostat, with its topics spelled out in the house file.

use hearth_config::{MqttThermostat, ThermostatReport, ThermostatSetting};
use serde_json::Value;

use super::{Device, Heard, Junk, Thermostat, esphome, mqtt, payload};

const SETPOINTS: [&str; 5] = [
    "target",
    "setpoint",
    "target_temperature",
    "occupied_heating_setpoint",
    "current_heating_setpoint",
];
const TEMPERATURES: [&str; 3] = ["current_temperature", "local_temperature", "temperature"];

impl Device<ThermostatReport> for &MqttThermostat {
    fn topics(&self) -> Vec<String> {
        mqtt::distinct([self.state_topic.clone(), self.availability_topic.clone()])
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<ThermostatReport> {
        let filters = [self.state_topic.as_ref(), self.availability_topic.as_ref()];
        mqtt::read(filters, topic, message, || report(self, message))
    }
}

impl Thermostat for &MqttThermostat {
    fn command(
        &self,
        setting: ThermostatSetting,
        known: Option<ThermostatSetting>,
    ) -> Vec<(String, String)> {
        let (mode, target) = (self.mode_topic.clone(), self.target_topic.clone());
        esphome::mode_and_target(mode, target, self.unit, setting, known)
    }

    fn command_topics(&self) -> Vec<String> {
        let mode = self.mode_topic.iter().cloned();
        mode.chain([self.target_topic.clone()]).collect()
    }
}

/// A bare number is the setpoint.
fn report(thermostat: &MqttThermostat, message: &Value) -> Result<Option<ThermostatReport>, Junk> {
    let mut report = ThermostatReport::default();
    if !message.is_object() {
        report.setpoint = payload::temperature(message, thermostat.unit)?;
        return Ok(Some(report));
    }
    let temperature = |written: &Option<String>, usual: &[&str]| {
        let value = match written {
            Some(path) => payload::find(message, path),
            None => usual.iter().find_map(|key| message.get(key)),
        };
        value.map_or(Ok(None), |it| payload::temperature(it, thermostat.unit))
    };
    report.setpoint = temperature(&thermostat.setpoint_field, &SETPOINTS)?;
    report.temperature = temperature(&thermostat.temperature_field, &TEMPERATURES)
        .ok()
        .flatten();
    let mode = message
        .get("mode")
        .filter(|_| thermostat.mode_topic.is_some());
    report.direction = mode.map(payload::direction);
    Ok(Some(report))
}
