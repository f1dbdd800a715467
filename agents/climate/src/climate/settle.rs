//! Letting rooms think, plants answer them and the guard act, until none has more to say.

use std::collections::BTreeSet;

use hearth_config::{Control, Id, Room};

use super::{Climate, ContactNews, Outcome, Timer, lessons::outlook};
use crate::{
    Owner, Sensed,
    call::Hvac,
    choices::{Choices, Programme},
    room::Perception,
    thermometer::{Evidence, Thermometer},
};

/// Agents hear what the guard did, and may think again. Four rounds are the most that they need.
const MOST_ROUNDS: usize = 16;

impl Climate {
    pub(super) fn settle(&mut self) {
        let mut touched = BTreeSet::new();
        let mut must_save = self.deliberate(&mut touched);
        self.guard.serve_due();
        must_save |= self.deliberate(&mut touched);

        let mut news = Vec::new();
        for place in touched {
            self.show(place, &mut news);
        }
        for command in self.guard.take_commands() {
            let owner = self.guard.user_of(&command.id);
            let reason = match &owner {
                _ if self.stopped => Some(super::STOPPED.into()),
                Some(Owner::Room(room)) => self.view(room.as_str()).map(|view| view.reason.clone()),
                Some(Owner::Plant(plant)) => self.cause_in_plant(plant),
                None => None,
            };
            let reason = reason.unwrap_or_else(|| "no room uses it".into());
            self.outcomes.push_back(Outcome::Relay {
                command,
                owner,
                reason,
            });
        }
        self.outcomes.extend(must_save.then_some(Outcome::Remember));
        self.outcomes.extend(news);
    }

    /// Whether the memory has changed.
    fn deliberate(&mut self, touched: &mut BTreeSet<usize>) -> bool {
        let mut must_save = false;
        for _ in 0..MOST_ROUNDS {
            while let Some(place) = self.unsettled.pop_first() {
                touched.insert(place);
                must_save |= self.note_cold(place);
                must_save |= self.consult_room(place).unwrap_or_default();
            }
            while let Some(plant) = self.unsettled_plants.pop_first() {
                self.consult_plant(&plant);
            }
            let changes = self.guard.settle();
            must_save |= changes.memory || std::mem::take(&mut self.wear.must_save);
            changes.rooms.iter().for_each(|room| self.unsettle(room));
            self.unsettled_plants.extend(changes.plants);
            if self.unsettled.is_empty() && self.unsettled_plants.is_empty() {
                break;
            }
        }
        must_save
    }

    /// Whether a choice has run out.
    fn consult_room(&mut self, place: usize) -> Option<bool> {
        let expired = self.refresh_setpoint(place)?;
        if self.stopped {
            return Some(expired);
        }
        let (id, room) = self.house.rooms.get_index(place)?;
        let (indoors, outdoors) = (self.indoors(room), self.outdoors());
        let for_limits = |id: &Id| {
            self.thermometers
                .get(id)
                .map_or(Evidence::LOST, Thermometer::evidence)
        };
        let end_of_wait = self.end_of_wait(id, room);
        self.guard.observe(id, indoors, outdoors, for_limits);

        let occupied = self.rooms.get_mut(id)?;
        let perception = Perception {
            indoors,
            is_overdue: end_of_wait.is_some_and(|end| end <= self.now),
            outdoors,
            open_window: room
                .windows
                .iter()
                .find(|id| self.contacts.get(*id) == Some(&ContactNews::Open)),
            setpoint: occupied.setpoint.as_ref()?,
            hvac: self.guard.status(id)?,
            has_relay_fault: self.guard.faults(id).next().is_some(),
            hour: self.clock.hour_in_utc(self.now),
        };
        let next = occupied.agent.decide(self.now, perception);
        let next = next
            .into_iter()
            .chain(end_of_wait.filter(|end| *end > self.now));
        self.timers.set(Timer::Room(id.clone()), next.min());

        let agent = &mut occupied.agent.agent;
        self.guard
            .order(Owner::Room(id.clone()), &agent.skill::<Hvac>()?.order);
        for message in agent.outgoing() {
            if let Some((id, plant)) = room
                .plant
                .as_ref()
                .and_then(|id| Some((id, self.plants.get_mut(id)?)))
            {
                plant.agent.deliver(message);
                self.unsettled_plants.insert(id.clone());
            }
        }
        Some(expired)
    }

    fn consult_plant(&mut self, id: &Id) -> Option<()> {
        let plant = self.plants.get_mut(id).filter(|_| !self.stopped)?;
        let next = plant.decide(self.now, &self.clock, &mut self.wear, &mut self.guard);
        self.timers.set(Timer::Plant(id.clone()), next);
        for message in plant.agent.outgoing() {
            let place = message
                .recipient()
                .and_then(|room| self.house.rooms.get_index_of(room));
            if let Some(room) = message
                .recipient()
                .and_then(|room| self.rooms.get_mut(room))
            {
                room.agent.agent.deliver(message);
            }
            self.unsettled.extend(place);
        }
        Some(())
    }

    /// Looks the setpoint up again if it is out of date. Whether a choice has run out.
    fn refresh_setpoint(&mut self, place: usize) -> Option<bool> {
        let (id, room) = self.house.rooms.get_index(place)?;
        let occupied = self.rooms.get_mut(id)?;
        if occupied.setpoint.is_some() {
            return Some(false);
        }
        let (programme, wall) = (Programme::of(room, &self.house), self.clock.wall(self.now));
        let mut none = Choices::default();
        let choices = self.choices.get_mut(id).unwrap_or(&mut none);
        let expired = choices.expire(wall);
        occupied.setpoint = Some(choices.setpoint(programme, wall));
        if room.control == Control::Adaptive {
            occupied.agent.outlook = outlook(choices, programme, &self.clock, self.now);
        }
        let change = choices
            .next_change(programme, wall)
            .map(|change| self.clock.when(change, self.now));
        self.timers.set(Timer::Setpoint(id.clone()), change);
        Some(expired)
    }

    pub(super) fn sensed(&self, sensor: &Id) -> Sensed {
        self.thermometers
            .get(sensor)
            .map_or(Sensed::Lost, Thermometer::sensed)
    }

    pub(super) fn indoors(&self, room: &Room) -> Sensed {
        Sensed::combine(room.combine, room.sensors.iter().map(|id| self.sensed(id)))
    }

    pub fn outdoors(&self) -> Sensed {
        self.house
            .outdoor
            .as_ref()
            .map_or(Sensed::NeverRead, |id| self.sensed(id))
    }
}
