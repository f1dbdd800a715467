//! Which of the things that must outlast a restart have reached the disk.

use super::{Checker, Verdict, excuses::Excuse, relays::Account};
use crate::simulation::{DAY, Ms, plan::Way};

const MOST_WRITES_A_DAY: u32 = 1000;
const MOST_BYTES_A_DAY: usize = 5_000_000;

/// How many saves had been asked for when something changed. The next one must hold it.
pub type Mark = u64;

#[derive(Default)]
pub struct Writes {
    /// Saves are numbered from 1, through the whole life.
    pub asked: Mark,
    /// The save that the file holds, or 0.
    landed: Mark,
    asked_before_boot: Mark,
    /// The last run left nothing on the disk.
    lacks_last_run: bool,
    is_first_awaited: bool,
    day: Ms,
    count: u32,
    bytes: usize,
}

/// The last change in a circuit's way.
#[derive(Debug, Clone, Copy, Default)]
pub struct Turn {
    /// The ways that may have been running then. Neither, if any run would be a change.
    ways: [bool; 2],
    mark: Mark,
    is_lost: bool,
}

impl Writes {
    /// Hearth asked for it to be saved, and the disk does not have it.
    pub fn has_lost(&self, change: Mark) -> bool {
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
    pub fn check_finite(text: &str) -> Verdict {
        let signs = ["NaN", "inf,", "inf]", "inf)", "inf }"];
        match signs.iter().any(|it| text.contains(it)) {
            true => Err(format!("finite: {text}")),
            false => Ok(()),
        }
    }

    pub fn write_lands(&mut self, save: u64) {
        self.writes.landed = save;
        if !std::mem::take(&mut self.writes.is_first_awaited) {
            return;
        }
        // Excuse: a disk that works again gives no sign that it lacks a change of way, or a run.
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

    /// If it is a run's first, Hearth must doubt the ways that it read, and save that doubt.
    pub fn write_fails(&mut self, bytes: usize) {
        // A full disk took none of them. The attempt still counts as a write.
        self.writes.bytes = self.writes.bytes.saturating_sub(bytes);
        if std::mem::take(&mut self.writes.is_first_awaited) {
            for history in &mut self.circuits {
                (history.turn.ways, history.turn.mark) = ([false; 2], self.writes.asked);
            }
        }
    }

    /// Works out what the last runs failed to leave for this one.
    pub(super) fn take_stock(&mut self, is_torn: bool) {
        let writes = &mut self.writes;
        if is_torn {
            writes.landed = 0;
        }
        writes.lacks_last_run = !is_torn && writes.landed <= writes.asked_before_boot;
        (writes.asked_before_boot, writes.is_first_awaited) = (writes.asked, true);
        for (history, circuit) in self.circuits.iter_mut().zip(&self.plan.circuits) {
            // A torn file can be seen, so it excuses no changeover.
            history.turn.is_lost = !is_torn && writes.has_lost(history.turn.mark);
            if history.turn.is_lost {
                history.turn.ways = [false; 2];
                // Excuse: nor does anything say that a stage of that way was left on.
                (circuit.stages.iter()).for_each(|it| self.relays[it.relay].presume_off());
            }
        }
        let lost = self.latches.iter_mut().map(|it| it.restore(writes));
        let is_lost = lost.filter(|is_lost| *is_lost).count() > 0;
        self.excuse(Excuse::LostTrip, is_lost);
    }

    fn note_turns(&mut self) {
        for (history, circuit) in self.circuits.iter_mut().zip(&self.plan.circuits) {
            let (mut running, mut doubted) = ([false; 2], [false; 2]);
            for stage in &circuit.stages {
                let way = circuit.way_of(stage, history.is_reversed) as usize;
                running[way] |= self.relays[stage.relay].by(Account::Evidence).off.is_none();
                doubted[way] |= self.relays[stage.relay].is_suspect();
            }
            let turn = &mut history.turn;
            if running != [false; 2] && running != turn.ways {
                (turn.ways, turn.mark) = (running, self.writes.asked);
            }
            // Hearth may take a stage that is in doubt for the last that ran.
            if (Way::BOTH.iter()).any(|way| doubted[*way as usize] && !turn.ways[*way as usize]) {
                turn.ways = [false; 2];
            }
        }
    }
}
