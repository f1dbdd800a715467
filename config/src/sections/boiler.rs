//! `[boilers.ID]`.

use std::{ops::RangeInclusive, time::Duration};

use super::{Context, claims::Claim, relay, topic};
use crate::{
    Boiler, BoilerDevice, Load, MqttBoiler, MqttRelay, NetworkRelay, Output, Relay, RelayDevice,
    Temperature, Units,
    reader::{Table, Value},
};

type Kind = fn(&Table, &Context) -> Option<BoilerDevice>;

const KINDS: &[(&str, Kind)] = &[("otgw", otgw), ("ems-esp", ems_esp), ("mqtt", mqtt)];
const FLOWS: RangeInclusive<Temperature> =
    Temperature::whole_celsius(20)..=Temperature::whole_celsius(90);
const MIN_FLOW: u8 = 25;
const MAX_FLOW: u8 = 70;
const LEAST_MAX_FLOW: u8 = 28;
const REFRESH: Duration = Duration::from_secs(30);
/// An OpenTherm Gateway drops a control setpoint that is this old.
const OTGW_LEASE: Duration = Duration::from_secs(60);

pub(super) fn read(table: &Table, cx: &Context) -> Option<(Boiler, Relay)> {
    let device = table.kind(KINDS)?(table, cx);
    // Both round inwards, so that a limit in °F is never passed.
    let min = table.optional("min_flow", |it| Some(flow(it, cx.units)?.ceil() as u8));
    let max = table.optional("max_flow", |it| Some(flow(it, cx.units)?.floor() as u8));
    let max_flow = max.unwrap_or(MAX_FLOW);
    let min_flow = min.unwrap_or(MIN_FLOW.min(max_flow));
    if max_flow < LEAST_MAX_FLOW {
        let (max, least) = [max_flow, LEAST_MAX_FLOW]
            .map(|it| cx.units.show(Temperature::whole_celsius(it.into())))
            .into();
        table.refuse(
            "max_flow",
            format!("water at {max} heats no room; write {least} or more"),
        );
    } else if min_flow > max_flow {
        let max = cx.units.show(Temperature::whole_celsius(max_flow.into()));
        table.refuse("min_flow", format!("this is above `max_flow` ({max})"));
    }
    let output = device.as_ref().map(|it| output(it, max_flow, table, cx));
    let relay = relay::with_load(table, output, Load::Boiler);
    let boiler = Boiler {
        device: device?,
        min_flow,
        max_flow,
    };
    Some((boiler, relay?))
}

fn flow(value: &Value, units: Units) -> Option<f64> {
    let flow = value.temperature(units)?;
    if !FLOWS.contains(&flow) {
        let (least, most) = (units.show(*FLOWS.start()), units.show(*FLOWS.end()));
        return value.refuse(format!("a flow temperature is from {least} to {most}"));
    }
    Some(flow.celsius())
}

fn output(device: &BoilerDevice, max_flow: u8, table: &Table, cx: &Context) -> Output {
    let ((topic, on), (_, off)) = (
        device.flow_command(Some(max_flow)),
        device.flow_command(None),
    );
    cx.claims.reserve(Claim::topic(&topic), table, "type");
    let relay = MqttRelay {
        topic,
        on,
        off,
        state_topic: None,
        availability_topic: device.availability_topic(),
    };
    Output::Network(NetworkRelay {
        device: RelayDevice::Mqtt(relay),
        refresh: REFRESH,
        lease: matches!(device, BoilerDevice::Otgw { .. }).then_some(OTGW_LEASE),
    })
}

fn base_topic(table: &Table, cx: &Context, usual: &str) -> String {
    let written = table.optional("base_topic", |value| topic::prefix(value, &cx.base_topic));
    written.unwrap_or_else(|| usual.into())
}

fn otgw(table: &Table, cx: &Context) -> Option<BoilerDevice> {
    let base_topic = base_topic(table, cx, "OTGW");
    let device = table.required("device", r#""otgw-2CF43257D77C""#, |value| {
        topic::device(value, &[&base_topic]).map(Into::into)
    })?;
    Some(BoilerDevice::Otgw { base_topic, device })
}

fn ems_esp(table: &Table, cx: &Context) -> Option<BoilerDevice> {
    let base_topic = base_topic(table, cx, "ems-esp");
    Some(BoilerDevice::EmsEsp { base_topic })
}

fn mqtt(table: &Table, cx: &Context) -> Option<BoilerDevice> {
    let command = |value: &Value| topic::command(value, &cx.base_topic);
    let flow_topic = table.required("flow_topic", r#""boiler/number/t_set/command""#, command);
    let enable_topic = table.optional("enable_topic", command);
    let [flame_topic, fault_topic, availability_topic] =
        ["flame_topic", "fault_topic", "availability_topic"]
            .map(|key| table.optional(key, |value| topic::report(value, &cx.base_topic)));
    if enable_topic.is_some() && enable_topic == flow_topic {
        table.refuse("enable_topic", "this is the `flow_topic` too; remove it");
    }
    Some(BoilerDevice::Mqtt(MqttBoiler {
        flow_topic: flow_topic?,
        enable_topic,
        flame_topic,
        fault_topic,
        availability_topic,
    }))
}
