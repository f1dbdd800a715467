//! The only way to a relay.
//!
//! An agent says which way it wants its room driven. The guard does as much of that as is
//! safe, and answers with what runs and what holds the rest back. It reads the thermometers
//! itself, and keeps no wish: each time it is steered, it works the relays out afresh.
//!
//! ```text
//! demand ─▶ limits ──────▶ circuit ──────────▶ switchboard ─▶ contactor ─▶ command
//!           too hot, too   never both ways;    min_on,        reminders,
//!           cold, blind    changeover          min_off        corrections
//! ```
//!
//! Nothing shortens `min_off`. Only a safety stop shortens `min_on`: a limit, a lost
//! sensor, a relay that a reload takes from its room, and exit.

mod circuit;
mod contactor;
mod limits;
mod memory;
mod switchboard;

use std::collections::BTreeMap;

use bdi::Time;
use hearth_config::{House, Id, Temperature};

use self::{circuit::Circuit, switchboard::Switchboard};
pub(crate) use self::{
    contactor::Fault,
    memory::{GuardMemory, RoomMemory},
};
pub use self::{
    contactor::{Cause, RelayNews},
    switchboard::RelayCommand,
};
use crate::{Direction, Sensed};

/// What a room's equipment is doing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct HvacStatus {
    pub running: Option<Direction>,
    pub heat_stopped_at: Option<Time>,
}

/// Why the relays are not as the agent wants them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Hold {
    Resting {
        relay: Id,
        until: Time,
    },
    MinimumRun {
        relay: Id,
        until: Time,
    },
    Changeover {
        until: Time,
    },
    MayStillRun {
        other: Direction,
    },
    NoBroker {
        relay: Id,
    },
    /// No sensor means the room's own temperature.
    Limit {
        sensor: Option<Id>,
        bound: Temperature,
        resumes_at: Temperature,
    },
    LimitLost {
        sensor: Id,
    },
    LimitNotRead {
        sensor: Id,
    },
    Blind,
}

impl Hold {
    /// When to steer again, if time alone ends it.
    pub fn until(&self) -> Option<Time> {
        match self {
            Self::Resting { until, .. }
            | Self::MinimumRun { until, .. }
            | Self::Changeover { until } => Some(*until),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Guard {
    board: Switchboard,
    circuits: BTreeMap<Id, Circuit>,
}

impl Guard {
    pub fn new() -> Self {
        Self {
            board: Switchboard::new(),
            circuits: BTreeMap::new(),
        }
    }

    /// Takes on a house. A relay runs on only if it does the same job for the same room.
    pub fn configure(&mut self, house: &House) {
        self.board.configure(&house.relays);
        for (id, circuit) in &self.circuits {
            let next = house
                .rooms
                .get(id)
                .map(|room| Circuit::new(room.equipment.clone()));
            for direction in Direction::BOTH {
                let successor = next.as_ref().and_then(|next| next.relay(direction));
                if let Some(relay) = circuit.relay(direction).filter(|&r| Some(r) != successor) {
                    self.board.cut(relay);
                }
            }
        }
        self.circuits.retain(|id, _| house.rooms.contains_key(id));
        for (id, room) in &house.rooms {
            let circuit = self.circuits.entry(id.clone());
            let circuit = circuit.or_insert_with(|| Circuit::new(room.equipment.clone()));
            circuit.equipment = room.equipment.clone();
            circuit.limits.configure(room);
        }
    }

    pub fn set_time(&mut self, now: Time) {
        self.board.now = now;
    }

    /// Shows the guard a room's temperature, and those of its limits' sensors.
    pub fn observe(
        &mut self,
        room: &Id,
        own: Sensed,
        sensed: impl Fn(&Id) -> Sensed,
    ) -> HvacStatus {
        let Some(circuit) = self.circuits.get_mut(room) else {
            return HvacStatus::default();
        };
        if circuit.limits.observe(own, sensed) {
            circuit.relays().for_each(|relay| self.board.cut(relay));
        }
        circuit.status(&self.board)
    }

    pub fn steer(&mut self, room: &Id, demand: Option<Direction>) -> (HvacStatus, Option<Hold>) {
        let circuit = self.circuits.get_mut(room);
        circuit
            .map(|circuit| circuit.steer(demand, &mut self.board))
            .unwrap_or_default()
    }

    pub fn hear(&mut self, relay: &Id, news: RelayNews) {
        self.board.hear(relay, news);
    }

    pub fn set_connected(&mut self, connected: bool) {
        self.board.set_connected(connected);
    }

    pub fn stop_all(&mut self) {
        for relay in self.board.ids() {
            self.board.tell_off(&relay);
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.board.deadline()
    }

    /// Serves one relay whose timer is due, and says which.
    pub fn serve_due(&mut self) -> Option<Id> {
        self.board.serve_due()
    }

    pub fn take_commands(&mut self) -> Vec<RelayCommand> {
        std::mem::take(&mut self.board.commands)
    }

    pub fn limit_tripped(&self, room: &Id, direction: Direction) -> bool {
        self.circuits
            .get(room)
            .is_some_and(|circuit| circuit.limits.tripped(direction))
    }

    /// The first of a room's relays that is at fault.
    pub fn fault(&self, room: &Id) -> Option<(Id, Fault)> {
        let fault = |id: &Id| Some((id.clone(), self.board.get(id)?.fault(self.board.now)?));
        self.circuits.get(room)?.relays().find_map(fault)
    }
}
