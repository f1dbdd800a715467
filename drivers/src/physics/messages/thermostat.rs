//! A simulated thermostat's radio.

use std::time::Duration;

use hearth_config::{Direction, Temperature, ThermostatDevice, Units, ZigbeeThermostat};
use serde_json::{Value, json};

use super::{Messages, tenths};
use crate::physics::thermostat::{Regulator, ThermostatState};

const ON_BATTERY_EVERY: Duration = Duration::from_mins(30);
const ON_MAINS_EVERY: Duration = Duration::from_mins(2);
/// In kelvin. It reports such a change of its temperature at once.
const THRESHOLD: f64 = 0.5;

#[derive(Debug, Clone)]
pub(in crate::physics) struct ThermostatLink {
    device: ThermostatDevice,
    last: Option<(Duration, ThermostatState)>,
}

impl ThermostatLink {
    pub fn new(device: &ThermostatDevice) -> Self {
        let (device, last) = (device.clone(), None);
        Self { device, last }
    }

    pub fn hear(&self, regulator: &mut Regulator, topic: &str, payload: &str) -> Option<()> {
        let number = |unit: Units| Some(unit.temperature(payload.parse().ok()?)?.celsius());
        let object = || serde_json::from_str::<Value>(payload).ok();
        let (mode, setpoint) = match &self.device {
            ThermostatDevice::Zigbee(it) if topic == format!("{}/set", it.device.topic()) => {
                let command = object()?;
                let opening = (it.opening_field.as_ref()).and_then(|key| command[key].as_f64());
                if let Some(percent) = opening {
                    regulator.opening = percent.clamp(0.0, 100.0) / 100.0;
                }
                (None, command[&it.setpoint_field].as_f64())
            }
            ThermostatDevice::TasmotaIr(it) if topic == format!("cmnd/{}/IRhvac", it.device) => {
                let command = object()?;
                let mode = direction(command["Mode"].as_str()?);
                (Some(mode), command["Temp"].as_f64())
            }
            ThermostatDevice::Esphome(it) if topic == it.topic("mode/command") => {
                (Some(direction(payload)), None)
            }
            ThermostatDevice::Esphome(it) if topic == it.topic("target_temperature/command") => {
                (None, number(Units::Celsius))
            }
            ThermostatDevice::Mqtt(it) if Some(topic) == it.mode_topic.as_deref() => {
                (Some(direction(payload)), None)
            }
            ThermostatDevice::Mqtt(it) if topic == it.target_topic => (None, number(it.unit)),
            _ => return None,
        };
        regulator.state.writes += 1;
        regulator.state.direction = mode.unwrap_or(regulator.state.direction);
        regulator.set_setpoint(setpoint?);
        Some(())
    }

    pub fn report(&mut self, state: ThermostatState, now: Duration) -> Messages {
        let every = match self.device {
            ThermostatDevice::Zigbee(_) => ON_BATTERY_EVERY,
            _ => ON_MAINS_EVERY,
        };
        let outline = |it: ThermostatState| (it.writes, it.moves, it.setpoint);
        let stands = |(at, last): (Duration, ThermostatState)| {
            let has_drifted = (state.temperature - last.temperature).abs() >= THRESHOLD;
            now < at + every && outline(last) == outline(state) && !has_drifted
        };
        if self.last.is_some_and(stands) {
            return Vec::new();
        }
        self.last = Some((now, state));
        self.messages(state).unwrap_or_default()
    }

    fn messages(&self, state: ThermostatState) -> Option<Messages> {
        let mode = match state.direction {
            Some(Direction::Heat) => "heat",
            Some(Direction::Cool) => "cool",
            None => "off",
        };
        Some(match &self.device {
            ThermostatDevice::Zigbee(it) => {
                vec![(it.device.topic(), zigbee(it, state).to_string())]
            }
            ThermostatDevice::Esphome(it) => {
                let values = [
                    ("mode/state", mode.into()),
                    ("target_temperature/state", state.setpoint.to_string()),
                    (
                        "current_temperature/state",
                        tenths(state.temperature).to_string(),
                    ),
                ];
                values.map(|(key, value)| (it.topic(key), value)).into()
            }
            ThermostatDevice::Mqtt(it) => {
                let degrees = |celsius| Some(it.unit.number(Temperature::from_celsius(celsius)?));
                let setpoint = it.setpoint_field.as_deref().unwrap_or("target");
                let temperature =
                    (it.temperature_field.as_deref()).unwrap_or("current_temperature");
                let report = json!({
                    "mode": mode,
                    setpoint: degrees(state.setpoint)?,
                    temperature: tenths(degrees(state.temperature)?),
                });
                vec![(it.state_topic.clone()?, report.to_string())]
            }
            _ => return None,
        })
    }
}

fn zigbee(device: &ZigbeeThermostat, state: ThermostatState) -> Value {
    let mut report = json!({
        &device.setpoint_field: state.setpoint,
        &device.temperature_field: tenths(state.temperature),
    });
    if let Some(key) = &device.position_field {
        report[key] = match (key.as_str(), state.position > 0.0) {
            ("running_state", true) => "heat".into(),
            ("running_state", false) => "idle".into(),
            _ => (state.position * 100.0).round().into(),
        };
    }
    report
}

fn direction(mode: &str) -> Option<Direction> {
    match mode.to_lowercase().as_str() {
        "heat" => Some(Direction::Heat),
        "cool" => Some(Direction::Cool),
        _ => None,
    }
}
