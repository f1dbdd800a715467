//! A Bosch, Buderus, Nefit or Worcester boiler behind EMS-ESP.

use hearth_config::{BoilerReport, Units};
use serde_json::Value;

use super::{Boiler, Device, Heard, Report, payload};

/// The gateway's `base_topic`.
pub(super) struct Gateway<'a>(pub &'a str);

impl Device<BoilerReport> for Gateway<'_> {
    fn topics(&self) -> Vec<String> {
        vec![
            format!("{}/boiler_data", self.0),
            format!("{}/status", self.0),
        ]
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<BoilerReport> {
        match topic.strip_prefix(self.0).filter(|_| message != "") {
            Some("/status") => Ok(Some(Report::Online(payload::online(message)?))),
            Some("/boiler_data") => Ok(Some(Report::Value(report(payload::object(message)?)))),
            _ => Ok(None),
        }
    }
}

impl Boiler for Gateway<'_> {
    fn enable(&self, _: bool) -> Option<(String, String)> {
        None
    }

    fn command_topics(&self) -> Vec<String> {
        vec![self.0.into()]
    }
}

fn report(data: &Value) -> BoilerReport {
    let mut report = BoilerReport::default();
    report.flame = payload::switch(&data["burngas"]).ok();
    report.hot_water = payload::switch(&data["tapwateractive"]).ok();
    report.flow = (payload::temperature(&data["curflowtemp"], Units::Celsius).ok()).flatten();
    let code = data["servicecode"].as_str().map(str::trim);
    report.has_fault = code.map(is_fault);
    report.code = code.filter(|it| is_fault(it)).map(Into::into);
    report
}

/// The codes of normal operation start with `0` or a sign, but for the chimney sweep's test.
fn is_fault(code: &str) -> bool {
    let is_plain = code.chars().all(|it| it.is_ascii_alphanumeric());
    (2..=3).contains(&code.len()) && is_plain && !code.starts_with('0') && code != "5H"
}
