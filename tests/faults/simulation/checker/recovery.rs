//! Once the faults have stopped, all is well again.

use super::{Checker, Verdict, state::Shown};

/// How near a room must come to its target: the tolerance, and what a slow sensor misses.
const NEAR: f64 = 1.0;
/// The gateway's description may be this long, and as much again for each room.
const MOST_WEIGHT: usize = 30_000;

#[derive(Debug, Clone, Default)]
pub struct Proof {
    target: f64,
    is_summer: bool,
    /// Its true temperatures since the proof began.
    coldest: f64,
    warmest: f64,
}

impl Checker {
    pub fn expect(&mut self, room: usize, target: i64, is_summer: bool) {
        (self.proofs[room].target, self.proofs[room].is_summer) = (target as f64, is_summer);
    }

    pub fn begin_proof(&mut self) {
        for proof in &mut self.proofs {
            (proof.coldest, proof.warmest) = (f64::INFINITY, f64::NEG_INFINITY);
        }
    }

    pub fn feel(&mut self, room: usize, temperature: f64) {
        let proof = &mut self.proofs[room];
        (proof.coldest, proof.warmest) = (
            proof.coldest.min(temperature),
            proof.warmest.max(temperature),
        );
    }

    pub fn end_proof(&self, weight: usize) -> Verdict {
        if weight > MOST_WEIGHT * (1 + self.plan.rooms.len()) {
            return Err(format!(
                "memory: the gateway has grown to {weight} characters"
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
            } = self.proofs[place];
            let cools = self.plan.circuits[room.circuit].cools();
            // Excuse: a room overshoots when it has no valve to keep its neighbours' heat or cold
            // out, and it cannot come back by a way that it has no equipment or no mode for.
            let is_too_cold = warmest < target - NEAR && !(is_summer && cools);
            let is_too_warm =
                coldest > target + NEAR && cools && (is_summer || room.valve.is_some());
            if is_too_cold || is_too_warm {
                return Err(format!(
                    "recovery: {name} is at {coldest:.1} to {warmest:.1}, and shows {state}"
                ));
            }
        }
        Ok(())
    }
}
