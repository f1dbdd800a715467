//! Whether the model's predictions hold, and which parameters to roll back to when they do not.
//!
//! A fault shows only some time after it began, and by then the filter has begun to learn it. So
//! the parameters are copied hourly, and a doubt restores a copy from before the fault.

use std::collections::VecDeque;

use hearth_config::{Direction, PerDirection};

use super::{
    filter::Filter,
    model::{
        AIR, CONSTANTS, FABRIC, Inputs, LAG, POWER, Physics, SIZE, TRANSIENT, directions, sign,
    },
    parameters::Parameters,
};

const HOURS_KEPT: usize = 12;
/// Unexplained warming or cooling in about an hour, in K, that no ordinary day brings.
const LARGEST_RESIDUAL: f64 = 1.5;
/// The bound is also at least this share of the power, and this many times the RMS residual.
const RESIDUAL_BY_POWER: f64 = 0.12;
const RESIDUAL_SIGMAS: f64 = 5.0;
const MEAN_SQUARE_HOURS: f64 = 48.0;
/// A fault shows within this many hours, and twice the emitter's lag.
const HOURS_TO_SHOW: usize = 3;
/// A constant has jumped when its logarithm moves by this many deviations, and by this much.
const JUMP_SIGMAS: f64 = 3.0;
const LEAST_JUMP: f64 = 0.35;
/// The hours of learning in which constants may still move freely.
const INITIAL_LEARNING_HOURS: f64 = 72.0;
/// Predictions must hold this long to end a doubt.
const RECOVERY_HOURS: f64 = 2.0;
/// After this long in doubt with working equipment, the room has changed, and is relearned.
const HOURS_TO_RELEARN: f64 = 24.0;
/// The hours for which learning stays paused after a fault.
const QUARANTINE: f64 = 4.0;
/// What a room must lose during one run, in K, for the equipment to be suspect.
const LOST_GROUND: f64 = 0.4;

#[derive(Debug, Clone, Default)]
pub struct Trust {
    /// Hourly copies of the parameters, oldest first.
    history: VecDeque<Parameters>,
    since_kept: f64,
    residual: f64,
    /// The residual's mean square over the last days, so a sunny or draughty room gets a wider
    /// bound.
    mean_square: f64,
    /// In doubt: for how many hours the predictions have held again.
    accurate_for: Option<f64>,
    doubted_for: f64,
    /// The hours of learning at the last reset.
    reset_at: f64,
    /// The fabric's temperature without the filter's corrections, since the trouble began.
    open_loop_fabric: f64,
    /// The hours until learning may resume.
    quarantine: f64,
    run: Option<Run>,
}

/// An unbroken run of the equipment. Temperatures are mirrored for cooling.
#[derive(Debug, Clone, Copy)]
struct Run {
    hours: f64,
    /// The room's best temperature since the emitter warmed up.
    best: f64,
    is_losing: bool,
}

impl Trust {
    pub fn holds(&self) -> bool {
        self.accurate_for.is_none()
    }

    pub fn allows_learning(&self) -> bool {
        self.quarantine <= 0.0
    }

    /// The parameters from before any fault that has yet to show.
    pub fn proven(&self, filter: &Filter) -> Option<&Parameters> {
        let hours_back = HOURS_TO_SHOW + (2.0 * largest(filter, LAG)) as usize;
        self.history
            .get(self.history.len().saturating_sub(hours_back))
    }

    pub fn doubt(&mut self) {
        self.accurate_for = Some(0.0);
    }

    /// Rolls back the recent learning, and pauses learning.
    pub fn quarantine(&mut self, filter: &mut Filter) {
        if self.allows_learning() {
            self.roll_back(filter);
        }
        self.quarantine = QUARANTINE;
    }

    /// Judges one step. `age` is the total hours of learning, which a restart does not reset.
    pub fn review(&mut self, filter: &mut Filter, physics: &Physics, inputs: &Inputs, age: f64) {
        let hours = physics.step;
        let running = Direction::BOTH
            .into_iter()
            .find(|&direction| inputs.drive[direction] > 0.0);
        self.residual += hours * (self.unexplained(filter, physics, inputs) - self.residual);
        self.follow_run(filter, hours, running);
        let is_losing = self.run.is_some_and(|run| run.is_losing);
        let largest_residual = LARGEST_RESIDUAL
            .max(RESIDUAL_BY_POWER * largest(filter, POWER))
            .max(RESIDUAL_SIGMAS * self.mean_square.sqrt());
        self.accurate_for = match self.accurate_for {
            None if self.residual.abs() > largest_residual || self.has_jumped(filter, age) => {
                Some(0.0)
            }
            None => None,
            Some(_) if self.residual.abs() > largest_residual / 2.0 || is_losing => Some(0.0),
            Some(accurate_for) => {
                Some(accurate_for + hours).filter(|&accurate_for| accurate_for < RECOVERY_HOURS)
            }
        };
        let coping_in_doubt = !self.holds() && !is_losing;
        // This fades slowly, so that recurring doubts add up too.
        self.doubted_for =
            (self.doubted_for + if coping_in_doubt { hours } else { -hours / 4.0 }).max(0.0);

        if self.doubted_for >= HOURS_TO_RELEARN {
            filter.adopt(&Parameters {
                values: filter.parameters().values,
                ..Parameters::usual(filter.loads)
            });
            *self = Self {
                reset_at: age,
                ..Self::default()
            };
        } else if !self.holds() || is_losing {
            self.quarantine(filter);
        } else if !self.allows_learning() {
            self.quarantine -= hours;
            if self.allows_learning() {
                self.roll_back(filter);
            }
        } else {
            self.mean_square +=
                hours / MEAN_SQUARE_HOURS * (self.residual.powi(2) - self.mean_square);
            self.since_kept += hours;
            if self.history.is_empty() || self.since_kept >= 1.0 {
                self.keep(filter.parameters());
            }
        }
    }

    /// The residual, in K/h. It includes the error that a paused filter hides in the fabric.
    fn unexplained(&mut self, filter: &Filter, physics: &Physics, inputs: &Inputs) -> f64 {
        let mut state = filter.state();
        if self.run.is_some_and(|run| run.is_losing) {
            state[FABRIC] = self.open_loop_fabric;
        }
        self.open_loop_fabric = physics.next(&state, inputs)[FABRIC];
        filter.estimate[TRANSIENT]
            + physics.air_to_fabric * (filter.estimate[FABRIC] - state[FABRIC])
    }

    /// A room that loses ground at full power has a dead or an undersized boiler. Control can do no
    /// better in either case, but a dead boiler must not be learned.
    fn follow_run(&mut self, filter: &Filter, hours: f64, running: Option<Direction>) {
        self.run = running.map(|direction| {
            let air = sign(direction) * filter.estimate[AIR];
            let run = self.run.unwrap_or(Run {
                hours: 0.0,
                best: air,
                is_losing: false,
            });
            let is_under_way = run.hours > 0.5 * filter.estimate[LAG[direction]].exp();
            let best = if is_under_way { run.best.max(air) } else { air };
            Run {
                hours: run.hours + hours,
                best,
                is_losing: run.is_losing || air < best - LOST_GROUND,
            }
        });
    }

    fn roll_back(&mut self, filter: &mut Filter) {
        if let Some(proven) = self.proven(filter).cloned() {
            filter.adopt(&proven);
            self.history = [proven].into();
        }
    }

    /// A filter can absorb a fault into its constants, leaving no residual. A new model's constants
    /// may move freely, except for a fall in power, which may be a dead boiler.
    fn has_jumped(&self, filter: &Filter, age: f64) -> bool {
        let Some(old) = self.history.front() else {
            return false;
        };
        (CONSTANTS..SIZE).any(|index| {
            let (value, sigma) = old.entry(index);
            let change = (filter.estimate[index] - value) / (JUMP_SIGMAS * sigma).max(LEAST_JUMP);
            let is_power = index == POWER.heat || index == POWER.cool;
            (is_power && change < -1.0)
                || (age - self.reset_at > INITIAL_LEARNING_HOURS && change.abs() > 1.0)
        })
    }

    fn keep(&mut self, parameters: Parameters) {
        if self.history.len() == HOURS_KEPT {
            self.history.pop_front();
        }
        self.history.push_back(parameters);
        self.since_kept = 0.0;
    }
}

/// The larger of a constant's heating and cooling values.
fn largest(filter: &Filter, places: PerDirection<usize>) -> f64 {
    directions(filter.loads)
        .map(|direction| filter.estimate[places[direction]].exp())
        .fold(0.0, f64::max)
}
