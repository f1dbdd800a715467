//! How much heat a room may be given blind.

use super::{Checker, Verdict};
use crate::simulation::{HOUR, MINUTE, Ms, plan::Way};

const PERIOD: Ms = 30 * MINUTE;
/// How far the heat may run ahead of its share: a first pulse, and one that a command began anew.
const MOST_AHEAD: Ms = HOUR;

impl Checker {
    /// Nothing has moved for so long.
    pub(super) fn note_blind_heat(&mut self, elapsed: Ms) {
        for (place, room) in self.plan.rooms.iter().enumerate() {
            // Excuse: a room with no valve takes what its neighbours are given.
            let is_own = room.valve.is_some() || self.plan.circuits[room.circuit].rooms.len() == 1;
            self.exposures[place].blind_heat =
                if room.fallback_percent > 0 && is_own && self.is_blind(place) {
                    let given = elapsed * Ms::from(self.is_given_for_itself(place, Way::Heat));
                    let (run, rest) = self.longest_pulse(place);
                    (self.exposures[place].blind_heat + given - elapsed * run / (run + rest)).max(0)
                } else {
                    0
                };
        }
    }

    pub(super) fn check_fallback(&self, room: usize) -> Verdict {
        match self.exposures[room].blind_heat > MOST_AHEAD {
            true => Err(format!(
                "fallback_duty: {} is an hour of heat past its share",
                self.plan.rooms[room].name
            )),
            false => Ok(()),
        }
    }

    /// A run and a rest. Excuse: the cycle stretches only for the first stage's minimum times, so
    /// another relay's `min_on` lengthens a run.
    fn longest_pulse(&self, room: usize) -> (Ms, Ms) {
        let room = &self.plan.rooms[room];
        let circuit = &self.plan.circuits[room.circuit];
        let share = PERIOD * room.fallback_percent / 100;
        let later = circuit.stages[1..].iter();
        let heaters = later.filter(|it| it.way != Some(Way::Cool));
        let others = heaters.map(|it| it.relay).chain(room.valve);
        let run = others.fold(share, |run, it| run.max(self.plan.relays[it].min_on));
        (run, PERIOD - share)
    }
}
