//! Dispatch: the policy between the agents' orders and the [guard](hearth_guard).
//!
//! An agent gives an [`Order`] for its equipment. Dispatch chooses the stages, shares out the power,
//! and asks the guard for each relay in turn. It answers with what runs and what holds the rest
//! back, and works all of this out afresh whenever anything changes. No safety rule depends on it.
//!
//! ```text
//! order ─▶ staging ─────▶ scheduler ─────▶ circuit, valves ─▶ guard ─▶ relay commands
//!          which stages   who has power    in what order      may it?
//! ```

mod blind_heat;
mod circuit;
mod configure;
mod health;
mod levels;
mod memory;
mod meter;
mod metering;
#[cfg(test)]
#[path = "../../../../tests/model/mod.rs"]
mod model;
mod order;
mod power;
mod relays;
mod scheduler;
mod staging;
mod status;
mod thermostats;
mod valves;
mod zone;

use std::collections::{BTreeMap, BTreeSet};

use bdi::Time;
use hearth_config::{Direction, Id};
use hearth_guard::{CircuitId, Guard, RelayId, Report, ZoneId};

pub(crate) use self::staging::Outdoors;
use self::{
    blind_heat::BlindHeat,
    circuit::Circuit,
    health::{Health, health_of},
    meter::Meter,
    relays::{RelayBank, agent_time, guard_time},
    scheduler::PowerScheduler,
};
pub(crate) use self::{
    health::Fault,
    levels::Flow,
    memory::GuardMemory,
    meter::Checkpoint,
    order::{Demand, Hold, HvacStatus, Order, Rank, Run, Veto},
    thermostats::ValveState,
};
pub use self::{
    meter::MeterView,
    order::Owner,
    relays::{Cause, RelayCommand, RelayNews},
};
use crate::{Sensed, deadlines::Deadlines, thermometer::Evidence};

/// Each switching may allow another at the same moment. The longest chain is under half of this.
const MOST_ROUNDS: usize = 16;

/// The rooms and plants that dispatch has news for, and whether its memory has changed.
#[derive(Debug, Clone, Default)]
pub(crate) struct Changes {
    pub rooms: BTreeSet<Id>,
    pub plants: BTreeSet<Id>,
    pub memory: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Dispatch {
    bank: RelayBank,
    scheduler: PowerScheduler,
    meter: Option<Meter>,
    /// When each owner last waited for the meter.
    meter_waits: BTreeMap<Owner, Time>,
    /// In the order of the guard's ids.
    circuits: Vec<Circuit>,
    owners: BTreeMap<Owner, CircuitId>,
    /// By room.
    zones: BTreeMap<Id, ZoneId>,
    /// By tank: the zone of a heater beside a coil on a plant.
    heaters: BTreeMap<Id, ZoneId>,
    /// By room, for those that run on their model when they have no reading.
    blind_heat: BTreeMap<Id, BlindHeat>,
    /// When each circuit's requests must be made again, and when its relays' health may change.
    timers: Deadlines<CircuitId>,
    health_timers: Deadlines<CircuitId>,
    unsettled: BTreeSet<CircuitId>,
    changes: Changes,
    stopped: bool,
}

/// Inputs. No relay starts until dispatch is [settled](Self::settle).
impl Dispatch {
    pub fn new(now: Time) -> Self {
        Self {
            bank: RelayBank {
                power_limit: None,
                guard: Guard::new(guard_time(now)),
                relays: Default::default(),
                earlier: Vec::new(),
                thermostats: BTreeSet::new(),
            },
            scheduler: PowerScheduler::default(),
            meter: None,
            meter_waits: BTreeMap::new(),
            circuits: Vec::new(),
            owners: BTreeMap::new(),
            zones: BTreeMap::new(),
            heaters: BTreeMap::new(),
            blind_heat: BTreeMap::new(),
            timers: Deadlines::new(),
            health_timers: Deadlines::new(),
            unsettled: BTreeSet::new(),
            changes: Changes::default(),
            stopped: false,
        }
    }

    pub fn set_time(&mut self, now: Time) {
        self.bank.guard.set_time(guard_time(now));
        while let Some(circuit) = self.timers.pop_due(now) {
            self.unsettled.insert(circuit);
        }
        let is_meter_due = self.meter.as_mut().is_some_and(|it| it.advance(now));
        if is_meter_due || self.scheduler.deadline().is_some_and(|due| due <= now) {
            self.unsettle_power_users();
        }
    }

    /// Takes in a room's temperature, the weather, and the sensors of the room's limits.
    pub fn observe(
        &mut self,
        room: &Id,
        own: Sensed,
        outdoors: Outdoors,
        evidence: impl Fn(&Id) -> Evidence,
    ) {
        for zone in [self.zones.get(room), self.heaters.get(room)]
            .map(Option::<&_>::copied)
            .into_iter()
            .flatten()
        {
            self.observe_zone(zone, own, outdoors, &evidence);
        }
    }

    fn observe_zone(
        &mut self,
        zone @ ZoneId(id, index): ZoneId,
        own: Sensed,
        outdoors: Outdoors,
        evidence: impl Fn(&Id) -> Evidence,
    ) {
        let circuit = &mut self.circuits[id.0];
        let is_new_weather = circuit.staging.outdoors != outdoors;
        if is_new_weather {
            let before = circuit.staging.too_cold.clone();
            circuit.staging.observe(&circuit.equipment, outdoors);
            self.changes.memory |= circuit.staging.too_cold != before;
        }
        let reading = |limit| circuit.zones[index].reading(limit, own, &evidence);
        let is_lost = self
            .bank
            .guard
            .observe(zone, own.known().is_some(), reading);
        if is_lost {
            circuit.interrupt(&mut self.bank);
            circuit.update_status(&self.bank, &mut self.changes);
        }
        if circuit.update_vetoes(index, &self.bank) || is_new_weather || is_lost {
            self.unsettled.insert(id);
        }
    }

    pub fn order(&mut self, owner: Owner, order: &Order) {
        if let Some(&id) = self.owners.get(&owner)
            && self.circuits[id.0].order != *order
        {
            self.circuits[id.0].order = order.clone();
            self.unsettled.insert(id);
        }
    }

    pub fn hear(&mut self, relay: &Id, report: impl Into<Report>) {
        if let Some(relay) = self.bank.id(relay) {
            self.bank.guard.hear(relay, report.into());
            self.note_relay(relay);
        }
    }

    pub fn hear_trip(&mut self, relay: &Id, cause: &'static str) {
        self.hear(relay, Report::Trip(cause));
    }

    /// A boiler's flame has gone out by itself, and is not wanted again before `until`.
    pub fn rest_burner(&mut self, boiler: &Id, until: Option<Time>) {
        if let Some(id) = (self.bank.id(boiler)).and_then(|it| self.bank.guard.circuit_of(it)) {
            self.circuits[id.0].burner_rests_until = until;
            self.unsettled.insert(id);
        }
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.bank.guard.set_connected(connected);
        // A relay that could not hear "off" is at fault only while it is out of reach.
        self.changes.rooms.extend(self.zones.keys().cloned());
        self.unsettle_all();
    }

    pub fn cut_network_relays(&mut self) {
        self.bank.guard.cut_network_relays();
        self.changes.rooms.extend(self.zones.keys().cloned());
        self.unsettle_all();
    }

    /// Serves the relays' own timers. It comes after the agents' orders, so that a relay about to
    /// go off is not first reminded to stay on.
    pub fn serve_due(&mut self) {
        while let Some(relay) = self.bank.guard.serve_timer() {
            self.note_relay(relay);
        }
        while let Some(circuit) = self
            .health_timers
            .pop_due(agent_time(self.bank.guard.now()))
        {
            self.note_circuit(circuit);
        }
    }

    /// Moves the relays as far towards their orders as the guard allows.
    pub fn settle(&mut self) -> Changes {
        for _ in 0..MOST_ROUNDS {
            if self.unsettled.is_empty() {
                let switched = self.bank.guard.enforce();
                switched.into_iter().for_each(|it| self.note_circuit(it));
            }
            if self.unsettled.is_empty() || self.stopped {
                break;
            }
            self.steer_once();
        }
        self.changes.memory |= self.bank.guard.take_must_save();
        if let Some(meter) = &mut self.meter {
            self.changes.memory |= meter.observe(&self.bank, self.stopped);
        }
        std::mem::take(&mut self.changes)
    }

    /// Switches everything off for good.
    pub fn stop_all(&mut self) {
        self.stopped = true;
        self.bank.guard.shut_down();
        for circuit in &mut self.circuits {
            circuit.update_status(&self.bank, &mut self.changes);
        }
    }

    pub fn take_commands(&mut self) -> Vec<RelayCommand> {
        self.bank.take_commands()
    }

    /// All requests for power are in before any is met, so that the first to ask gains nothing.
    fn steer_once(&mut self) {
        let (batch, now) = (
            std::mem::take(&mut self.unsettled),
            agent_time(self.bank.guard.now()),
        );
        for &id in &batch {
            let circuit = &mut self.circuits[id.0];
            circuit.plan(&self.bank);
            if self.scheduler.has_limit() {
                self.scheduler
                    .submit(&circuit.owner, circuit.power_request(&self.bank), now);
            }
            self.timers
                .set(id, self.bank.guard.take_wake().map(agent_time));
        }
        let mut power_moved = self.allot_power(now);
        for id in batch {
            let circuit = &mut self.circuits[id.0];
            let (commands, watts) = self.bank.guard.progress();
            circuit.act(&mut self.bank, &self.scheduler);
            circuit.update_status(&self.bank, &mut self.changes);
            self.timers
                .advance_to(id, self.bank.guard.take_wake().map(agent_time));
            let relays = circuit.view(&self.bank).spec.relays();
            let changes = relays
                .filter_map(|it| health::next_change(self.bank.guard.relay(it), guard_time(now)));
            // One that is due has yet to be served.
            let due = self.health_timers.get(&id).filter(|&at| at <= now);
            self.health_timers
                .set(id, due.or(changes.min().map(agent_time)));
            power_moved |= watts != self.bank.guard.progress().1;
            if let Owner::Plant(plant) = &circuit.owner {
                self.changes.plants.insert(plant.clone());
            }
            if commands != self.bank.guard.progress().0 {
                self.unsettle(id);
            }
        }
        if power_moved {
            self.unsettle_power_users();
        }
    }

    fn note_relay(&mut self, relay: RelayId) {
        match self.bank.guard.circuit_of(relay) {
            Some(circuit) => self.note_circuit(circuit),
            None => self.unsettle_power_users(),
        }
    }

    fn note_circuit(&mut self, id: CircuitId) {
        self.unsettle(id);
        self.unsettle_power_users();
    }

    /// A relay of the circuit has changed, so a room's fault may have come or gone.
    fn unsettle(&mut self, id: CircuitId) {
        self.unsettled.insert(id);
        let zones = self.circuits[id.0].zones.iter();
        self.changes.rooms.extend(zones.map(|it| it.room.clone()));
    }

    /// The circuits that may be waiting for power, or may have to yield it.
    fn unsettle_power_users(&mut self) {
        if self.scheduler.has_limit() {
            let busy = self
                .circuits
                .iter()
                .filter(|it| it.order != Order::default());
            self.unsettled.extend(busy.map(|it| it.id));
        }
    }

    fn unsettle_all(&mut self) {
        self.unsettled = self.circuits.iter().map(|it| it.id).collect();
    }
}

/// Questions.
impl Dispatch {
    pub fn deadline(&self) -> Option<Time> {
        let guard = self.bank.guard.deadline().map(agent_time);
        [
            guard,
            self.timers.next(),
            self.health_timers.next(),
            self.scheduler.deadline(),
            self.meter.as_ref().and_then(Meter::deadline),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    pub fn status(&self, room: &Id) -> Option<&HvacStatus> {
        let (circuit, zone) = self.zone(room)?;
        Some(&circuit.zones[zone].status)
    }

    /// Of a tank's heater beside a coil on a plant.
    pub fn heater_status(&self, tank: &Id) -> Option<&HvacStatus> {
        let ZoneId(id, zone) = self.heaters.get(tank)?;
        Some(&self.circuits[id.0].zones[*zone].status)
    }

    pub fn flow(&self, owner: &Owner) -> Option<&Flow> {
        self.circuits[self.owners.get(owner)?.0].flow.as_ref()
    }

    pub fn limit_tripped(&self, room: &Id, direction: Direction) -> bool {
        self.zone(room).is_some_and(|(circuit, zone)| {
            let mut bounds = circuit.zones[zone].bounds.iter().enumerate();
            bounds.any(|(limit, it)| {
                it.bars == direction && circuit.view(&self.bank).is_tripped(zone, limit)
            })
        })
    }

    /// The relays at fault, of those that a room depends on. Thermostats have faults of their own.
    pub fn faults(&self, room: &Id) -> impl Iterator<Item = (&Id, Fault)> + use<'_> {
        let relays = self.zones_of(room).flat_map(|(circuit, zone)| {
            let valves = circuit.valves(zone, &self.bank).iter();
            (circuit.equipment.relays()).chain(valves.map(|&it| self.bank.name(it)))
        });
        relays.filter_map(|id| {
            let relay = (self.bank.id(id)).filter(|it| !self.bank.thermostats.contains(it))?;
            let guard = &self.bank.guard;
            Some((id, health::fault(guard.relay(relay), guard.now())?))
        })
    }

    /// A relay that may be heating the room although it was commanded off.
    pub fn runaway_heater(&self, room: &Id) -> Option<&Id> {
        let mut relays = self.zones_of(room).flat_map(|(circuit, zone)| {
            let stages = circuit.equipment.stages.heat.iter().map(|it| &it.relay);
            let valves = circuit.valves(zone, &self.bank).iter();
            (stages.filter(move |_| circuit.is_open(zone, &self.bank)))
                .chain(valves.map(|&it| self.bank.name(it)))
        });
        relays.find(|id| {
            self.bank
                .get(id)
                .is_some_and(|it| it.is_left_on && !it.is_on())
        })
    }

    pub fn is_surely_off(&self, relay: &Id) -> bool {
        (self.bank.get(relay)).is_some_and(|it| health::has_heard_off(it, self.bank.guard.now()))
    }

    pub fn is_on(&self, relay: &Id) -> bool {
        self.bank.get(relay).is_some_and(|it| it.is_on())
    }

    pub fn is_reachable(&self, relay: &Id) -> bool {
        self.bank.get(relay).is_some_and(|it| it.is_reachable())
    }

    pub fn is_running(&self, relay: &Id) -> bool {
        self.bank.id(relay).is_some_and(|id| {
            let it = self.bank.guard.relay(id);
            let is_confirmed = !it.reports_state() || it.feedback.reported == Some(true);
            self.bank.is_running(id) && is_confirmed && !it.link.is_offline
        })
    }

    pub fn has_sound_stage(&self, owner: &Owner, direction: Direction) -> bool {
        self.owners.get(owner).is_some_and(|&id| {
            let mut stages = self.circuits[id.0].equipment.stages[direction].iter();
            let view = self.bank.guard.circuit(id);
            stages.any(|it| health_of(&it.relay, direction, view, &self.bank) == Health::Sound)
        })
    }

    /// No stage runs, and no overrun lasts.
    pub fn is_quiet(&self, owner: &Owner) -> bool {
        (self.owners.get(owner)).is_none_or(|&id| self.bank.guard.circuit(id).is_quiet())
    }

    /// The room or plant that a relay works for. A valve is its room's.
    pub fn user_of(&self, relay: &Id) -> Option<Owner> {
        let relay = self.bank.id(relay)?;
        let circuit = &self.circuits[self.bank.guard.circuit_of(relay)?.0];
        let zone =
            (0..circuit.zones.len()).find(|&it| circuit.valves(it, &self.bank).contains(&relay));
        Some(zone.map_or_else(
            || circuit.owner.clone(),
            |it| Owner::Room(circuit.zones[it].room.clone()),
        ))
    }

    fn zones_of(&self, room: &Id) -> impl Iterator<Item = (&Circuit, usize)> + use<'_> {
        let zones = self
            .zones
            .get(room)
            .into_iter()
            .chain(self.heaters.get(room));
        zones.map(|ZoneId(id, index)| (&self.circuits[id.0], *index))
    }

    fn zone(&self, room: &Id) -> Option<(&Circuit, usize)> {
        let ZoneId(id, index) = self.zones.get(room)?;
        Some((&self.circuits[id.0], *index))
    }
}
