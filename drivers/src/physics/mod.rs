//! How the rooms and tanks of a house warm and cool. It has no board, thread or clock: the caller steps it.
//!
//! The figures make plausible rooms for each `load`. They are not fitted to real ones.
//!
//! ```
//! use std::time::Duration;
//!
//! use hearth_config::{Delta, House, Temperature};
//! use hearth_drivers::physics::{Building, Start, Weather};
//!
//! let file = "sensors.hall = { type = 'tmp102' }
//!     relays.heater = { type = 'gpio', pin = 17 }
//!     rooms.hall = { sensor = 'hall', heat = 'heater' }";
//! let house = House::parse(file, "hearth.toml".as_ref()).unwrap();
//! let temperature = Temperature::whole_celsius(15);
//! let start = Start { temperature, free_heat: Delta::ZERO };
//! let mut building = Building::new(&house, Weather::sunless(temperature), |_| start);
//!
//! building.advance(Duration::from_secs(3600), |relay| relay.as_str() == "heater");
//! assert!(building.air("hall").unwrap() > 18.0);
//! ```

mod boiler;
mod cylinder;
mod messages;
mod supply;
mod thermal;
mod thermostat;

use std::{collections::BTreeMap, mem, time::Duration};

use hearth_config::{Config, Delta, Direction, House, Id, Temperature};

pub use boiler::BoilerState;
use boiler::Burner;
use cylinder::Cylinder;
use messages::BoilerLink;
use supply::{Branch, Supply};
use thermal::Thermal;
pub use thermostat::ThermostatState;

/// Far below the shortest lag, which keeps Euler's method stable.
const LONGEST_STEP: Duration = Duration::from_secs(10);

/// How a simulated room begins.
#[derive(Debug, Clone, Copy)]
pub struct Start {
    pub temperature: Temperature,
    /// How far above the outdoors people and machines hold the room.
    pub free_heat: Delta,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weather {
    pub outdoors: Temperature,
    /// On level ground, in W/m².
    pub sunshine: f64,
}

/// Every room of a house, in its weather. What it measures is in °C, and unrounded.
#[derive(Debug, Clone)]
pub struct Building {
    pub weather: Weather,
    rooms: BTreeMap<Id, Space>,
    tanks: BTreeMap<Id, Cylinder>,
    sensors: BTreeMap<Id, Placement>,
    boilers: BTreeMap<Id, Source>,
    age: Duration,
}

#[derive(Debug, Clone)]
struct Source {
    burner: Burner,
    link: BoilerLink,
    /// What the rooms take in the present step, in whole stages.
    drawn: f64,
}

#[derive(Debug, Clone)]
struct Space {
    supply: Supply,
    thermal: Thermal,
}

/// Where a sensor is.
#[derive(Debug, Clone)]
enum Placement {
    Outdoors,
    Wall(Id),
    Floor(Id),
    /// In this layer of a tank.
    Water(Id, usize),
}

impl Weather {
    pub const fn sunless(outdoors: Temperature) -> Self {
        Self {
            outdoors,
            sunshine: 0.0,
        }
    }
}

impl Building {
    /// Windows begin closed, valves shut and emitters cold.
    pub fn new(house: &House, weather: Weather, start: impl Fn(&Id) -> Start) -> Self {
        Self::with_devices(&house.clone().into(), weather, start)
    }

    /// With the tanks, whose days begin now, and the thermostats and boilers. Those are no relays:
    /// they [`hear`](Self::hear) their
    /// commands, and [report](Self::take_reports).
    pub fn with_devices(house: &Config, weather: Weather, start: impl Fn(&Id) -> Start) -> Self {
        let tanks = house.tanks.iter().map(|(id, tank)| {
            let cylinder = Cylinder::new(house, id, tank, start(id).temperature.celsius());
            (id.clone(), cylinder)
        });
        let rooms = house.rooms_without_tanks().map(|(id, room)| {
            let start = start(id);
            let supply = Supply::new(house, id, room, start.temperature.celsius());
            let thermal = Thermal::new(supply.main_load(), start);
            (id.clone(), Space { supply, thermal })
        });
        let boilers = house.boilers.iter().map(|(id, boiler)| {
            let rooms = house.rooms.values();
            let served = rooms.filter(|it| it.equipment.has_stage(Direction::Heat, id));
            let source = Source {
                burner: Burner::new(boiler, served.count()),
                link: BoilerLink::new(&boiler.device),
                drawn: 0.0,
            };
            (id.clone(), source)
        });
        Self {
            weather,
            rooms: rooms.collect(),
            tanks: tanks.collect(),
            sensors: spots(house),
            boilers: boilers.collect(),
            age: Duration::ZERO,
        }
    }

    /// Lets `time` pass in the present weather. `is_on` tells whether a relay's load is on.
    pub fn advance(&mut self, time: Duration, is_on: impl Fn(&Id) -> bool) {
        let steps = time.div_duration_f64(LONGEST_STEP).ceil();
        let hours = time.as_secs_f64() / 3600.0 / steps;
        for space in self.rooms.values_mut() {
            space.supply.switch(&is_on);
        }
        for step in 0..steps as u64 {
            let age = self.age + time.mul_f64(step as f64 / steps);
            for tank in self.tanks.values_mut() {
                tank.step(hours, age, &is_on, &mut self.boilers);
            }
            for Space { supply, thermal } in self.rooms.values_mut() {
                supply.step(hours, thermal.air, &mut self.boilers);
                thermal.step(hours, supply.delivery(), self.weather);
            }
            for boiler in self.boilers.values_mut() {
                boiler.burner.step(hours, mem::take(&mut boiler.drawn));
            }
        }
        self.age += time;
    }

    /// Gives an MQTT message to the thermostat or the boiler whose command it is, if any.
    pub fn hear(&mut self, topic: &str, payload: &str) {
        for branch in self.branches_mut() {
            branch.link.hear(&mut branch.regulator, topic, payload);
        }
        for boiler in self.boilers.values_mut() {
            boiler.link.hear(&mut boiler.burner, topic, payload);
        }
    }

    /// The topics and payloads that the thermostats and boilers publish now.
    pub fn take_reports(&mut self) -> Vec<(String, String)> {
        let (now, mut reports) = (self.age, Vec::new());
        for branch in self.branches_mut() {
            reports.extend(branch.link.report(branch.regulator.state, now));
        }
        for boiler in self.boilers.values_mut() {
            reports.extend(boiler.link.report(boiler.burner.state, now));
        }
        reports
    }

    /// `None` for a thermostat that no room lists.
    pub fn thermostat(&self, id: &str) -> Option<ThermostatState> {
        let mut branches = self.rooms.values().flat_map(|it| &it.supply.branches);
        Some(branches.find(|it| it.id.as_str() == id)?.regulator.state)
    }

    pub fn boiler(&self, id: &str) -> Option<BoilerState> {
        Some(self.boilers.get(id)?.burner.state)
    }

    /// Moves a thermostat's setpoint by hand. False if there is no such thermostat.
    pub fn turn_knob(&mut self, thermostat: &str, by: Delta) -> bool {
        let branch = self.branches_mut().find(|it| it.id.as_str() == thermostat);
        let turn = |it: &mut Branch| {
            it.regulator
                .set_setpoint(it.regulator.state.setpoint + by.kelvin())
        };
        branch.map(turn).is_some()
    }

    /// The temperature of a room's air.
    pub fn air(&self, room: &str) -> Option<f64> {
        Some(self.rooms.get(room)?.thermal.air)
    }

    /// The temperature at a sensor. A room's sensor lags the air, and a sensor that only a limit
    /// names is in the floor. `None` for a sensor that the house file does not use.
    pub fn sensed(&self, sensor: &str) -> Option<f64> {
        Some(match self.sensors.get(sensor)? {
            Placement::Outdoors => self.weather.outdoors.celsius(),
            Placement::Wall(room) => self.rooms.get(room)?.thermal.thermometer,
            Placement::Water(tank, layer) => self.tanks.get(tank)?.layer(*layer),
            Placement::Floor(room) => {
                let Space { supply, thermal } = self.rooms.get(room)?;
                thermal.floor(supply.delivery())
            }
        })
    }

    /// Puts a room, walls and all, at `temperature`. False if there is no such room.
    pub fn set_temperature(&mut self, room: &str, temperature: Temperature) -> bool {
        self.change(room, |thermal| thermal.settle_at(temperature))
    }

    /// Every room has a window, with a contact or without. False if there is no such room.
    pub fn set_window(&mut self, room: &str, open: bool) -> bool {
        self.change(room, |thermal| thermal.window_open = open)
    }

    pub fn is_window_open(&self, room: &str) -> bool {
        (self.rooms.get(room)).is_some_and(|space| space.thermal.window_open)
    }

    fn branches_mut(&mut self) -> impl Iterator<Item = &mut Branch> {
        (self.rooms.values_mut()).flat_map(|it| &mut it.supply.branches)
    }

    fn change(&mut self, room: &str, change: impl FnOnce(&mut Thermal)) -> bool {
        let space = self.rooms.get_mut(room);
        space.map(|space| change(&mut space.thermal)).is_some()
    }
}

/// A sensor with several uses is outdoors, or else on the wall of the room that relies on it most.
fn spots(house: &Config) -> BTreeMap<Id, Placement> {
    let water = house.tanks.iter().flat_map(|(id, tank)| {
        let layer = |place| Cylinder::layer_of(place, tank.sensors.len());
        (tank.sensors.iter().enumerate())
            .map(move |(place, sensor)| (sensor, Placement::Water(id.clone(), layer(place))))
    });
    let outdoors = house.outdoor.iter().map(|id| (id, Placement::Outdoors));
    let first_choices = (house.rooms.iter())
        .filter_map(|(id, room)| Some((room.sensors.first()?, Placement::Wall(id.clone()))));
    let walls = house.rooms.iter().flat_map(|(id, room)| {
        (room.sensors.iter()).map(|sensor| (sensor, Placement::Wall(id.clone())))
    });
    let floors = house.rooms.iter().flat_map(|(id, room)| {
        (room.limits.iter()).map(|limit| (&limit.sensor, Placement::Floor(id.clone())))
    });
    let mut spots = BTreeMap::new();
    for (sensor, spot) in (outdoors.chain(water).chain(first_choices)).chain(walls.chain(floors)) {
        spots.entry(sensor.clone()).or_insert(spot);
    }
    spots
}

#[cfg(test)]
mod device_tests;
#[cfg(test)]
mod tests;
