//! A thermostat behind Zigbee2MQTT. Its fields are named by its profile, or in the house file.

use hearth_config::{ThermostatReport, ThermostatSetting, Units, ZigbeeThermostat};
use serde_json::{Value, json};

use super::{Device, Heard, Junk, Thermostat, payload, zigbee};

impl Device<ThermostatReport> for &ZigbeeThermostat {
    fn topics(&self) -> Vec<String> {
        zigbee::topics(&self.device).into()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<ThermostatReport> {
        zigbee::read(&self.device, topic, message, || {
            report(self, message).map(Some)
        })
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        zigbee::battery_is_low(&self.device, topic, message)
    }
}

impl Thermostat for &ZigbeeThermostat {
    /// Each field is a frame on the radio. The bridge writes them in this order, and the setpoint
    /// goes last, since a valve that leaves its schedule may load another.
    fn command(
        &self,
        setting: ThermostatSetting,
        known: Option<ThermostatSetting>,
    ) -> Vec<(String, String)> {
        let manual = self.manual.iter().filter(|_| known.is_none()).cloned();
        let opening = (self.opening_field.clone())
            .filter(|_| known.is_none_or(|it| it.opening != setting.opening))
            .map(|field| (field, json!(setting.opening)));
        let setpoint = (
            self.setpoint_field.clone(),
            json!(setting.setpoint.celsius()),
        );
        let field = |(key, value): (String, Value)| format!("{}:{value}", json!(key));
        let (manual, rest) = (
            manual.map(field),
            opening.into_iter().chain([setpoint]).map(field),
        );
        let messages = match self.takes_fields_singly {
            true => manual.chain([Vec::from_iter(rest).join(",")]).collect(),
            false => vec![Vec::from_iter(manual.chain(rest)).join(",")],
        };
        let topic = format!("{}/set", self.device.topic());
        (messages
            .iter()
            .map(|it| (topic.clone(), format!("{{{it}}}"))))
        .collect()
    }

    fn command_topics(&self) -> Vec<String> {
        zigbee::command_topics(&self.device)
    }
}

/// The bridge writes null for a field that the device has yet to report.
fn report(thermostat: &ZigbeeThermostat, message: &Value) -> Result<ThermostatReport, Junk> {
    let field = |path: &str| payload::find(message, path).filter(|it| !it.is_null());
    let temperature =
        |path| field(path).map_or(Ok(None), |it| payload::temperature(it, Units::Celsius));
    let word = |key| field(key).and_then(payload::word);
    let manual = (thermostat.manual.iter())
        .filter_map(|(key, wanted)| Some(payload::word(field(key)?) == payload::word(wanted)));
    let mut report = ThermostatReport::default();
    report.setpoint = temperature(&thermostat.setpoint_field)?;
    report.temperature = temperature(&thermostat.temperature_field).ok().flatten();
    report.is_open = (thermostat.position_field.as_deref().and_then(field)).and_then(is_open);
    let opening = (thermostat.opening_field.as_deref().and_then(field)).and_then(payload::number);
    report.opening = opening.map(|percent| percent.round() as u8);
    report.is_manual = manual.reduce(|all, it| all && it);
    // A valve that detects an open window, or boosts, moves its own setpoint.
    let is_automatic = [
        "window_open",
        "window",
        "boost_heating",
        "window_open_internal",
    ]
    .into_iter()
    .any(|key| matches!(word(key).as_deref(), Some("true" | "open" | "on")));
    let source = word("setpoint_change_source").map(|it| it == "manual");
    report.is_by_hand = is_automatic.then_some(false).or(source);
    Ok(report)
}

fn is_open(position: &Value) -> Option<bool> {
    let by_word = || match payload::word(position)?.as_str() {
        "heat" | "heating" | "open" | "on" | "true" => Some(true),
        "idle" | "closed" | "close" | "off" | "false" => Some(false),
        _ => None,
    };
    payload::number(position)
        .map(|it| it > 0.0)
        .or_else(by_word)
}
