//! Shelly devices of the second generation and later.

use std::time::Duration;

use hearth_config::Units;
use serde_json::{Value, json};

use super::{Device, Heard, Junk, Relay, Report, Sample, payload};

const EVENTS: &str = "events/rpc";
const ONLINE: &str = "online";
/// A device answers on `SRC/rpc`, and Hearth's `src` is `DEVICE/hearth`.
const REPLIES: &str = "hearth/rpc";
const POWER_SUPPLY: &str = "devicepower:0";
/// The ids of requests for a reading start here, above the id of every switch command.
const FIRST_REQUEST_ID: u16 = 1000;
/// The protections that can trip a relay. Hearth uses Shelly's names for other makers' too.
const TRIPS: [&str; 5] = [
    "overpower",
    "overcurrent",
    "overtemp",
    "overvoltage",
    "undervoltage",
];

/// The device's topic, the probe's channel, and whether the device sleeps between reports.
pub(super) struct Sensor<'a>(pub &'a str, pub u8, pub bool);
/// The device's topic, and the relay's channel.
pub(super) struct Switch<'a>(pub &'a str, pub u8);

impl Device<Sample> for Sensor<'_> {
    /// A device that sleeps goes "offline" after every report, so its availability is ignored.
    fn topics(&self) -> Vec<String> {
        let Self(device, channel, sleeps) = *self;
        let status = format!("status/temperature:{channel}");
        let battery = format!("status/{POWER_SUPPLY}");
        match sleeps {
            true => topics(device, &[&status, EVENTS, &battery]),
            false => topics(device, &[&status, EVENTS, ONLINE, REPLIES]),
        }
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<Sample> {
        let Self(device, channel, sleeps) = *self;
        let Some(level) = level(device, topic).filter(|_| message != "") else {
            return Ok(None);
        };
        if level == ONLINE && !sleeps {
            return Ok(Some(Report::Online(payload::online(message)?)));
        }
        let component = |kind: &str| status(level, message, &format!("{kind}:{channel}"));
        let probe = match level {
            REPLIES if payload::object(message)?["id"] != request_id(channel) => None,
            REPLIES => {
                result(message, "is why the device gave no reading").map_err(Junk::failure)?
            }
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
        let sample = payload::sample(celsius, Units::Celsius, humidity, None)?;
        Ok(Some(Report::Value(sample)))
    }

    fn battery_is_low(&self, topic: &str, message: &Value) -> Option<bool> {
        let supply = status(level(self.0, topic)?, message, POWER_SUPPLY).ok()??;
        // On USB power with no cells, the device reports 0%.
        match supply["external"]["present"] == true {
            true => Some(false),
            false => payload::level_is_low(payload::number(&supply["battery"]["percent"])?),
        }
    }

    /// A Shelly retains nothing and reports only a change, so a steady probe is silent until asked.
    fn request(&self) -> Option<(String, String)> {
        let Self(device, channel, sleeps) = *self;
        let params = json!({ "id": channel });
        (!sleeps).then(|| call(device, request_id(channel), "Temperature.GetStatus", params))
    }
}

impl Device<bool> for Switch<'_> {
    fn topics(&self) -> Vec<String> {
        let status = format!("status/switch:{}", self.1);
        topics(self.0, &[&status, EVENTS, REPLIES, ONLINE])
    }

    fn read(&self, topic: &str, message: &Value) -> Heard<bool> {
        let closed = match level(self.0, topic).filter(|_| message != "") {
            None => None,
            Some(ONLINE) => return Ok(Some(Report::Online(payload::online(message)?))),
            Some(REPLIES) => match self.commanded(payload::object(message)?) {
                Some(closed) => {
                    result(message, "is why the device refused a command")?.map(|_| closed)
                }
                None => None,
            },
            Some(level) => status(level, message, &format!("switch:{}", self.1))?
                .and_then(|status| status.get("output"))
                .map(payload::switch)
                .transpose()?,
        };
        Ok(closed.map(Report::Value))
    }
}

impl Relay for Switch<'_> {
    /// After `lease` the device toggles its relay, whether it was set on or off.
    fn command(&self, closed: bool, lease: Option<Duration>) -> Vec<(String, String)> {
        let mut params = json!({ "id": self.1, "on": closed });
        if let Some(lease) = lease {
            params["toggle_after"] = lease.as_secs().into();
        }
        vec![call(self.0, self.call_id(closed), "Switch.Set", params)]
    }

    fn command_topics(&self) -> Vec<String> {
        let own = topics(self.0, &["rpc", "command"]);
        [own, vec!["shellies/command".into()]].concat()
    }

    /// The cause may be in the switch's `errors`, in its `source`, or in the refusal of an "on".
    fn trip(&self, topic: &str, message: &Value) -> Option<&'static str> {
        let component = format!("switch:{}", self.1);
        let switch = level(self.0, topic).and_then(|it| status(it, message, &component).ok()?);
        let switch = switch.filter(|it| it["output"] != true);
        let switch = switch.unwrap_or(&Value::Null);
        let refusal = (self.commanded(message) == Some(true)).then(|| &message["error"]["message"]);
        let errors = switch["errors"].as_array().into_iter().flatten();
        (errors.chain([&switch["source"]]).chain(refusal)).find_map(trip_named_in)
    }

    fn refusal(&self, topic: &str, reply: &Value) -> Option<bool> {
        let is_refusal = level(self.0, topic) == Some(REPLIES) && reply.get("error").is_some();
        self.commanded(reply).filter(|_| is_refusal)
    }
}

impl Switch<'_> {
    /// A reply holds only the state before the call, so the call's id encodes the commanded state.
    fn call_id(&self, closed: bool) -> u16 {
        2 * u16::from(self.1) + if closed { 1 } else { 2 }
    }

    /// The commanded state, if `reply` answers a command to this relay.
    fn commanded(&self, reply: &Value) -> Option<bool> {
        let is_answered = |closed: &bool| reply["id"] == self.call_id(*closed);
        [true, false].into_iter().find(is_answered)
    }
}

pub(super) fn trip_named_in(text: &Value) -> Option<&'static str> {
    let text = payload::word(text)?;
    TRIPS.into_iter().find(|trip| text.contains(trip))
}

fn request_id(channel: u8) -> u16 {
    FIRST_REQUEST_ID + u16::from(channel)
}

/// The topic and payload of an RPC call.
fn call(device: &str, id: u16, method: &str, params: Value) -> (String, String) {
    let src = format!("{device}/hearth");
    let call = json!({ "id": id, "src": src, "method": method, "params": params });
    (format!("{device}/rpc"), call.to_string())
}

/// An RPC reply's result, or its error as junk with this `reason`.
fn result<'a>(reply: &'a Value, reason: &'static str) -> Result<Option<&'a Value>, Junk> {
    match reply.get("error") {
        Some(error) => Err(Junk::of(error.get("message").unwrap_or(error), reason)),
        None => Ok(reply.get("result")),
    }
}

fn topics(device: &str, levels: &[&str]) -> Vec<String> {
    levels.iter().map(|it| format!("{device}/{it}")).collect()
}

/// The part of `topic` below the device's own.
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
