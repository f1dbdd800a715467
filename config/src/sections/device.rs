//! Zigbee2MQTT, Tasmota and Shelly devices, whose topics follow from their names.

use super::{Context, claims::Claim, topic};
use crate::{
    NetworkSensor, RelayDevice, Sensor, SensorSource, ZigbeeDevice,
    reader::{Table, Value},
    spelling::printable,
};

const ZIGBEE_BASE: &str = "zigbee2mqtt";
/// Shelly numbers the probes of an add-on from here. Only mains devices take add-ons.
const FIRST_ADD_ON: u8 = 100;

pub(super) fn zigbee(table: &Table, cx: &Context) -> Option<ZigbeeDevice> {
    let base_topic = table.optional("base_topic", |value| topic::prefix(value, &cx.base_topic));
    let base_topic = base_topic.unwrap_or_else(|| ZIGBEE_BASE.into());
    let name = table.required("device", r#""study""#, |value| {
        let name = topic::device(value, &[&base_topic])?;
        let is_reserved = name.split('/').next() == Some("bridge")
            || matches!(
                name.rsplit_once('/'),
                Some((_, "set" | "get" | "availability"))
            );
        if is_reserved {
            return value.refuse("that is a topic of Zigbee2MQTT's; write only the friendly name");
        }
        topic::not_own(value, &format!("{base_topic}/{name}"), &cx.base_topic)?;
        Some(name.into())
    })?;
    Some(ZigbeeDevice { base_topic, name })
}

pub(super) fn tasmota(table: &Table) -> Option<String> {
    table.required("device", r#""tasmota_4F2A10""#, |value| {
        topic::device(value, &["cmnd", "stat", "tele"]).map(Into::into)
    })
}

fn shelly(table: &Table, cx: &Context) -> Option<String> {
    table.required("device", r#""shellyplus1-a8032ab12345""#, |value| {
        let name = topic::device(value, &[])?;
        if name.starts_with("shellies/shelly") && !is_second_generation(name) {
            return value.refuse(r#"this is a first-generation Shelly; use `type = "mqtt"`"#);
        }
        topic::not_own(value, &format!("{name}/status"), &cx.base_topic)?;
        Some(name.into())
    })
}

/// Judged by the model in the name, since owners put newer devices under `shellies/` too.
fn is_second_generation(name: &str) -> bool {
    let marks = ["plus", "pro", "mini", "g3", "g4", "wall"];
    let model = name.split('-').next().unwrap_or(name);
    marks.iter().any(|mark| model.contains(mark))
}

pub(super) fn zigbee_sensor(table: &Table, cx: &Context) -> Option<NetworkSensor> {
    let field = table.optional("field", Value::line);
    let endpoint = table.optional("channel", endpoint);
    Some(NetworkSensor::Zigbee {
        device: zigbee(table, cx)?,
        field: field.unwrap_or("temperature").into(),
        endpoint,
    })
}

pub(super) fn tasmota_sensor(table: &Table, _: &Context) -> Option<NetworkSensor> {
    table.optional("sleeps", Value::flag);
    let probe = table.optional("field", Value::line);
    let number = table.optional("channel", |value| match probe {
        Some(_) => value.refuse("`field` names the probe already; keep one of the two"),
        None => value.integer(1..=32u8),
    });
    Some(NetworkSensor::Tasmota {
        device: tasmota(table)?,
        probe: (probe.map(|probe| probe.trim().into())).or(number.map(|it| it.to_string())),
    })
}

pub(super) fn is_sleeping_tasmota(table: &Table, sensor: &Sensor) -> bool {
    matches!(
        sensor.source,
        SensorSource::Network(NetworkSensor::Tasmota { .. })
    ) && table.get("sleeps").and_then(|value| value.as_bool()) == Some(true)
}

pub(super) fn shelly_sensor(table: &Table, cx: &Context) -> Option<NetworkSensor> {
    let written = channel(table, 0, u8::MAX);
    let named = table.optional("field", shelly_component);
    if table.has("channel") && named.zip(written).is_some_and(|(a, b)| a != b) {
        table.refuse(
            "field",
            "`channel` names another probe; keep one of the two",
        );
    }
    let channel = named.or(written);
    let sleeps = table.optional("sleeps", Value::flag);
    let (device, channel) = shelly(table, cx).zip(channel)?;
    Some(NetworkSensor::Shelly {
        device,
        channel,
        sleeps: sleeps.unwrap_or(channel < FIRST_ADD_ON),
    })
}

/// The number in a `field` such as `temperature:100.tC`. A bare `tC` leaves it to `channel`.
fn shelly_component(value: &Value) -> Option<u8> {
    let field = value.line()?.trim().to_ascii_lowercase();
    let component = (field.strip_suffix("tc").or(field.strip_suffix("tf")))
        .map_or(field.as_str(), |rest| rest.trim_end_matches('.'));
    if matches!(component, "" | "temperature") {
        return None;
    }
    let number = component.strip_prefix("temperature:");
    number.and_then(|number| number.parse().ok()).or_else(|| {
        value.refuse("a Shelly's probe is chosen by `channel`, the number in `temperature:100`")
    })
}

pub(super) fn zigbee_relay(table: &Table, cx: &Context) -> Option<RelayDevice> {
    let endpoint = table
        .get("channel")
        .map_or(Some(None), |value| endpoint(&value).map(Some));
    let (device, endpoint) = zigbee(table, cx).zip(endpoint)?;
    // With no endpoint, a two-gang unit switches its first.
    let gang = endpoint.as_deref().unwrap_or("l1");
    claim(table, cx, "Zigbee device", &device.topic(), gang);
    Some(RelayDevice::Zigbee { device, endpoint })
}

pub(super) fn tasmota_relay(table: &Table, cx: &Context) -> Option<RelayDevice> {
    let (device, channel) = tasmota(table).zip(channel(table, 1, 32))?;
    if claim(table, cx, "Tasmota", &device, &channel.to_string()) {
        // A plain `mqtt` relay can name the same output.
        let names = [format!("POWER{channel}"), "POWER".into()];
        for name in names.iter().take(if channel == 1 { 2 } else { 1 }) {
            let (topic, payload) = (format!("cmnd/{device}/{name}"), "ON".into());
            cx.claims
                .reserve(Claim::Message { topic, payload }, table, "device");
        }
    }
    Some(RelayDevice::Tasmota { device, channel })
}

pub(super) fn shelly_relay(table: &Table, cx: &Context) -> Option<RelayDevice> {
    let (device, channel) = shelly(table, cx).zip(channel(table, 0, u8::MAX))?;
    claim(table, cx, "Shelly", &device, &channel.to_string());
    Some(RelayDevice::Shelly { device, channel })
}

/// Each maker's own numbering, whose `first` is the default.
fn channel(table: &Table, first: u8, last: u8) -> Option<u8> {
    table
        .get("channel")
        .map_or(Some(first), |value| value.integer(first..=last))
}

/// What Zigbee2MQTT puts after `state_`. A number stands for the usual `l1`, `l2` and so on.
fn endpoint(value: &Value) -> Option<String> {
    let is_name = |name: &str| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    match (value.as_str(), value.as_integer()) {
        (_, Some(gang @ 1..=32)) => Some(format!("l{gang}")),
        (Some(name), _) if is_name(name) => {
            let name = name.to_ascii_lowercase();
            Some(name.strip_prefix("state_").unwrap_or(&name).into())
        }
        _ => value.expected(r#"a number from 1, or an endpoint such as "l2" or "left""#),
    }
}

fn claim(table: &Table, cx: &Context, make: &str, device: &str, channel: &str) -> bool {
    let key = if table.has("channel") {
        "channel"
    } else {
        "device"
    };
    let output = format!("channel {channel} of {make} `{}`", printable(device));
    cx.claims
        .reserve(Claim::Channel(device.into(), output), table, key)
}
