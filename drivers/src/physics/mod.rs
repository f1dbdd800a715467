//! How the rooms of a house warm and cool. It has no board, thread or clock: the caller steps it.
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

mod supply;
mod thermal;

use std::{collections::BTreeMap, time::Duration};

use hearth_config::{Delta, House, Id, Temperature};

use supply::Supply;
use thermal::Thermal;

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
    sensors: BTreeMap<Id, Placement>,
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
        let rooms = house.rooms.iter().map(|(id, room)| {
            let supply = Supply::new(house, room);
            let thermal = Thermal::new(supply.main_load(), start(id));
            (id.clone(), Space { supply, thermal })
        });
        Self {
            weather,
            rooms: rooms.collect(),
            sensors: spots(house),
        }
    }

    /// Lets `time` pass in the present weather. `is_on` tells whether a relay's load is on.
    pub fn advance(&mut self, time: Duration, is_on: impl Fn(&Id) -> bool) {
        let steps = time.div_duration_f64(LONGEST_STEP).ceil();
        let hours = time.as_secs_f64() / 3600.0 / steps;
        for Space { supply, thermal } in self.rooms.values_mut() {
            supply.switch(&is_on);
            for _ in 0..steps as u64 {
                supply.step(hours);
                thermal.step(hours, supply.delivery(), self.weather);
            }
        }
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

    fn change(&mut self, room: &str, change: impl FnOnce(&mut Thermal)) -> bool {
        let space = self.rooms.get_mut(room);
        space.map(|space| change(&mut space.thermal)).is_some()
    }
}

/// A sensor with several uses is outdoors, or else on the wall of the room that relies on it most.
fn spots(house: &House) -> BTreeMap<Id, Placement> {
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
    for (sensor, spot) in outdoors.chain(first_choices).chain(walls).chain(floors) {
        spots.entry(sensor.clone()).or_insert(spot);
    }
    spots
}

#[cfg(test)]
mod tests;
