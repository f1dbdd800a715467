//! What the guard must know after a restart. None of it rests on the wall clock,
//! which is wrong on a Pi that has just booted.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Direction, Id, Relay};
use serde::{Deserialize, Serialize};

use super::{Guard, limits::Bound, past::Remembered};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GuardMemory {
    /// By a stage's relay: the way that its equipment last ran, if it has two. `None` is either.
    last_ways: BTreeMap<Id, Option<Direction>>,
    /// By room.
    tripped: BTreeMap<Id, Vec<Bound>>,
    /// The stages that `outdoor_min` locks out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    too_cold: BTreeSet<(Direction, Id)>,
    /// The network relays that may be on with no way to stop them, with their wiring.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    left_on: BTreeMap<Id, String>,
    /// Written only at a clean exit.
    rests: BTreeMap<Id, Rest>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Rest {
    /// Compared whole: if it differs for any cause, the relay merely rests again.
    wiring: String,
    seconds: u64,
}

fn wiring(relay: &Relay) -> String {
    format!("{:?}, invert: {}", relay.output, relay.invert)
}

impl Guard {
    pub fn memory(&self) -> GuardMemory {
        let mut memory = GuardMemory::default();
        for circuit in self.circuits.values() {
            let stages = circuit.equipment.stage_relays();
            memory
                .last_ways
                .extend(stages.filter_map(|relay| match circuit.remembered {
                    Remembered::Neither => None,
                    Remembered::One(way) => Some((relay.clone(), Some(way))),
                    Remembered::Either => Some((relay.clone(), None)),
                }));
            memory
                .too_cold
                .extend(circuit.staging.too_cold.iter().cloned());
            let latches = circuit
                .zones
                .rooms
                .iter()
                .map(|(room, zone)| (room.clone(), zone.limits.latched()));
            memory
                .tripped
                .extend(latches.filter(|(_, latched)| !latched.is_empty()));
        }
        let rests = self
            .board
            .iter()
            .filter(|_| self.stopped)
            .filter_map(|(id, contactor)| {
                let seconds = contactor.proven_rest(self.board.now)?.as_secs();
                Some((
                    id.clone(),
                    Rest {
                        wiring: wiring(&contactor.relay),
                        seconds,
                    },
                ))
            });
        memory.rests = rests.collect();
        let left_on = (self.board.iter()).filter(|(_, it)| it.is_left_on && it.is_networked());
        memory.left_on = left_on
            .map(|(id, it)| (id.clone(), wiring(&it.relay)))
            .collect();
        memory
    }

    /// `None` if the memory was lost: then anything may have been running.
    pub fn recall(&mut self, memory: Option<&GuardMemory>) {
        let now = self.board.now;
        for (id, was) in memory.iter().flat_map(|it| &it.left_on) {
            if self
                .board
                .get(id)
                .is_some_and(|it| wiring(&it.relay) == *was)
            {
                self.board.recall_left_on(id);
            }
        }
        for circuit in self.circuits.values_mut() {
            let Some(memory) = memory else {
                circuit.assume_it_ran(None, now);
                continue;
            };
            let last = circuit
                .equipment
                .stage_relays()
                .find_map(|relay| memory.last_ways.get(relay).copied());
            (circuit.past.last_way, circuit.past.is_unproven) = (last.flatten(), true);
            if last.is_some() {
                circuit.assume_it_ran(last.flatten(), now);
            }
            circuit.remembered = circuit.ways_to_remember();
            circuit.staging.too_cold.clone_from(&memory.too_cold);
            circuit.staging.observe(&circuit.equipment, None);
            for (room, zone) in &mut circuit.zones.rooms {
                zone.limits
                    .latch(memory.tripped.get(room).map_or(&[], Vec::as_slice));
            }
        }
    }

    /// The disk takes no writes, so what was recalled may be older than the last run.
    pub fn distrust(&mut self) {
        for circuit in self.circuits.values_mut() {
            circuit.assume_it_ran(None, Time::ZERO);
        }
        self.unsettle_all();
    }

    /// The disk takes writes, so the way that was recalled stands, and the time that relays were
    /// off before the last exit counts towards their `min_off`.
    pub fn trust(&mut self, memory: &GuardMemory) {
        for circuit in self.circuits.values_mut() {
            circuit.past.is_unproven = false;
        }
        for (id, rest) in &memory.rests {
            if self
                .board
                .get(id)
                .is_some_and(|contactor| wiring(&contactor.relay) == rest.wiring)
            {
                self.board
                    .credit_rest(id, Duration::from_secs(rest.seconds));
            }
        }
        self.unsettle_all();
    }
}
