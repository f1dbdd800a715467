//! The keys of each `type` of thermostat.

use std::ops::RangeInclusive;

use super::profiles::{self, PROFILES};
use crate::{
    Delta, EsphomeClimate, MqttThermostat, TasmotaIr, Temperature, ThermostatDevice, Units,
    ZigbeeThermostat, nearest,
    reader::{Table, Value},
    sections::{Context, UNITS, device, sensor, topic},
    spelling::printable,
};

const HALF: Delta = Delta::millikelvin(500);
const WHOLE: Delta = Delta::millikelvin(1000);
const MOST_MANUAL_FIELDS: usize = 16;

/// A device, and the defaults that follow from its make.
pub(super) struct Make {
    pub device: ThermostatDevice,
    pub range: Option<RangeInclusive<Temperature>>,
    pub step: Delta,
}

type Kind = fn(&Table, &Context) -> Option<Make>;

pub(super) const KINDS: &[(&str, Kind)] = &[
    ("zigbee2mqtt", zigbee),
    ("esphome", esphome),
    ("tasmota_ir", tasmota_ir),
    ("mqtt", mqtt),
];

impl Make {
    fn unknown(device: ThermostatDevice, step: Delta) -> Self {
        let range = None;
        Self {
            device,
            range,
            step,
        }
    }
}

fn field(table: &Table, key: &'static str) -> Option<String> {
    table.optional(key, |value| sensor::json_path(value, value.line()?.trim()))
}

fn zigbee(table: &Table, cx: &Context) -> Option<Make> {
    let device = device::zigbee(table, cx);
    let is_spelled_out = table.has("setpoint_field");
    let model = match is_spelled_out {
        true => table.optional("model", Value::line),
        false => table.required("model", r#""TRVZB""#, Value::line),
    };
    let profile = model.and_then(profiles::find);
    if let Some(model) = model.filter(|_| profile.is_none() && !is_spelled_out) {
        table.refuse("model", unknown_model(model));
    }
    let [setpoint, temperature, position] =
        ["setpoint_field", "temperature_field", "position_field"].map(|key| field(table, key));
    let manual = table.optional("manual", manual).or_else(|| {
        let parse = |&(key, json): &(&str, _)| Some((key.into(), serde_json::from_str(json).ok()?));
        profile?.manual.iter().map(parse).collect()
    });
    let thermostat = ZigbeeThermostat {
        device: device?,
        setpoint_field: setpoint.or_else(|| Some(profile?.setpoint_field.into()))?,
        temperature_field: temperature.unwrap_or_else(|| "local_temperature".into()),
        position_field: position.or_else(|| profile?.position_field.map(Into::into)),
        opening_field: profile.and_then(|it| it.opening_field.map(Into::into)),
        manual: manual.unwrap_or_default(),
        takes_fields_singly: profile.is_some_and(|it| it.takes_fields_singly),
    };
    let celsius = Temperature::whole_celsius;
    Some(Make {
        device: ThermostatDevice::Zigbee(thermostat),
        range: profile.map(|it| celsius(it.celsius.0)..=celsius(it.celsius.1)),
        step: profile.map_or(HALF, |it| Delta::millikelvin(it.step_millikelvin)),
    })
}

fn unknown_model(model: &str) -> String {
    let models = PROFILES.iter().flat_map(|it| it.models).copied();
    let guess = nearest(model, models).map(|it| format!("did you mean `{it}`? If not, "));
    format!(
        "there is no profile for `{}`; {}`hearth scan` prints the keys that it needs, such as \
         `setpoint_field`",
        printable(model),
        guess.unwrap_or_default()
    )
}

fn manual(table: &Value) -> Option<Vec<(String, serde_json::Value)>> {
    let pairs = table.pairs()?;
    if pairs.len() > MOST_MANUAL_FIELDS {
        return table.refuse(format!("it has at most {MOST_MANUAL_FIELDS} fields"));
    }
    let pair = |(name, value): (&str, Value)| Some((name.into(), sensor::json_value(&value)?));
    pairs.into_iter().map(pair).collect()
}

fn esphome(table: &Table, cx: &Context) -> Option<Make> {
    let device = table.required("device", r#""lounge-ac""#, |value| {
        topic::prefix(value, &cx.base_topic)
    });
    let climate = table.required(
        "climate",
        r#""air_conditioner""#,
        |value| match topic::device(value, &["climate"])? {
            name if name.contains([' ', '/']) => {
                value.refuse("write it as in its topics: in lower case, with `_` for each space")
            }
            name => Some(name.into()),
        },
    );
    let (device, climate) = device.zip(climate)?;
    let device = ThermostatDevice::Esphome(EsphomeClimate { device, climate });
    Some(Make::unknown(device, WHOLE))
}

fn tasmota_ir(table: &Table, _: &Context) -> Option<Make> {
    let device = device::tasmota(table);
    let vendor = table.required("vendor", r#""DAIKIN""#, Value::line);
    let (device, vendor) = (device?, vendor?.trim().to_uppercase());
    let device = ThermostatDevice::TasmotaIr(TasmotaIr { device, vendor });
    Some(Make::unknown(device, WHOLE))
}

fn mqtt(table: &Table, cx: &Context) -> Option<Make> {
    let command = |value: &Value| topic::command(value, &cx.base_topic);
    let target_topic = table.required("target_topic", r#""floor/target/set""#, command);
    let mode_topic = table.optional("mode_topic", command);
    let [state_topic, availability_topic] = ["state_topic", "availability_topic"]
        .map(|key| table.optional(key, |value| topic::report(value, &cx.base_topic)));
    let [setpoint_field, temperature_field] =
        ["setpoint_field", "temperature_field"].map(|key| field(table, key));
    let unit = table.optional("unit", |value| value.choice(&UNITS));
    if cx.units == Units::Fahrenheit && !table.has("unit") {
        let problem = r#"in a °F house, say what the device takes: `unit = "C"` or `"F"`"#;
        table.refuse("unit", problem);
    }
    if mode_topic.is_some() && mode_topic == target_topic {
        table.refuse("mode_topic", "this is the `target_topic` too; remove it");
    }
    if temperature_field.is_some() && !table.has("state_topic") {
        table.refuse("temperature_field", "this needs a `state_topic`; add one");
    }
    let device = ThermostatDevice::Mqtt(MqttThermostat {
        target_topic: target_topic?,
        mode_topic,
        state_topic,
        availability_topic,
        setpoint_field,
        temperature_field,
        unit: unit.unwrap_or_default(),
    });
    Some(Make::unknown(device, HALF))
}
