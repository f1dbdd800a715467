use std::ops::RangeInclusive;

use serde_json::Value;

use crate::{Delta, Direction, Id, PerDirection, Temperature, ZigbeeDevice};

/// A device that regulates by itself, and that Hearth steers by its setpoint.
///
/// The guard knows it as a relay for each direction, which is on while the device may call for heat
/// or cold. A [`House`](crate::House) has those relays, with a fixed setpoint for on and for off.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Thermostat {
    pub device: ThermostatDevice,
    /// `None` if no room lists it. Then it has no relay, and is left alone.
    pub room: Option<Id>,
    pub relays: PerDirection<Option<Id>>,
    /// Its own thermometer, if its room has no other sensor.
    pub sensor: Option<Id>,
    /// The setpoints that it takes, as far as they are known.
    pub range: RangeInclusive<Temperature>,
    /// The setpoints that are used to steer it. Many air conditioners ignore the others.
    pub working_range: RangeInclusive<Temperature>,
    pub step: Delta,
    /// A turn of its knob moves the room's target.
    pub knob: bool,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum ThermostatDevice {
    Zigbee(ZigbeeThermostat),
    Esphome(EsphomeClimate),
    TasmotaIr(TasmotaIr),
    Mqtt(MqttThermostat),
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ZigbeeThermostat {
    pub device: ZigbeeDevice,
    pub setpoint_field: String,
    pub temperature_field: String,
    /// A number that is 0 while the valve is shut, or a word such as `idle`.
    pub position_field: Option<String>,
    /// Takes how far the valve opens while it calls for heat, in percent.
    pub opening_field: Option<String>,
    /// The values that make it regulate at its setpoint, by its own sensor.
    pub manual: Vec<(String, Value)>,
    /// The bridge would drop all but one of the `manual` fields of a message.
    pub takes_fields_singly: bool,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct EsphomeClimate {
    /// The node's `topic_prefix`.
    pub device: String,
    pub climate: String,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TasmotaIr {
    pub device: String,
    pub vendor: String,
}

#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct MqttThermostat {
    pub target_topic: String,
    pub mode_topic: Option<String>,
    pub state_topic: Option<String>,
    pub availability_topic: Option<String>,
    /// Dotted paths into the state's JSON. Without one, the usual names are tried.
    pub setpoint_field: Option<String>,
    pub temperature_field: Option<String>,
    pub unit: crate::Units,
}

/// What a thermostat is set to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThermostatSetting {
    /// `None` is off, which only a device that [has modes](Thermostat::has_modes) is set to.
    pub direction: Option<Direction>,
    pub setpoint: Temperature,
    /// How far a valve opens while it calls for heat, in percent.
    pub opening: u8,
}

/// What one message says of a thermostat. `None` is what it leaves out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThermostatReport {
    pub setpoint: Option<Temperature>,
    /// By its own sensor.
    pub temperature: Option<Temperature>,
    pub is_open: Option<bool>,
    /// The [opening](ThermostatSetting::opening) that it is set to.
    pub opening: Option<u8>,
    /// `Some(None)` is off, or a mode that Hearth does not use.
    pub direction: Option<Option<Direction>>,
    /// False while it follows its own schedule, an outside sensor or a forced position.
    pub is_manual: Option<bool>,
    /// Whether a person chose this setpoint, if the device says.
    pub is_by_hand: Option<bool>,
}

impl Thermostat {
    pub fn can_answer(&self) -> bool {
        match &self.device {
            ThermostatDevice::Zigbee(_) | ThermostatDevice::Esphome(_) => true,
            ThermostatDevice::TasmotaIr(_) => false,
            ThermostatDevice::Mqtt(device) => device.state_topic.is_some(),
        }
    }

    /// How many messages a setting costs its battery, if its last `is_known` or not.
    pub fn messages(&self, is_known: bool) -> u32 {
        match &self.device {
            ThermostatDevice::Zigbee(it) if it.takes_fields_singly && !is_known => {
                1 + it.manual.len() as u32
            }
            _ => 1,
        }
    }

    /// Whether it can be switched off, as an air conditioner can. A valve gets a low setpoint.
    pub fn has_modes(&self) -> bool {
        self.device.has_modes()
    }
}

impl ThermostatDevice {
    pub(crate) fn has_modes(&self) -> bool {
        match self {
            Self::Zigbee(_) => false,
            Self::Esphome(_) | Self::TasmotaIr(_) => true,
            Self::Mqtt(device) => device.mode_topic.is_some(),
        }
    }
}

impl EsphomeClimate {
    /// Such as `ac/climate/lounge/mode/state` for `mode/state`.
    pub fn topic(&self, rest: &str) -> String {
        format!("{}/climate/{}/{rest}", self.device, self.climate)
    }

    pub fn availability_topic(&self) -> String {
        format!("{}/status", self.device)
    }
}

impl ThermostatSetting {
    /// With a valve free to open fully.
    pub fn new(direction: Option<Direction>, setpoint: Temperature) -> Self {
        Self {
            direction,
            setpoint,
            opening: 100,
        }
    }
}
