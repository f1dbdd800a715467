//! What an owner should know about a file that is valid.

mod adaptive;
mod equipment;
mod forecast;
mod hardware;
mod meter;
mod notify;
mod power;
mod statestream;
mod steered;
mod tank;
mod tariff;

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::{
    Config, Direction, ExpanderChip, House, Id, Load, Mode, Output, Probe, Relay, Room, Sensor,
    SensorSource, Statestream, StepSetting, Temperature, WiredRelay, WiredSensor,
    duration::minutes,
    sections::{CEILING, own_max, target_is_misplaced, zones_called},
    spelling::listed,
};

impl House {
    /// See [`Config::advice`].
    pub fn advice(&self) -> Vec<String> {
        Config::from(self.clone()).advice()
    }
}

impl Config {
    /// One line for each concern, however many rooms share it.
    pub fn advice(&self) -> Vec<String> {
        let rooms = |test: fn(&Room) -> bool, concern| {
            about("room", &self.rooms, |_, room| test(room), concern)
        };
        let plain_port = self.uses_mqtt && self.broker.tls && self.broker.port == 1883;
        [
            self.rooms
                .is_empty()
                .then(|| "there are no rooms, so nothing is heated".into()),
            about(
                "room",
                &self.rooms,
                |id, room| {
                    heats(room)
                        && room.fallback_duty == 0.0
                        && !self.has_thermostats(id)
                        && !self.tanks.contains_key(id)
                },
                "`fallback_duty` is 0%, so there is no heat while every sensor is lost, and pipes \
                 can freeze; set a share such as \"20%\" where that matters",
            ),
            rooms(
                |room| heats(room) && room.frost.is_none(),
                "`frost` is false, so pipes can freeze while the mode is `off` or `cool`",
            ),
            rooms(
                target_is_under_frost,
                "the target is below `frost`, which wins",
            ),
            rooms(
                target_is_over_limit,
                "a limit stops the heat before the target is reached",
            ),
            about(
                "room",
                &self.rooms,
                |_, room| self.has_aim_over_limit(room),
                &format!(
                    "a preset or a step of the schedule is over the room's limit, which stops \
                     the heat first; it is {} unless `limits` has a `max` for the room's sensor",
                    self.units.show(CEILING)
                ),
            ),
            rooms(
                target_is_misplaced,
                "`heat_cool` does not use `target`; set `target_low` and `target_high`",
            ),
            rooms(
                has_idle_limit,
                "a limit does nothing: `max` only stops heating, and `min` only cooling",
            ),
            about(
                "room",
                &self.rooms,
                |id, room| {
                    self.waits_for_the_network(room, &self.statestream) && !self.has_thermostats(id)
                },
                "after a restart there is no heat until a network sensor first reports, which \
                 can take an hour on batteries; have the device retain its readings if it can \
                 (a Shelly cannot), or set `fallback_duty`",
            ),
            about(
                "sensor",
                &self.sensors,
                |_, sensor| has_odd_address(sensor),
                "the `address` is not one that this type of chip has",
            ),
            about(
                "relay",
                &self.relays,
                |_, relay| is_on_at_power_up(relay),
                "a `pcf8574` starts with its pins high, so without `invert` the load is on from \
                 power-up until Hearth starts; most of these boards need `invert = true`",
            ),
            about(
                "relay",
                &self.relays,
                |id, relay| short_cycles(relay) && self.thermostat_behind(id).is_none(),
                "a compressor that rests under 3 minutes (`min_off`) may start against pressure",
            ),
            plain_port.then(|| "`tls` is on, but brokers mostly offer it on `port` 8883".into()),
            self.abbreviated_zone(),
        ]
        .into_iter()
        .chain(adaptive::concerns(self))
        .chain(hardware::concerns(self))
        .chain(equipment::concerns(self))
        .chain(power::concerns(self))
        .chain(self.unused())
        .flatten()
        .chain(statestream::concerns(self))
        .chain(meter::concerns(self))
        .chain(notify::concern(self))
        .chain(tariff::concerns(self))
        .chain(forecast::concerns(self))
        .chain(steered::concerns(self))
        .chain(tank::concerns(self))
        .collect()
    }

    /// `GMT` and `EST` have no summer time, and some systems have no `CET` at all.
    fn abbreviated_zone(&self) -> Option<String> {
        let name = self.timezone.iana_name()?;
        let zones = zones_called(name)?;
        Some(format!(
            "`timezone` is the abbreviation `{name}`, which may not follow your summer time; \
             name a city, such as {zones}"
        ))
    }

    /// Such a room is left to its thermostats while it has no reading.
    fn has_thermostats(&self, room: &Id) -> bool {
        self.thermostats_of(room).next().is_some()
    }

    fn has_aim_over_limit(&self, room: &Room) -> bool {
        let schedule = room.schedule.as_ref().and_then(|id| self.schedules.get(id));
        let steps = schedule.into_iter().flat_map(|it| &it.steps);
        let scheduled = steps.filter_map(|step| match &step.sets {
            StepSetting::Target(aim) => Some(aim),
            StepSetting::Preset(_) => None,
        });
        let aims = scheduled.chain(room.presets.values());
        let targets = aims.filter_map(|aim| aim.towards(Direction::Heat, room.usual_direction()));
        heats(room) && targets.max().is_some_and(|it| is_over_limit(room, it))
    }

    /// Whether the room cannot be heated before a message comes. Home Assistant retains its states.
    fn waits_for_the_network(&self, room: &Room, stream: &Statestream) -> bool {
        let is_remote = |id: &Id| {
            let source = self.sensors.get(id).map(|sensor| &sensor.source);
            matches!(source, Some(SensorSource::Network(_))) && !stream.sensors.contains_key(id)
        };
        let mut limits = room.limits.iter().filter(|limit| limit.max.is_some());
        heats(room)
            && (room.sensors.iter().all(is_remote) || limits.any(|it| is_remote(&it.sensor)))
    }

    fn unused(&self) -> [Option<String>; 5] {
        const UNUSED: &str = "not used by any room";
        const UNUSED_RELAY: &str = "not used by any room, and so kept off";
        const UNUSED_PLANT: &str = "no room names it in `plant`, so it never heats or cools";
        let mut sensors: HashSet<_> = self.outdoor.iter().collect();
        let [mut relays, mut contacts, mut schedules, mut plants] =
            [(); 4].map(|()| HashSet::new());
        for (id, room) in &self.rooms {
            sensors.extend(&room.sensors);
            sensors.extend(room.limits.iter().map(|limit| &limit.sensor));
            relays.extend(room.equipment.relays().chain(self.valves_of(id)));
            relays.extend(self.second_heater(id));
            sensors.extend(self.tanks.get(id).into_iter().flat_map(|it| &it.sensors));
            contacts.extend(&room.windows);
            schedules.extend(&room.schedule);
            plants.extend(&room.plant);
        }
        relays.extend(self.plants.values().flat_map(|it| it.equipment.relays()));
        [
            unused("sensor", &self.sensors, &sensors, UNUSED),
            unused("relay", &self.relays, &relays, UNUSED_RELAY),
            unused("contact", &self.contacts, &contacts, UNUSED),
            unused("schedule", &self.schedules, &schedules, UNUSED),
            unused("plant", &self.plants, &plants, UNUSED_PLANT),
        ]
    }
}

fn unused<T>(noun: &str, all: &IndexMap<Id, T>, used: &HashSet<&Id>, text: &str) -> Option<String> {
    about(noun, all, |id, _| !used.contains(id), text)
}

fn about<T>(
    noun: &str,
    all: &IndexMap<Id, T>,
    applies: impl Fn(&Id, &T) -> bool,
    concern: &str,
) -> Option<String> {
    let ids: Vec<_> = all
        .iter()
        .filter(|(id, it)| applies(id, it))
        .map(|(id, _)| id.as_str())
        .collect();
    let plural = if ids.len() > 1 { "s" } else { "" };
    (!ids.is_empty()).then(|| format!("{noun}{plural} {}: {concern}", listed(ids, 5)))
}

fn heats(room: &Room) -> bool {
    room.allows(Mode::Heat)
}

fn starting_target(room: &Room) -> Temperature {
    if room.mode == Mode::HeatCool {
        room.target_low
    } else {
        room.target
    }
}

fn target_is_under_frost(room: &Room) -> bool {
    room.frost
        .is_some_and(|frost| starting_target(room) < frost)
}

fn target_is_over_limit(room: &Room) -> bool {
    room.mode.heats() && is_over_limit(room, starting_target(room))
}

fn is_over_limit(room: &Room, target: Temperature) -> bool {
    let limit = own_max(&room.sensors, &room.limits).or(room.ceiling);
    limit.is_some_and(|limit| target > limit)
}

fn has_idle_limit(room: &Room) -> bool {
    room.limits.iter().any(|limit| {
        (limit.max.is_some() && !heats(room)) || (limit.min.is_some() && !room.allows(Mode::Cool))
    })
}

fn has_odd_address(sensor: &Sensor) -> bool {
    matches!(
        sensor.source,
        SensorSource::Wired(WiredSensor { probe: Probe::I2c { chip, address, .. }, .. })
            if !chip.addresses().contains(&address)
    )
}

fn short_cycles(relay: &Relay) -> bool {
    relay.load == Load::Compressor && relay.min_off < minutes(3)
}

fn is_on_at_power_up(relay: &Relay) -> bool {
    !relay.invert
        && matches!(
            &relay.output,
            Output::Wired(WiredRelay::Expander { expander, .. })
                if expander.chip == ExpanderChip::Pcf8574
        )
}
