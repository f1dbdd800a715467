//! Letting each room that has news think, and the guard answer, until both are content.

use std::collections::BTreeSet;

use hearth_config::{Id, Mode, Room};

use super::{Climate, Outcome, Timer, configure::inputs};
use crate::{
    Activity, Alarm, Direction, RoomView, Sensed,
    choices::Choices,
    guard::Hold,
    room::{Narrator, Perception},
    thermometer::Thermometer,
};

/// The agent hears what the guard did, and may think again. Two rounds are the most it needs.
const MOST_ROUNDS: usize = 4;

impl Climate {
    pub(super) fn settle(&mut self) {
        let mut news = Vec::new();
        self.settle_rooms(&mut news);
        // Reminders come last, so that a relay about to go off is not first told to stay on.
        while let Some(relay) = self.guard.serve_due() {
            self.unsettle_owner(&relay);
            self.settle_rooms(&mut news);
        }
        for command in self.guard.take_commands() {
            let room = self.owners.get(&command.id).cloned();
            let view = room.as_ref().and_then(|room| self.view(room.as_str()));
            let reason = view
                .map_or("no room uses it", |view| &view.reason)
                .to_owned();
            self.outcomes.push_back(Outcome::Relay {
                command,
                room,
                reason,
            });
        }
        self.outcomes.extend(news);
    }

    fn settle_rooms(&mut self, news: &mut Vec<Outcome>) {
        while let Some(place) = self.unsettled.pop_first() {
            if let Some(perception) = self.deliberate(place) {
                self.show(place, &perception, news);
            }
        }
    }

    fn deliberate(&mut self, place: usize) -> Option<Perception> {
        let (id, room) = self.house.rooms.get_index(place)?;
        let sensed = |id: &Id| {
            self.thermometers
                .get(id)
                .map_or(Sensed::Lost, Thermometer::sensed)
        };
        let indoors = Sensed::combine(room.combine, room.sensors.iter().map(sensed));
        let mut perception = Perception {
            indoors,
            outdoors: self
                .house
                .outdoor
                .as_ref()
                .map_or(Sensed::NeverRead, sensed),
            setpoint: self
                .choices
                .get(id)
                .unwrap_or(&Choices::default())
                .setpoint(room),
            hvac: self.guard.observe(id, indoors, sensed),
        };
        if self.stopped {
            return Some(perception);
        }
        let agent = &mut self.rooms.get_mut(id)?.agent;
        let mut hold = None;
        for _ in 0..MOST_ROUNDS {
            let before = perception.hvac;
            (perception.hvac, hold) = self.guard.steer(id, agent.decide(self.now, &perception));
            if perception.hvac == before {
                break;
            }
        }
        let next = agent
            .wakes_at()
            .into_iter()
            .chain(hold.as_ref().and_then(Hold::until))
            .min();
        self.timers.set(Timer::Room(id.clone()), next);
        agent.learn_of_hold(self.now, hold);
        Some(perception)
    }

    fn show(
        &mut self,
        place: usize,
        perception: &Perception,
        news: &mut Vec<Outcome>,
    ) -> Option<()> {
        let (id, room) = self.house.rooms.get_index(place)?;
        let view = self.look(id, room, perception)?;
        let occupied = self.rooms.get_mut(id)?;
        let memory = self.guard.room_memory(id);
        if std::mem::replace(&mut occupied.remembered, memory) != memory {
            news.push(Outcome::Remember);
        }
        if occupied.view.as_ref() != Some(&view) {
            let before = occupied
                .view
                .take()
                .map(|view| view.alarms)
                .unwrap_or_default();
            news.extend(
                view.alarms
                    .symmetric_difference(&before)
                    .map(|&alarm| Outcome::Alarm {
                        room: id.clone(),
                        alarm,
                        raised: !before.contains(&alarm),
                    }),
            );
            news.push(Outcome::Room(id.clone()));
            occupied.view = Some(view);
        }
        Some(())
    }

    fn look(&self, id: &Id, room: &Room, perception: &Perception) -> Option<RoomView> {
        let agent = &self.rooms.get(id)?.agent;
        let mut thermometers = room
            .sensors
            .iter()
            .filter_map(|id| self.thermometers.get(id));
        let narrator = Narrator {
            units: self.house.units,
            clock: &self.clock,
        };
        Some(RoomView {
            setpoint: perception.setpoint,
            activity: match (perception.hvac.running, perception.setpoint.mode) {
                (Some(Direction::Heat), _) => Activity::Heating,
                (Some(Direction::Cool), _) => Activity::Cooling,
                (None, Mode::Off) => Activity::Off,
                (None, _) => Activity::Idle,
            },
            temperature: perception.indoors.known(),
            humidity: thermometers.find_map(Thermometer::humidity),
            alarms: self.alarms(id, room, perception),
            reason: match self.stopped {
                true => "Hearth has stopped".into(),
                false => agent.reason(narrator),
            },
        })
    }

    fn alarms(&self, id: &Id, room: &Room, perception: &Perception) -> BTreeSet<Alarm> {
        let blind = perception.indoors == Sensed::Lost;
        let is_lost = |id: &Id| {
            self.thermometers
                .get(id)
                .is_none_or(|it| it.sensed() == Sensed::Lost)
        };
        // `sensor_lost` says all there is to say about the room's own sensors.
        let degraded = inputs(room, &self.house)
            .any(|id| is_lost(id) && !(blind && room.sensors.contains(id)));
        let limited = self.guard.limit_tripped(id, Direction::Heat)
            || (perception.setpoint.mode.cools() && self.guard.limit_tripped(id, Direction::Cool));
        [
            (Alarm::SensorLost, blind),
            (Alarm::Degraded, degraded),
            (Alarm::RelayFault, self.guard.fault(id).is_some()),
            (
                Alarm::Frost,
                self.rooms
                    .get(id)
                    .is_some_and(|room| room.agent.fights_frost()),
            ),
            (Alarm::Limit, limited),
            (Alarm::Storage, self.storage_alarm),
        ]
        .into_iter()
        .filter_map(|(alarm, raised)| raised.then_some(alarm))
        .collect()
    }
}
