//! The devices' side of MQTT: what a simulated thermostat or boiler obeys, and what it reports.

mod boiler;
mod thermostat;

pub(super) use self::{boiler::BoilerLink, thermostat::ThermostatLink};

/// Topics and payloads, in order.
type Messages = Vec<(String, String)>;

fn tenths(degrees: f64) -> f64 {
    (degrees * 10.0).round() / 10.0
}
