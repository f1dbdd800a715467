//! `[relays.ID]`.

use std::time::Duration;

use super::{Context, claims::Claim, device, lease, topic, wired};
use crate::{
    GpioBackend, Id, Load, MqttRelay, Output, Relay, RelayDevice, WiredRelay,
    duration::minutes,
    reader::{Table, Value},
};

#[derive(Clone, Copy)]
enum Kind {
    Wired(fn(&Table, &Context) -> Option<Output>),
    Network(fn(&Table, &Context) -> Option<RelayDevice>),
}

const KINDS: &[(&str, Kind)] = &[
    ("gpio", Kind::Wired(gpio)),
    ("pcf8574", Kind::Wired(wired::pcf8574)),
    ("mcp23017", Kind::Wired(wired::mcp23017)),
    ("mqtt", Kind::Network(mqtt)),
    ("zigbee2mqtt", Kind::Network(device::zigbee_relay)),
    ("tasmota", Kind::Network(device::tasmota_relay)),
    ("shelly", Kind::Network(device::shelly_relay)),
];
pub(super) const LOADS: [(&str, Load); 7] = [
    ("electric", Load::Electric),
    ("radiator", Load::Radiator),
    ("underfloor", Load::Underfloor),
    ("furnace", Load::Furnace),
    ("compressor", Load::Compressor),
    ("boiler", Load::Boiler),
    ("accessory", Load::Accessory),
];
const LAST_HEADER_PIN: u32 = 27;

pub(super) fn read(id: &Id, table: &Table, cx: &Context) -> Option<Relay> {
    let kind = table.kind(KINDS)?;
    let invert = table.optional("invert", Value::flag).unwrap_or(false);
    let output = match kind {
        Kind::Wired(read) => read(table, cx),
        Kind::Network(read) => lease::timed(table, read(table, cx), invert).map(Output::Network),
    };
    let usual = cx.claims.usual_load(id).unwrap_or(Load::Radiator);
    with_load(table, output, usual).map(|relay| Relay { invert, ..relay })
}

/// Reads the keys that say what `output` switches.
pub(super) fn with_load(table: &Table, output: Option<Output>, usual: Load) -> Option<Relay> {
    let load = table.optional("load", |value| value.choice(&LOADS));
    let load = load.unwrap_or(usual);
    let [min_on, min_off] = ["min_on", "min_off"].map(|key| {
        let time = table.optional(key, Value::up_to_a_day);
        time.unwrap_or(minimum_time(load))
    });
    let power = table.optional("power", super::power::of_load);
    Some(Relay {
        output: output?,
        invert: false,
        load,
        power: power.unwrap_or(0),
        min_on,
        min_off,
    })
}

fn minimum_time(load: Load) -> Duration {
    minutes(match load {
        Load::Accessory => 0,
        Load::Electric => 2,
        Load::Radiator | Load::Furnace => 3,
        Load::Compressor | Load::Boiler => 5,
        Load::Underfloor => 10,
    })
}

fn gpio(table: &Table, cx: &Context) -> Option<Output> {
    let chip = table.optional("chip", Value::line);
    if chip.is_some() && cx.gpio == GpioBackend::Rppal {
        table.refuse(
            "chip",
            "the `rppal` backend drives only the Pi's header; remove this key",
        );
    }
    let pin = table.required("pin", "17", |value| {
        if table.has("chip") {
            return value.integer(0..=u16::MAX.into());
        }
        match value.as_integer() {
            Some(pin) if pin > LAST_HEADER_PIN.into() => value.refuse(format!(
                "the Pi's header has no GPIO {pin}; write the BCM number (0 to {LAST_HEADER_PIN}), \
                 not the place on the header, or name a `chip`"
            )),
            _ => value.integer(0..=LAST_HEADER_PIN),
        }
    })?;
    cx.claims.reserve(Claim::pin(chip, pin), table, "pin");
    Some(Output::Wired(WiredRelay::Gpio {
        chip: chip.map(Into::into),
        pin,
    }))
}

fn mqtt(table: &Table, cx: &Context) -> Option<RelayDevice> {
    let base = &cx.base_topic;
    let topic = table.required("topic", r#""heater/set""#, |value| {
        topic::command(value, base)
    });
    let on = table.optional("on", Value::text).unwrap_or("ON");
    let off = table.optional("off", Value::text).unwrap_or("OFF");
    let [state_topic, availability_topic] = ["state_topic", "availability_topic"]
        .map(|key| table.optional(key, |value| topic::report(value, base)));

    // Devices mostly ignore case and spaces, so the two payloads must differ in more than those.
    let payloads = [on, off].map(|payload| payload.trim().to_uppercase());
    if payloads[0] == payloads[1] {
        let key = if table.has("off") { "off" } else { "on" };
        table.refuse(
            key,
            "`on` and `off` are the same, so the load could not be switched off",
        );
        return None;
    }
    let reserve = |key, topic: &String| {
        let claim = |payload: &String| Claim::Message {
            topic: topic.clone(),
            payload: payload.clone(),
        };
        payloads
            .iter()
            .all(|payload| cx.claims.reserve(claim(payload), table, key))
    };
    let topic = topic?;
    reserve("topic", &topic);
    if let Some(state_topic) = state_topic
        .as_ref()
        .filter(|state_topic| **state_topic != topic)
    {
        reserve("state_topic", state_topic);
    }

    Some(RelayDevice::Mqtt(MqttRelay {
        topic,
        on: on.into(),
        off: off.into(),
        state_topic,
        availability_topic,
    }))
}
