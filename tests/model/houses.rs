//! The houses, each as a house file and as the installer's own account of it.

use std::{fmt::Write, path::Path};

use hearth_config::{Config, Direction};

const OTGW: &str = "type = 'otgw', device = 'b'";
const TUYA: &str = "type = 'zigbee2mqtt', model = 'TS0601_thermostat'";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Heater {
        room: Option<usize>,
    },
    /// It cools while the reversing valve is on.
    Compressor,
    Reversing,
    Pump,
    Valve {
        room: usize,
    },
}

/// What a room's thermometer shows. The room's limit is 35 °C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shown {
    Cold,
    /// Under the limit, but not by enough to end a trip.
    NearLimit,
    AtLimit,
    Lost,
    NeverRead,
}

#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    /// Each is named `rN` after its index. Stages draw 2,000 W.
    pub jobs: &'static [Job],
    /// Each is named `zN` after its index.
    pub rooms: usize,
    /// What the first room's thermometer may show.
    pub readings: &'static [Shown],
    pub has_power_limit: bool,
    pub has_lease: bool,
    /// The readings are those of a limit's own sensor, and the room stays cold.
    pub has_floor_limit: bool,
    pub has_alone_stage: bool,
    /// The only stage is a boiler that modulates up to this.
    pub max_flow: Option<u8>,
    /// The valves are radiator valves: they have no minimum times, and may shut by themselves.
    pub has_thermostats: bool,
    pub has_bypass: bool,
    toml: &'static str,
}

const PLAIN: Layout = Layout {
    name: "",
    jobs: &[],
    rooms: 1,
    readings: &[Shown::Cold],
    has_power_limit: false,
    has_lease: false,
    has_floor_limit: false,
    has_alone_stage: false,
    max_flow: None,
    has_thermostats: false,
    has_bypass: false,
    toml: "",
};

pub const ONE_HEATER: Layout = Layout {
    name: "one actuator",
    jobs: &[Job::Heater { room: Some(0) }],
    readings: &[Shown::Cold, Shown::NearLimit, Shown::AtLimit, Shown::Lost],
    has_lease: true,
    toml: "rooms.z0 = { sensor = 'z0', heat = 'r0' }",
    ..PLAIN
};

pub const BOILER: Layout = Layout {
    name: "burner, pump and two valves",
    jobs: &[
        Job::Heater { room: None },
        Job::Pump,
        Job::Valve { room: 0 },
        Job::Valve { room: 1 },
    ],
    rooms: 2,
    readings: &[Shown::Cold, Shown::AtLimit],
    toml: "
        plants.p = { heat = 'r0', pump = 'r1', overrun = '30m', valve_time = '30m' }
        rooms.z0 = { sensor = 'z0', plant = 'p', valve = 'r2' }
        rooms.z1 = { sensor = 'z1', plant = 'p', valve = 'r3' }
    ",
    ..PLAIN
};

pub const HEAT_PUMP: Layout = Layout {
    name: "heat pump with strips",
    jobs: &[
        Job::Compressor,
        Job::Heater { room: Some(0) },
        Job::Reversing,
    ],
    toml: "
        [rooms.z0]
        sensor = 'z0'
        heat = ['r0', { relay = 'r1', gap = 10 }]
        cool = 'r0'
        reversing_valve = 'r2'
        changeover = '30m'
    ",
    ..PLAIN
};

pub const DUAL_FUEL: Layout = Layout {
    name: "two exclusive stages with a floor limit",
    jobs: &[Job::Heater { room: Some(0) }, Job::Heater { room: Some(0) }],
    readings: &[
        Shown::Cold,
        Shown::NearLimit,
        Shown::AtLimit,
        Shown::Lost,
        Shown::NeverRead,
    ],
    has_floor_limit: true,
    has_alone_stage: true,
    toml: "
        sensors.floor = { type = 'mqtt', topic = 't/floor' }
        [rooms.z0]
        sensor = 'z0'
        heat = ['r0', { relay = 'r1', gap = 10, alone = true }]
        limits = [{ sensor = 'floor', max = 35 }]
    ",
    ..PLAIN
};

pub const TWO_LOADS: Layout = Layout {
    name: "two loads under a power cap",
    jobs: &[Job::Heater { room: Some(0) }, Job::Heater { room: Some(1) }],
    rooms: 2,
    has_power_limit: true,
    toml: "
        power_limit = 3000
        rooms.z0 = { sensor = 'z0', heat = 'r0' }
        rooms.z1 = { sensor = 'z1', heat = 'r1' }
    ",
    ..PLAIN
};

pub const MODULATING: Layout = Layout {
    name: "modulating boiler",
    readings: &[Shown::Cold, Shown::AtLimit],
    max_flow: Some(60),
    ..ONE_HEATER
};

pub const ONE_RADIATOR: Layout = Layout {
    name: "burner and a radiator valve",
    jobs: &[Job::Heater { room: None }, Job::Valve { room: 0 }],
    has_thermostats: true,
    toml: "
        plants.p = { heat = 'r0', overrun = '30m', valve_time = '30m' }
        rooms.z0 = { sensor = 'z0', plant = 'p', thermostats = 'r1' }
    ",
    ..PLAIN
};

pub const TWO_RADIATORS: Layout = Layout {
    name: "burner and two radiator valves in a room",
    jobs: &[
        Job::Heater { room: None },
        Job::Valve { room: 0 },
        Job::Valve { room: 0 },
    ],
    toml: "
        plants.p = { heat = 'r0', overrun = '30m', valve_time = '30m' }
        rooms.z0 = { sensor = 'z0', plant = 'p', thermostats = ['r1', 'r2'] }
    ",
    ..ONE_RADIATOR
};

pub const OPEN_NEIGHBOUR: Layout = Layout {
    name: "two radiator valves beside a room with none",
    rooms: 2,
    readings: &[Shown::Cold, Shown::AtLimit],
    toml: "
        plants.p = { heat = 'r0', overrun = '0s', valve_time = '0s' }
        rooms.z0 = { sensor = 'z0', plant = 'p', thermostats = ['r1', 'r2'] }
        rooms.z1 = { sensor = 'z1', plant = 'p' }
    ",
    ..TWO_RADIATORS
};

pub const BYPASS: Layout = Layout {
    name: "burner, pump, radiator valve and bypass",
    jobs: &[
        Job::Heater { room: None },
        Job::Pump,
        Job::Valve { room: 0 },
    ],
    readings: &[Shown::Cold, Shown::AtLimit],
    has_bypass: true,
    toml: "
        plants.p = { heat = 'r0', pump = 'r1', bypass = true, overrun = '30m', valve_time = '30m' }
        rooms.z0 = { sensor = 'z0', plant = 'p', thermostats = 'r2' }
    ",
    ..ONE_RADIATOR
};

impl Job {
    pub fn is_stage(self) -> bool {
        matches!(self, Self::Heater { .. } | Self::Compressor)
    }
}

impl Layout {
    /// The relay `remote` is on the network and reports its state. The others are wired, even those
    /// that stand for a boiler or a thermostat.
    pub fn house(&self, remote: usize) -> Config {
        let (mut wiring, mut devices) = (String::new(), String::new());
        for (index, job) in self.jobs.iter().enumerate() {
            let lease = if self.has_lease { "'1h'" } else { "false" };
            let output = match index == remote {
                true => format!("type = 'shelly', device = 'd', refresh = '30m', lease = {lease}"),
                false => format!("type = 'gpio', pin = {}", index + 5),
            };
            let power = if job.is_stage() { 2000 } else { 0 };
            let times = match self.is_thermostat(index) {
                true => "min_on = '0s', min_off = '0s'",
                false => "min_on = '30m', min_off = '30m'",
            };
            let relay = format!("relays.r{index} = {{ {output}, {times}, power = {power} }}\n");
            wiring += &relay;
            devices += &match self.max_flow.filter(|_| job.is_stage()) {
                Some(most) => format!("boilers.r{index} = {{ {OTGW}, max_flow = {most} }}\n"),
                None if self.is_thermostat(index) => {
                    format!("thermostats.r{index} = {{ {TUYA}, device = 'v{index}' }}\n")
                }
                None => relay,
            };
        }
        let mut house = self.parse(&(devices + self.toml));
        house.relays = self.parse(&(wiring + ONE_HEATER.toml)).house.relays;
        house
    }

    fn parse(&self, toml: &str) -> Config {
        let mut file = String::from("timezone = 'UTC'\n");
        for room in 0..self.rooms {
            writeln!(
                file,
                "sensors.z{room} = {{ type = 'mqtt', topic = 't/{room}' }}"
            )
            .unwrap();
        }
        Config::parse(&(file + toml), Path::new("model.toml")).unwrap_or_else(|it| panic!("{it}"))
    }

    pub fn is_thermostat(&self, relay: usize) -> bool {
        self.has_thermostats && matches!(self.jobs[relay], Job::Valve { .. })
    }

    pub fn valves(&self, room: usize) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.jobs.len()).filter(move |&it| self.jobs[it] == Job::Valve { room })
    }

    /// Whether the room has no valve, or one that `is_open`.
    pub fn passes(&self, room: usize, is_open: impl Fn(usize) -> bool) -> bool {
        self.valves(room).next().is_none() || self.valves(room).any(is_open)
    }

    pub fn find(&self, job: Job) -> Option<usize> {
        self.jobs.iter().position(|it| *it == job)
    }

    pub fn stages(&self) -> impl Iterator<Item = usize> + use<'_> {
        (0..self.jobs.len()).filter(|&it| self.jobs[it].is_stage())
    }

    pub fn directions(&self) -> &'static [Direction] {
        match self.find(Job::Compressor) {
            Some(_) => &Direction::BOTH,
            None => &[Direction::Heat],
        }
    }
}
