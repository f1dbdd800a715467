//! What can happen to a house.

use std::time::Duration;

use hearth_config::{Combine, Control, Id, Room};
use jiff::{SignedDuration, Timestamp};

use super::{Climate, Outcome, Timer};
use crate::{
    Age, Command, Doubt, Measurement, Refusal, RelayNews, Sensed, choices::Programme, clock::Clock,
    thermometer::Thermometer,
};

const SAVE_LOSSES_AFTER: Duration = Duration::from_secs(10 * 60);
/// A clock set back by more than this was wrong, and so were the ends worked out from it.
const LARGEST_NUDGE: SignedDuration = SignedDuration::from_hours(1);

/// What a window's contact says. One that is offline, or has said nothing, counts as closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContactNews {
    Open,
    Closed,
    Offline,
    /// It is back, and has yet to say more.
    Online,
}

impl Climate {
    pub fn set_clock(&mut self, wall: Timestamp) {
        let step = wall.duration_since(self.clock.wall(self.now));
        self.clock = Clock::new(self.house.timezone.clone(), self.now, wall);
        let before = self.choices.clone();
        self.choices
            .values_mut()
            .for_each(|choices| choices.follow_clock(step));
        if step < -LARGEST_NUDGE {
            self.follow_schedules();
        }
        self.outcomes
            .extend((self.choices != before).then_some(Outcome::Remember));
        self.rooms
            .values_mut()
            .for_each(|room| room.setpoint = None);
        self.unsettle_all();
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.guard.set_connected(connected);
    }

    /// A safety stop of every network relay, for a caller that is about to leave the broker.
    pub fn cut_network_relays(&mut self) {
        self.guard.cut_network_relays();
    }

    pub fn read(&mut self, sensor: &Id, measurement: Measurement) -> Result<(), Doubt> {
        self.take_reading(sensor, measurement, measurement.age == Age::Retained)
    }

    /// As [`read`](Self::read), for a reading from the memory of a broker or a bridge. Whatever its
    /// date, it cannot end a tripped limit.
    pub fn read_cached(&mut self, sensor: &Id, measurement: Measurement) -> Result<(), Doubt> {
        self.take_reading(sensor, measurement, true)
    }

    fn take_reading(
        &mut self,
        sensor: &Id,
        measurement: Measurement,
        is_cached: bool,
    ) -> Result<(), Doubt> {
        let (now, wall) = (self.now, self.clock.wall(self.now));
        self.with_thermometer(sensor, |it| it.read(measurement, is_cached, now, wall))
            .unwrap_or(Ok(()))?;
        // A model learns as much from a temperature that has not changed.
        for &place in self.audience.get(sensor).into_iter().flatten() {
            let room = self.house.rooms.get_index(place);
            let room = room.filter(|(_, room)| {
                room.control == Control::Adaptive && self.goes_by(room, sensor)
            });
            if let Some(occupied) = room.and_then(|(id, _)| self.rooms.get_mut(id)) {
                occupied.agent.has_new_reading = true;
                self.unsettled.insert(place);
            }
        }
        Ok(())
    }

    /// Whether the sensor has a say in the room's temperature now. A spare has none.
    fn goes_by(&self, room: &Room, sensor: &Id) -> bool {
        let mut known = room
            .sensors
            .iter()
            .filter(|id| self.sensed(id).known().is_some());
        match room.combine {
            Combine::First => known.next() == Some(sensor),
            Combine::Mean | Combine::Min | Combine::Max => known.any(|id| id == sensor),
        }
    }

    pub fn sensor_offline(&mut self, sensor: &Id) {
        self.with_thermometer(sensor, Thermometer::go_offline);
    }

    /// The probe says that it cannot measure. It is soon lost, unless a good reading comes.
    pub fn sensor_failed(&mut self, sensor: &Id, is_cached: bool) {
        let now = self.now;
        self.with_thermometer(sensor, |it| it.fail(is_cached, now));
    }

    /// The sensor is lost with its bridge, though nothing is known to be wrong with it.
    pub fn sensor_cut_off(&mut self, sensor: &Id) {
        self.with_thermometer(sensor, Thermometer::cut_off);
    }

    /// A sensor that was [cut off](Self::sensor_cut_off) has its reading again, until its `timeout`.
    pub fn sensor_reconnected(&mut self, sensor: &Id) {
        let now = self.now;
        self.with_thermometer(sensor, |it| it.reconnect(now));
    }

    pub fn hear_contact(&mut self, contact: &Id, news: ContactNews) {
        let is_old_news = news == ContactNews::Online
            && self.contacts.get(contact) != Some(&ContactNews::Offline);
        if self.house.contacts.contains_key(contact) && !is_old_news {
            let before = self.contacts.insert(contact.clone(), news);
            self.note_contact(contact, before);
            self.unsettled
                .extend(self.audience.get(contact).into_iter().flatten());
        }
    }

    pub fn hear(&mut self, relay: &Id, news: RelayNews) {
        self.guard.hear(relay, news);
    }

    /// A relay's device has switched its load off to protect itself. `cause` is its word for why.
    pub fn hear_trip(&mut self, relay: &Id, cause: &'static str) {
        self.guard.hear_trip(relay, cause);
    }

    /// What [`obey`](Self::obey) would answer, without changing the room.
    pub fn would_change(&self, room: &Id, command: &Command) -> Result<bool, Refusal> {
        let config = self.house.rooms.get(room);
        let config = config.ok_or_else(|| Refusal(format!("there is no room {room}")))?;
        let before = self.choices.get(room).cloned().unwrap_or_default();
        let (mut after, programme) = (before.clone(), Programme::of(config, &self.house));
        after.obey(command, programme, self.clock.wall(self.now))?;
        Ok(after != before || command.forget)
    }

    /// Whether the command changed anything that must be remembered.
    pub fn obey(&mut self, room: &Id, command: &Command) -> Result<bool, Refusal> {
        let config = self
            .house
            .rooms
            .get(room)
            .ok_or_else(|| Refusal(format!("there is no room {room}")))?;
        let choices = self.choices.entry(room.clone()).or_default();
        let before = choices.clone();
        choices.obey(
            command,
            Programme::of(config, &self.house),
            self.clock.wall(self.now),
        )?;
        let changed = *choices != before || command.forget;
        if let Some(occupied) = self.rooms.get_mut(room).filter(|_| command.forget) {
            occupied.agent.forget_lessons();
            self.lessons.remove(room);
        }
        if changed {
            self.plan_to_save_time_left();
        }
        self.forget_setpoint(room);
        Ok(changed)
    }

    pub fn set_storage_alarm(&mut self, raised: bool) {
        if std::mem::replace(&mut self.storage_alarm, raised) != raised {
            self.unsettle_all();
        }
    }

    /// Whether a memory of this run has reached the disk. The first answer decides if the last
    /// run's counts: until it is overwritten, each start would believe it, whatever ran meanwhile.
    pub fn hear_stored(&mut self, ok: bool) {
        match self.unconfirmed.take() {
            Some(memory) if ok => self.guard.trust(&memory),
            Some(_) => self.guard.distrust(),
            None => {}
        }
    }

    pub(super) fn with_thermometer<R>(
        &mut self,
        id: &Id,
        change: impl FnOnce(&mut Thermometer) -> R,
    ) -> Option<R> {
        let thermometer = self.thermometers.get_mut(id)?;
        let says = |it: &Thermometer| (it.sensed(), it.evidence(), it.humidity());
        let before = says(thermometer);
        let result = change(thermometer);
        let after = says(thermometer);
        self.timers
            .set(Timer::Sensor(id.clone()), thermometer.deadline());
        let lost = after.0 == Sensed::Lost;
        if lost != (before.0 == Sensed::Lost) {
            self.outcomes.push_back(Outcome::Sensor {
                sensor: id.clone(),
                lost,
            });
            // A sensor that comes and goes must not wear the disk out.
            let due = Some(self.now + SAVE_LOSSES_AFTER);
            self.timers.advance_to(Timer::Losses, due);
        }
        if after != before {
            self.unsettled
                .extend(self.audience.get(id).into_iter().flatten());
        }
        Some(result)
    }
}
