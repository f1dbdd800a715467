//! The Pi, with a sound clock and a sound disk.

use std::{path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored, SavedState};
use hearth_config::Config;

use super::World;
use crate::simulation::{Ms, checker::Checked, true_time};

/// More than this in one step is a loop.
const MOST_TIMERS_IN_A_STEP: usize = 1000;

#[derive(Default)]
pub struct Host {
    gateway: Option<Gateway>,
    booted: Ms,
    file: Option<Vec<u8>>,
}

impl Host {
    pub fn is_up(&self) -> bool {
        self.gateway.is_some()
    }

    fn deadline(&self) -> Option<Ms> {
        let nanos = self.gateway.as_ref()?.deadline()?.since_start().as_nanos();
        Ms::try_from(nanos.div_ceil(1_000_000))
            .ok()?
            .checked_add(self.booted)
    }
}

impl World {
    fn load(&self) -> Result<Config, String> {
        Config::parse(&self.plan.to_string(), Path::new("hearth.toml"))
            .map_err(|errors| format!("house file: {errors}"))
    }

    pub(super) fn boot(&mut self) -> Checked {
        let state = self
            .host
            .file
            .as_deref()
            .map(SavedState::decode)
            .transpose();
        let state = state.map_err(|it| format!("saved state: {it}"))?;
        let restored = state.map_or(Restored::Fresh, Restored::State);
        self.say("boots");
        self.checker.note_boot();
        self.host.booted = self.now;
        self.host.gateway = Some(Gateway::start(self.load()?, restored, true_time(self.now)));
        self.act()
    }

    pub(super) fn halt(&mut self) {
        (self.host.gateway, self.network.has_session) = (None, false);
        self.boiler.relay_is_on = false;
    }

    pub(super) fn exit(&mut self) -> Checked {
        self.say("exits");
        self.call(Gateway::stop)?;
        self.check_exit()?;
        self.halt();
        Ok(())
    }

    pub(super) fn reload(&mut self) -> Checked {
        self.plan.edit(&mut self.rng);
        let house = self.load()?;
        self.call(|gateway, now| gateway.reload(now, house))
    }

    pub(super) fn run_gateway_until(&mut self, end: Ms) -> Checked {
        for _ in 0..MOST_TIMERS_IN_A_STEP {
            let Some(due) = self.host.deadline().filter(|at| *at <= end) else {
                self.now = end;
                return Ok(());
            };
            self.now = self.now.max(due);
            self.call(Gateway::advance)?;
        }
        Err("progress: time stands still".into())
    }

    pub(super) fn tell(&mut self, event: Event) -> Checked {
        self.call(|gateway, now| gateway.handle(now, event))
    }

    fn call(&mut self, call: impl FnOnce(&mut Gateway, Time)) -> Checked {
        let uptime = Duration::from_millis((self.now - self.host.booted) as u64);
        if let Some(gateway) = &mut self.host.gateway {
            call(gateway, Time::from_start(uptime));
        }
        self.act()
    }

    fn act(&mut self) -> Checked {
        self.coverage.events += 1;
        let mut saved = None;
        while let Some(action) = self.host.gateway.as_mut().and_then(Gateway::poll) {
            match action {
                Action::Switch { on, .. } => self.boiler.relay_is_on = on,
                Action::Publish(it) if it.topic.starts_with("hearth/") => {
                    self.checker.note_shown(&it.topic, it.payload);
                }
                Action::Publish(it) => self.pass_on(&it.topic, &it.payload)?,
                Action::Save { revision, state } => {
                    (self.host.file, saved) = (Some(state.encode()), Some(revision));
                }
                Action::Log(entry) => {
                    self.checker.note_log(&entry.text);
                    self.say(entry.text);
                }
                Action::Reply { .. } => {}
            }
        }
        saved.map_or(Ok(()), |revision| {
            self.tell(Event::Saved { revision, ok: true })
        })
    }
}
