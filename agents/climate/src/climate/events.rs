//! The inputs of a [`Climate`]: readings, contacts, relay reports and the clock.

use std::time::Duration;

use hearth_config::{Combine, Control, Id, Room};
use jiff::{SignedDuration, Timestamp};

use super::{Climate, Outcome, Timer};
use crate::{
    Age, Measurement, PriceSlot, Rejection, RelayNews, Sensed, clock::Clock,
    thermometer::Thermometer,
};

const SAVE_LOSSES_AFTER: Duration = Duration::from_secs(10 * 60);
/// A clock set back by more than this was wrong, and so were the end times computed from it.
const LARGEST_CLOCK_TRIM: SignedDuration = SignedDuration::from_hours(1);

/// A window contact's report. A contact that is offline, or has not reported, counts as closed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContactNews {
    Open,
    Closed,
    Offline,
    /// The contact is back online, and has not yet reported its position.
    Online,
}

impl Climate {
    pub fn set_clock(&mut self, wall: Timestamp) {
        let step = wall.duration_since(self.wall_now());
        self.clock = Clock::new(self.house.timezone.clone(), self.now, wall);
        self.dispatch.set_clock(&self.clock);
        let before = self.settings.clone();
        self.settings
            .values_mut()
            .for_each(|settings| settings.follow_clock(step, wall));
        if step < -LARGEST_CLOCK_TRIM {
            self.follow_schedules();
        }
        // The time left that was last saved was counted by the old clock.
        let is_recounted = step.abs() > LARGEST_CLOCK_TRIM && self.schedule_time_left_save();
        self.save_if(is_recounted || self.settings != before);
        self.rooms
            .values_mut()
            .for_each(|room| room.setpoint = None);
        self.unsettle_all();
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.has_broker = connected;
        self.dispatch.set_connected(connected);
        let thermostats = self.thermostats.values_mut();
        thermostats.for_each(|it| it.set_link(None, Some(connected), self.now));
    }

    /// A safety stop of every network relay, for a caller that is about to leave the broker.
    pub fn cut_network_relays(&mut self) {
        self.dispatch.cut_network_relays();
    }

    pub fn read(&mut self, sensor: &Id, measurement: Measurement) -> Result<(), Rejection> {
        self.take_reading(sensor, measurement, measurement.age == Age::Retained)
    }

    /// As [`read`](Self::read), for a reading that a broker or a bridge had cached. Whatever its
    /// timestamp, such a reading cannot reset a tripped limit.
    pub fn read_cached(&mut self, sensor: &Id, measurement: Measurement) -> Result<(), Rejection> {
        self.take_reading(sensor, measurement, true)
    }

    fn take_reading(
        &mut self,
        sensor: &Id,
        measurement: Measurement,
        is_cached: bool,
    ) -> Result<(), Rejection> {
        let (now, wall) = (self.now, self.wall_now());
        self.with_thermometer(sensor, |it| it.read(measurement, is_cached, now, wall))
            .unwrap_or(Ok(()))?;
        // An adaptive room runs even if the temperature is unchanged, as its model learns from
        // that.
        for &index in self.dependents.get(sensor).into_iter().flatten() {
            let room = self.house.rooms.get_index(index);
            let room = room.filter(|(_, room)| {
                room.control == Control::Adaptive && self.uses_sensor(room, sensor)
            });
            if let Some(state) = room.and_then(|(id, _)| self.rooms.get_mut(id)) {
                state.agent.has_new_reading = true;
                self.unsettled.insert(index);
            }
        }
        Ok(())
    }

    /// Whether the room's temperature now depends on the sensor. A standby sensor does not count.
    fn uses_sensor(&self, room: &Room, sensor: &Id) -> bool {
        let is_known = |id: &&Id| self.sensed(id).known().is_some();
        let mut known = self.heeded_sensors(room).filter(is_known);
        match room.combine {
            Combine::First => known.next() == Some(sensor),
            Combine::Mean | Combine::Min | Combine::Max => known.any(|id| id == sensor),
        }
    }

    pub fn is_sensor_lost(&self, sensor: &Id) -> bool {
        self.sensed(sensor) == Sensed::Lost
    }

    pub fn sensor_offline(&mut self, sensor: &Id) {
        self.with_thermometer(sensor, Thermometer::go_offline);
    }

    /// The probe reports a failure. The sensor is soon lost, unless a good reading comes.
    pub fn sensor_failed(&mut self, sensor: &Id, is_cached: bool) {
        let now = self.now;
        self.with_thermometer(sensor, |it| it.fail(is_cached, now));
    }

    /// The sensor's bridge is offline, so the sensor counts as lost although it may be working.
    pub fn sensor_cut_off(&mut self, sensor: &Id) {
        self.with_thermometer(sensor, Thermometer::cut_off);
    }

    /// Restores the last reading of a [cut-off](Self::sensor_cut_off) sensor, until its `timeout`.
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
            self.unsettle_dependents(contact);
        }
    }

    pub fn hear(&mut self, relay: &Id, news: RelayNews) {
        match news {
            RelayNews::Reachable(is_online) if self.thermostats.contains_key(relay) => {
                self.hear_thermostat_online(relay, is_online);
            }
            _ => self.dispatch.hear(relay, news),
        }
    }

    /// A relay's device has switched its load off to protect itself, and reports this `cause`.
    pub fn hear_trip(&mut self, relay: &Id, cause: &'static str) {
        self.dispatch.hear_trip(relay, cause);
    }

    /// All the prices that are known, in order and without overlaps. There may be gaps.
    pub fn set_prices(&mut self, prices: Vec<PriceSlot>) {
        if std::mem::replace(&mut self.prices, prices) != self.prices {
            self.rooms
                .values_mut()
                .for_each(|it| it.agent.replan_tank());
            self.renew_outlooks();
            self.unsettle_all();
        }
    }

    pub fn set_storage_alarm(&mut self, raised: bool) {
        if std::mem::replace(&mut self.storage_alarm, raised) != raised {
            self.unsettle_all();
        }
    }

    /// Reports whether a save succeeded. The first result decides whether the guard trusts the last
    /// run's state: a file that cannot be overwritten may be older than the last run.
    pub fn hear_stored(&mut self, ok: bool) {
        match self.unconfirmed.take() {
            Some(memory) if ok => self.dispatch.trust(&memory),
            Some(_) => self.dispatch.distrust(),
            None => {}
        }
    }

    pub(super) fn with_thermometer<R>(
        &mut self,
        id: &Id,
        change: impl FnOnce(&mut Thermometer) -> R,
    ) -> Option<R> {
        let thermometer = self.thermometers.get_mut(id)?;
        let summary = |it: &Thermometer| (it.sensed(), it.evidence(), it.humidity());
        let before = summary(thermometer);
        let result = change(thermometer);
        let after = summary(thermometer);
        self.timers
            .set(Timer::Sensor(id.clone()), thermometer.deadline());
        let lost = after.0 == Sensed::Lost;
        if lost != (before.0 == Sensed::Lost) {
            self.outcomes.push_back(Outcome::Sensor {
                sensor: id.clone(),
                lost,
            });
            // The save is delayed, so that a flapping sensor cannot wear the disk out.
            let due = Some(self.now + SAVE_LOSSES_AFTER);
            self.timers.advance_to(Timer::Losses, due);
        }
        if after != before {
            self.unsettle_dependents(id);
        }
        Some(result)
    }
}
