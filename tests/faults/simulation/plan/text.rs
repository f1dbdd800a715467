//! A plan as a house file.

use std::{
    fmt::{self, Formatter},
    path::Path,
};

use hearth_config::Config;

use super::{Circuit, Direction, FLEX, FROST, Link, OUTDOOR_MIN, Plan, Relay, Room, Sensor};
use crate::simulation::{Ms, SECOND, feeds};

const METER: &str = "meter = { topic = 'meter', limit = 7000, timeout = '25m' }\n";
const COMMON: &str = "
[schedules]
week = [{ days = 'mon-fri', at = '06:30', target = 21 }, { at = '02:30', target = [18, 24] }, { at = '22:30', preset = 'eco' }]

[room_defaults]
presets = { eco = 17, away = [5, 30] }
";

/// It turns an empty house down, and fights its owner whenever there is an alarm.
const RULE: &str = r#"
+people(0) <- .wait(10 * 60 * 1000); for (mode(Room, _)) { !!choose(Room) }.
+alarm(Room, Code) : people(0) <- set_target(Room, 32); publish("home/notify", "alarm").
+!choose(Room) : people(0) <- set_preset(Room, away).
-!choose(_).
"#;

impl Plan {
    /// As `hearth::load::config` would give it, without the files.
    pub fn load(text: &str) -> Result<Config, String> {
        let mut house =
            Config::parse(text, Path::new("hearth.toml")).map_err(|it| it.to_string())?;
        for agent in house.house.agents.values_mut() {
            agent.sources.insert(agent.file.clone(), RULE.into());
        }
        Ok(house)
    }

    fn write_equipment(&self, f: &mut Formatter<'_>, circuit: &Circuit) -> fmt::Result {
        for (key, direction) in [("heat", Direction::Heat), ("cool", Direction::Cool)] {
            let stages = circuit
                .stages
                .iter()
                .filter(|it| it.direction != Some(direction.opposite()));
            let stages: Vec<_> = stages
                .map(|it| {
                    let lockout = match (self.outdoor, it.direction, direction) {
                        (Some(_), None, Direction::Heat) => {
                            format!(", outdoor_min = {OUTDOOR_MIN}")
                        }
                        _ => String::new(),
                    };
                    format!(
                        "{{ relay = '{}'{}{lockout} }}",
                        self.relays[it.relay].name, it.keys
                    )
                })
                .collect();
            if !stages.is_empty() {
                writeln!(f, "{key} = [{}]", stages.join(", "))?;
            }
        }
        let valve = circuit.reversing.map(|(valve, _)| valve);
        for (key, relay) in [
            ("fan", circuit.fan),
            ("pump", circuit.pump),
            ("reversing_valve", valve),
        ] {
            if let Some(relay) = relay {
                writeln!(f, "{key} = '{}'", self.relays[relay].name)?;
            }
        }
        if let Some((_, Direction::Heat)) = circuit.reversing {
            writeln!(f, "reversing_on = 'heat'")?;
        }
        duration(f, "overrun", circuit.overrun)?;
        duration(f, "changeover", circuit.changeover)
    }

    fn write_room(&self, f: &mut Formatter<'_>, place: usize, room: &Room) -> fmt::Result {
        let Room {
            name,
            target,
            combine,
            priority,
            fallback_percent,
            ..
        } = room;
        let sensors: Vec<_> = room
            .sensors
            .iter()
            .map(|it| &self.sensors[*it].name)
            .collect();
        writeln!(
            f,
            "\n[rooms.{name}]\nsensor = {sensors:?}\ncombine = '{combine}'"
        )?;
        writeln!(
            f,
            "target = {target}\nfrost = {FROST}\npriority = {priority}"
        )?;
        match room.has_learned_fallback() {
            true => writeln!(f, "fallback_duty = 'learned'")?,
            false => writeln!(f, "fallback_duty = '{fallback_percent}%'")?,
        }
        if room.has_flex() {
            writeln!(f, "flex = {FLEX:?}")?;
        }
        let circuit = &self.circuits[room.circuit];
        match &circuit.plant {
            Some(plant) => writeln!(f, "plant = '{plant}'")?,
            None => self.write_equipment(f, circuit)?,
        }
        if let Some(valve) = room.valve {
            writeln!(f, "valve = '{}'", self.relays[valve].name)?;
        }
        if let Some(limit) = room.limit {
            let (sensor, min, max) = (&self.sensors[limit.sensor].name, limit.min, limit.max);
            writeln!(
                f,
                "limits = [{{ sensor = '{sensor}', min = {min}, max = {max} }}]"
            )?;
        }
        if room.adaptive {
            writeln!(f, "control = 'adaptive'")?;
        }
        if room.scheduled {
            writeln!(f, "schedule = 'week'")?;
        }
        if room.has_window {
            writeln!(f, "windows = 'window{place}'")?;
            writeln!(
                f,
                "\n[contacts.window{place}]\ntype = 'mqtt'\ntopic = 'window{place}'"
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "timezone = '{}'", self.timezone)?;
        if let Some(sensor) = self.outdoor {
            writeln!(f, "outdoor = '{}'", self.sensors[sensor].name)?;
        }
        if let Some(watts) = self.power_limit {
            writeln!(f, "power_limit = {watts}")?;
        }
        if self.has_rules {
            writeln!(
                f,
                "agents.rule = {{ file = 'rule.asl', topics.people = 'home/people' }}"
            )?;
        }
        for (has, table) in [
            (self.has_tariff, feeds::TARIFF),
            (self.has_forecast, feeds::FORECAST),
            (self.has_meter, METER),
        ] {
            f.write_str(if has { table } else { "" })?;
        }
        f.write_str(COMMON)?;
        for (place, sensor) in self.sensors.iter().enumerate() {
            write_sensor(f, place, sensor)?;
        }
        for (place, relay) in self.relays.iter().enumerate() {
            write_relay(f, place, relay)?;
        }
        for circuit in &self.circuits {
            let Some(plant) = &circuit.plant else {
                continue;
            };
            let idle = if circuit.idle_open { "open" } else { "closed" };
            writeln!(
                f,
                "\n[plants.{plant}]\nidle = '{idle}'\nexercise = {}",
                circuit.exercise
            )?;
            duration(f, "valve_time", circuit.valve_time)?;
            self.write_equipment(f, circuit)?;
        }
        (self.rooms.iter().enumerate())
            .try_for_each(|(place, room)| self.write_room(f, place, room))
    }
}

fn duration(f: &mut Formatter<'_>, key: &str, length: Ms) -> fmt::Result {
    writeln!(f, "{key} = '{}s'", length / SECOND)
}

fn write_device(f: &mut Formatter<'_>, name: &str, link: Link) -> fmt::Result {
    match link {
        Link::Wired => Ok(()),
        Link::Mute => writeln!(f, "type = 'mqtt'"),
        Link::Mqtt => writeln!(f, "type = 'mqtt'\navailability_topic = '{name}/status'"),
        Link::Zigbee => writeln!(f, "type = 'zigbee2mqtt'\ndevice = '{name}'"),
        Link::Tasmota => writeln!(f, "type = 'tasmota'\ndevice = '{name}'"),
        Link::Shelly => writeln!(f, "type = 'shelly'\ndevice = '{name}'"),
    }
}

fn write_sensor(f: &mut Formatter<'_>, place: usize, sensor: &Sensor) -> fmt::Result {
    let name = &sensor.name;
    writeln!(f, "\n[sensors.{name}]")?;
    write_device(f, name, sensor.link)?;
    match sensor.link {
        Link::Wired => {
            writeln!(f, "type = 'ds18b20'\nid = '28-{place:012x}'")?;
            duration(f, "interval", sensor.every)?;
        }
        Link::Mute | Link::Mqtt => writeln!(f, "topic = '{name}/state'")?,
        Link::Shelly => writeln!(f, "channel = 100")?,
        Link::Tasmota => writeln!(f, "sleeps = {}", sensor.sleeps)?,
        Link::Zigbee => {}
    }
    duration(f, "timeout", sensor.timeout)
}

fn write_relay(f: &mut Formatter<'_>, place: usize, relay: &Relay) -> fmt::Result {
    let Relay {
        name,
        load,
        watts,
        invert,
        ..
    } = relay;
    writeln!(f, "\n[relays.{name}]")?;
    write_device(f, name, relay.link)?;
    match (relay.link, relay.lease) {
        (Link::Wired, _) => writeln!(f, "type = 'gpio'\npin = {}", place + 4)?,
        (Link::Mute, _) => writeln!(f, "topic = '{name}/set'")?,
        (Link::Mqtt, _) => writeln!(f, "topic = '{name}/set'\nstate_topic = '{name}/state'")?,
        (Link::Zigbee, _) => {}
        (_, Some(lease)) => duration(f, "lease", lease)?,
        (_, None) => writeln!(f, "lease = false")?,
    }
    if relay.link != Link::Wired {
        duration(f, "refresh", relay.refresh)?;
    }
    writeln!(f, "load = '{load}'\npower = {watts}\ninvert = {invert}")?;
    duration(f, "min_on", relay.min_on)?;
    duration(f, "min_off", relay.min_off)
}
