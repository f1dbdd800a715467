//! A simulated house, wired to a mock board as its house file says.

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hearth_config::{
    Config, Contact, Delta, House, Id, Output, Probe, SensorSource, Temperature, WiredRelay,
};

use super::MockBoard;
use crate::physics::{Building, Start, ThermostatState, Weather};

/// What a DS18B20 reports when it has lost its supply.
const UNPOWERED_PROBE_CELSIUS: f64 = 85.0;

/// Rooms that are heated by their relays' pins, and that set their thermometers' chips and window
/// contacts. Hearth sees only [`board`](Self::board), and the messages of any thermostats and
/// boilers. Clones share one house.
#[derive(Clone)]
pub struct SimulatedHouse {
    house: Arc<House>,
    board: MockBoard,
    world: Arc<Mutex<World>>,
}

struct World {
    building: Building,
    unplugged: BTreeSet<Id>,
}

impl SimulatedHouse {
    /// Builds each room of `house` with its wired devices. `weather` is the outdoor temperature.
    pub fn new(house: &House, weather: Temperature, start: impl Fn(&Id) -> Start) -> Self {
        Self::with_devices(&house.clone().into(), weather, start)
    }

    /// With the thermostats and boilers too, whose messages the caller carries.
    pub fn with_devices(
        house: &Config,
        weather: Temperature,
        start: impl Fn(&Id) -> Start,
    ) -> Self {
        let board = MockBoard::default();
        for (_, probe) in probes(house) {
            plug(&board, probe);
        }
        for relay in house.relays.values() {
            if let Output::Wired(WiredRelay::Expander { expander, .. }) = relay.output {
                board.attach_expander(expander.bus, expander.address, expander.chip);
            }
        }
        let world = World {
            building: Building::with_devices(house, Weather::sunless(weather), start),
            unplugged: BTreeSet::new(),
        };
        let simulated = Self {
            house: Arc::new(house.house.clone()),
            board,
            world: Arc::new(Mutex::new(world)),
        };
        simulated.update_board(&simulated.world());
        simulated
    }

    pub fn board(&self) -> MockBoard {
        self.board.clone()
    }

    /// Lets `time` pass, with the pins as they are now.
    pub fn advance(&self, time: Duration) {
        self.change(|world| world.building.advance(time, |relay| self.is_on(relay)));
    }

    /// Whether a wired relay's pin has its load on.
    pub fn is_on(&self, relay: &Id) -> bool {
        (self.house.relays.get(relay)).is_some_and(|relay| match &relay.output {
            Output::Wired(pin) => level(&self.board, pin) == Some(!relay.invert),
            Output::Network(_) => false,
        })
    }

    /// See [`Building::hear`].
    pub fn hear(&self, topic: &str, payload: &str) {
        self.world().building.hear(topic, payload);
    }

    /// See [`Building::take_reports`].
    pub fn take_reports(&self) -> Vec<(String, String)> {
        self.world().building.take_reports()
    }

    pub fn thermostat(&self, id: &Id) -> Option<ThermostatState> {
        self.world().building.thermostat(id.as_str())
    }

    /// False if there is no such thermostat.
    pub fn turn_knob(&self, thermostat: &Id, by: Delta) -> bool {
        self.world().building.turn_knob(thermostat.as_str(), by)
    }

    /// The outdoor temperature.
    pub fn weather(&self) -> Temperature {
        self.world().building.weather.outdoors
    }

    pub fn set_weather(&self, outdoors: Temperature) {
        self.change(|world| world.building.weather.outdoors = outdoors);
    }

    /// A room's air, in °C.
    pub fn temperature(&self, room: &Id) -> Option<f64> {
        self.world().building.air(room.as_str())
    }

    /// Puts a room, walls and all, at `temperature`. False if there is no such room.
    pub fn set_temperature(&self, room: &Id, temperature: Temperature) -> bool {
        self.change(|world| world.building.set_temperature(room.as_str(), temperature))
    }

    /// Opens or closes a room's window, and the room's contacts with it. False if there is no
    /// such room.
    pub fn set_window(&self, room: &Id, open: bool) -> bool {
        self.change(|world| world.building.set_window(room.as_str(), open))
    }

    pub fn is_window_open(&self, room: &Id) -> bool {
        self.world().building.is_window_open(room.as_str())
    }

    /// Plugs a sensor in, or pulls it out. False if there is no such wired sensor.
    pub fn set_plugged(&self, sensor: &Id, plugged: bool) -> bool {
        let Some((_, probe)) = probes(&self.house).find(|(id, _)| *id == sensor) else {
            return false;
        };
        self.change(|world| {
            if plugged && world.unplugged.remove(sensor) {
                plug(&self.board, probe);
            } else if !plugged && world.unplugged.insert(sensor.clone()) {
                unplug(&self.board, probe);
            }
        });
        true
    }

    pub fn is_unplugged(&self, sensor: &Id) -> bool {
        self.world().unplugged.contains(sensor)
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut World) -> T) -> T {
        let mut world = self.world();
        let outcome = change(&mut world);
        self.update_board(&world);
        outcome
    }

    /// Brings the board's thermometers and contacts up to date.
    fn update_board(&self, world: &World) {
        for (id, probe) in probes(&self.house).filter(|(id, _)| !world.unplugged.contains(*id)) {
            let outdoors = world.building.weather.outdoors.celsius();
            let celsius = world.building.sensed(id.as_str()).unwrap_or(outdoors);
            match probe {
                Probe::I2c { bus, address, .. } => self.board.set_celsius(*bus, *address, celsius),
                Probe::Ds18b20 { id } => self.board.set_probe(id, celsius),
            }
        }
        for (id, contact) in &self.house.contacts {
            let open = self.house.rooms.iter().any(|(name, room)| {
                room.windows.contains(id) && world.building.is_window_open(name.as_str())
            });
            if let Contact::Wired(wired) = contact {
                self.board.ground_pin(wired.pin, open == wired.invert);
            }
        }
    }
}

fn probes(house: &House) -> impl Iterator<Item = (&Id, &Probe)> {
    (house.sensors.iter()).filter_map(|(id, sensor)| match &sensor.source {
        SensorSource::Wired(wired) => Some((id, &wired.probe)),
        SensorSource::Network(_) => None,
    })
}

/// A 1-Wire probe is on the bus as soon as it has a temperature.
fn plug(board: &MockBoard, probe: &Probe) {
    if let Probe::I2c { chip, bus, address } = *probe {
        board.attach(bus, address, chip);
    }
}

fn unplug(board: &MockBoard, probe: &Probe) {
    match probe {
        Probe::I2c { bus, address, .. } => board.detach(*bus, *address),
        Probe::Ds18b20 { id } => board.set_probe(id, UNPOWERED_PROBE_CELSIUS),
    }
}

/// Whether a relay's pin is high. `None` if it is not driven.
fn level(board: &MockBoard, relay: &WiredRelay) -> Option<bool> {
    match *relay {
        WiredRelay::Gpio { pin, .. } => board.level(pin),
        WiredRelay::Expander { expander, pin } => {
            let pins = board.expander(expander.bus, expander.address)?;
            ((pins.high | pins.low) >> pin & 1 == 1).then_some(pins.high >> pin & 1 == 1)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Board, Line};

    #[test]
    fn a_window_moves_its_contacts_whichever_way_they_are_wired() {
        let file = "sensors.a = { type = 'tmp102' }
            relays.a = { type = 'gpio', pin = 17 }
            contacts.plain = { type = 'gpio', pin = 5 }
            contacts.inverted = { type = 'gpio', pin = 6, invert = true }
            rooms.a = { sensor = 'a', heat = 'a', windows = ['plain', 'inverted'] }";
        let house = House::parse(file, "test.toml".as_ref()).unwrap();
        let temperature = Temperature::whole_celsius(15);
        let simulated = SimulatedHouse::new(&house, temperature, |_| Start {
            temperature,
            free_heat: Delta::ZERO,
        });
        let (backend, chip) = (house.gpio, None);
        let input = |pin| simulated.board.claim_input(Line { backend, chip, pin });
        let highs = || [5, 6].map(|pin| input(pin).unwrap().is_high().unwrap());
        assert_eq!(highs(), [false, true]);
        simulated.set_window(&"a".parse().unwrap(), true);
        assert_eq!(highs(), [true, false]);
    }
}
