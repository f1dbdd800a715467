//! Thermostats and boilers: the choice of their dialects, and what each dialect must provide.

use hearth_config::{
    BoilerDevice, BoilerReport, ThermostatDevice, ThermostatReport, ThermostatSetting,
};

use super::{Device, Heard, ems_esp, otgw, payload};

pub(super) trait Thermostat: Device<ThermostatReport> {
    fn command(
        &self,
        setting: ThermostatSetting,
        known: Option<ThermostatSetting>,
    ) -> Vec<(String, String)>;

    fn command_topics(&self) -> Vec<String>;
}

pub(super) trait Boiler: Device<BoilerReport> {
    /// The message that allows or forbids heating, beside the flow temperature.
    fn enable(&self, on: bool) -> Option<(String, String)>;

    fn command_topics(&self) -> Vec<String>;
}

/// `None` only for a type that is newer than this crate.
fn thermostat(device: &ThermostatDevice) -> Option<Box<dyn Thermostat + '_>> {
    Some(match device {
        ThermostatDevice::Zigbee(it) => Box::new(it),
        ThermostatDevice::Esphome(it) => Box::new(it),
        ThermostatDevice::TasmotaIr(it) => Box::new(it),
        ThermostatDevice::Mqtt(it) => Box::new(it),
        _ => return None,
    })
}

fn boiler(device: &BoilerDevice) -> Option<Box<dyn Boiler + '_>> {
    Some(match device {
        BoilerDevice::Otgw { base_topic, device } => Box::new(otgw::Gateway(base_topic, device)),
        BoilerDevice::EmsEsp { base_topic } => Box::new(ems_esp::Gateway(base_topic)),
        BoilerDevice::Mqtt(it) => Box::new(it),
        _ => return None,
    })
}

/// The topic filters that carry this thermostat's messages.
pub fn thermostat_topics(device: &ThermostatDevice) -> Vec<String> {
    thermostat(device).map_or_else(Vec::new, |it| it.topics())
}

pub fn read_thermostat(
    device: &ThermostatDevice,
    topic: &str,
    text: &str,
) -> Heard<ThermostatReport> {
    thermostat(device).map_or(Ok(None), |it| it.read(topic, &payload::parse(text)))
}

/// Whether the thermostat's battery is low. `None` if the message does not say.
pub fn thermostat_battery_is_low(
    device: &ThermostatDevice,
    topic: &str,
    text: &str,
) -> Option<bool> {
    thermostat(device)?.battery_is_low(topic, &payload::parse_if_about_battery(topic, text)?)
}

/// The topics and payloads that give a thermostat this setting, without what it is `known` to have.
/// None may be retained.
pub fn thermostat_command(
    device: &ThermostatDevice,
    setting: ThermostatSetting,
    known: Option<ThermostatSetting>,
) -> Vec<(String, String)> {
    thermostat(device).map_or_else(Vec::new, |it| it.command(setting, known))
}

/// The topics at or below which a message could set this thermostat.
pub fn thermostat_command_topics(device: &ThermostatDevice) -> Vec<String> {
    thermostat(device).map_or_else(Vec::new, |it| it.command_topics())
}

/// The topic filters that carry this boiler's messages.
pub fn boiler_topics(device: &BoilerDevice) -> Vec<String> {
    boiler(device).map_or_else(Vec::new, |it| it.topics())
}

pub fn read_boiler(device: &BoilerDevice, topic: &str, text: &str) -> Heard<BoilerReport> {
    boiler(device).map_or(Ok(None), |it| it.read(topic, &payload::parse(text)))
}

/// The topics and payloads that ask for this flow in °C, or with `None` for no heat. None may be
/// retained.
pub fn boiler_command(device: &BoilerDevice, flow: Option<u8>) -> Vec<(String, String)> {
    let enable = boiler(device).and_then(|it| it.enable(flow.is_some()));
    [device.flow_command(flow)]
        .into_iter()
        .chain(enable)
        .collect()
}

/// The topics at or below which a message could set this boiler.
pub fn boiler_command_topics(device: &BoilerDevice) -> Vec<String> {
    boiler(device).map_or_else(Vec::new, |it| it.command_topics())
}
