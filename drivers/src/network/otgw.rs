//! A boiler behind an OpenTherm Gateway that runs OTGW-firmware.

use hearth_config::{BoilerReport, Units};
use serde_json::Value;

use super::{Boiler, Device, Heard, Report, payload};

/// The gateway's `base_topic`, and its id.
pub(super) struct Gateway<'a>(pub &'a str, pub &'a str);

/// Version 2 of the firmware renames some. `TSet` only shows that the gateway is alive.
const VALUES: [&str; 9] = [
    "Tboiler",
    "TSet",
    "flame",
    "flamestatus",
    "fault",
    "fault_indication",
    "OEMFaultCode",
    "domestichotwater",
    "hot_water",
];

impl Gateway<'_> {
    fn root(&self) -> String {
        format!("{}/value/{}", self.0, self.1)
    }
}

impl Device<BoilerReport> for Gateway<'_> {
    fn topics(&self) -> Vec<String> {
        let values = VALUES.map(|it| format!("{}/{it}", self.root()));
        values.into_iter().chain([self.root()]).collect()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<BoilerReport> {
        let mut report = BoilerReport::default();
        match topic.strip_prefix(&self.root()).filter(|_| message != "") {
            Some("") => return Ok(Some(Report::Online(payload::online(message)?))),
            Some("/Tboiler") => report.flow = payload::temperature(message, Units::Celsius)?,
            Some("/flame" | "/flamestatus") => report.flame = Some(payload::switch(message)?),
            Some("/fault" | "/fault_indication") => {
                report.has_fault = Some(payload::switch(message)?)
            }
            Some("/domestichotwater" | "/hot_water") => {
                report.hot_water = Some(payload::switch(message)?)
            }
            Some("/OEMFaultCode") => {
                report.code = payload::number(message).map(|it| it.to_string())
            }
            Some("/TSet") => {}
            _ => return Ok(None),
        }
        Ok(Some(Report::Value(report)))
    }
}

impl Boiler for Gateway<'_> {
    /// Any control setpoint enables heating, so without this the pump would never stop.
    fn enable(&self, on: bool) -> Option<(String, String)> {
        let topic = format!("{}/set/{}/chenable", self.0, self.1);
        Some((topic, u8::from(on).to_string()))
    }

    fn command_topics(&self) -> Vec<String> {
        vec![format!("{}/set/{}", self.0, self.1)]
    }
}
