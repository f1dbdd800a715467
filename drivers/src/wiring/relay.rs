//! One wired relay: its claim on a pin, and what is known of its load.

use hearth_config::{GpioBackend, House, Id, Output, WiredRelay};

use super::Notice;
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
    let opposed = |id: &Id| {
        let pairs = house.rooms.values().map(|room| &room.equipment);
        pairs
            .filter_map(|equipment| equipment.heat.as_ref().zip(equipment.cool.as_ref()))
            .flat_map(|(heat, cool)| [(heat, cool), (cool, heat)])
            .filter(|(this, other)| *this == id && *other != id)
            .map(|(_, other)| other.clone())
            .collect()
    };
    let wired = house
        .relays
        .iter()
        .filter_map(|(id, relay)| match &relay.output {
            Output::Wired(output) => Some(Plan {
                id: id.clone(),
                output: output.clone(),
                invert: relay.invert,
                backend: house.gpio,
                opposed: opposed(id),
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
    /// The health last made known. `None` if the next outcome is news either way.
    pub working: Option<bool>,
    pin: Option<Box<dyn Pin>>,
}

impl Relay {
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            wish: false,
            pending: true,
            may_be_on: false,
            working: Some(true),
            pin: None,
        }
    }

    pub fn want(&mut self, on: bool) {
        (self.wish, self.pending) = (on, true);
    }

    /// Tries to carry out the wish, and gives the news if the relay's health has changed.
    pub fn drive(&mut self, board: &dyn Board) -> Option<Notice> {
        let outcome = self.write(board);
        let working = outcome.is_ok();
        self.pending = !working;
        if self.working.replace(working) == Some(working) {
            return None;
        }
        let id = self.plan.id.as_str();
        match outcome {
            Ok(()) => log::info!(relay = id; "relay {id} can be switched again"),
            Err(fault) => log::error!(relay = id; "relay {id} cannot be switched: {fault}"),
        }
        let relay = self.plan.id.clone();
        Some(Notice::RelayHealth { relay, working })
    }

    /// A pin that fails is given up: a chip that was unplugged comes back only to a new claim.
    fn write(&mut self, board: &dyn Board) -> Result<(), Fault> {
        let held = self.pin.take();
        let claim_does_it = held.is_none() && !self.wish;
        let mut pin = held.map_or_else(|| self.claim_off(board), Ok)?;
        if !claim_does_it {
            self.may_be_on |= self.wish;
            pin.set(self.wish != self.plan.invert)?;
        }
        self.may_be_on = self.wish;
        self.pin = Some(pin);
        Ok(())
    }

    fn claim_off(&self, board: &dyn Board) -> Result<Box<dyn Pin>, Fault> {
        let WiredRelay::Gpio { chip, pin } = &self.plan.output else { return Err(Fault::new("this board has no driver", "use `gpio`")) };
        let line = Line {
            backend: self.plan.backend,
            chip: chip.as_deref(),
            pin: *pin,
        };
        board.claim_output(line, self.plan.invert)
    }
}
