//! The only way to a relay.
//!
//! An agent gives an [`Order`] for its equipment. The guard does as much of it as is safe, and
//! answers with what runs and what holds the rest back. It reads the thermometers itself, and
//! works the relays out afresh whenever anything changes.
//!
//! ```text
//! order ─▶ limits ────▶ staging ─▶ rota ───▶ circuit, zones ──────▶ switchboard ─▶ contactor
//!          too hot or   which      power     one way at a time;     min_on,        reminders,
//!          cold, blind  stages     limit     valve, fan, then fire  min_off        corrections
//! ```
//!
//! Nothing shortens `min_off`. Only a safety stop shortens `min_on`: a limit, a lost sensor, the
//! loss of a valve, fan or pump that a stage needs, a reload that changes a relay's job, and exit.

mod circuit;
mod claims;
mod configure;
mod contactor;
mod health;
mod interlocks;
mod limits;
mod memory;
mod order;
mod past;
mod report;
mod rota;
mod signals;
mod staging;
mod switchboard;
mod trips;
mod zones;

use std::collections::{BTreeMap, BTreeSet};

use bdi::Time;
use hearth_config::{Direction, Id};

use self::{circuit::Circuit, health::Health, rota::Rota, switchboard::Switchboard, zones::Zone};
pub(crate) use self::{
    health::Fault,
    memory::GuardMemory,
    order::{Hold, HvacStatus, Order, Rank, Run, Veto},
};
pub use self::{
    order::Owner,
    signals::{Cause, RelayNews},
    switchboard::RelayCommand,
};
use crate::{Sensed, deadlines::Deadlines, thermometer::Evidence};

/// Each switching may allow another at the same moment. The longest chain is under half of this.
const MOST_ROUNDS: usize = 16;

/// Whom the guard has news for.
#[derive(Debug, Default)]
pub(crate) struct Changes {
    pub rooms: BTreeSet<Id>,
    pub plants: BTreeSet<Id>,
    pub memory: bool,
}

#[derive(Debug)]
pub(crate) struct Guard {
    board: Switchboard,
    rota: Rota,
    circuits: BTreeMap<Owner, Circuit>,
    room_owners: BTreeMap<Id, Owner>,
    relay_owners: BTreeMap<Id, Owner>,
    timers: Deadlines<Owner>,
    unsettled: BTreeSet<Owner>,
    changes: Changes,
    stopped: bool,
}

/// Telling it things. No relay starts until it is [settled](Self::settle).
impl Guard {
    pub fn new() -> Self {
        Self {
            board: Switchboard::new(),
            rota: Rota::default(),
            circuits: BTreeMap::new(),
            room_owners: BTreeMap::new(),
            relay_owners: BTreeMap::new(),
            timers: Deadlines::new(),
            unsettled: BTreeSet::new(),
            changes: Changes::default(),
            stopped: false,
        }
    }

    pub fn set_time(&mut self, now: Time) {
        self.board.now = now;
        while let Some(owner) = self.timers.pop_due(now) {
            self.unsettled.insert(owner);
        }
        if self.rota.deadline().is_some_and(|due| due <= now) {
            self.unsettle_the_busy();
        }
    }

    /// Shows the guard a room's temperature, the weather, and the sensors of the room's limits.
    pub fn observe(
        &mut self,
        room: &Id,
        own: Sensed,
        outdoors: Sensed,
        sensed: impl Fn(&Id) -> Evidence,
    ) {
        let Some(owner) = self.room_owners.get(room) else {
            return;
        };
        let Some(circuit) = self.circuits.get_mut(owner) else {
            return;
        };
        if circuit.observe(
            room,
            own,
            outdoors,
            sensed,
            &mut self.board,
            &mut self.changes,
        ) {
            self.unsettled.insert(owner.clone());
        }
    }

    pub fn order(&mut self, owner: Owner, order: &Order) {
        if let Some(circuit) = self
            .circuits
            .get_mut(&owner)
            .filter(|it| it.order != *order)
        {
            circuit.order = order.clone();
            self.unsettled.insert(owner);
        }
    }

    pub fn hear(&mut self, relay: &Id, news: RelayNews) {
        self.board.hear(relay, news);
        self.note_relay(relay);
    }

    pub fn hear_trip(&mut self, relay: &Id, cause: &'static str) {
        self.board.hear_trip(relay, cause);
        self.note_relay(relay);
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.board.set_connected(connected);
        // A relay that could not hear "off" is at fault only while it is out of reach.
        self.changes.rooms.extend(self.room_owners.keys().cloned());
        self.unsettle_all();
    }

    pub fn cut_network_relays(&mut self) {
        for relay in self.board.ids() {
            if self.board.get(&relay).is_some_and(|it| it.is_networked()) {
                self.board.cut(&relay);
                self.note_relay(&relay);
            }
        }
    }

    /// Serves the relays' own timers. It comes after the agents' orders, so that a relay about to
    /// go off is not first reminded to stay on.
    pub fn serve_due(&mut self) {
        while let Some(relay) = self.board.serve_due() {
            self.note_relay(&relay);
        }
    }

    /// Moves the relays as far towards their orders as the rules allow.
    pub fn settle(&mut self) -> Changes {
        for _ in 0..MOST_ROUNDS {
            if self.unsettled.is_empty() || self.stopped {
                break;
            }
            self.steer_once();
        }
        self.changes.memory |= std::mem::take(&mut self.board.must_save);
        std::mem::take(&mut self.changes)
    }

    /// Switches everything off for good, the stages first.
    pub fn stop_all(&mut self) {
        self.stopped = true;
        let mut relays = self.board.ids();
        relays.sort_by_key(|relay| !self.is_stage(relay));
        relays.iter().for_each(|relay| self.board.tell_off(relay));
        for circuit in self.circuits.values_mut() {
            circuit.report(&self.board, &mut self.changes);
        }
    }

    pub fn take_commands(&mut self) -> Vec<RelayCommand> {
        let mut commands = std::mem::take(&mut self.board.commands);
        // One that dropped out, and needs no rest, has been told on again already.
        commands.retain(|it| it.cause != Cause::Dropout || !self.board.is_on(&it.id));
        commands
    }

    /// All claims on power are in before any is met, so that the first to ask gains nothing.
    fn steer_once(&mut self) {
        let batch = std::mem::take(&mut self.unsettled);
        for owner in &batch {
            let Some(circuit) = self.circuits.get_mut(owner) else {
                continue;
            };
            circuit.plan(&self.board);
            if self.board.power_limit.is_some() {
                self.rota
                    .file(owner, circuit.claims(&self.board), self.board.now);
            }
            self.timers.set(owner.clone(), self.board.take_wake());
        }
        let mut power_moved = self.rota.allot(self.board.power_limit, self.board.now);
        for owner in batch {
            let Some(circuit) = self.circuits.get_mut(&owner) else {
                continue;
            };
            let (commands, watts) = (self.board.commands.len(), self.board.watts());
            circuit.act(&mut self.board, &self.rota);
            circuit.report(&self.board, &mut self.changes);
            self.timers
                .advance_to(owner.clone(), self.board.take_wake());
            power_moved |= watts != self.board.watts();
            if let Owner::Plant(plant) = &owner {
                self.changes.plants.insert(plant.clone());
            }
            if commands != self.board.commands.len() {
                // A switching can begin or end a relay's fault.
                self.changes
                    .rooms
                    .extend(circuit.zones.rooms.keys().cloned());
                self.unsettled.insert(owner);
            }
        }
        if power_moved {
            self.unsettle_the_busy();
        }
    }

    fn note_relay(&mut self, relay: &Id) {
        self.unsettled.extend(self.relay_owners.get(relay).cloned());
        let circuit = self
            .relay_owners
            .get(relay)
            .and_then(|owner| self.circuits.get(owner));
        // Its fault may have come or gone.
        self.changes.rooms.extend(
            circuit
                .into_iter()
                .flat_map(|it| it.zones.rooms.keys().cloned()),
        );
        self.unsettle_the_busy();
    }

    /// Those that may be waiting for power, or may have to yield it.
    fn unsettle_the_busy(&mut self) {
        if self.board.power_limit.is_some() {
            let busy = self
                .circuits
                .iter()
                .filter(|(_, circuit)| circuit.order != Order::default());
            self.unsettled.extend(busy.map(|(owner, _)| owner.clone()));
        }
    }

    fn unsettle_all(&mut self) {
        self.unsettled = self.circuits.keys().cloned().collect();
    }
}

/// Asking it things.
impl Guard {
    pub fn deadline(&self) -> Option<Time> {
        [
            self.board.deadline(),
            self.timers.next(),
            self.rota.deadline(),
        ]
        .into_iter()
        .flatten()
        .min()
    }

    pub fn status(&self, room: &Id) -> Option<&HvacStatus> {
        Some(&self.zone(room)?.status)
    }

    pub fn limit_tripped(&self, room: &Id, direction: Direction) -> bool {
        self.zone(room)
            .is_some_and(|zone| zone.limits.tripped(direction))
    }

    /// The relays at fault, of those that a room depends on.
    pub fn faults(&self, room: &Id) -> impl Iterator<Item = (&Id, Fault)> + use<'_> {
        let relays = self.relays_of(room).into_iter().flatten();
        relays.filter_map(|id| Some((id, self.board.get(id)?.fault(self.board.now)?)))
    }

    /// A relay that may be heating the room although it was told off.
    pub fn runaway_heater(&self, room: &Id) -> Option<&Id> {
        let (circuit, zone) = (
            self.circuits.get(self.room_owners.get(room)?)?,
            self.zone(room)?,
        );
        let stages = circuit.equipment.stages[Direction::Heat].iter();
        let stages = stages
            .map(|it| &it.relay)
            .filter(|_| zone.is_open(&self.board));
        let mut relays = stages.chain(&zone.valve);
        relays.find(|id| self.board.get(id).is_some_and(|it| it.may_ignore_off()))
    }

    pub fn is_surely_off(&self, relay: &Id) -> bool {
        (self.board.get(relay)).is_some_and(|it| it.is_surely_off(self.board.now))
    }

    fn relays_of(&self, room: &Id) -> Option<impl Iterator<Item = &Id> + use<'_>> {
        let circuit = self.circuits.get(self.room_owners.get(room)?)?;
        Some(circuit.equipment.relays().chain(&self.zone(room)?.valve))
    }

    pub fn is_on(&self, relay: &Id) -> bool {
        self.board.is_on(relay)
    }

    /// Whether some stage of this way is sound.
    pub fn can_reach(&self, owner: &Owner, way: Direction) -> bool {
        self.circuits.get(owner).is_some_and(|circuit| {
            let mut stages = circuit.equipment.stages[way].iter();
            stages.any(|it| circuit.health(&it.relay, way, &self.board) == Health::Sound)
        })
    }

    /// No stage runs, and nothing runs on after one.
    pub fn is_quiet(&self, owner: &Owner) -> bool {
        self.circuits
            .get(owner)
            .is_none_or(|circuit| circuit.is_quiet(self.board.now))
    }

    /// Whom a relay works for. A valve is its room's.
    pub fn user_of(&self, relay: &Id) -> Option<Owner> {
        let owner = self.relay_owners.get(relay)?;
        let mut zones = self.circuits.get(owner)?.zones.rooms.iter();
        let room = zones.find(|(_, zone)| zone.valve.as_ref() == Some(relay));
        Some(room.map_or_else(|| owner.clone(), |(id, _)| Owner::Room(id.clone())))
    }

    fn is_stage(&self, relay: &Id) -> bool {
        let circuit = self
            .relay_owners
            .get(relay)
            .and_then(|owner| self.circuits.get(owner));
        circuit.is_some_and(|circuit| circuit.equipment.stage_relays().any(|stage| stage == relay))
    }

    fn zone(&self, room: &Id) -> Option<&Zone> {
        self.circuits
            .get(self.room_owners.get(room)?)?
            .zones
            .rooms
            .get(room)
    }
}
