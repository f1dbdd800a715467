//! Every relay of the house, and the only code that gives them commands.

use std::{cell::Cell, rc::Rc, time::Duration};

use bdi::Time;
use foldhash::fast::FixedState;
use hearth_config::{House, Id, Load, Relay};
use indexmap::IndexMap;

use super::{Cause, Hold, RelayNews, contactor::Contactor};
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
    /// Looked up a hundred times a switching, and only by ids of the house file: so a quick hash.
    contactors: IndexMap<Id, Contactor, FixedState>,
    deadlines: Deadlines<Id>,
    connected: bool,
    /// Of all that may be on.
    watts: u64,
    /// The first moment that [`Self::has_passed`] was asked about too soon.
    wake: Cell<Option<Time>>,
    pub power_limit: Option<u32>,
    pub now: Time,
    pub commands: Vec<RelayCommand>,
    /// The network relays that are left on are not those that were last saved.
    pub must_save: bool,
}

/// Questions.
impl Switchboard {
    pub fn get(&self, id: &Id) -> Option<&Contactor> {
        self.contactors.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Id, &Contactor)> {
        self.contactors.iter()
    }

    pub fn ids(&self) -> Vec<Id> {
        self.contactors.keys().cloned().collect()
    }

    pub fn is_on(&self, id: &Id) -> bool {
        self.get(id).is_some_and(Contactor::is_on)
    }

    pub fn may_be_on(&self, id: &Id) -> bool {
        self.get(id).is_some_and(Contactor::may_be_on)
    }

    pub fn is_untold(&self, id: &Id) -> bool {
        self.get(id).is_some_and(Contactor::is_untold)
    }

    pub fn is_running(&self, id: &Id) -> bool {
        self.get(id).is_some_and(Contactor::is_running)
    }

    pub fn load(&self, id: &Id) -> Option<Load> {
        self.get(id).map(|contactor| contactor.relay.load)
    }

    pub fn power(&self, id: &Id) -> u64 {
        self.get(id)
            .map_or(0, |contactor| contactor.relay.power.into())
    }

    pub fn watts(&self) -> u64 {
        self.watts
    }

    pub fn has_power_for<'a>(&self, relays: impl IntoIterator<Item = &'a Id>) -> bool {
        let more: u64 = relays
            .into_iter()
            .filter(|id| !self.may_be_on(id))
            .map(|id| self.power(id))
            .sum();
        more == 0
            || self
                .power_limit
                .is_none_or(|limit| self.watts + more <= limit.into())
    }

    pub fn is_overloaded(&self) -> bool {
        self.power_limit
            .is_some_and(|limit| self.watts > limit.into())
    }

    /// Every wait goes through here, so that none lacks its timer.
    pub fn has_passed(&self, moment: Time) -> bool {
        if moment > self.now {
            self.wake
                .update(|wake| Some(wake.map_or(moment, |wake| wake.min(moment))));
        }
        moment <= self.now
    }

    pub fn take_wake(&self) -> Option<Time> {
        self.wake.take()
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadlines.next()
    }

    /// Whether it is on, or could be told on now.
    pub fn may_start(&self, id: &Id) -> Result<(), Hold> {
        let relay = id.clone();
        match self.get(id) {
            Some(it) if it.is_on() => Ok(()),
            Some(it) if it.lacks_broker() => Err(Hold::NoBroker { relay }),
            Some(it) if it.is_reachable() => match self.has_passed(it.free_at()) {
                true => Ok(()),
                false => Err(Hold::Resting {
                    relay,
                    until: it.free_at(),
                }),
            },
            _ => Err(Hold::Unreachable { relay }),
        }
    }

    /// Whether it is sure to have been on this long.
    pub fn has_been_on(&self, id: &Id, span: Duration) -> Result<(), Hold> {
        self.has_held(
            id,
            self.get(id).and_then(|it| it.dependable_since(self.now)),
            span,
        )
    }

    /// One that merely counts as off will not do: a reversing valve may still be set for cooling.
    pub fn has_been_off(&self, id: &Id, span: Duration) -> Result<(), Hold> {
        if self.get(id).is_some_and(Contactor::is_given_up) {
            return Err(Hold::Unreachable { relay: id.clone() });
        }
        self.has_held(id, self.get(id).and_then(Contactor::off_since), span)
    }

    fn has_held(&self, id: &Id, since: Option<Time>, span: Duration) -> Result<(), Hold> {
        match since.map(|since| since + span) {
            Some(until) if self.has_passed(until) => Ok(()),
            Some(until) => Err(Hold::Moving {
                valve: id.clone(),
                until,
            }),
            None => Err(Hold::Unconfirmed { relay: id.clone() }),
        }
    }
}

/// Commands.
impl Switchboard {
    pub fn new() -> Self {
        Self {
            contactors: IndexMap::default(),
            deadlines: Deadlines::new(),
            connected: false,
            watts: 0,
            wake: Cell::new(None),
            power_limit: None,
            now: Time::ZERO,
            commands: Vec::new(),
            must_save: false,
        }
    }

    /// Relays that are wired as before carry on undisturbed; all others are told off.
    pub fn configure(&mut self, house: &House) {
        self.power_limit = house.power_limit;
        for id in self.ids() {
            let before = &self.contactors[&id].relay;
            if let Some(relay) = house
                .relays
                .get(&id)
                .filter(|relay| relay.is_wired_like(before))
            {
                let retimed = relay.output != before.output;
                self.with(&id, |contactor, now| {
                    contactor.relay = Rc::new(relay.clone());
                    contactor.forget_trips();
                    if retimed {
                        contactor.remind(now);
                    }
                });
            } else {
                self.tell_off(&id);
                self.watts -= self
                    .contactors
                    .shift_remove(&id)
                    .as_ref()
                    .map_or(0, Contactor::draw);
                self.deadlines.set(id, None);
            }
        }
        for (id, relay) in &house.relays {
            if !self.contactors.contains_key(id) {
                let contactor = Contactor::new(Rc::new(relay.clone()), self.connected, self.now);
                self.watts += contactor.draw();
                self.contactors.insert(id.clone(), contactor);
                self.with(id, |_, _| {});
            }
        }
    }

    /// Switches on, unless the relay is resting, cannot be told, or would take too much power.
    pub fn start(&mut self, id: &Id) -> Result<(), Hold> {
        self.may_start(id)?;
        if !self.has_power_for([id]) {
            return Err(Hold::Power { ahead: Vec::new() });
        }
        if !self.is_on(id) {
            self.with(id, |contactor, now| contactor.switch(true, now));
        }
        Ok(())
    }

    /// Switches off, unless the relay has yet to run its minimum.
    pub fn stop(&mut self, id: &Id) -> Result<(), Hold> {
        if let Some((_, until)) = self
            .get(id)
            .and_then(Contactor::run)
            .filter(|&(_, end)| !self.has_passed(end))
        {
            return Err(Hold::MinimumRun {
                relay: id.clone(),
                until,
            });
        }
        self.cut(id);
        Ok(())
    }

    /// A safety stop: off now, however short the run.
    pub fn cut(&mut self, id: &Id) {
        if self.is_on(id) {
            self.with(id, |contactor, now| contactor.switch(false, now));
        }
    }

    /// Off now, and told so even if it should be off already.
    pub fn tell_off(&mut self, id: &Id) {
        self.with(id, |contactor, now| {
            contactor.switch(false, now);
            contactor.remind(now);
        });
    }

    pub fn hear(&mut self, id: &Id, news: RelayNews) {
        self.with(id, |contactor, now| contactor.hear(news, now));
    }

    pub fn hear_trip(&mut self, id: &Id, cause: &'static str) {
        self.with(id, |contactor, now| contactor.hear_trip(cause, now));
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.connected = connected;
        for id in self.ids() {
            self.with(&id, |contactor, now| contactor.set_broker(connected, now));
        }
    }

    /// Serves one relay whose timer is due, and says which.
    pub fn serve_due(&mut self) -> Option<Id> {
        let id = self.deadlines.pop_due(self.now)?;
        self.with(&id, |_, _| {});
        Some(id)
    }

    pub fn recall_left_on(&mut self, id: &Id) {
        self.with(id, Contactor::recall_left_on);
    }

    pub fn credit_rest(&mut self, id: &Id, rest: Duration) {
        self.with(id, |contactor, _| contactor.credit_rest(rest));
    }

    /// Every change to a contactor goes through here, so none misses its command or its timer.
    fn with(&mut self, id: &Id, change: impl FnOnce(&mut Contactor, Time)) {
        let Some(contactor) = self.contactors.get_mut(id) else {
            return;
        };
        self.watts -= contactor.draw();
        let was_left_on = contactor.is_left_on;
        change(contactor, self.now);
        if let Some(cause) = contactor.review(self.now) {
            let (id, relay, on) = (id.clone(), contactor.relay.clone(), contactor.is_on());
            self.commands.push(RelayCommand {
                id,
                relay,
                on,
                cause,
            });
        }
        self.watts += contactor.draw();
        self.must_save |= contactor.is_left_on != was_left_on && contactor.is_networked();
        self.deadlines.set(id.clone(), contactor.deadline(self.now));
    }
}
