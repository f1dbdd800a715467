//! The path of heat from a room's relays to its air: stages, a valve or thermostats, and emitters.

use std::collections::BTreeMap;

use hearth_config::{Config, Direction, Equipment, Id, Load, Reversing, Room};

use super::{Source, messages::ThermostatLink, thermostat::Regulator};

/// What a stage gives when it only tops up the ones before it.
const TOP_UP: f64 = 0.5;

#[derive(Debug, Clone)]
pub(super) struct Supply {
    emitters: Vec<Emitter>,
    valve: Option<Valve>,
    pub branches: Vec<Branch>,
    /// The stages are a plant's, and reach the room only through its thermostats.
    feeds_branches: bool,
}

/// A thermostat, and the emitter that it controls.
#[derive(Debug, Clone)]
pub(super) struct Branch {
    pub id: Id,
    pub regulator: Regulator,
    pub link: ThermostatLink,
    load: Load,
    /// A room's valves together make one whole stage, and so does each other thermostat.
    size: f64,
    /// Of its own size.
    output: f64,
}

/// What one stage does to the room.
#[derive(Debug, Clone)]
struct Emitter {
    relay: Id,
    direction: DirectionSource,
    load: Load,
    /// 1 is enough for the room by itself.
    size: f64,
    /// What the relays ask for, and what the room gets so far. Both are negative for cooling.
    asked: f64,
    output: f64,
}

#[derive(Debug, Clone)]
enum DirectionSource {
    Fixed(Direction),
    Reversible(Reversing),
}

#[derive(Debug, Clone)]
struct Valve {
    relay: Id,
    on: bool,
    travel_hours: f64,
    /// How far open the valve is, in hours of travel.
    opened_hours: f64,
}

impl Supply {
    pub fn new(house: &Config, id: &Id, room: &Room, air: f64) -> Self {
        let equipment = &room.equipment;
        let load = |relay: &Id| house.relays.get(relay).map(|relay| relay.load);
        let valve_load = room.valve.as_ref().and_then(load);
        let mut emitters: Vec<Emitter> = Vec::new();
        for direction in Direction::BOTH {
            for (place, stage) in equipment.stages[direction].iter().enumerate() {
                let is_new = emitters.iter().all(|other| other.relay != stage.relay)
                    && house.thermostat_behind(&stage.relay).is_none();
                let Some(stage_load) = load(&stage.relay).filter(|_| is_new) else {
                    continue;
                };
                let is_whole = place == 0 || stage.alone || stage.backup;
                emitters.push(Emitter {
                    relay: stage.relay.clone(),
                    direction: DirectionSource::of(equipment, &stage.relay, direction),
                    load: emitter_load(equipment, stage_load, valve_load),
                    size: if is_whole { 1.0 } else { TOP_UP },
                    asked: 0.0,
                    output: 0.0,
                });
            }
        }
        let plant = room.plant.as_ref().and_then(|id| house.plants.get(id));
        let valve = room.valve.clone().zip(plant).map(|(relay, plant)| Valve {
            relay,
            on: false,
            travel_hours: plant.valve_time.as_secs_f64() / 3600.0,
            opened_hours: 0.0,
        });
        let plant_load = (emitters.first().map(|it| it.load)).filter(|_| plant.is_some());
        let branches = Branch::all_of(house, id, plant_load, air);
        Self {
            emitters,
            valve,
            feeds_branches: plant.is_some() && !branches.is_empty(),
            branches,
        }
    }

    /// The first stage's emitter, which says what kind of room this is.
    pub fn main_load(&self) -> Load {
        let branches = self.branches.iter().map(|it| it.load);
        let mut loads = branches.chain(self.emitters.iter().map(|it| it.load));
        loads.next().unwrap_or(Load::Radiator)
    }

    pub fn switch(&mut self, is_on: impl Fn(&Id) -> bool) {
        if let Some(valve) = &mut self.valve {
            valve.on = is_on(&valve.relay);
        }
        for emitter in &mut self.emitters {
            emitter.asked = match (is_on(&emitter.relay), emitter.direction.now(&is_on)) {
                (false, _) => 0.0,
                (true, Direction::Heat) => emitter.size,
                (true, Direction::Cool) => -emitter.size,
            };
        }
    }

    /// Adds what the room takes from each boiler to that boiler's `drawn`.
    pub fn step(&mut self, hours: f64, air: f64, boilers: &mut BTreeMap<Id, Source>) {
        let flows = self.valve.as_ref().is_none_or(Valve::has_opened);
        if let Some(valve) = &mut self.valve {
            valve.step(hours);
        }
        let open = match self.feeds_branches {
            true => (self
                .branches
                .iter()
                .map(|it| it.size * it.regulator.share().abs()))
            .sum(),
            false => f64::from(flows),
        };
        let mut from_stages = 0.0;
        for emitter in &mut self.emitters {
            let mut offered = emitter.asked;
            if let Some(boiler) = boilers.get_mut(&emitter.relay) {
                offered = emitter.size * boiler.burner.output(air);
                boiler.drawn += offered * open;
            }
            from_stages += offered;
            if !self.feeds_branches {
                emitter.output +=
                    (offered * open - emitter.output) * hours / lag_hours(emitter.load);
            }
        }
        for branch in &mut self.branches {
            branch.regulator.step(hours, air, branch.output);
            let fed = branch.regulator.share()
                * if self.feeds_branches {
                    from_stages
                } else {
                    1.0
                };
            branch.output += (fed - branch.output) * hours / lag_hours(branch.load);
        }
    }

    /// What reaches the room, where one whole stage is 1. It is negative for cooling.
    pub fn delivery(&self) -> f64 {
        let branches = self.branches.iter().map(|it| it.size * it.output);
        (self.emitters.iter().map(|it| it.output).chain(branches)).sum()
    }
}

impl Branch {
    /// `plant_load` is the kind of emitter that the room's plant feeds.
    fn all_of(house: &Config, room: &Id, plant_load: Option<Load>, air: f64) -> Vec<Self> {
        let branch = |(id, thermostat): (&Id, _)| {
            let own = house.relays.get(id)?.load;
            let load = plant_load
                .filter(|_| own != Load::Underfloor)
                .unwrap_or(own);
            Some(Self {
                id: id.clone(),
                regulator: Regulator::new(thermostat, load, air),
                link: ThermostatLink::new(&thermostat.device),
                load,
                size: 1.0,
                output: 0.0,
            })
        };
        let mut all = Vec::from_iter(house.thermostats_of(room).filter_map(branch));
        let is_valve = |it: &Self| plant_load.is_some() || it.regulator.is_valve();
        let valves = all.iter().filter(|it| is_valve(it)).count();
        for valve in all.iter_mut().filter(|it| is_valve(it)) {
            valve.size = 1.0 / valves as f64;
        }
        all
    }
}

impl DirectionSource {
    fn of(equipment: &Equipment, relay: &Id, listed: Direction) -> Self {
        match &equipment.reversing {
            Some(reversing) if equipment.has_stage(listed.opposite(), relay) => {
                Self::Reversible(reversing.clone())
            }
            _ => Self::Fixed(listed),
        }
    }

    fn now(&self, is_on: impl Fn(&Id) -> bool) -> Direction {
        match self {
            Self::Fixed(direction) => *direction,
            Self::Reversible(Reversing { valve, on }) if is_on(valve) => *on,
            Self::Reversible(Reversing { on, .. }) => on.opposite(),
        }
    }
}

impl Valve {
    fn has_opened(&self) -> bool {
        self.on && self.opened_hours >= self.travel_hours
    }

    fn step(&mut self, hours: f64) {
        let moved = if self.on { hours } else { -hours };
        self.opened_hours = (self.opened_hours + moved).clamp(0.0, self.travel_hours);
    }
}

/// Water gives up its heat in a floor or a radiator, whatever warmed it.
fn emitter_load(equipment: &Equipment, stage: Load, valve: Option<Load>) -> Load {
    if stage == Load::Underfloor || valve == Some(Load::Underfloor) {
        Load::Underfloor
    } else if stage == Load::Boiler || equipment.pump.is_some() {
        Load::Radiator
    } else {
        stage
    }
}

fn lag_hours(load: Load) -> f64 {
    let minutes = match load {
        Load::Furnace | Load::Compressor | Load::Accessory => 3.0,
        Load::Electric => 6.0,
        Load::Radiator | Load::Boiler => 20.0,
        Load::Underfloor => 180.0,
    };
    minutes / 60.0
}
