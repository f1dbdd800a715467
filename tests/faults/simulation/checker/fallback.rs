//! How much heat a room may be given without a sensor.

use super::{Checked, Checker};
use crate::simulation::{HOUR, MINUTE, Ms, plan::Direction};

const PERIOD: Ms = 30 * MINUTE;
/// How far the heat may run ahead of its share: a first pulse, and one that a command began anew.
const MOST_AHEAD: Ms = HOUR;

impl Checker {
    /// Accounts for `elapsed`, during which no contact has moved.
    pub(super) fn note_fallback_heat(&mut self, elapsed: Ms) {
        for (place, room) in self.plan.rooms.iter().enumerate() {
            // Excuse: a room with no valve takes what its neighbours are given.
            let is_own = room.valve.is_some() || self.plan.circuits[room.circuit].rooms.len() == 1;
            self.exposures[place].fallback_heat = if room.fallback_percent > 0
                && is_own
                && self.has_no_reading(place)
            {
                let given = elapsed * Ms::from(self.is_given_for_itself(place, Direction::Heat));
                let (run, rest) = self.longest_pulse(place);
                (self.exposures[place].fallback_heat + given - elapsed * run / (run + rest)).max(0)
            } else {
                0
            };
        }
    }

    pub(super) fn check_fallback(&self, room: usize) -> Checked {
        match self.exposures[room].fallback_heat > MOST_AHEAD {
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
        let heaters = later.filter(|it| it.direction != Some(Direction::Cool));
        let others = heaters.map(|it| it.relay).chain(room.valve);
        let run = others.fold(share, |run, it| run.max(self.plan.relays[it].min_on));
        (run, PERIOD - share)
    }
}
