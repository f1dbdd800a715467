//! Rooms and weather. Between two changes a temperature follows one exponential, so no step is needed.

use super::{Due, World};
use crate::simulation::{
    HOUR, MINUTE, Ms,
    plan::{Direction, Place, Plan},
    rng::Rng,
};

const FLOOR_LAG: Ms = 40 * MINUTE;
/// How much warmer than the air a floor becomes under full heat.
const FLOOR_RISE: f64 = 8.0;

pub struct Building {
    pub outdoors: f64,
    /// The weather of the next calm, in which every house has strength to spare.
    pub is_summer: bool,
    rooms: Vec<Room>,
}

struct Room {
    air: f64,
    /// The heat that has reached the floor, from -1 to 1.
    stored: f64,
    /// What the equipment gives, from -1 to 1.
    drive: f64,
    /// From the sun or an open window, in kelvins.
    gain: f64,
    lift: f64,
    lag: Ms,
    updated: Ms,
}

impl Building {
    pub fn draw(plan: &Plan, rng: &mut Rng) -> Self {
        let room = |rng: &mut Rng| Room {
            air: rng.within(2..=28) as f64,
            stored: 0.0,
            drive: 0.0,
            gain: 0.0,
            lift: rng.within(45..=60) as f64,
            lag: rng.within(14 * HOUR..=24 * HOUR),
            updated: 0,
        };
        Self {
            outdoors: rng.within(-15..=35) as f64,
            is_summer: rng.percent(30),
            rooms: plan.rooms.iter().map(|_| room(rng)).collect(),
        }
    }

    pub fn temperature(&mut self, place: Place, now: Ms) -> f64 {
        match place {
            Place::Outdoors => self.outdoors,
            Place::Air(room) => self.update(room, now).air,
            Place::Floor(room) => {
                let room = self.update(room, now);
                room.air + FLOOR_RISE * room.stored
            }
        }
    }

    fn update(&mut self, room: usize, now: Ms) -> &mut Room {
        let room = &mut self.rooms[room];
        let elapsed = (now - std::mem::replace(&mut room.updated, now)) as f64;
        let approach =
            |from: f64, to: f64, lag: Ms| to + (from - to) * (-elapsed / lag as f64).exp();
        room.air = approach(
            room.air,
            self.outdoors + room.gain + room.lift * room.drive,
            room.lag,
        );
        room.stored = approach(room.stored, room.drive, FLOOR_LAG);
        room
    }
}

impl World {
    pub(super) fn change_weather(&mut self) {
        self.after(3 * HOUR, Due::Weather);
        let is_stormy = self.is_stormy();
        for room in 0..self.plan.rooms.len() {
            let gain = if is_stormy {
                self.rng.pick(&[-10, 0, 0, 0, 5, 20])
            } else {
                0
            };
            self.feel(room);
            self.building.rooms[room].gain = gain as f64;
        }
        let outdoors = &mut self.building.outdoors;
        *outdoors = match (is_stormy, self.building.is_summer) {
            (true, _) if self.rng.percent(6) => self.rng.within(-20..=38) as f64,
            (true, _) => (*outdoors + self.rng.within(-4..=4) as f64).clamp(-20.0, 38.0),
            (false, true) => 27.0,
            (false, false) => 15.0,
        };
    }

    /// Works out what a circuit gives its rooms, now that a contact has moved.
    pub(super) fn drive(&mut self, circuit: usize) {
        for place in 0..self.plan.circuits[circuit].rooms.len() {
            let circuit = &self.plan.circuits[circuit];
            let is_closed = |relay: usize| self.relays[relay].is_closed;
            let is_reversed = circuit.reversing.is_some_and(|(valve, _)| is_closed(valve));
            let works = |direction| {
                circuit.stages.iter().any(|stage| {
                    is_closed(stage.relay)
                        && circuit.direction_of(stage, is_reversed) == direction
                        && circuit.supports(stage).all(is_closed)
                })
            };
            let room = circuit.rooms[place];
            let drive = match self.plan.rooms[room].valve.is_none_or(is_closed) {
                true => f64::from(works(Direction::Heat)) - 0.6 * f64::from(works(Direction::Cool)),
                false => 0.0,
            };
            self.feel(room);
            self.building.rooms[room].drive = drive;
        }
    }

    /// Brings a room up to date, and shows the checker its true temperature.
    pub(super) fn feel(&mut self, room: usize) {
        let air = self.building.update(room, self.now).air;
        self.checker.feel(room, air);
    }
}
