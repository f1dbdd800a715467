//! What the guard must know after a restart. None of it rests on the wall clock,
//! which is wrong on a Pi that has just booted.

use std::{collections::BTreeMap, time::Duration};

use hearth_config::{Id, Relay};
use serde::{Deserialize, Serialize};

use super::Guard;
use crate::Direction;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct GuardMemory {
    rooms: BTreeMap<Id, RoomMemory>,
    /// Written only at a clean exit.
    rests: BTreeMap<Id, Rest>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RoomMemory {
    last: Option<Direction>,
    overheated: bool,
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
    pub fn room_memory(&self, room: &Id) -> RoomMemory {
        self.circuits
            .get(room)
            .map_or_else(RoomMemory::default, |circuit| RoomMemory {
                last: circuit.last,
                overheated: circuit.limits.overheated(),
            })
    }

    pub fn memory(&self, at_exit: bool) -> GuardMemory {
        let rooms = self
            .circuits
            .keys()
            .map(|id| (id.clone(), self.room_memory(id)));
        let rests = self
            .board
            .iter()
            .filter(|_| at_exit)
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
        GuardMemory {
            rooms: rooms
                .filter(|(_, memory)| *memory != RoomMemory::default())
                .collect(),
            rests: rests.collect(),
        }
    }

    /// `None` if the memory was lost: then anything may have been running.
    pub fn recall(&mut self, memory: Option<&GuardMemory>) {
        let now = self.board.now;
        for (id, circuit) in &mut self.circuits {
            let Some(memory) = memory else {
                if circuit.relays().count() > 1 {
                    Direction::BOTH
                        .into_iter()
                        .for_each(|way| circuit.recall(way, now));
                }
                continue;
            };
            let room = memory.rooms.get(id).copied().unwrap_or_default();
            circuit.last = room.last;
            if let Some(direction) = room.last {
                circuit.recall(direction, now);
            }
            if room.overheated {
                circuit.limits.recall_overheating();
            }
        }
    }

    /// Counts the time that relays were off before the last exit towards their `min_off`.
    pub fn credit_rests(&mut self, memory: &GuardMemory) {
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
    }
}
