//! A simulated house, wired to a mock board as its house file says.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use hearth_config::{Delta, House, Id, Output, Probe, Room, SensorSource, Temperature, WiredRelay};

use super::{
    MockBoard,
    thermal::{Emitter, Thermal},
};

/// How a simulated room begins.
#[derive(Debug, Clone, Copy)]
pub struct Start {
    pub temperature: Temperature,
    /// How far above the outdoors sun, people and machines hold the room.
    pub free_heat: Delta,
}

/// Rooms that feel their relays' pins and warm their thermometers' chips. Hearth sees nothing of
/// them but [`board`](Self::board). Its clones are the same house.
#[derive(Clone)]
pub struct SimulatedHouse {
    board: MockBoard,
    world: Arc<Mutex<World>>,
}

struct World {
    weather: Temperature,
    outdoor_probe: Option<Probe>,
    rooms: BTreeMap<Id, SimulatedRoom>,
}

struct SimulatedRoom {
    thermal: Thermal,
    probes: Vec<Probe>,
    /// For each emitter, its pin and the level at which it is on.
    switches: Vec<(WiredRelay, bool)>,
}

impl SimulatedHouse {
    /// Builds each room of `house` with its wired sensors and relays. `weather` is the outdoor
    /// temperature.
    pub fn new(house: &House, weather: Temperature, start: impl Fn(&Id) -> Start) -> Self {
        let board = MockBoard::default();
        for probe in house.sensors.keys().filter_map(|id| probe(house, id)) {
            match probe {
                Probe::I2c { chip, bus, address } => board.attach(bus, address, chip),
                Probe::Ds18b20 { id } => board.set_probe(&id, 0.0),
            }
        }
        for relay in house.relays.values() {
            if let Output::Wired(WiredRelay::Expander { expander, .. }) = relay.output {
                board.attach_expander(expander.bus, expander.address, expander.chip);
            }
        }
        let build = |(id, room): (&Id, _)| (id.clone(), SimulatedRoom::new(house, room, start(id)));
        let world = World {
            weather,
            outdoor_probe: house.outdoor.as_ref().and_then(|id| probe(house, id)),
            rooms: house.rooms.iter().map(build).collect(),
        };
        world.show_on(&board);
        let world = Arc::new(Mutex::new(world));
        Self { board, world }
    }

    pub fn board(&self) -> MockBoard {
        self.board.clone()
    }

    /// Lets `time` pass, with the pins as they are now.
    pub fn advance(&self, time: Duration) {
        let mut world = self.world();
        let outdoors = world.weather.celsius();
        for room in world.rooms.values_mut() {
            for (emitter, (pin, on_level)) in room.thermal.emitters.iter_mut().zip(&room.switches) {
                emitter.on = level(&self.board, pin) == Some(*on_level);
            }
            room.thermal.advance(time.as_secs_f64() / 3600.0, outdoors);
        }
        world.show_on(&self.board);
    }

    /// The outdoor temperature.
    pub fn weather(&self) -> Temperature {
        self.world().weather
    }

    pub fn set_weather(&self, outdoors: Temperature) {
        let mut world = self.world();
        world.weather = outdoors;
        world.show_on(&self.board);
    }

    /// Puts a room, walls and all, at `temperature`. False if there is no such room.
    pub fn set_temperature(&self, room: &Id, temperature: Temperature) -> bool {
        let mut world = self.world();
        let Some(SimulatedRoom { thermal, .. }) = world.rooms.get_mut(room) else {
            return false;
        };
        (thermal.air, thermal.fabric) = (temperature.celsius(), temperature.celsius());
        world.show_on(&self.board);
        true
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl World {
    fn show_on(&self, board: &MockBoard) {
        let show = |probe: &Probe, celsius| match probe {
            Probe::I2c { bus, address, .. } => board.set_celsius(*bus, *address, celsius),
            Probe::Ds18b20 { id } => board.set_probe(id, celsius),
        };
        if let Some(probe) = &self.outdoor_probe {
            show(probe, self.weather.celsius());
        }
        for room in self.rooms.values() {
            room.probes
                .iter()
                .for_each(|probe| show(probe, room.thermal.air));
        }
    }
}

impl SimulatedRoom {
    fn new(house: &House, room: &Room, start: Start) -> Self {
        let equipment = [
            (room.equipment.stages.heat.first(), true),
            (room.equipment.stages.cool.first(), false),
        ];
        let wired = equipment.into_iter().filter_map(|(id, heats)| {
            let relay = house.relays.get(&id?.relay)?;
            let Output::Wired(pin) = &relay.output else {
                return None;
            };
            Some((
                Emitter::new(relay.load, heats),
                (pin.clone(), !relay.invert),
            ))
        });
        let (emitters, switches) = wired.unzip();
        Self {
            thermal: Thermal {
                air: start.temperature.celsius(),
                fabric: start.temperature.celsius(),
                free_heat: start.free_heat.kelvin(),
                emitters,
            },
            probes: room
                .sensors
                .iter()
                .filter_map(|id| probe(house, id))
                .collect(),
            switches,
        }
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

fn probe(house: &House, sensor: &Id) -> Option<Probe> {
    match &house.sensors.get(sensor)?.source {
        SensorSource::Wired(wired) => Some(wired.probe.clone()),
        SensorSource::Network(_) => None,
    }
}
