//! What devices and people say to Hearth, and how each dialect spells it.

use super::{
    Ms, feeds,
    plan::{Link, Plan},
    true_time,
};

/// Tenths of a degree Celsius.
pub type Tenths = i64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Message {
    Reading {
        sensor: usize,
        value: Tenths,
        /// By the clock of its bridge.
        taken: Ms,
    },
    /// The probe reports its own failure.
    Junk {
        sensor: usize,
    },
    Online(Device, bool),
    State {
        relay: usize,
        on: bool,
    },
    Window {
        room: usize,
        open: bool,
    },
    Command {
        room: usize,
        command: UserCommand,
    },
    People(i64),
    Bridge(bool),
    Battery {
        sensor: usize,
        percent: u8,
    },
    /// The relay has switched itself off, on an overload.
    Tripped {
        relay: usize,
    },
    /// With the time of sending, or `None` for junk.
    Prices(Option<Ms>),
    /// The same, and with its temperature.
    Forecast(Option<(Ms, i64)>),
    Meter(i64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Device {
    Sensor(usize),
    Relay(usize),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UserCommand {
    /// With no end, and with no emergency heat.
    Set {
        mode: &'static str,
        target: i64,
    },
    Boost {
        target: i64,
        minutes: i64,
    },
    Bare {
        key: &'static str,
        value: &'static str,
    },
    Holiday {
        from: Ms,
        until: Ms,
    },
    EndHoliday,
    Shift {
        by: i64,
        minutes: i64,
    },
    Pause {
        minutes: i64,
    },
}

impl UserCommand {
    pub fn json(self) -> String {
        match self {
            Self::Set { mode, target } => format!(
                r#"{{"mode":"{mode}","target":{target},"heat_source":"auto","until":"forever"}}"#
            ),
            Self::Boost { target, minutes } => {
                format!(r#"{{"target":{target},"for":"{minutes}m"}}"#)
            }
            Self::Bare { key, value } => format!(r#"{{"{key}":"{value}"}}"#),
            Self::Holiday { from, until } => {
                let (from, until) = (true_time(from), true_time(until));
                format!(r#"{{"holiday":{{"from":"{from:.0}","until":"{until:.0}","target":10}}}}"#)
            }
            Self::EndHoliday => r#"{"holiday":null}"#.into(),
            Self::Shift { by, minutes } => format!(r#"{{"shift":{by},"for":"{minutes}m"}}"#),
            Self::Pause { minutes } => format!(r#"{{"mode":"off","for":"{minutes}m"}}"#),
        }
    }
}

impl Message {
    /// The sensor or relay that it is from.
    pub fn sender(self) -> Option<Device> {
        match self {
            Self::Reading { sensor, .. } | Self::Junk { sensor } | Self::Battery { sensor, .. } => {
                Some(Device::Sensor(sensor))
            }
            Self::State { relay, .. } | Self::Tripped { relay } => Some(Device::Relay(relay)),
            Self::Online(device, _) => Some(device),
            _ => None,
        }
    }

    /// Its topic and payload.
    pub fn encode(self, plan: &Plan) -> (String, String) {
        match self {
            Self::Reading {
                sensor,
                value,
                taken,
            } => reading(plan, sensor, Some(value), taken),
            Self::Junk { sensor } => reading(plan, sensor, None, 0),
            Self::Online(device, online) => availability(plan, device, online),
            Self::State { relay, on } => state(plan, relay, on),
            Self::Window { room, open } => (format!("window{room}"), word(open).into()),
            Self::Command { room, command } => {
                let topic = format!("hearth/rooms/{}/set", plan.rooms[room].name);
                match command {
                    UserCommand::Bare { key, value } => (format!("{topic}/{key}"), value.into()),
                    _ => (topic, command.json()),
                }
            }
            Self::People(count) => ("home/people".into(), count.to_string()),
            Self::Bridge(online) => (
                "zigbee2mqtt/bridge/state".into(),
                format!(r#"{{"state":"{}"}}"#, presence(online)),
            ),
            Self::Battery { sensor, percent } => (
                format!("zigbee2mqtt/{}", plan.sensors[sensor].name),
                format!(r#"{{"battery":{percent}}}"#),
            ),
            Self::Tripped { relay } => trip(plan, relay),
            Self::Prices(at) => (
                "prices".into(),
                at.map_or(feeds::JUNK.into(), feeds::prices),
            ),
            Self::Forecast(news) => {
                let text = news.map(|(at, celsius)| feeds::forecast(at, celsius));
                ("forecast".into(), text.unwrap_or(feeds::JUNK.into()))
            }
            Self::Meter(watts) => ("meter".into(), watts.to_string()),
        }
    }
}

fn word(on: bool) -> &'static str {
    if on { "ON" } else { "OFF" }
}

fn presence(online: bool) -> &'static str {
    if online { "online" } else { "offline" }
}

/// With no value, the report of a failure.
fn reading(plan: &Plan, sensor: usize, value: Option<Tenths>, taken: Ms) -> (String, String) {
    let about = &plan.sensors[sensor];
    let (name, celsius) = (&about.name, value.map(|it| it as f64 / 10.0));
    let text = celsius.map_or(r#""unavailable""#.into(), |it| it.to_string());
    match about.link {
        Link::Zigbee => (
            format!("zigbee2mqtt/{name}"),
            format!(
                r#"{{"temperature":{text},"last_seen":"{}"}}"#,
                true_time(taken)
            ),
        ),
        // Every other one is set to °F. Each also reports its relay's own thermistor.
        Link::Tasmota => {
            let (unit, scale, zero) = [("C", 1.0, 0.0), ("F", 1.8, 32.0)][sensor % 2];
            let probe = |it| format!(r#""DS18B20":{{"Temperature":{:.2}}},"#, it * scale + zero);
            let probe = celsius.map(probe).unwrap_or_default();
            (
                format!("tele/{name}/SENSOR"),
                format!(r#"{{"ANALOG":{{"Temperature":31.5}},{probe}"TempUnit":"{unit}"}}"#),
            )
        }
        Link::Shelly => {
            let failure = || r#"{"tC":null,"errors":["read"]}"#.into();
            let status = celsius.map_or_else(failure, |it| format!(r#"{{"tC":{it}}}"#));
            match about.must_be_asked {
                true => (
                    format!("{name}/hearth/rpc"),
                    format!(r#"{{"id":1100,"result":{status}}}"#),
                ),
                false => (format!("{name}/status/temperature:100"), status),
            }
        }
        Link::Wired | Link::Mute | Link::Mqtt => (format!("{name}/state"), text),
    }
}

/// A Shelly gives its state with the cause. A Tasmota gives only the cause.
fn trip(plan: &Plan, relay: usize) -> (String, String) {
    let name = &plan.relays[relay].name;
    match plan.relays[relay].link {
        Link::Shelly => (
            format!("{name}/status/switch:0"),
            r#"{"output":false,"source":"overpower","errors":["overpower"]}"#.into(),
        ),
        _ => (
            format!("stat/{name}/WARNING"),
            r#"{"MaxPowerReached":3900}"#.into(),
        ),
    }
}

fn availability(plan: &Plan, device: Device, online: bool) -> (String, String) {
    let (name, link) = match device {
        Device::Sensor(sensor) => (&plan.sensors[sensor].name, plan.sensors[sensor].link),
        Device::Relay(relay) => (&plan.relays[relay].name, plan.relays[relay].link),
    };
    let word = presence(online);
    match link {
        Link::Zigbee => (
            format!("zigbee2mqtt/{name}/availability"),
            format!(r#"{{"state":"{word}"}}"#),
        ),
        Link::Tasmota => (format!("tele/{name}/LWT"), word.into()),
        Link::Shelly => (format!("{name}/online"), online.to_string()),
        Link::Wired | Link::Mute | Link::Mqtt => (format!("{name}/status"), word.into()),
    }
}

fn state(plan: &Plan, relay: usize, on: bool) -> (String, String) {
    let relay = &plan.relays[relay];
    let (name, closed) = (&relay.name, on != relay.invert);
    match relay.link {
        Link::Zigbee => (
            format!("zigbee2mqtt/{name}"),
            format!(r#"{{"state":"{}"}}"#, word(closed)),
        ),
        Link::Tasmota => (format!("stat/{name}/POWER"), word(closed).into()),
        Link::Shelly => (
            format!("{name}/status/switch:0"),
            format!(r#"{{"output":{closed}}}"#),
        ),
        Link::Wired | Link::Mute | Link::Mqtt => (format!("{name}/state"), word(closed).into()),
    }
}
