//! The house that a seed draws, and its file.

use std::{fmt, ops::Range};

use super::valve::{MODELS, Model};
use crate::simulation::{feeds, plan::FLEX, rng::Rng};

pub const FROST: f64 = 7.0;
pub const FIRST_TARGET: f64 = 20.0;
pub const TARGETS: (f64, f64) = (10.0, 26.0);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The house has no plant, and its pipes are always hot.
    Steady,
    WiredBurner,
    Otgw,
    EmsEsp,
    /// With a watchdog of two minutes, as the manual asks.
    Esphome,
}

impl Source {
    pub fn modulates(self) -> bool {
        !matches!(self, Self::Steady | Self::WiredBurner)
    }
}

pub struct Room {
    pub is_adaptive: bool,
    /// If not, it goes by those of its valves.
    pub has_sensor: bool,
    pub has_limit: bool,
}

pub struct Valve {
    pub room: usize,
    pub model: &'static Model,
    pub has_knob: bool,
}

pub struct Plan {
    pub source: Source,
    pub has_bypass: bool,
    pub max_flow: i64,
    /// The bridge retains each valve's state.
    pub retains: bool,
    /// The rooms' sensors are Home Assistant's entities.
    pub streams: bool,
    /// It has prices and a forecast, and its adaptive rooms have `flex`.
    pub has_feeds: bool,
    /// Each is named `zN` after its index.
    pub rooms: Vec<Room>,
    /// Each is named `vN`, and they are in the order of their rooms. There are at most nine.
    pub valves: Vec<Valve>,
}

impl Plan {
    pub fn draw(rng: &mut Rng) -> Self {
        let (mut rooms, mut valves) = (Vec::new(), Vec::new());
        for room in 0..rng.pick(&[1, 2, 2, 3]) {
            rooms.push(Room {
                is_adaptive: rng.percent(50),
                has_sensor: rng.percent(80),
                has_limit: rng.percent(30),
            });
            valves.extend((0..rng.pick(&[1, 1, 2, 3])).map(|_| Valve {
                room,
                model: &MODELS[rng.below(MODELS.len())],
                has_knob: rng.percent(80),
            }));
        }
        Self {
            source: rng.pick(&[
                Source::Steady,
                Source::WiredBurner,
                Source::Otgw,
                Source::Otgw,
                Source::EmsEsp,
                Source::Esphome,
            ]),
            has_bypass: rng.percent(25),
            max_flow: rng.within(55..=75),
            retains: rng.percent(30),
            streams: rng.percent(25),
            has_feeds: rng.percent(30),
            rooms,
            valves,
        }
    }

    pub fn edit(&mut self, rng: &mut Rng) {
        let (room, valve) = (rng.below(self.rooms.len()), rng.below(self.valves.len()));
        match rng.below(3) {
            0 => self.max_flow = rng.within(55..=75),
            1 => self.rooms[room].is_adaptive ^= true,
            _ => self.valves[valve].has_knob ^= true,
        }
    }

    pub fn valves_of(&self, room: usize) -> Range<usize> {
        let first = |room| self.valves.partition_point(|it| it.room < room);
        first(room)..first(room + 1)
    }

    fn write_room(&self, f: &mut fmt::Formatter<'_>, index: usize) -> fmt::Result {
        let (room, (least, most)) = (&self.rooms[index], TARGETS);
        let valves = Vec::from_iter(self.valves_of(index).map(|it| format!("v{it}")));
        let control = if room.is_adaptive {
            "adaptive"
        } else {
            "hysteresis"
        };
        let sensor = |name| {
            format!("\n[sensors.{name}]\ntype = 'mqtt'\ntopic = 't/{name}'\ntimeout = '30m'\n")
        };
        writeln!(
            f,
            "\n[contacts.w{index}]\ntype = 'mqtt'\ntopic = 'w{index}'"
        )?;
        writeln!(f, "\n[rooms.z{index}]\nwindows = 'w{index}'")?;
        writeln!(
            f,
            "thermostats = {valves:?}\ncontrol = '{control}'\nfrost = {FROST}"
        )?;
        writeln!(
            f,
            "target = {FIRST_TARGET}\nmin_target = {least}\nmax_target = {most}"
        )?;
        if self.source != Source::Steady {
            writeln!(f, "plant = 'p'")?;
        }
        if room.has_sensor {
            writeln!(f, "sensor = 'z{index}'")?;
        }
        if room.is_adaptive && self.has_feeds {
            writeln!(f, "flex = {FLEX:?}")?;
        }
        if room.has_limit {
            writeln!(f, "limits = [{{ sensor = 'floor{index}', max = 27 }}]")?;
            f.write_str(&sensor(format!("floor{index}")))?;
        }
        if room.has_sensor && self.streams {
            writeln!(
                f,
                "\n[sensors.z{index}]\ntype = 'home-assistant'\nentity = 'sensor.z{index}'"
            )?;
        } else if room.has_sensor {
            f.write_str(&sensor(format!("z{index}")))?;
        }
        Ok(())
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "timezone = 'UTC'")?;
        if self.has_feeds {
            write!(f, "{}{}", feeds::TARIFF, feeds::FORECAST)?;
        }
        match self.source {
            Source::Steady => {}
            Source::WiredBurner => writeln!(f, "\n[relays.b]\ntype = 'gpio'\npin = 5")?,
            Source::Otgw => writeln!(f, "\n[boilers.b]\ntype = 'otgw'\ndevice = 'b'")?,
            Source::EmsEsp => writeln!(f, "\n[boilers.b]\ntype = 'ems-esp'")?,
            Source::Esphome => {
                writeln!(f, "\n[boilers.b]\ntype = 'mqtt'")?;
                for key in ["flow", "enable", "flame", "fault", "availability"] {
                    writeln!(f, "{key}_topic = 'b/{key}'")?;
                }
            }
        }
        if self.source.modulates() {
            writeln!(f, "max_flow = {}", self.max_flow)?;
        }
        if self.source != Source::Steady {
            writeln!(f, "min_on = '5m'\nmin_off = '5m'")?;
            writeln!(f, "\n[plants.p]\nheat = 'b'\nbypass = {}", self.has_bypass)?;
            writeln!(f, "overrun = '3m'\nvalve_time = '3m'")?;
        }
        for (
            index,
            Valve {
                model, has_knob, ..
            },
        ) in self.valves.iter().enumerate()
        {
            writeln!(
                f,
                "\n[thermostats.v{index}]\ntype = 'zigbee2mqtt'\ndevice = 'v{index}'"
            )?;
            writeln!(f, "model = '{}'\nknob = {has_knob}", model.name)?;
        }
        (0..self.rooms.len()).try_for_each(|room| self.write_room(f, room))
    }
}
