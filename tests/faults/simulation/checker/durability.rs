//! Which of the things that must outlast a restart have reached the disk.

use super::{Checked, Checker, excuses::Excuse, relays::Account};
use crate::simulation::{DAY, Ms, plan::Direction};

const MOST_WRITES_A_DAY: u32 = 1000;
/// Twice the target for a day with no faults: each trip and change of direction must be saved.
const MOST_BYTES_A_DAY: usize = 10_000_000;

/// How many saves had been requested when something changed. The next save must hold the change.
pub type SaveNumber = u64;

#[derive(Default)]
pub struct Writes {
    /// Saves are numbered from 1, through the whole life.
    pub asked: SaveNumber,
    /// The save that the file holds, or 0.
    landed: SaveNumber,
    asked_before_boot: SaveNumber,
    /// The last run left nothing on the disk.
    lacks_last_run: bool,
    is_first_awaited: bool,
    day: Ms,
    count: u32,
    bytes: usize,
}

/// The last change in a circuit's direction.
#[derive(Debug, Clone, Copy, Default)]
pub struct Turn {
    /// The directions that may have been running then. Neither, if any run would be a change.
    directions: [bool; 2],
    mark: SaveNumber,
    is_lost: bool,
}

impl Writes {
    /// Hearth asked for the change to be saved, and the disk does not have it.
    pub fn has_lost(&self, change: SaveNumber) -> bool {
        self.landed <= change && self.landed < self.asked
    }
}

impl Checker {
    /// Gives the number of this save.
    pub fn saves(&mut self, now: Ms, bytes: usize) -> Result<u64, String> {
        self.pass_time(now);
        self.note_latches();
        self.note_turns();
        let writes = &mut self.writes;
        if writes.day != now / DAY {
            (writes.day, writes.count, writes.bytes) = (now / DAY, 0, 0);
        }
        writes.asked += 1;
        writes.count += 1;
        writes.bytes += bytes;
        match writes.count > MOST_WRITES_A_DAY || writes.bytes > MOST_BYTES_A_DAY {
            true => Err(format!(
                "writes: {} in a day, of {} bytes",
                writes.count, writes.bytes
            )),
            false => Ok(writes.asked),
        }
    }

    /// `text` is a saved state's `Debug` text.
    pub fn check_finite(text: &str) -> Checked {
        let signs = ["NaN", "inf,", "inf]", "inf)", "inf }"];
        match signs.iter().any(|it| text.contains(it)) {
            true => Err(format!("finite: {text}")),
            false => Ok(()),
        }
    }

    pub fn write_lands(&mut self, save: u64) {
        self.writes.landed = save;
        self.blind_heat.iter_mut().for_each(|it| it.note_write());
        if !std::mem::take(&mut self.writes.is_first_awaited) {
            return;
        }
        // Excuse: a disk that works again does not show that it lost a change of direction, or a run.
        let booted_at = self.booted_at;
        self.excuse(
            Excuse::LostTurn,
            self.circuits.iter().any(|it| it.turn.is_lost),
        );
        for history in self.circuits.iter_mut().filter(|it| it.turn.is_lost) {
            let ran = history.ran[Account::Evidence as usize].iter_mut();
            ran.filter(|at| **at <= booted_at).for_each(|at| *at = -DAY);
        }
        if self.excuse(Excuse::LostRun, self.writes.lacks_last_run && booted_at > 0) {
            (self.relays.iter_mut()).for_each(|it| it.forget_run_before(booted_at));
        }
    }

    /// If a run's first write fails, Hearth must distrust the saved directions, and save that.
    pub fn write_fails(&mut self, bytes: usize) {
        // A full disk wrote none of the bytes. The attempt still counts as a write.
        self.writes.bytes = self.writes.bytes.saturating_sub(bytes);
        if std::mem::take(&mut self.writes.is_first_awaited) {
            for history in &mut self.circuits {
                (history.turn.directions, history.turn.mark) = ([false; 2], self.writes.asked);
            }
        }
    }

    /// Works out which state the earlier runs failed to save for this run.
    pub(super) fn note_lost_writes(&mut self, is_torn: bool) {
        let writes = &mut self.writes;
        if is_torn {
            writes.landed = 0;
        }
        writes.lacks_last_run = !is_torn && writes.landed <= writes.asked_before_boot;
        (writes.asked_before_boot, writes.is_first_awaited) = (writes.asked, true);
        for (history, circuit) in self.circuits.iter_mut().zip(&self.plan.circuits) {
            // Hearth can detect a torn file, so that excuses no changeover.
            let may_be_lost = !is_torn && self.excuses.allows(Excuse::LostTurn);
            history.turn.is_lost = may_be_lost && writes.has_lost(history.turn.mark);
            if history.turn.is_lost {
                history.turn.directions = [false; 2];
                // Excuse: nor does anything say that a stage of that direction was left on.
                (circuit.stages.iter()).for_each(|it| self.relays[it.relay].presume_off());
            }
        }
        let latches = self
            .latches
            .iter_mut()
            .filter(|_| self.excuses.allows(Excuse::LostTrip));
        let lost = latches.map(|it| it.restore(writes));
        let is_lost = lost.filter(|is_lost| *is_lost).count() > 0;
        self.excuse(Excuse::LostTrip, is_lost);
    }

    fn note_turns(&mut self) {
        for (history, circuit) in self.circuits.iter_mut().zip(&self.plan.circuits) {
            let (mut running, mut doubted) = ([false; 2], [false; 2]);
            for stage in &circuit.stages {
                let direction = circuit.direction_of(stage, history.is_reversed) as usize;
                running[direction] |= self.relays[stage.relay].by(Account::Evidence).off.is_none();
                doubted[direction] |= self.relays[stage.relay].is_suspect();
            }
            let turn = &mut history.turn;
            if running != [false; 2] && running != turn.directions {
                (turn.directions, turn.mark) = (running, self.writes.asked);
            }
            // Hearth may take a stage that is in doubt for the last that ran.
            if (Direction::BOTH.iter()).any(|direction| {
                doubted[*direction as usize] && !turn.directions[*direction as usize]
            }) {
                turn.directions = [false; 2];
            }
        }
    }
}
