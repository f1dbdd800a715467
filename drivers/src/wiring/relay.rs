//! One wired relay: its claim on a pin, and what is known of its load.

use std::time::Instant;

use std::collections::{BTreeMap, BTreeSet};

use hearth_config::{Direction, Expander, GpioBackend, House, Id, Output, WiredRelay};

use super::{
    Notice,
    complaints::{Complaints, Remark},
    relay_boards::RelayBoards,
};
use crate::{Board, Fault, Line, Pin};

/// What the house file says of a relay.
pub(super) struct Plan {
    pub id: Id,
    pub output: WiredRelay,
    pub invert: bool,
    pub backend: GpioBackend,
    /// The relays that must never be on together with this one.
    pub opposed: Vec<Id>,
}

pub(super) fn plans(house: &House) -> Vec<Plan> {
    let mut opposed = BTreeMap::<&Id, BTreeSet<Id>>::new();
    for equipment in house.rooms.values().map(|room| &room.equipment) {
        // A heat pump's compressor works both ways, and is opposed to nothing.
        let only = |way: Direction| {
            equipment
                .stage_relays()
                .filter(move |id| !equipment.has_stage(way.opposite(), id))
        };
        for way in Direction::BOTH {
            for id in only(way) {
                opposed
                    .entry(id)
                    .or_default()
                    .extend(only(way.opposite()).cloned());
            }
        }
    }
    let wired = house
        .relays
        .iter()
        .filter_map(|(id, relay)| match &relay.output {
            Output::Wired(output) => Some(Plan {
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
    pub plan: Plan,
    /// Whether the load should be on.
    pub wish: bool,
    /// The wish has yet to reach the pin.
    pub pending: bool,
    /// We have tried to switch the load on, and have not switched it off since.
    pub may_be_on: bool,
    /// Its board keeps whatever an earlier run left on, and has not been reached yet.
    pub inherited: bool,
    /// The health last made known. `None` if the next outcome is news either way.
    pub working: Option<bool>,
    complaints: Complaints,
    pin: Option<Box<dyn Pin>>,
}

impl Relay {
    pub fn new(plan: Plan) -> Self {
        Self {
            inherited: matches!(plan.output, WiredRelay::Expander { .. }),
            plan,
            wish: false,
            pending: true,
            may_be_on: false,
            working: Some(true),
            complaints: Complaints::default(),
            pin: None,
        }
    }

    /// Its board and its pin there, if it is on a relay board.
    pub fn on_board(&self) -> Option<(Expander, u8)> {
        match self.plan.output {
            WiredRelay::Expander { expander, pin } => Some((expander, pin)),
            WiredRelay::Gpio { .. } => None,
        }
    }

    pub fn want(&mut self, on: bool) {
        (self.wish, self.pending) = (on, true);
    }

    /// Tries to carry out the wish, and gives the news if the relay's health has changed.
    pub fn drive(&mut self, board: &dyn Board, boards: &RelayBoards) -> Option<Notice> {
        let outcome = match self.plan.output.clone() {
            WiredRelay::Gpio { chip, pin } => {
                let (backend, chip) = (self.plan.backend, chip.as_deref());
                self.write_gpio(board, Line { backend, chip, pin })
            }
            WiredRelay::Expander { expander, pin } => self.write_expander(boards, expander, pin),
        };
        let working = outcome.is_ok();
        self.pending = !working;
        let id = self.plan.id.as_str();
        match (self.complaints.remark(working, Instant::now()), outcome) {
            (Some(Remark::Failed(more)), Err(fault)) => {
                log::error!(relay = id; "relay {id} cannot be switched: {fault}{more}")
            }
            (Some(Remark::Recovered), _) => {
                log::info!(relay = id; "relay {id} can be switched again")
            }
            _ => {}
        }
        let relay = self.plan.id.clone();
        (self.working.replace(working) != Some(working))
            .then_some(Notice::RelayHealth { relay, working })
    }

    fn write_expander(
        &mut self,
        boards: &RelayBoards,
        expander: Expander,
        pin: u8,
    ) -> Result<(), Fault> {
        if self.inherited {
            boards.set(expander, pin, self.plan.invert)?;
            self.inherited = false;
        }
        self.may_be_on |= self.wish;
        boards.set(expander, pin, self.wish != self.plan.invert)?;
        self.may_be_on = self.wish;
        Ok(())
    }

    /// A pin that fails is given up: a chip that was unplugged comes back only to a new claim.
    fn write_gpio(&mut self, board: &dyn Board, line: Line<'_>) -> Result<(), Fault> {
        let held = self.pin.take();
        let claim_does_it = held.is_none() && !self.wish;
        let mut pin = held.map_or_else(|| board.claim_output(line, self.plan.invert), Ok)?;
        if !claim_does_it {
            self.may_be_on |= self.wish;
            pin.set(self.wish != self.plan.invert)?;
        }
        self.may_be_on = self.wish;
        self.pin = Some(pin);
        Ok(())
    }
}
