//! Taking on a house file, at the start or in place of another.

use hearth_config::{Config, House, Id, Room};

use super::{Climate, Occupied, Outcome, Timer, monitor::Monitor};
use crate::{choices::Programme, plant::PlantAgent, room::RoomAgent, thermometer::Thermometer};

impl Climate {
    /// Whatever the new file has not changed carries on undisturbed.
    pub fn reload(&mut self, house: impl Into<Config>) {
        let house = house.into();
        self.clock.zone = house.timezone.clone();
        self.contacts
            .retain(|id, _| house.contacts.get(id) == self.house.contacts.get(id));
        self.house = house;
        let before = self.choices.clone();
        self.configure();
        self.follow_schedules();
        if self.choices != before {
            self.outcomes.push_back(Outcome::Remember);
        }
    }

    /// The next step is no longer the one that was foreseen.
    pub(super) fn follow_schedules(&mut self) {
        for (id, room) in &self.house.rooms {
            if let Some(choices) = self.choices.get_mut(id) {
                choices
                    .follow_schedule(Programme::of(room, &self.house), self.clock.wall(self.now));
            }
        }
    }

    pub(super) fn configure(&mut self) {
        self.guard.configure(&self.house);
        self.configure_thermometers();
        self.open_windows
            .retain(|id, _| self.contacts.contains_key(id));
        self.cold_rooms
            .retain(|id| self.house.rooms.contains_key(id));
        self.wear
            .used
            .retain(|relay, _| self.house.relays.contains_key(relay));
        self.plants
            .retain(|id, _| self.house.plants.contains_key(id));
        for (id, plant) in &self.house.plants {
            let agent = self
                .plants
                .entry(id.clone())
                .or_insert_with(|| PlantAgent::new(id));
            agent.configure(self.now, plant, &self.house);
        }
        self.rooms.retain(|id, _| self.house.rooms.contains_key(id));
        self.audience.clear();
        for (place, (id, room)) in self.house.rooms.iter().enumerate() {
            let new_agent =
                || RoomAgent::new(self.now, id, room, &self.house, self.lessons.get(id));
            let occupied = self.rooms.entry(id.clone());
            let occupied = occupied.or_insert_with(|| Occupied {
                agent: new_agent(),
                setpoint: None,
                view: None,
                monitor: Monitor::default(),
                problems: Vec::new(),
            });
            if occupied.agent.control() != room.control {
                let old = std::mem::replace(&mut occupied.agent, new_agent());
                occupied.agent.succeed(self.now, old);
            }
            occupied.agent.configure(self.now, id, room, &self.house);
            occupied.setpoint = None;
            if let Some(choices) = self.choices.get_mut(id) {
                choices.reconcile(Programme::of(room, &self.house), self.clock.wall(self.now));
            }
            // A sensor and a contact may share an id; that only wakes a room for nothing.
            for input in sensors(room, &self.house).chain(&room.windows) {
                self.audience.entry(input.clone()).or_default().push(place);
            }
        }
        self.plan_to_note_lessons();
        self.unsettle_all();
    }

    /// A probe keeps its reading, under whatever name.
    fn configure_thermometers(&mut self) {
        let before = std::mem::take(&mut self.thermometers);
        for (id, sensor) in &self.house.sensors {
            let is_same = |old: &&Thermometer| old.sensor.source.is_same_probe(&sensor.source);
            let kept = before
                .get(id)
                .filter(is_same)
                .or_else(|| before.values().find(is_same));
            let mut thermometer = kept
                .cloned()
                .unwrap_or_else(|| Thermometer::new(sensor.clone(), self.now));
            thermometer.sensor = sensor.clone();
            self.timers
                .set(Timer::Sensor(id.clone()), thermometer.deadline());
            self.thermometers.insert(id.clone(), thermometer);
        }
    }
}

/// Every sensor that a room depends on.
pub(super) fn sensors<'a>(room: &'a Room, house: &'a House) -> impl Iterator<Item = &'a Id> {
    let limits = room.limits.iter().map(|limit| &limit.sensor);
    room.sensors.iter().chain(limits).chain(&house.outdoor)
}
