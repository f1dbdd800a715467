//! An ESPHome climate. Each value has a topic of its own, in °C.

use hearth_config::{Direction, EsphomeClimate, ThermostatReport, ThermostatSetting, Units};
use serde_json::Value;

use super::{Device, Heard, Report, Thermostat, payload};

const STATES: [&str; 3] = [
    "mode/state",
    "target_temperature/state",
    "current_temperature/state",
];

impl Device<ThermostatReport> for &EsphomeClimate {
    fn topics(&self) -> Vec<String> {
        let states = STATES.map(|it| self.topic(it)).into_iter();
        states.chain([self.availability_topic()]).collect()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<ThermostatReport> {
        let [mode, target, current] = STATES.map(|it| self.topic(it) == topic);
        let mut report = ThermostatReport::default();
        if message == "" {
            return Ok(None);
        } else if topic == self.availability_topic() {
            return Ok(Some(Report::Online(payload::online(message)?)));
        } else if mode {
            report.direction = Some(payload::direction(message));
        } else if target {
            report.setpoint = payload::temperature(message, Units::Celsius)?;
        } else if current {
            report.temperature = payload::temperature(message, Units::Celsius)?;
        }
        Ok((mode || target || current).then_some(Report::Value(report)))
    }
}

impl Thermostat for &EsphomeClimate {
    fn command(
        &self,
        setting: ThermostatSetting,
        known: Option<ThermostatSetting>,
    ) -> Vec<(String, String)> {
        let topics = ["mode/command", "target_temperature/command"].map(|it| self.topic(it));
        let [mode, target] = topics;
        mode_and_target(Some(mode), target, Units::Celsius, setting, known)
    }

    fn command_topics(&self) -> Vec<String> {
        vec![format!("{}/climate/{}", self.device, self.climate)]
    }
}

/// The mode goes first, since some units keep a setpoint for each mode.
pub(super) fn mode_and_target(
    mode_topic: Option<String>,
    target_topic: String,
    unit: Units,
    setting: ThermostatSetting,
    known: Option<ThermostatSetting>,
) -> Vec<(String, String)> {
    let mode = match setting.direction {
        Some(Direction::Heat) => "heat",
        Some(Direction::Cool) => "cool",
        None => "off",
    };
    let is_new = known.is_none_or(|it| it.direction != setting.direction);
    let mode = mode_topic.filter(|_| is_new).map(|it| (it, mode.into()));
    let target = (setting.direction).map(|_| unit.number(setting.setpoint).to_string());
    (mode.into_iter().chain(target.map(|it| (target_topic, it)))).collect()
}
