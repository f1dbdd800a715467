//! How much heat a room may be given without a sensor.

use super::{Checked, Checker, relays::Account};
use crate::simulation::{DAY, HOUR, MINUTE, Ms, plan::Direction};

/// How far the heat may run ahead of a fixed share: a first pulse, and one that a command began anew.
const MOST_AHEAD: Ms = HOUR;
/// The same for a learned share, and how much of that a start allows.
const RESERVE: Ms = 3 * HOUR;
const RESERVE_AT_START: Ms = HOUR / 2;
const PEAK_FADES_OVER: Ms = 30 * DAY;
/// For the rounding of a saved need, and for a mean that is taken in other steps.
const ROUNDING: f64 = 0.02;

#[derive(Debug, Clone, Default)]
pub struct BlindHeat {
    /// How far the heat is ahead of `fallback_duty`, and of the learned bound.
    ahead_of_duty: Ms,
    ahead_of_bound: Ms,
    /// The most that the room's share of running can have been, over about its last day with a reading.
    recent: f64,
    /// The same for the highest such share, which fades.
    need: f64,
    /// For how long it may have had a reading, up to a day. Until then, `need` keeps no peak.
    may_know_for: Ms,
    /// For how long it has surely had a reading, up to a day.
    known_for: Ms,
    /// `need` and `known_for` at the last write that landed.
    saved: (f64, Ms),
}

impl BlindHeat {
    pub fn note_write(&mut self) {
        self.saved = (self.need, self.known_for);
    }

    pub fn restart(&mut self, is_torn: bool) {
        (self.ahead_of_duty, self.ahead_of_bound) = (0, RESERVE - RESERVE_AT_START);
        self.saved.1 *= Ms::from(!is_torn);
        (self.need, self.known_for) = (self.need.max(self.saved.0), self.saved.1);
        // A saved need counts as a whole day's record.
        self.recent = self.need;
        if self.need > 0.0 || self.known_for > 0 {
            self.may_know_for = DAY;
        }
    }

    pub fn begin_anew(&mut self) {
        (
            self.ahead_of_duty,
            self.ahead_of_bound,
            self.known_for,
            self.saved.1,
        ) = (0, 0, 0, 0);
    }

    /// The need rises as fast as the record allows, and falls as slowly.
    fn learn(&mut self, elapsed: Ms, may_be_heated: bool, is_surely_read: bool) {
        if may_be_heated {
            let record = (self.known_for + elapsed).min(DAY).max(elapsed);
            self.recent += (1.0 - self.recent) * elapsed as f64 / record as f64;
        } else if is_surely_read {
            self.recent *= (-elapsed as f64 / DAY as f64).exp();
        }
        self.may_know_for = DAY.min(self.may_know_for + elapsed);
        let faded = (elapsed * Ms::from(is_surely_read)) as f64 / PEAK_FADES_OVER as f64;
        let peak = self.need * (-faded).exp() * f64::from(self.may_know_for == DAY);
        self.need = self.recent.max(peak);
        self.known_for = DAY.min(self.known_for + elapsed * Ms::from(is_surely_read));
    }

    /// Half as much again as the room needed, and a tenth more.
    fn bound(&self) -> f64 {
        (1.5 * (self.need + ROUNDING) + 0.1).clamp(0.3, 1.0)
    }
}

impl Checker {
    /// Accounts for `elapsed`, during which no contact has moved.
    pub(super) fn note_fallback_heat(&mut self, elapsed: Ms) {
        for place in 0..self.plan.rooms.len() {
            let room = &self.plan.rooms[place];
            if !room.may_heat_blind() || !self.has_own_heat(place) {
                continue;
            }
            let is_blind = self.has_no_reading(place);
            let given =
                elapsed * Ms::from(is_blind && self.is_given_for_itself(place, Direction::Heat));
            if room.has_learned_fallback() {
                let (may_be_heated, is_read) =
                    (self.may_be_running(place), self.reads(place, |_| true));
                let heat = &mut self.blind_heat[place];
                if !is_blind {
                    heat.learn(elapsed, may_be_heated, is_read);
                }
                let earned = (elapsed as f64 * heat.bound()).ceil() as Ms;
                heat.ahead_of_bound = (heat.ahead_of_bound + given - earned).max(0);
            } else if is_blind {
                let ahead = &mut self.blind_heat[place].ahead_of_duty;
                *ahead = (*ahead + given - elapsed * room.fallback_percent / 100).max(0);
            } else {
                self.blind_heat[place].ahead_of_duty = 0;
            }
        }
    }

    /// Excuse: a room with no valve takes what its neighbours are given.
    pub(super) fn has_own_heat(&self, room: usize) -> bool {
        let room = &self.plan.rooms[room];
        room.valve.is_some() || self.plan.circuits[room.circuit].rooms.len() == 1
    }

    /// Whether Hearth may take the room to be heated.
    fn may_be_running(&self, room: usize) -> bool {
        let room = &self.plan.rooms[room];
        let may_be_on = |relay: usize| {
            self.relays[relay].by(Account::Evidence).off.is_none() || self.relays[relay].commanded
        };
        let mut stages = self.plan.circuits[room.circuit].stages.iter();
        room.valve.is_none_or(may_be_on)
            && stages.any(|it| {
                may_be_on(it.relay) && self.direction_of(room.circuit, it) == Direction::Heat
            })
    }

    pub(super) fn check_fallback(&self, room: usize) -> Checked {
        let (heat, name) = (&self.blind_heat[room], &self.plan.rooms[room].name);
        if heat.ahead_of_duty > MOST_AHEAD {
            return Err(format!(
                "fallback_duty: {name} is an hour of heat past its share"
            ));
        }
        match heat.ahead_of_bound > RESERVE + MINUTE {
            true => Err(format!(
                "learned fallback: {name} is three hours of heat past {:.0}%",
                100.0 * heat.bound()
            )),
            false => Ok(()),
        }
    }
}
