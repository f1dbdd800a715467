//! Shelly devices of the second generation and later.

use std::time::Duration;

use hearth_config::Units;
use serde_json::{Value, json};

use super::{Heard, Junk, Report, Sample, payload};
use crate::Reading;

const EVENTS: &str = "events/rpc";
const ONLINE: &str = "online";
/// A device answers on `SRC/rpc`, and Hearth's `src` is `DEVICE/hearth`.
const REPLIES: &str = "hearth/rpc";
const POWER_SUPPLY: &str = "devicepower:0";
/// The ids of requests for a reading start here, above those of every switching.
const FIRST_REQUEST_ID: u16 = 1000;

/// A sleeper says "offline" after every report, so that is not listened to.
pub(super) fn sensor_topics(device: &str, channel: u8, sleeps: bool) -> Vec<String> {
    let status = format!("status/temperature:{channel}");
    let battery = format!("status/{POWER_SUPPLY}");
    let others = match sleeps {
        true => &[battery.as_str()][..],
        false => &[ONLINE, REPLIES],
    };
    let levels = [&[status.as_str(), EVENTS], others].concat();
    levels
        .iter()
        .map(|level| format!("{device}/{level}"))
        .collect()
}

/// A Shelly retains nothing and reports only a change, so a steady probe is silent until asked.
pub(super) fn request(device: &str, channel: u8) -> (String, String) {
    let call = json!({
        "id": request_id(channel),
        "src": format!("{device}/hearth"),
        "method": "Temperature.GetStatus",
        "params": { "id": channel },
    });
    (format!("{device}/rpc"), call.to_string())
}

fn request_id(channel: u8) -> u16 {
    FIRST_REQUEST_ID + u16::from(channel)
}

pub(super) fn relay_topics(device: &str, channel: u8) -> Vec<String> {
    let status = format!("status/switch:{channel}");
    let levels = [status.as_str(), EVENTS, REPLIES, ONLINE];
    levels.map(|level| format!("{device}/{level}")).into()
}

/// After `lease` the device flips its relay, whichever way it was set.
pub(super) fn command(
    device: &str,
    channel: u8,
    closed: bool,
    lease: Option<Duration>,
) -> Vec<(String, String)> {
    let mut params = json!({ "id": channel, "on": closed });
    if let Some(lease) = lease {
        params["toggle_after"] = lease.as_secs().into();
    }
    let call = json!({
        "id": call_id(channel, closed),
        "src": format!("{device}/hearth"),
        "method": "Switch.Set",
        "params": params,
    });
    vec![(format!("{device}/rpc"), call.to_string())]
}

/// A reply holds only the state before the call, so its id says what was asked.
fn call_id(channel: u8, closed: bool) -> u16 {
    2 * u16::from(channel) + if closed { 1 } else { 2 }
}

pub(super) fn read_sensor(
    device: &str,
    channel: u8,
    sleeps: bool,
    topic: &str,
    text: &str,
) -> Heard<Sample> {
    let message = payload::parse(text);
    let Some(level) = level(device, topic).filter(|_| message != "") else {
        return Ok(None);
    };
    if level == ONLINE && !sleeps {
        return Ok(Some(Report::Online(payload::online(&message)?)));
    }
    let component = |kind: &str| status(level, &message, &format!("{kind}:{channel}"));
    let probe = match level {
        REPLIES => answer(payload::object(&message)?, channel)?,
        _ => component("temperature")?,
    };
    let errors = probe.and_then(|probe| probe.get("errors"));
    if let Some(errors) = errors.filter(|errors| errors.get(0).is_some()) {
        return Err(Junk::of(errors, "are the probe's errors").failure());
    }
    let Some(celsius) = probe.and_then(|probe| probe.get("tC")) else {
        return Ok(None);
    };
    let humidity = component("humidity")?.and_then(|status| status.get("rh"));
    Ok(Some(Report::Value(Sample {
        reading: Reading {
            temperature: payload::temperature(celsius, Units::Celsius)?,
            humidity: humidity.and_then(payload::humidity),
        },
        taken: None,
    })))
}

/// The probe's status, if this is the reply to its [`request`].
fn answer(reply: &Value, channel: u8) -> Result<Option<&Value>, Junk> {
    if reply["id"] != request_id(channel) {
        return Ok(None);
    }
    match reply.get("error") {
        Some(error) => {
            let reason = error.get("message").unwrap_or(error);
            Err(Junk::of(reason, "is why the device gave no reading").failure())
        }
        None => Ok(reply.get("result")),
    }
}

/// What a message says of the device's battery and its USB supply.
pub(super) fn power_supply<'a>(device: &str, topic: &str, message: &'a Value) -> Option<&'a Value> {
    status(level(device, topic)?, message, POWER_SUPPLY).ok()?
}

pub(super) fn read_relay(device: &str, channel: u8, topic: &str, text: &str) -> Heard<bool> {
    let message = payload::parse(text);
    let closed = match level(device, topic).filter(|_| message != "") {
        None => None,
        Some(ONLINE) => return Ok(Some(Report::Online(payload::online(&message)?))),
        Some(REPLIES) => confirmed(payload::object(&message)?, channel)?,
        Some(level) => status(level, &message, &format!("switch:{channel}"))?
            .and_then(|status| status.get("output"))
            .map(payload::switch)
            .transpose()?,
    };
    Ok(closed.map(Report::Value))
}

fn level<'a>(device: &str, topic: &'a str) -> Option<&'a str> {
    topic.strip_prefix(device)?.strip_prefix('/')
}

/// What a message says of one component. A notification holds only what changed.
fn status<'a>(level: &str, message: &'a Value, component: &str) -> Result<Option<&'a Value>, Junk> {
    if level.strip_prefix("status/") == Some(component) {
        return payload::object(message).map(Some);
    }
    if level != EVENTS {
        return Ok(None);
    }
    let method = payload::object(message)?["method"].as_str();
    let is_status = matches!(method, Some("NotifyStatus" | "NotifyFullStatus"));
    Ok(message["params"].get(component).filter(|_| is_status))
}

/// The state that the device was asked for, if this is its refusal.
pub(super) fn refused(device: &str, channel: u8, topic: &str, text: &str) -> Option<bool> {
    let reply = payload::parse(text);
    let is_refusal = level(device, topic) == Some(REPLIES) && reply.get("error").is_some();
    asked(&reply, channel).filter(|_| is_refusal)
}

/// Where the message may say why the switch is off: its errors, what moved it, and a refusal of "on".
pub(super) fn complaints<'a>(
    device: &str,
    channel: u8,
    topic: &str,
    message: &'a Value,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    let component = format!("switch:{channel}");
    let switch = level(device, topic).and_then(|level| status(level, message, &component).ok()?);
    let switch = switch
        .filter(|it| it["output"] != true)
        .unwrap_or(&Value::Null);
    let refusal = (asked(message, channel) == Some(true)).then(|| &message["error"]["message"]);
    let errors = switch["errors"].as_array().into_iter().flatten();
    errors.chain([&switch["source"]]).chain(refusal)
}

fn asked(reply: &Value, channel: u8) -> Option<bool> {
    let is_asked = |closed: &bool| reply["id"] == call_id(channel, *closed);
    [true, false].into_iter().find(is_asked)
}

fn confirmed(reply: &Value, channel: u8) -> Result<Option<bool>, Junk> {
    let Some(closed) = asked(reply, channel) else {
        return Ok(None);
    };
    match reply.get("error") {
        Some(error) => Err(Junk::of(
            error.get("message").unwrap_or(error),
            "is why the device refused a command",
        )),
        None => Ok(reply.get("result").map(|_| closed)),
    }
}
