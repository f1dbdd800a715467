//! One wired relay: its pin, and what is known of its load.

use std::collections::{BTreeMap, BTreeSet};

use hearth_config::{Direction, Expander, GpioBackend, House, Id, Output, WiredRelay};

use super::{
    Notice,
    failure_log::{FailureLog, Kind},
    relay_boards::RelayBoards,
};
use crate::{Board, Fault, Line, Pin};

/// What the house file says of a relay.
pub(super) struct Spec {
    pub id: Id,
    pub output: WiredRelay,
    pub invert: bool,
    pub backend: GpioBackend,
    /// The relays that must never be on together with this one.
    pub opposed: Vec<Id>,
}

pub(super) fn specs(house: &House) -> Vec<Spec> {
    let mut opposed = BTreeMap::<&Id, BTreeSet<Id>>::new();
    for equipment in house.rooms.values().map(|room| &room.equipment) {
        // A heat pump's compressor both heats and cools, so it is opposed to no relay.
        let only = |direction: Direction| {
            equipment
                .stage_relays()
                .filter(move |id| !equipment.has_stage(direction.opposite(), id))
        };
        for direction in Direction::BOTH {
            for id in only(direction) {
                opposed
                    .entry(id)
                    .or_default()
                    .extend(only(direction.opposite()).cloned());
            }
        }
    }
    let wired = house
        .relays
        .iter()
        .filter_map(|(id, relay)| match &relay.output {
            Output::Wired(output) => Some(Spec {
                id: id.clone(),
                output: output.clone(),
                invert: relay.invert,
                backend: house.gpio,
                opposed: opposed.remove(id).into_iter().flatten().collect(),
            }),
            Output::Network(_) => None,
        });
    wired.collect()
}

pub(super) struct Relay {
    pub spec: Spec,
    /// Whether the load should be on.
    pub wanted_on: bool,
    /// `wanted_on` has yet to be written to the pin.
    pub pending: bool,
    /// We have tried to switch the load on, and have not switched it off since.
    pub may_be_on: bool,
    /// The relay's board has not answered yet, and may hold an "on" from an earlier run.
    pub state_unknown: bool,
    /// The health last reported. `None` if the next outcome must be reported, good or bad.
    pub working: Option<bool>,
    failures: FailureLog,
    pin: Option<Box<dyn Pin>>,
}

impl Relay {
    pub fn new(spec: Spec) -> Self {
        Self {
            state_unknown: matches!(spec.output, WiredRelay::Expander { .. }),
            spec,
            wanted_on: false,
            pending: true,
            may_be_on: false,
            working: Some(true),
            failures: FailureLog::default(),
            pin: None,
        }
    }

    /// Its board and its pin there, if it is on a relay board.
    pub fn on_board(&self) -> Option<(Expander, u8)> {
        match self.spec.output {
            WiredRelay::Expander { expander, pin } => Some((expander, pin)),
            WiredRelay::Gpio { .. } => None,
        }
    }

    pub fn want(&mut self, on: bool) {
        (self.wanted_on, self.pending) = (on, true);
    }

    /// Tries to write `wanted_on`. Returns a notice if the relay's health has changed.
    pub fn drive(&mut self, board: &dyn Board, boards: &RelayBoards) -> Option<Notice> {
        let outcome = match self.spec.output.clone() {
            WiredRelay::Gpio { chip, pin } => {
                let (backend, chip) = (self.spec.backend, chip.as_deref());
                self.write_gpio(board, Line { backend, chip, pin })
            }
            WiredRelay::Expander { expander, pin } => self.write_expander(boards, expander, pin),
        };
        let working = outcome.is_ok();
        self.pending = !working;
        (self.failures).record(Kind::Relay, &self.spec.id, outcome.as_ref().err());
        let relay = self.spec.id.clone();
        (self.working.replace(working) != Some(working))
            .then_some(Notice::RelayHealth { relay, working })
    }

    fn write_expander(
        &mut self,
        boards: &RelayBoards,
        expander: Expander,
        pin: u8,
    ) -> Result<(), Fault> {
        if self.state_unknown {
            boards.set(expander, pin, self.spec.invert)?;
            self.state_unknown = false;
        }
        self.may_be_on |= self.wanted_on;
        boards.set(expander, pin, self.wanted_on != self.spec.invert)?;
        self.may_be_on = self.wanted_on;
        Ok(())
    }

    /// A pin that fails is released: a GPIO chip that was unplugged works only after a new claim.
    fn write_gpio(&mut self, board: &dyn Board, line: Line<'_>) -> Result<(), Fault> {
        let held = self.pin.take();
        let claim_does_it = held.is_none() && !self.wanted_on;
        let mut pin = held.map_or_else(|| board.claim_output(line, self.spec.invert), Ok)?;
        if !claim_does_it {
            self.may_be_on |= self.wanted_on;
            pin.set(self.wanted_on != self.spec.invert)?;
        }
        self.may_be_on = self.wanted_on;
        self.pin = Some(pin);
        Ok(())
    }
}
