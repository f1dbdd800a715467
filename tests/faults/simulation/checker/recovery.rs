//! Once the faults have stopped, all is well again.

use super::{Checked, Checker, excuses::Excuse, protection::TOLERANCE, state::Shown};
use crate::simulation::{
    HOUR, MINUTE, Ms,
    message::Tenths,
    plan::{Direction, FLEX},
};

/// How near a room must come to its target: the tolerance, and what a slow sensor misses.
const NEAR: f64 = 1.0;
/// How long a room may be driven further from its target: minimum runs add up.
const MOST_WASTE: Ms = HOUR;
/// How long a room may fall short: half of `PROOF`, since rooms take turns at the power.
const MOST_SHORTFALL: Ms = 6 * HOUR;
/// The gateway's `Debug` text may be this long, and as much again for each room. More is a leak.
const MOST_DEBUG_BYTES: usize = 45_000;

#[derive(Debug, Clone, Default)]
pub struct Proof {
    target: f64,
    is_summer: bool,
    /// Its true temperatures since the proof began.
    coldest: f64,
    warmest: f64,
    pub is_under_way: bool,
    /// For how long it has been heated while it read too warm, or cooled while too cold.
    waste: Ms,
    /// For how long it has read too cold in winter, or too warm in summer with a means to cool.
    want: Ms,
    /// It was cooled for a neighbour while it read too cold.
    is_contested: bool,
}

impl Checker {
    pub fn expect(&mut self, room: usize, target: i64, is_summer: bool) {
        (self.proofs[room].target, self.proofs[room].is_summer) = (target as f64, is_summer);
    }

    pub fn begin_proof(&mut self) {
        for proof in &mut self.proofs {
            (proof.coldest, proof.warmest) = (f64::INFINITY, f64::NEG_INFINITY);
            (proof.is_under_way, proof.waste, proof.want) = (true, 0, 0);
            proof.is_contested = false;
        }
    }

    pub fn feel(&mut self, room: usize, temperature: f64) {
        let proof = &mut self.proofs[room];
        (proof.coldest, proof.warmest) = (
            proof.coldest.min(temperature),
            proof.warmest.max(temperature),
        );
    }

    /// Accounts for `elapsed`, during which no contact has moved.
    pub(super) fn note_misses(&mut self, elapsed: Ms) {
        for (place, room) in self.plan.rooms.iter().enumerate() {
            let is_wasted = |direction| {
                // Excuse: a room with no valve takes what its neighbours need.
                let mut sharers = (self.plan.circuits[room.circuit].rooms.iter())
                    .filter(|it| **it == place || room.valve.is_none());
                self.is_given_for_itself(place, direction)
                    && sharers.all(|it| self.is_past_target(*it, direction))
            };
            if !self.proofs[place].is_under_way {
                return;
            }
            let is_cooled =
                self.proofs[place].is_summer && self.plan.circuits[room.circuit].cools();
            let falls_short = self.is_past_target(
                place,
                if is_cooled {
                    Direction::Heat
                } else {
                    Direction::Cool
                },
            );
            let is_contested = falls_short && !is_cooled && self.is_cooled_for_a_neighbour(place);
            self.proofs[place].waste +=
                elapsed * Ms::from(Direction::BOTH.into_iter().any(is_wasted));
            self.proofs[place].is_contested |= is_contested;
            self.proofs[place].want += elapsed * Ms::from(falls_short);
        }
    }

    /// Excuse: two rooms with no valves get the same air. The heat that one needs may be too much
    /// for the other, which then has its turn at cooling both.
    fn is_cooled_for_a_neighbour(&self, place: usize) -> bool {
        let is_open = |room: usize| self.plan.rooms[room].valve.is_none();
        let may_call_for_cold = |room| {
            self.is_past_target_by(
                TOLERANCE as f64 / 10.0 - self.flex_of(room)[1],
                room,
                Direction::Heat,
            )
        };
        let mut neighbours = self.plan.circuits[self.plan.rooms[place].circuit]
            .rooms
            .iter();
        is_open(place)
            && self.is_given_for_itself(place, Direction::Cool)
            && neighbours.any(|it| is_open(*it) && may_call_for_cold(*it))
    }

    fn is_past_target(&self, room: usize, direction: Direction) -> bool {
        self.is_past_target_by(NEAR, room, direction)
    }

    fn is_past_target_by(&self, margin: f64, room: usize, direction: Direction) -> bool {
        let excess = |value: Tenths| value as f64 / 10.0 - self.proofs[room].target;
        let [under, over] = self.flex_of(room);
        self.reads(room, |it| match direction {
            Direction::Heat => excess(it) > margin + over,
            Direction::Cool => excess(it) < -margin - under,
        })
    }

    fn flex_of(&self, room: usize) -> [f64; 2] {
        if self.plan.rooms[room].has_flex() {
            FLEX
        } else {
            [0.0; 2]
        }
    }

    pub fn end_proof(&mut self, debug_bytes: usize) -> Checked {
        (self.proofs.iter_mut()).for_each(|it| it.is_under_way = false);
        if debug_bytes > MOST_DEBUG_BYTES * (1 + self.plan.rooms.len()) {
            return Err(format!(
                "memory: the gateway has grown to {debug_bytes} characters"
            ));
        }
        for (place, room) in self.plan.rooms.iter().enumerate() {
            let (name, state) = (&room.name, &self.settings[place].last_shown);
            let shown: Shown = serde_json::from_str(state).map_err(|it| format!("state: {it}"))?;
            if shown
                .alarms
                .iter()
                .any(|it| !["limit", "no_effect"].contains(it))
            {
                return Err(format!("recovery: {name} still shows {state}"));
            }
            let Proof {
                target,
                is_summer,
                coldest,
                warmest,
                waste,
                want,
                is_contested,
                ..
            } = self.proofs[place];
            if waste > MOST_WASTE {
                return Err(format!(
                    "recovery: {name} is driven past its target for {} minutes, and shows {state}",
                    waste / MINUTE
                ));
            }
            let cools = self.plan.circuits[room.circuit].cools();
            // Excuse: a room overshoots when it has no valve to keep its neighbours' heat or cold
            // out, and it cannot recover in a direction that it has no equipment or no mode for.
            let [under, over] = self.flex_of(place);
            let (is_cold, is_warm) = (
                warmest < target - under - NEAR,
                coldest > target + over + NEAR,
            );
            let can_cool = cools && (is_summer || room.valve.is_some());
            let is_too_cold = is_cold && !self.excuse(Excuse::NoMeans, is_summer && cools);
            let is_too_warm = is_warm && !self.excuse(Excuse::NoMeans, !can_cool);
            let lacks = is_too_cold || want > MOST_SHORTFALL;
            if is_too_warm || (lacks && !self.excuse(Excuse::CooledForNeighbour, is_contested)) {
                return Err(format!(
                    "recovery: {name} is at {coldest:.1} to {warmest:.1}, and shows {state}"
                ));
            }
        }
        self.check_problems_have_ended()
    }
}
