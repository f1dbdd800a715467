//! An air conditioner behind a Tasmota infrared blaster. The unit never answers.

use hearth_config::{Direction, TasmotaIr, ThermostatReport, ThermostatSetting, Units};
use serde_json::{Value, json};

use super::{Device, Heard, Relay, Thermostat, payload, tasmota};

impl Device<ThermostatReport> for &TasmotaIr {
    fn topics(&self) -> Vec<String> {
        let [received, answers] = ["tele", "stat"].map(|it| format!("{it}/{}/RESULT", self.device));
        vec![received, answers, tasmota::will(&self.device)]
    }

    /// What the blaster's receiver, if it has one, hears of the unit's handset; and whether the
    /// blaster took the last command, which it answers with text if it did not.
    fn read(&self, topic: &str, message: &Value) -> Heard<ThermostatReport> {
        tasmota::read(&self.topics(), topic, message, |_| {
            let mut report = ThermostatReport::default();
            if let Some(answer) = message.get("IRHVAC") {
                report.is_manual = Some(answer.is_object());
                return Ok(Some(report));
            }
            let state = &message["IrReceived"]["IRHVAC"];
            if payload::word(&state["Vendor"]) != Some(self.vendor.to_lowercase()) {
                return Ok(None);
            }
            let is_on = payload::switch(&state["Power"])?;
            let direction = payload::direction(&state["Mode"]).filter(|_| is_on);
            let is_celsius = payload::switch(&state["Celsius"]).unwrap_or(true);
            let unit = if is_celsius {
                Units::Celsius
            } else {
                Units::Fahrenheit
            };
            // Drying and the fan are the handset's business.
            report.direction = (direction.is_some() || !is_on).then_some(direction);
            report.setpoint = payload::temperature(&state["Temp"], unit)?;
            Ok(Some(report))
        })
    }
}

impl Thermostat for &TasmotaIr {
    /// `SendStore` keeps a protocol that toggles the power from switching the unit off again.
    fn command(
        &self,
        setting: ThermostatSetting,
        _: Option<ThermostatSetting>,
    ) -> Vec<(String, String)> {
        let (power, mode) = match setting.direction {
            Some(Direction::Heat) => ("On", "Heat"),
            Some(Direction::Cool) => ("On", "Cool"),
            None => ("Off", "Off"),
        };
        let state = json!({
            "Vendor": self.vendor,
            "Power": power,
            "Mode": mode,
            "Temp": setting.setpoint.celsius(),
            "Celsius": "On",
            "FanSpeed": "Auto",
            "StateMode": "SendStore",
        });
        vec![(format!("cmnd/{}/IRhvac", self.device), state.to_string())]
    }

    fn command_topics(&self) -> Vec<String> {
        tasmota::Switch(&self.device, 1).command_topics()
    }
}
