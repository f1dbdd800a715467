//! Sensors and contacts that Home Assistant's `mqtt_statestream` publishes.
//!
//! It publishes only changes, so an entity's last state stands for as long as Home Assistant is
//! there to report the next.

mod decode;
mod entity;
mod liveness;
mod topics;

use std::{collections::BTreeMap, mem, rc::Rc, time::Duration};

use bdi::Time;
use hearth_climate::Activity;
use hearth_config::{Config, Entity, Id};
use hearth_drivers::network::topic_matches;
use log::Level;

pub(in crate::gateway) use self::topics::filters;
use self::{
    decode::Unit,
    entity::Follower,
    liveness::{Absence, Liveness},
};
use super::{Devices, Listener};
use crate::gateway::{
    Context, Inbound, event_log::Subject, publisher::discovery::BIRTH_TOPIC, text,
};

/// Ample time for the broker to send what it has retained.
const RETAINED_ARRIVE_WITHIN: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(in crate::gateway) struct Stream {
    /// The house that `followers` were made for.
    config: Option<Rc<Config>>,
    followers: BTreeMap<Listener, Follower>,
    /// The filters that match the states of other entities too.
    state_filters: Vec<String>,
    liveness: Liveness,
    absence: Option<Absence>,
    /// When to log the entities that have no state.
    check_at: Option<Time>,
}

impl Stream {
    pub(super) fn follow_house(&mut self, cx: &Context) {
        let (old, before) = (
            self.config.replace(cx.config.clone()),
            mem::take(&mut self.followers),
        );
        if before.is_empty() {
            self.liveness = Liveness::new(cx.now);
        }
        for (device, entity) in entities(&cx.config) {
            let new = Follower::new(entity);
            let is_same = old
                .as_ref()
                .is_some_and(|it| is_same(&device, it, &cx.config));
            let kept = before.get(&device).filter(|_| is_same).cloned();
            let same_entity = before.values().find(|it| it.state_topic == new.state_topic);
            let mut follower =
                (kept.or_else(|| same_entity.map(|it| it.handed_on(cx.now)))).unwrap_or(new);
            if let (None, Listener::Sensor(id)) = (&old, &device) {
                follower.awaits_life = cx.climate().is_sensor_lost(id);
            }
            self.followers.insert(device, follower);
        }
        let entities = cx.config.statestream.entities();
        self.state_filters = entities.filter_map(Entity::stream_filter).collect();
        self.state_filters.dedup();
        self.plan_check(cx);
    }

    pub(super) fn follows(&self, device: &Listener) -> bool {
        self.followers.contains_key(device)
    }

    pub(super) fn deadline(&self, now: Time) -> Option<Time> {
        let liveness = self.liveness.deadline(now).filter(|_| self.has_states());
        let followers = self.followers.values().filter_map(|it| it.deadline(now));
        followers.chain(liveness).chain(self.check_at).min()
    }

    fn has_states(&self) -> bool {
        self.followers.values().any(Follower::has_state)
    }

    fn plan_check(&mut self, cx: &Context) {
        let is_needed = cx.connected && !self.followers.is_empty();
        self.check_at = is_needed.then(|| cx.now + RETAINED_ARRIVE_WITHIN);
    }

    /// False if the message is not Home Assistant's.
    fn hear(&mut self, now: Time, topic: &str, payload: &str, retained: bool) -> bool {
        let mut is_streamed = self.state_filters.iter().any(|it| topic_matches(it, topic));
        for follower in self.followers.values_mut() {
            if topic == follower.unit_topic {
                follower.note_unit(now, Unit::parse(payload));
                is_streamed = true;
            } else if topic == follower.state_topic && !payload.is_empty() {
                follower.note_state(now, payload, retained);
                is_streamed = true;
            }
        }
        let status = [("online", true), ("offline", false)]
            .into_iter()
            .find(|(word, _)| topic == BIRTH_TOPIC && payload.eq_ignore_ascii_case(word));
        if let Some((_, online)) = status {
            self.liveness.note_status(now, online, retained);
        } else if is_streamed && !retained && !payload.is_empty() {
            // An empty message is somebody clearing a retained topic.
            self.liveness.note_life();
        }
        is_streamed || status.is_some()
    }

    fn log_missing_states(&self, cx: &mut Context) {
        for (device, follower) in self.followers.iter().filter(|(_, it)| !it.has_state()) {
            let text = format!(
                "{device} has no state on {}: check its `entity` and `base_topic`, and that \
                 `mqtt_statestream` includes it; Home Assistant sends it at its next change",
                follower.state_topic
            );
            let (_, id) = device.kind_and_id();
            cx.log(Subject::Sensor(id.clone()), Level::Warn, text);
        }
    }
}

impl Devices {
    pub(super) fn receive_streamed(&mut self, cx: &mut Context, message: Inbound<'_>) {
        if let Ok(payload) = message.text.map(text::trim)
            && (self.stream).hear(cx.now, message.topic, payload, message.retained)
        {
            self.review_stream(cx);
        }
    }

    /// The broker has connected, or is lost.
    pub fn follow_broker(&mut self, cx: &mut Context) {
        self.stream.liveness.note_connection(cx.now, cx.connected);
        self.stream.plan_check(cx);
        self.review_stream(cx);
    }

    pub(super) fn review_stream(&mut self, cx: &mut Context) {
        let stream = &mut self.stream;
        if stream.check_at.take_if(|at| *at <= cx.now).is_some() {
            stream.log_missing_states(cx);
        }
        if !stream.has_states() {
            return;
        }
        stream.liveness.count_silence(cx.now, || is_running(cx));
        let absence = stream.liveness.absence(cx.now);
        if let (None, Some(absence)) = (mem::replace(&mut stream.absence, absence), absence) {
            let text = format!("{}, so its entities count as lost", absence.cause());
            cx.log(Subject::House, Level::Warn, text);
        }
        let mut dropped = Vec::new();
        for (device, follower) in &mut stream.followers {
            follower.awaits_life &= !stream.liveness.was_heard();
            if let Err(cause) = follower.review(cx, device, absence) {
                dropped.push((device.clone(), cause));
            }
        }
        for (device, cause) in dropped {
            self.reject(cx, &device, "state", &cause);
        }
    }
}

fn entities(config: &Config) -> impl Iterator<Item = (Listener, &Entity)> {
    let (sensors, contacts) = (&config.statestream.sensors, &config.statestream.contacts);
    (sensors.iter())
        .map(|(id, it)| (Listener::Sensor(id.clone()), &it.entity))
        .chain((contacts.iter()).map(|(id, it)| (Listener::Contact(id.clone()), it)))
}

fn is_same(device: &Listener, a: &Config, b: &Config) -> bool {
    match device {
        Listener::Sensor(id) => {
            a.sensors.get(id) == b.sensors.get(id)
                && a.statestream.sensors.get(id) == b.statestream.sensors.get(id)
        }
        Listener::Contact(id) => a.contacts.get(id) == b.contacts.get(id),
        Listener::Relay(_) => true,
    }
}

/// Whether a room that depends on a sensor of Home Assistant's is being heated or cooled.
fn is_running(cx: &Context) -> bool {
    let climate = cx.climate();
    let is_used =
        |id: &Id| cx.config.statestream.sensors.contains_key(id) && !climate.is_sensor_lost(id);
    cx.config.rooms.iter().any(|(id, room)| {
        let activity = climate.view(id.as_str()).map(|it| it.activity);
        let limits = room.limits.iter().map(|it| &it.sensor);
        matches!(activity, Some(Activity::Heating | Activity::Cooling))
            && room.sensors.iter().chain(limits).any(is_used)
    })
}
