//! What devices and people say to Hearth, and how each dialect spells it.

use super::{
    Ms,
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
        taken: Ms,
    },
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
        }
    }
}

impl Message {
    /// Its topic and payload.
    pub fn encode(self, plan: &Plan) -> (String, String) {
        match self {
            Self::Reading {
                sensor,
                value,
                taken,
            } => reading(plan, sensor, &format!("{}", value as f64 / 10.0), taken),
            Self::Junk { sensor } => reading(plan, sensor, "\"unavailable\"", 0),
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
        }
    }
}

fn word(on: bool) -> &'static str {
    if on { "ON" } else { "OFF" }
}

fn reading(plan: &Plan, sensor: usize, value: &str, taken: Ms) -> (String, String) {
    let name = &plan.sensors[sensor].name;
    match plan.sensors[sensor].link {
        Link::Zigbee => (
            format!("zigbee2mqtt/{name}"),
            format!(
                r#"{{"temperature":{value},"last_seen":"{}"}}"#,
                true_time(taken)
            ),
        ),
        Link::Tasmota => (
            format!("tele/{name}/SENSOR"),
            format!(r#"{{"DS18B20":{{"Temperature":{value}}},"TempUnit":"C"}}"#),
        ),
        Link::Shelly => (
            format!("{name}/status/temperature:100"),
            format!(r#"{{"tC":{value}}}"#),
        ),
        Link::Wired | Link::Mute | Link::Mqtt => (format!("{name}/state"), value.into()),
    }
}

fn availability(plan: &Plan, device: Device, online: bool) -> (String, String) {
    let (name, link) = match device {
        Device::Sensor(sensor) => (&plan.sensors[sensor].name, plan.sensors[sensor].link),
        Device::Relay(relay) => (&plan.relays[relay].name, plan.relays[relay].link),
    };
    let word = if online { "online" } else { "offline" };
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
