//! Taking on a house file, at the start or in place of another.

use hearth_config::{House, Id, Room};

use super::{Climate, Occupied, Outcome, Timer};
use crate::{guard::RoomMemory, room::RoomAgent, thermometer::Thermometer};

impl Climate {
    /// Whatever the new file has not changed carries on undisturbed.
    pub fn reload(&mut self, house: House) {
        self.clock.zone = house.timezone.clone();
        self.house = house;
        let before = self.choices.clone();
        self.configure();
        if self.choices != before {
            self.outcomes.push_back(Outcome::Remember);
        }
    }

    pub(super) fn configure(&mut self) {
        self.guard.configure(&self.house);
        self.configure_thermometers();
        self.rooms.retain(|id, _| self.house.rooms.contains_key(id));
        self.audience.clear();
        self.owners.clear();
        for (id, room) in &self.house.rooms {
            let occupied = self.rooms.entry(id.clone()).or_insert_with(|| Occupied {
                agent: RoomAgent::new(id),
                view: None,
                remembered: RoomMemory::default(),
            });
            occupied.agent.configure(self.now, room, &self.house);
            if let Some(choices) = self.choices.get_mut(id) {
                choices.reconcile(room);
            }
            for sensor in inputs(room, &self.house) {
                self.audience
                    .entry(sensor.clone())
                    .or_default()
                    .push(id.clone());
            }
            for relay in room.equipment.heat.iter().chain(&room.equipment.cool) {
                self.owners.insert(relay.clone(), id.clone());
            }
        }
        self.unsettle_all();
    }

    fn configure_thermometers(&mut self) {
        let mut before = std::mem::take(&mut self.thermometers);
        for (id, sensor) in &self.house.sensors {
            let kept = before
                .remove(id)
                .filter(|old| old.sensor.source == sensor.source);
            let mut thermometer =
                kept.unwrap_or_else(|| Thermometer::new(sensor.clone(), self.now));
            thermometer.sensor = sensor.clone();
            self.timers
                .set(Timer::Sensor(id.clone()), thermometer.deadline());
            self.thermometers.insert(id.clone(), thermometer);
        }
    }
}

/// Every sensor that a room depends on.
pub(super) fn inputs<'a>(room: &'a Room, house: &'a House) -> impl Iterator<Item = &'a Id> {
    let limits = room.limits.iter().map(|limit| &limit.sensor);
    room.sensors.iter().chain(limits).chain(&house.outdoor)
}
