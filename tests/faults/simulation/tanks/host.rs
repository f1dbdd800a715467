//! The Pi, with a sound clock, a sound disk and wired relays.

use std::{path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored, SavedState};
use hearth_config::Config;

use super::World;
use crate::simulation::{Ms, checker::Checked, true_time};

pub fn load(file: &str) -> Config {
    Config::parse(file, Path::new("hearth.toml")).expect("a drawn house is valid")
}

impl World {
    pub(super) fn boot(&mut self) -> Checked {
        let state = self.saved.as_deref().map(SavedState::decode).transpose();
        let state = state.map_err(|it| format!("saved state: {it}"))?;
        let restored = state.map_or(Restored::Fresh, Restored::State);
        let gateway = Gateway::start(load(&self.file), restored, true_time(self.now));
        self.gateway = Some((gateway, self.now));
        self.checker.note_boot();
        self.tell(Event::Connected(true))
    }

    pub(super) fn halt(&mut self) {
        self.gateway = None;
        self.relays_on.clear();
    }

    /// When the gateway's next timer is due.
    pub(super) fn deadline(&self) -> Option<Ms> {
        let (gateway, booted) = self.gateway.as_ref()?;
        let nanos = gateway.deadline()?.since_start().as_nanos();
        Some(booted + Ms::try_from(nanos.div_ceil(1_000_000)).ok()?)
    }

    pub(super) fn send(&mut self, topic: &str, payload: String) -> Checked {
        self.tell(Event::Message {
            topic: topic.into(),
            payload: payload.into(),
            retained: false,
        })
    }

    pub(super) fn tell(&mut self, event: Event) -> Checked {
        self.call(|gateway, now| gateway.handle(now, event))
    }

    pub(super) fn call(&mut self, call: impl FnOnce(&mut Gateway, Time)) -> Checked {
        let Some((gateway, booted)) = &mut self.gateway else {
            return Ok(());
        };
        let uptime = Duration::from_millis((self.now - *booted) as u64);
        call(gateway, Time::from_start(uptime));
        self.coverage.events += 1;
        let mut saved = None;
        for action in Vec::from_iter(std::iter::from_fn(|| gateway.poll())) {
            match action {
                Action::Switch { relay, on } => {
                    let moved = match on {
                        true => self.relays_on.insert(relay),
                        false => self.relays_on.remove(&relay),
                    };
                    self.coverage.switchings += u64::from(moved);
                }
                Action::Publish(it) if it.topic == "hearth/tanks/water/state" => {
                    let state = serde_json::from_str(&it.payload).map_err(|it| it.to_string())?;
                    self.checker.note_state(self.now, state)?;
                }
                Action::Save { revision, state } => {
                    (self.saved, saved) = (Some(state.encode()), Some(revision));
                }
                Action::Log(entry) => self.say(entry.text),
                Action::Publish(_) | Action::Reply { .. } => {}
            }
        }
        saved.map_or(Ok(()), |revision| {
            self.tell(Event::Saved { revision, ok: true })
        })
    }
}
