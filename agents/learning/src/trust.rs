//! Whether the model's predictions hold, and what to go back to when they have not.
//!
//! A fault shows only some time after it began, and by then the filter has begun to learn it. So
//! what it knew is kept hour by hour, and a doubt takes it back to before the trouble.

use std::collections::VecDeque;

use hearth_config::{Direction, EachWay};

use super::{
    filter::Filter,
    knowledge::Knowledge,
    model::{AIR, CONSTANTS, FABRIC, Forces, GUST, LAG, POWER, Physics, SIZE, sign},
};

const HOURS_KEPT: usize = 12;
/// Unexplained warming or cooling in about an hour, in K, that no ordinary day brings.
const LARGEST_MISS: f64 = 1.5;
/// A quick room may also miss by this share of its power, and any by this many of its usual misses.
const MISS_BY_POWER: f64 = 0.12;
const USUAL_MISSES: f64 = 5.0;
const USUAL_MISS_HOURS: f64 = 48.0;
/// A fault shows within this many hours, and twice the emitter's lag.
const HOURS_TO_SHOW: usize = 3;
/// A constant has leapt when its logarithm moves by this many deviations, and at least this much.
const LEAP_DEVIATIONS: f64 = 3.0;
const LEAST_LEAP: f64 = 0.35;
/// The hours of learning in which constants may still move freely.
const YOUTH: f64 = 72.0;
/// Predictions must hold this long to end a doubt.
const CALM_HOURS: f64 = 2.0;
/// After this long in doubt with equipment that copes, it is the room that has changed.
const HOURS_TO_RELEARN: f64 = 24.0;
/// The hours after trouble in which the room is still finding its feet.
const QUARANTINE: f64 = 4.0;
/// What a room must lose during one run, in K, for the equipment to be suspect.
const LOST_GROUND: f64 = 0.4;

#[derive(Debug, Clone, Default)]
pub struct Trust {
    /// Oldest first.
    past: VecDeque<Knowledge>,
    since_kept: f64,
    miss: f64,
    /// Its mean square over the last days: a sunny or draughty room is judged more gently.
    usual_miss: f64,
    /// In doubt: for how many hours the predictions have held again.
    calm_for: Option<f64>,
    doubted_for: f64,
    /// The hours that it had learned for when it last began again.
    reborn_at: f64,
    /// The fabric as physics alone would have it, since the trouble began.
    honest_fabric: f64,
    /// The hours until it may learn again.
    quarantine: f64,
    run: Option<Run>,
}

/// An unbroken run of the equipment. Temperatures are mirrored for cooling.
#[derive(Debug, Clone, Copy)]
struct Run {
    hours: f64,
    /// The best that the room has been since the emitter got going.
    best: f64,
    is_losing: bool,
}

impl Trust {
    pub fn holds(&self) -> bool {
        self.calm_for.is_none()
    }

    pub fn allows_learning(&self) -> bool {
        self.quarantine <= 0.0
    }

    /// What was known before any fault that has yet to show.
    pub fn proven(&self, filter: &Filter) -> Option<&Knowledge> {
        let hours_back = HOURS_TO_SHOW + (2.0 * largest(filter, LAG)) as usize;
        self.past.get(self.past.len().saturating_sub(hours_back))
    }

    pub fn doubt(&mut self) {
        self.calm_for = Some(0.0);
    }

    /// Takes back what it has lately learned, and learns no more for a while.
    pub fn suspect(&mut self, filter: &mut Filter) {
        if self.allows_learning() {
            self.go_back(filter);
        }
        self.quarantine = QUARANTINE;
    }

    /// `age` is the hours that it has learned for, which a restart does not undo.
    pub fn review(&mut self, filter: &mut Filter, physics: &Physics, forces: &Forces, age: f64) {
        let hours = physics.step;
        let running = Direction::BOTH
            .into_iter()
            .find(|&way| forces.drive[way] > 0.0);
        self.miss += hours * (self.unexplained(filter, physics, forces) - self.miss);
        self.follow_run(filter, hours, running);
        let is_losing = self.run.is_some_and(|run| run.is_losing);
        let largest_miss = LARGEST_MISS
            .max(MISS_BY_POWER * largest(filter, POWER))
            .max(USUAL_MISSES * self.usual_miss.sqrt());
        self.calm_for = match self.calm_for {
            None if self.miss.abs() > largest_miss || self.has_leapt(filter, age) => Some(0.0),
            None => None,
            Some(_) if self.miss.abs() > largest_miss / 2.0 || is_losing => Some(0.0),
            Some(calm_for) => Some(calm_for + hours).filter(|&calm_for| calm_for < CALM_HOURS),
        };
        let coping_in_doubt = !self.holds() && !is_losing;
        // It fades slowly, so that a doubt that keeps coming back adds up too.
        self.doubted_for =
            (self.doubted_for + if coping_in_doubt { hours } else { -hours / 4.0 }).max(0.0);

        if self.doubted_for >= HOURS_TO_RELEARN {
            filter.adopt(&Knowledge {
                values: filter.knowledge().values,
                ..Knowledge::usual(filter.loads)
            });
            *self = Self {
                reborn_at: age,
                ..Self::default()
            };
        } else if !self.holds() || is_losing {
            self.suspect(filter);
        } else if !self.allows_learning() {
            self.quarantine -= hours;
            if self.allows_learning() {
                self.go_back(filter);
            }
        } else {
            self.usual_miss += hours / USUAL_MISS_HOURS * (self.miss.powi(2) - self.usual_miss);
            self.since_kept += hours;
            if self.past.is_empty() || self.since_kept >= 1.0 {
                self.keep(filter.knowledge());
            }
        }
    }

    /// In K/h. A filter that may not learn blames the fabric, which no sensor can contradict.
    fn unexplained(&mut self, filter: &Filter, physics: &Physics, forces: &Forces) -> f64 {
        let mut body = filter.body();
        if self.run.is_some_and(|run| run.is_losing) {
            body[FABRIC] = self.honest_fabric;
        }
        self.honest_fabric = physics.next(&body, forces)[FABRIC];
        filter.estimate[GUST] + physics.air_to_fabric * (filter.estimate[FABRIC] - body[FABRIC])
    }

    /// A room that loses ground at full power has a dead boiler or too small a one. Control can
    /// do no better in either case, but nothing is to be learned from the first.
    fn follow_run(&mut self, filter: &Filter, hours: f64, running: Option<Direction>) {
        self.run = running.map(|way| {
            let air = sign(way) * filter.estimate[AIR];
            let run = self.run.unwrap_or(Run {
                hours: 0.0,
                best: air,
                is_losing: false,
            });
            let is_under_way = run.hours > 0.5 * filter.estimate[LAG[way]].exp();
            let best = if is_under_way { run.best.max(air) } else { air };
            Run {
                hours: run.hours + hours,
                best,
                is_losing: run.is_losing || air < best - LOST_GROUND,
            }
        });
    }

    fn go_back(&mut self, filter: &mut Filter) {
        if let Some(proven) = self.proven(filter).cloned() {
            filter.adopt(&proven);
            self.past = [proven].into();
        }
    }

    /// A filter may explain a fault away by changing its constants, and then shows no miss. A young
    /// one has every right to change them, except to make a dead boiler a feeble one.
    fn has_leapt(&self, filter: &Filter, age: f64) -> bool {
        let Some(old) = self.past.front() else {
            return false;
        };
        (CONSTANTS..SIZE).any(|place| {
            let (value, spread) = old.entry(place);
            let change =
                (filter.estimate[place] - value) / (LEAP_DEVIATIONS * spread).max(LEAST_LEAP);
            let is_power = place == POWER.heat || place == POWER.cool;
            (is_power && change < -1.0) || (age - self.reborn_at > YOUTH && change.abs() > 1.0)
        })
    }

    fn keep(&mut self, knowledge: Knowledge) {
        if self.past.len() == HOURS_KEPT {
            self.past.pop_front();
        }
        self.past.push_back(knowledge);
        self.since_kept = 0.0;
    }
}

/// Of a constant that each way has.
fn largest(filter: &Filter, places: EachWay<usize>) -> f64 {
    let ways = Direction::BOTH
        .into_iter()
        .filter(|&way| filter.loads[way].is_some());
    ways.map(|way| filter.estimate[places[way]].exp())
        .fold(0.0, f64::max)
}
