//! What is wrong with a relay, and whether a stage can be counted on.

use hearth_config::{Direction, Id};

use super::{circuit::Circuit, switchboard::Switchboard};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    /// Told off while out of reach.
    MayBeOn,
    Unreachable,
    /// Switches itself off, for the device's own reason if it gives one.
    Tripped(Option<&'static str>),
    StuckOn,
    StuckOff,
    /// Has not confirmed an "on", and has not reported at all.
    NeverAnswered,
    /// Has not confirmed an "on".
    Unanswered,
}

/// Greater is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Health {
    Sound,
    /// Off, and out of reach for so short a time that it may be restarting.
    Absent,
    Failed,
}

impl Circuit {
    /// The worst of the stage's own relay and of all that it needs.
    pub fn health(&self, stage: &Id, way: Direction, board: &Switchboard) -> Health {
        let valve = self.reversing_for(stage, board).and_then(|reversing| {
            let valve = board.get(&reversing.valve)?;
            Some(match reversing.on == way {
                false if valve.is_stuck_on(board.now) => Health::Failed,
                false if !valve.may_be_on() && !valve.is_given_up() => Health::Sound,
                _ => valve.health(board.now),
            })
        });
        let needed = self.supports(stage, board).chain([stage]);
        let healths = needed.filter_map(|relay| Some(board.get(relay)?.health(board.now)));
        let healths = healths.chain(valve);
        healths.max().unwrap_or(Health::Sound)
    }

    /// The wanted stages that may start. Later stages join a run, and begin one only in place of
    /// stages that are out of use.
    pub fn eligible(&self, board: &Switchboard) -> &[Id] {
        let first_sound = (self.direction.filter(|_| !self.staging.has_begun())).and_then(|way| {
            let mut stages = self.wanted.iter();
            stages.position(|stage| self.health(stage, way, board) == Health::Sound)
        });
        first_sound.map_or(&self.wanted, |place| &self.wanted[..=place])
    }
}
