//! A simulated boiler's gateway.

use std::time::Duration;

use hearth_config::BoilerDevice;
use serde_json::{Value, json};

use super::{Messages, tenths};
use crate::physics::boiler::{BoilerState, Burner};

const REPORTS_EVERY: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub(in crate::physics) struct BoilerLink {
    device: BoilerDevice,
    /// The time and the flame of its last report.
    last: Option<(Duration, bool)>,
}

impl BoilerLink {
    pub fn new(device: &BoilerDevice) -> Self {
        let (device, last) = (device.clone(), None);
        Self { device, last }
    }

    pub fn hear(&self, burner: &mut Burner, topic: &str, payload: &str) -> Option<()> {
        match &self.device {
            BoilerDevice::Otgw { base_topic, device } => {
                match topic.strip_prefix(&format!("{base_topic}/set/{device}/"))? {
                    "ctrlsetpt" => burner.set_setpoint(payload.parse().ok()?),
                    "chenable" => burner.is_enabled = payload != "0",
                    _ => {}
                }
            }
            BoilerDevice::EmsEsp { base_topic } if topic == format!("{base_topic}/boiler") => {
                let command = serde_json::from_str::<Value>(payload).ok();
                let command = command.filter(|it| it["cmd"] == "selflowtemp")?;
                burner.set_setpoint(command["data"].as_f64()?);
            }
            BoilerDevice::Mqtt(it) if topic == it.flow_topic => {
                burner.set_setpoint(payload.parse().ok()?);
            }
            BoilerDevice::Mqtt(it) if Some(topic) == it.enable_topic.as_deref() => {
                burner.is_enabled = payload == "ON";
            }
            _ => {}
        }
        Some(())
    }

    pub fn report(&mut self, state: BoilerState, now: Duration) -> Messages {
        let stands = |(at, flame)| now < at + REPORTS_EVERY && flame == state.flame;
        if self.last.is_some_and(stands) {
            return Vec::new();
        }
        self.last = Some((now, state.flame));
        let (flow, flame) = (tenths(state.flow), if state.flame { "ON" } else { "OFF" });
        match &self.device {
            BoilerDevice::Otgw { base_topic, device } => {
                let values = [("Tboiler", flow.to_string()), ("flame", flame.into())];
                let message = |(key, value)| (format!("{base_topic}/value/{device}/{key}"), value);
                values.map(message).into()
            }
            BoilerDevice::EmsEsp { base_topic } => {
                let data = json!({ "curflowtemp": flow, "burngas": flame.to_lowercase() });
                vec![(format!("{base_topic}/boiler_data"), data.to_string())]
            }
            BoilerDevice::Mqtt(it) => {
                Vec::from_iter((it.flame_topic.iter()).map(|it| (it.clone(), flame.into())))
            }
            _ => Vec::new(),
        }
    }
}
