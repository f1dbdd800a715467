//! Any boiler, with its topics spelled out in the house file.

use hearth_config::{BoilerReport, MqttBoiler};
use serde_json::Value;

use super::{Boiler, Device, Heard, Report, payload};

impl Device<BoilerReport> for &MqttBoiler {
    fn topics(&self) -> Vec<String> {
        let topics = [
            &self.flame_topic,
            &self.fault_topic,
            &self.availability_topic,
        ];
        topics.into_iter().flatten().cloned().collect()
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<BoilerReport> {
        let is = |known: &Option<String>| known.as_deref() == Some(topic) && message != "";
        let mut report = BoilerReport::default();
        if is(&self.flame_topic) {
            report.flame = Some(payload::switch(message)?);
        } else if is(&self.fault_topic) {
            report.has_fault = Some(payload::switch(message)?);
        } else if is(&self.availability_topic) {
            return Ok(Some(Report::Online(payload::online(message)?)));
        } else {
            return Ok(None);
        }
        Ok(Some(Report::Value(report)))
    }
}

impl Boiler for &MqttBoiler {
    fn enable(&self, on: bool) -> Option<(String, String)> {
        Some((
            self.enable_topic.clone()?,
            if on { "ON" } else { "OFF" }.into(),
        ))
    }

    fn command_topics(&self) -> Vec<String> {
        let enable = self.enable_topic.iter().cloned();
        enable.chain([self.flow_topic.clone()]).collect()
    }
}
