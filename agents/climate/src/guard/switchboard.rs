//! Every relay of the house, and the only code that gives them commands.

use std::{rc::Rc, time::Duration};

use bdi::Time;
use hearth_config::{Id, Output, Relay};
use indexmap::IndexMap;

use super::{
    Hold,
    contactor::{Cause, Contactor, RelayNews},
};
use crate::deadlines::Deadlines;

/// A command that the guard has let through. Only the guard can make one.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RelayCommand {
    pub id: Id,
    /// The relay as it was when told; a reload may have removed it since.
    pub relay: Rc<Relay>,
    /// The state of the load, whatever `invert` is.
    pub on: bool,
    pub cause: Cause,
}

#[derive(Debug)]
pub(super) struct Switchboard {
    contactors: IndexMap<Id, Contactor>,
    deadlines: Deadlines<Id>,
    connected: bool,
    pub now: Time,
    pub commands: Vec<RelayCommand>,
}

impl Switchboard {
    pub fn new() -> Self {
        Self {
            contactors: IndexMap::new(),
            deadlines: Deadlines::new(),
            connected: false,
            now: Time::ZERO,
            commands: Vec::new(),
        }
    }

    /// Relays that are wired as before carry on undisturbed; all others are told off.
    pub fn configure(&mut self, relays: &IndexMap<Id, Relay>) {
        for id in self.ids() {
            let before = &self.contactors[&id].relay;
            let kept = relays.get(&id).filter(|relay| wired_alike(relay, before));
            if let Some(relay) = kept {
                let retimed = relay.output != before.output;
                self.with(&id, |contactor, _| {
                    contactor.relay = Rc::new(relay.clone());
                    if retimed {
                        contactor.remind();
                    }
                });
            } else {
                self.tell_off(&id);
                self.contactors.shift_remove(&id);
                self.deadlines.set(id, None);
            }
        }
        for (id, relay) in relays {
            if !self.contactors.contains_key(id) {
                let contactor = Contactor::new(Rc::new(relay.clone()), self.now);
                self.contactors.insert(id.clone(), contactor);
                self.with(id, |_, _| {});
            }
        }
    }

    pub fn get(&self, id: &Id) -> Option<&Contactor> {
        self.contactors.get(id)
    }

    /// Switches on, unless the relay is resting or cannot be told.
    pub fn start(&mut self, id: &Id) -> Result<(), Hold> {
        let Some(contactor) = self.get(id).filter(|contactor| !contactor.is_on()) else {
            return Ok(());
        };
        if contactor.is_networked() && !self.connected {
            return Err(Hold::NoBroker { relay: id.clone() });
        }
        if contactor.free_at() > self.now {
            return Err(Hold::Resting {
                relay: id.clone(),
                until: contactor.free_at(),
            });
        }
        self.with(id, |contactor, now| contactor.switch(true, now));
        Ok(())
    }

    /// Switches off, unless the relay has yet to run its minimum.
    pub fn stop(&mut self, id: &Id) -> Result<(), Hold> {
        if let Some(contactor) = self.get(id).filter(|c| c.is_on() && c.free_at() > self.now) {
            return Err(Hold::MinimumRun {
                relay: id.clone(),
                until: contactor.free_at(),
            });
        }
        self.cut(id);
        Ok(())
    }

    /// A safety stop: off now, however short the run.
    pub fn cut(&mut self, id: &Id) {
        self.with(id, |contactor, now| contactor.switch(false, now));
    }

    /// Off now, and told so even if it should be off already.
    pub fn tell_off(&mut self, id: &Id) {
        self.with(id, |contactor, now| {
            contactor.switch(false, now);
            contactor.remind();
        });
    }

    pub fn hear(&mut self, id: &Id, news: RelayNews) {
        self.with(id, |contactor, now| contactor.hear(news, now));
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.connected = connected;
        for id in self.ids() {
            if connected && self.contactors[&id].is_networked() {
                self.with(&id, |contactor, _| contactor.remind());
            }
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadlines.next()
    }

    /// Serves one relay whose timer is due, and says which.
    pub fn serve_due(&mut self) -> Option<Id> {
        let id = self.deadlines.pop_due(self.now)?;
        self.with(&id, |_, _| {});
        Some(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Contactor)> {
        self.contactors.iter()
    }

    pub fn credit_rest(&mut self, id: &Id, rest: Duration) {
        self.with(id, |contactor, _| contactor.credit_rest(rest));
    }

    pub fn ids(&self) -> Vec<Id> {
        self.contactors.keys().cloned().collect()
    }

    /// Every change to a contactor goes through here, so none misses its command or its timer.
    fn with(&mut self, id: &Id, change: impl FnOnce(&mut Contactor, Time)) {
        let Some(contactor) = self.contactors.get_mut(id) else {
            return;
        };
        change(contactor, self.now);
        if let Some(cause) = contactor.review(self.now, self.connected) {
            let (id, relay, on) = (id.clone(), contactor.relay.clone(), contactor.is_on());
            self.commands.push(RelayCommand {
                id,
                relay,
                on,
                cause,
            });
        }
        self.deadlines.set(id.clone(), contactor.deadline(self.now));
    }
}

/// Whether the same commands reach the same load, whatever the timings.
fn wired_alike(a: &Relay, b: &Relay) -> bool {
    a.invert == b.invert
        && match (&a.output, &b.output) {
            (Output::Network(a), Output::Network(b)) => a.device == b.device,
            (a, b) => a == b,
        }
}
