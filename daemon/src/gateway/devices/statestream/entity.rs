//! One sensor or contact: its entity's last state, and when the climate hears of it.

use std::time::Duration;

use bdi::Time;
use hearth_climate::{Age, ContactNews, Measurement, Rejection};
use hearth_config::{Contact, Entity, Id, NetworkSensor};

use super::{
    super::{GRACE, Listener, Observation, observe, readings::network_sensor},
    decode::{self, Unit},
    liveness::Absence,
};
use crate::gateway::Context;

const UNIT_FOLLOWS_WITHIN: Duration = Duration::from_secs(2);
/// The climate believes a stray value that is still reported this much later.
const STRAY_STANDS_FOR: Duration = Duration::from_secs(60);

#[derive(Debug, Clone)]
pub(super) struct Follower {
    pub state_topic: String,
    pub unit_topic: String,
    state: Option<String>,
    /// The state came live, and nothing can have been missed since. Only then can it end a trip.
    is_live: bool,
    unit: Option<Unit>,
    has_awaited_unit: bool,
    /// When the climate is to hear the state, if it has not yet.
    due: Option<Time>,
    /// When a contact whose state cannot be read counts as offline.
    offline_at: Option<Time>,
    /// The climate was told that Home Assistant is gone.
    is_cut_off: bool,
    /// The sensor was lost before this start, so a retained state alone does not bring it back.
    pub awaits_life: bool,
}

impl Follower {
    pub fn new(entity: &Entity) -> Self {
        Self {
            state_topic: entity.state_topic(),
            unit_topic: entity.unit_topic(),
            state: None,
            is_live: false,
            unit: None,
            has_awaited_unit: false,
            due: None,
            offline_at: None,
            is_cut_off: false,
            awaits_life: false,
        }
    }

    /// For a device that a reload has renamed or changed. The broker will not repeat the state.
    pub fn handed_on(&self, now: Time) -> Self {
        Self {
            is_live: false,
            due: self.state.as_ref().map(|_| now),
            is_cut_off: false,
            ..self.clone()
        }
    }

    pub fn has_state(&self) -> bool {
        self.state.is_some()
    }

    pub fn note_state(&mut self, now: Time, state: &str, retained: bool) {
        // Each connection brings the retained state again.
        if !(retained && self.state.as_deref() == Some(state)) {
            (self.state, self.is_live, self.due) = (Some(state.into()), !retained, Some(now));
        }
    }

    pub fn note_unit(&mut self, now: Time, unit: Option<Unit>) {
        if unit != self.unit {
            self.unit = unit;
            self.due = self.state.as_ref().map(|_| now);
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let times = self.due.into_iter().chain(self.offline_at);
        times.filter(|at| *at > now).min()
    }

    /// Tells the climate what is due. An error says why the state is dropped.
    pub fn review(
        &mut self,
        cx: &mut Context,
        device: &Listener,
        absence: Option<Absence>,
    ) -> Result<(), String> {
        let Some(state) = self.state.clone().filter(|_| !self.awaits_life) else {
            return Ok(());
        };
        match device {
            Listener::Sensor(id) => self.review_sensor(cx, id, &state, absence.is_some()),
            Listener::Contact(id) => self.review_contact(cx, id, &state, absence),
            Listener::Relay(_) => Ok(()),
        }
    }

    fn review_sensor(
        &mut self,
        cx: &mut Context,
        id: &Id,
        state: &str,
        is_gone: bool,
    ) -> Result<(), String> {
        match (std::mem::replace(&mut self.is_cut_off, is_gone), is_gone) {
            (false, true) => observe(cx, id, Observation::SensorCutOff),
            (true, false) => observe(cx, id, Observation::SensorReconnected),
            _ => {}
        }
        self.is_live &= !is_gone;
        if is_gone || self.due.take_if(|at| *at <= cx.now).is_none() {
            return Ok(());
        }
        // No timeout would end the reading before, so any state that is no reading is a failure.
        self.read(cx, id, state).inspect_err(|_| {
            observe(cx, id, Observation::SensorFailed { retained: false });
        })
    }

    fn read(&mut self, cx: &mut Context, id: &Id, state: &str) -> Result<(), String> {
        let config = cx.config.clone();
        let (Some(NetworkSensor::Mqtt(sensor)), Some(streamed)) = (
            network_sensor(&config, id),
            config.statestream.sensors.get(id),
        ) else {
            return Ok(());
        };
        let lacks_unit = streamed.unit.is_none() && self.unit.is_none();
        if lacks_unit && !self.has_awaited_unit && decode::needs_unit(&config, state) {
            (self.has_awaited_unit, self.due) = (true, Some(cx.now + UNIT_FOLLOWS_WITHIN));
            return Ok(());
        }
        let units = decode::units(&config, streamed.unit, self.unit.as_ref())?;
        let measurement = Measurement {
            temperature: decode::temperature(sensor, units, state)?,
            humidity: None,
            // A retained state is the entity's present one, so it replaces an earlier reading.
            age: Age::Fresh,
        };
        let observation = match self.is_live {
            true => Observation::Reading(measurement),
            false => Observation::CachedReading(measurement),
        };
        match observation.apply(cx, id) {
            Ok(()) => Ok(()),
            // A value that stands is not sent again, so Hearth repeats it.
            Err(Rejection::Superseded) if self.is_live => {
                self.due = Some(cx.now + STRAY_STANDS_FOR);
                Ok(())
            }
            Err(Rejection::OutOfRange(value)) => {
                Err(format!("{} is outside its range", config.units.show(value)))
            }
            Err(_) => Err("it has jumped to zero, and is too old to be confirmed".into()),
        }
    }

    fn review_contact(
        &mut self,
        cx: &mut Context,
        id: &Id,
        state: &str,
        absence: Option<Absence>,
    ) -> Result<(), String> {
        let config = cx.config.clone();
        let Some(Contact::Network(contact)) = config.contacts.get(id) else {
            return Ok(());
        };
        let is_open = || decode::is_open(contact, &self.state_topic, state);
        // A window may stay closed all winter, and one that is offline counts as closed too.
        let is_gone = absence.is_some_and(|it| it != Absence::Silent || is_open() != Ok(false));
        let was_gone = std::mem::replace(&mut self.is_cut_off, is_gone);
        let has_failed = self.offline_at.take_if(|at| *at <= cx.now).is_some();
        if has_failed || (is_gone && !was_gone) {
            observe(cx, id, Observation::Contact(ContactNews::Offline));
        }
        if is_gone || !(self.due.take().is_some() || was_gone) {
            return Ok(());
        }
        let open = is_open().inspect_err(|_| {
            self.offline_at.get_or_insert(cx.now + GRACE);
        })?;
        self.offline_at = None;
        observe(cx, id, Observation::contact(open));
        Ok(())
    }
}
