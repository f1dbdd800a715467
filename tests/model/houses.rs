//! The houses, each as a house file and as the installer's own account of it.

use std::{fmt::Write, path::Path};

use hearth_config::{Direction, House};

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

impl Job {
    pub fn is_stage(self) -> bool {
        matches!(self, Self::Heater { .. } | Self::Compressor)
    }
}

impl Layout {
    /// The relay `remote` is on the network and reports its state. The others are wired.
    pub fn house(&self, remote: usize) -> House {
        let mut file = String::from("timezone = 'UTC'\n");
        for (index, job) in self.jobs.iter().enumerate() {
            let lease = if self.has_lease { "'1h'" } else { "false" };
            let output = match index == remote {
                true => format!("type = 'shelly', device = 'd', refresh = '30m', lease = {lease}"),
                false => format!("type = 'gpio', pin = {}", index + 5),
            };
            let power = if job.is_stage() { 2000 } else { 0 };
            let times = "min_on = '30m', min_off = '30m'";
            writeln!(
                file,
                "relays.r{index} = {{ {output}, {times}, power = {power} }}"
            )
            .unwrap();
        }
        for room in 0..self.rooms {
            writeln!(
                file,
                "sensors.z{room} = {{ type = 'mqtt', topic = 't/{room}' }}"
            )
            .unwrap();
        }
        House::parse(&(file + self.toml), Path::new("model.toml"))
            .unwrap_or_else(|it| panic!("{it}"))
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
