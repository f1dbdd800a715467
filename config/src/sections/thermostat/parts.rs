//! A thermostat as the relay and the sensor that a [`House`](crate::House) can hold.

use serde_json::json;

use crate::{
    MqttRelay, MqttSensor, NetworkRelay, NetworkSensor, Output, RelayDevice, Temperature,
    ThermostatDevice, Units, duration::DAY,
};

/// The setpoints of "on" and "off" for a program that knows only relays.
const CELSIUS: [i16; 2] = [25, 16];

pub(super) fn command_topic(device: &ThermostatDevice) -> String {
    match device {
        ThermostatDevice::Zigbee(it) => format!("{}/set", it.device.topic()),
        ThermostatDevice::Esphome(it) => it.topic("target_temperature/command"),
        ThermostatDevice::TasmotaIr(it) => format!("cmnd/{}/IRhvac", it.device),
        ThermostatDevice::Mqtt(it) => it.target_topic.clone(),
    }
}

pub(super) fn output(device: &ThermostatDevice) -> Output {
    let [on, off] = CELSIUS.map(|degrees| match device {
        ThermostatDevice::Zigbee(it) => json!({ &it.setpoint_field: degrees }),
        ThermostatDevice::Esphome(_) => json!(degrees),
        ThermostatDevice::TasmotaIr(it) => {
            json!({"Vendor": it.vendor, "Power": "On", "Mode": "Heat", "Temp": degrees})
        }
        ThermostatDevice::Mqtt(it) => json!(it.unit.number(Temperature::whole_celsius(degrees))),
    });
    let relay = MqttRelay {
        topic: command_topic(device),
        on: on.to_string(),
        off: off.to_string(),
        state_topic: None,
        availability_topic: match device {
            ThermostatDevice::Zigbee(it) => Some(format!("{}/availability", it.device.topic())),
            ThermostatDevice::Esphome(it) => Some(it.availability_topic()),
            ThermostatDevice::TasmotaIr(it) => Some(format!("tele/{}/LWT", it.device)),
            ThermostatDevice::Mqtt(it) => it.availability_topic.clone(),
        },
    };
    Output::Network(NetworkRelay {
        device: RelayDevice::Mqtt(relay),
        refresh: DAY,
        lease: None,
    })
}

/// `None` if the device reports no temperature.
pub(super) fn thermometer(device: &ThermostatDevice) -> Option<NetworkSensor> {
    let mqtt = |topic, field, unit, availability_topic| {
        NetworkSensor::Mqtt(MqttSensor {
            topic,
            field,
            matches: Vec::new(),
            unit,
            availability_topic,
        })
    };
    Some(match device {
        ThermostatDevice::Zigbee(it) => NetworkSensor::Zigbee {
            device: it.device.clone(),
            field: it.temperature_field.clone(),
            endpoint: None,
        },
        ThermostatDevice::Esphome(it) => mqtt(
            it.topic("current_temperature/state"),
            None,
            Units::Celsius,
            Some(it.availability_topic()),
        ),
        ThermostatDevice::TasmotaIr(_) => return None,
        ThermostatDevice::Mqtt(it) => mqtt(
            it.state_topic.clone()?,
            Some((it.temperature_field.clone()).unwrap_or_else(|| "current_temperature".into())),
            it.unit,
            it.availability_topic.clone(),
        ),
    })
}
