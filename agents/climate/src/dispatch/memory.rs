//! What the guard must know after a restart. None of it rests on the wall clock,
//! which is wrong on a Pi that has just booted.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use hearth_config::{Direction, Id, Relay};
use hearth_guard::{LastRun, RelayId, ZoneId};
use serde::{Deserialize, Serialize};

use super::{
    Dispatch, Outdoors,
    blind_heat::BlindHeat,
    relays::{from_guard, to_guard},
    zone::Bound,
};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GuardMemory {
    /// By a stage's relay: the direction in which its equipment last ran, if it has two. `None` is either.
    #[serde(rename = "last_ways")]
    last_directions: BTreeMap<Id, Option<Direction>>,
    /// By room.
    tripped: BTreeMap<Id, Vec<Bound>>,
    /// The stages that `outdoor_min` locks out.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    too_cold: BTreeSet<(Direction, Id)>,
    /// The network relays that may be on with no way to stop them, with their wiring.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    left_on: BTreeMap<Id, String>,
    /// By room: the share of the time, in percent, that bounds its heat while it has no reading.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    heat_needs: BTreeMap<Id, u8>,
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

impl Dispatch {
    pub fn memory(&self) -> GuardMemory {
        let mut memory = GuardMemory::default();
        for circuit in &self.circuits {
            let view = circuit.view(&self.bank);
            let last = match view.last_run() {
                LastRun::Neither => None,
                LastRun::One(direction) => Some(Some(from_guard(direction))),
                LastRun::Either => Some(None),
            };
            let stages = circuit.equipment.stage_relays();
            (memory.last_directions).extend(stages.filter_map(|it| Some((it.clone(), last?))));
            memory
                .too_cold
                .extend(circuit.staging.too_cold.iter().cloned());
            for (index, zone) in circuit.zones.iter().enumerate() {
                for (_, bound) in zone
                    .bounds
                    .iter()
                    .enumerate()
                    .filter(|it| view.is_tripped(index, it.0))
                {
                    memory
                        .tripped
                        .entry(zone.room.clone())
                        .or_default()
                        .push(bound.clone());
                }
            }
        }
        for (room, bound) in &self.blind_heat {
            memory
                .heat_needs
                .insert(room.clone(), bound.need_in_percent());
        }
        for (index, (id, config)) in self.bank.relays.iter().enumerate() {
            let relay = self.bank.guard.relay(RelayId(index));
            if relay.is_left_on && relay.spec.network.is_some() {
                memory.left_on.insert(id.clone(), wiring(config));
            }
            if let Some(rest) = relay
                .proven_rest(self.bank.guard.now())
                .filter(|_| self.stopped)
            {
                let (wiring, seconds) = (wiring(config), rest.as_secs());
                memory.rests.insert(id.clone(), Rest { wiring, seconds });
            }
        }
        memory
    }

    /// `None` if the memory was lost: then anything may have been running.
    pub fn recall(&mut self, memory: Option<&GuardMemory>) {
        let Some(memory) = memory else {
            return self.bank.guard.trust(false);
        };
        for (room, bound) in &mut self.blind_heat {
            *bound = BlindHeat::new(memory.heat_needs.get(room).copied());
        }
        for (id, was) in &memory.left_on {
            if let Some(relay) = self.wired_as(id, was) {
                self.bank.guard.recall_left_on(relay);
            }
        }
        for circuit in &mut self.circuits {
            let mut stages = circuit.equipment.stage_relays();
            let last = match stages.find_map(|it| memory.last_directions.get(it)) {
                None => LastRun::Neither,
                Some(Some(direction)) => LastRun::One(to_guard(*direction)),
                Some(None) => LastRun::Either,
            };
            self.bank.guard.recall(circuit.id, last);
            circuit.staging.too_cold.clone_from(&memory.too_cold);
            circuit
                .staging
                .observe(&circuit.equipment, Outdoors::default());
            for (index, zone) in circuit.zones.iter().enumerate() {
                let tripped = memory
                    .tripped
                    .get(&zone.room)
                    .map_or(&[][..], Vec::as_slice);
                for limit in (0..zone.bounds.len()).filter(|&it| tripped.contains(&zone.bounds[it]))
                {
                    self.bank
                        .guard
                        .recall_trip(ZoneId(circuit.id, index), limit);
                }
            }
        }
    }

    /// The disk takes no writes, so what was recalled may be older than the last run.
    pub fn distrust(&mut self) {
        self.bank.guard.trust(false);
        self.unsettle_all();
    }

    /// The disk takes writes, so the direction that was recalled stands, and the time that relays
    /// were off before the last exit counts towards their `min_off`.
    pub fn trust(&mut self, memory: &GuardMemory) {
        self.bank.guard.trust(true);
        for (id, rest) in &memory.rests {
            if let Some(relay) = self.wired_as(id, &rest.wiring) {
                self.bank
                    .guard
                    .recall_rest(relay, Duration::from_secs(rest.seconds));
            }
        }
        self.unsettle_all();
    }

    fn wired_as(&self, id: &Id, was: &str) -> Option<RelayId> {
        self.bank
            .id(id)
            .filter(|it| wiring(&self.bank.relays[it.0]) == was)
    }
}
