//! The guard's state, and what it is told.

use std::{cell::Cell, collections::BTreeSet, hash::Hash, hash::Hasher, time::Duration};

use crate::{Approved, Cause, CircuitId, CircuitView, LastRun, Reading, Relay, RelayId, Report};
use crate::{Time, ZoneId, circuit::Circuit, relay::Input, topology::Role};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timer {
    Relay(RelayId),
    Circuit(CircuitId),
}

/// [Set its time](Self::set_time), tell it what happened, make any [requests](Self::request), and
/// then [take the commands](Self::take_approved). Do so again by its [deadline](Self::deadline).
#[derive(Debug, Clone, Default)]
pub struct Guard {
    pub(crate) started_at: Time,
    pub(crate) now: Time,
    pub(crate) has_broker: bool,
    pub(crate) is_shut_down: bool,
    pub(crate) power_limit: Option<u64>,
    /// The total power of the relays that may be on.
    pub(crate) watts: u64,
    pub(crate) relays: Vec<Relay>,
    /// For each relay: its job, and its entry in `timers`.
    pub(crate) roles: Vec<Option<(CircuitId, Role)>>,
    pub(crate) relay_dues: Vec<Option<Time>>,
    pub(crate) circuits: Vec<Circuit>,
    pub(crate) timers: BTreeSet<(Time, Timer)>,
    /// The circuits that have changed since they were last made safe.
    pub(crate) unchecked: BTreeSet<CircuitId>,
    /// The earliest pending deadline of the questions asked since it was last taken.
    pub(crate) wake: Cell<Option<Time>>,
    pub(crate) approved: Vec<Approved>,
    pub(crate) must_save: bool,
}

/// Covers all that the guard's next commands depend on, given one topology.
impl Hash for Guard {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.started_at, self.now, self.is_shut_down).hash(hasher);
        (&self.relays, &self.circuits, &self.approved).hash(hasher);
    }
}

/// Inputs.
impl Guard {
    /// A guard with no relays, and no broker.
    pub fn new(now: Time) -> Self {
        let mut guard = Self::default();
        (guard.started_at, guard.now) = (now, now);
        guard
    }

    pub fn set_time(&mut self, now: Time) {
        self.now = self.now.max(now);
    }

    pub fn hear(&mut self, relay: RelayId, report: Report) {
        self.step(relay, Input::Report(report));
    }

    pub fn set_connected(&mut self, has_broker: bool) {
        self.has_broker = has_broker;
        (self.relay_ids()).for_each(|it| self.step(it, Input::Broker(has_broker)));
    }

    /// Takes in whether a zone's own temperature `is_known`, and the reading of each limit, by its index.
    /// Says whether the zone has just lost its own temperature.
    pub fn observe(&mut self, id: ZoneId, is_known: bool, read: impl Fn(usize) -> Reading) -> bool {
        let Circuit { spec, zones, .. } = &mut self.circuits[id.0.0];
        let (zone, specs) = (&mut zones[id.1], &spec.zones[id.1].limits);
        for (index, limit) in zone.limits.iter_mut().enumerate() {
            let was_tripped = limit.is_tripped;
            limit.observe(&specs[index], read(index));
            self.must_save |= limit.is_tripped != was_tripped;
        }
        let is_lost = std::mem::replace(&mut zone.has_temperature, is_known) && !is_known;
        zone.is_interrupted |= is_lost;
        self.unchecked.insert(id.0);
        is_lost
    }

    /// Withdraws a zone's leave to be heated with no temperature, or gives it back.
    pub fn allow_fallback(&mut self, id: ZoneId, is_allowed: bool) {
        self.circuits[id.0.0].zones[id.1].is_fallback_spent = !is_allowed;
        self.unchecked.insert(id.0);
    }

    /// A safety stop of every network relay, for a caller that is about to leave the broker.
    pub fn cut_network_relays(&mut self) {
        let mut relays = Vec::from_iter(self.relay_ids());
        relays.retain(|&it| self.relay(it).is_networked());
        relays.into_iter().for_each(|it| self.cut(it));
    }

    /// Switches everything off for good, the stages first.
    pub fn shut_down(&mut self) {
        self.is_shut_down = true;
        let mut relays = Vec::from_iter(self.relay_ids());
        relays.sort_by_key(|it| !matches!(self.roles[it.0], Some((_, Role::Stage(_)))));
        (relays.into_iter()).for_each(|it| self.step(it, Input::ForceOff));
    }
}

/// What outlasts a restart. None of it rests on a wall clock, which is wrong on a Pi that has just
/// booted.
impl Guard {
    /// Whether a [last run](CircuitView::last_run), a [tripped limit](CircuitView::is_tripped) or a
    /// network relay's being [left on](Relay#structfield.is_left_on) has changed since this was last asked.
    pub fn take_must_save(&mut self) -> bool {
        std::mem::take(&mut self.must_save)
    }

    /// Both directions wait for a `changeover` from the start, until the record is [trusted](Self::trust).
    pub fn recall(&mut self, id: CircuitId, last: LastRun) {
        let Circuit { spec, history, .. } = &mut self.circuits[id.0];
        history.is_unproven = true;
        if let LastRun::One(direction) = last {
            history.last_direction = Some(direction);
        }
        history.assume(spec, last, self.now);
        self.track(id);
    }

    pub fn recall_trip(&mut self, ZoneId(id, zone): ZoneId, limit: usize) {
        self.circuits[id.0].zones[zone].limits[limit].is_tripped = true;
        self.unchecked.insert(id);
    }

    pub fn recall_left_on(&mut self, relay: RelayId) {
        self.step(relay, Input::WasLeftOn);
    }

    /// Counts a rest that was [proven](Relay::proven_rest) at the last exit towards `min_off`.
    pub fn recall_rest(&mut self, relay: RelayId, rest: Duration) {
        if self.relay(relay).since == self.started_at {
            self.step(relay, Input::HadRested(rest));
        }
    }

    /// Whether the disk takes writes. If not, the record may be older than the last run, so either
    /// direction may have been running.
    pub fn trust(&mut self, is_trusted: bool) {
        for id in (0..self.circuits.len()).map(CircuitId) {
            let Circuit { spec, history, .. } = &mut self.circuits[id.0];
            let before = history.last_run(spec);
            match is_trusted {
                true => history.is_unproven = false,
                false => history.assume(spec, LastRun::Either, self.started_at),
            }
            self.must_save |= history.last_run(spec) != before;
            self.track(id);
        }
    }
}

/// Outputs.
impl Guard {
    /// Serves the timers that are due, enforces every rule, and gives the commands to send, in order.
    pub fn take_approved(&mut self) -> Vec<Approved> {
        while self.serve_timer().is_some() {}
        self.enforce();
        let mut approved = std::mem::take(&mut self.approved);
        // Skip the "off" for a relay that turned itself off and was restarted in this step.
        approved.retain(|it| it.cause != Cause::Dropout || !self.relay(it.relay).is_on());
        approved
    }

    /// Serves timers that are due until one is a relay's, and gives that relay.
    pub fn serve_timer(&mut self) -> Option<RelayId> {
        loop {
            let &(at, timer) = self.timers.first().filter(|(at, _)| *at <= self.now)?;
            self.timers.remove(&(at, timer));
            match timer {
                Timer::Circuit(id) => _ = self.unchecked.insert(id),
                Timer::Relay(relay) => {
                    self.step(relay, Input::Tick);
                    return Some(relay);
                }
            }
        }
    }

    /// When the guard next has something to do unasked.
    pub fn deadline(&self) -> Option<Time> {
        self.timers.first().map(|(at, _)| *at)
    }

    /// Every wait goes through here, so that none lacks its [wake-up](Self::take_wake).
    pub fn has_passed(&self, moment: Time) -> bool {
        if moment > self.now {
            (self.wake).update(|wake| wake.into_iter().chain([moment]).min());
        }
        moment <= self.now
    }

    /// When to ask again: the earliest moment for which a question or a request had to wait.
    pub fn take_wake(&self) -> Option<Time> {
        self.wake.take()
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// How many commands wait to be taken, and the total power of the relays that may be on.
    pub fn progress(&self) -> (usize, u64) {
        (self.approved.len(), self.watts)
    }

    pub fn relay(&self, relay: RelayId) -> &Relay {
        &self.relays[relay.0]
    }

    pub fn circuit(&self, id: CircuitId) -> CircuitView<'_> {
        CircuitView {
            guard: self,
            spec: &self.circuits[id.0].spec,
            history: &self.circuits[id.0].history,
            zones: &self.circuits[id.0].zones,
        }
    }

    pub fn circuit_of(&self, relay: RelayId) -> Option<CircuitId> {
        self.roles[relay.0].map(|(circuit, _)| circuit)
    }
}

impl Guard {
    /// Every change to a relay goes through here, so none misses its command, timer or check.
    pub(crate) fn step(&mut self, id: RelayId, input: Input) {
        let relay = &mut self.relays[id.0];
        let was_left_on = relay.is_left_on;
        self.watts -= relay.draw();
        let cause = relay.step(input, self.now);
        self.watts += relay.draw();
        self.must_save |= relay.is_left_on != was_left_on && relay.is_networked();
        self.approved.extend(cause.map(|cause| Approved {
            relay: id,
            setting: relay.setting(),
            cause,
        }));
        let due = relay.deadline(self.now);
        let before = std::mem::replace(&mut self.relay_dues[id.0], due);
        self.move_timer(Timer::Relay(id), before, due);
        if let Some(circuit) = self.circuit_of(id) {
            self.track(circuit);
            self.unchecked.insert(circuit);
        }
    }

    /// Off now, whatever depends on the relay.
    pub(crate) fn cut(&mut self, relay: RelayId) {
        if self.relay(relay).is_on() {
            self.step(relay, Input::Switch(false));
        }
    }

    pub(crate) fn track(&mut self, id: CircuitId) {
        let Circuit { spec, history, .. } = &mut self.circuits[id.0];
        let before = history.last_run(spec);
        history.track(spec, &self.relays, self.now);
        self.must_save |= history.last_run(spec) != before;
    }

    pub(crate) fn move_timer(&mut self, timer: Timer, from: Option<Time>, to: Option<Time>) {
        self.timers.remove(&(from.unwrap_or_default(), timer));
        self.timers.extend(to.map(|at| (at, timer)));
    }

    pub(crate) fn relay_ids(&self) -> impl Iterator<Item = RelayId> + use<> {
        (0..self.relays.len()).map(RelayId)
    }
}
