//! Whether the model's predictions hold, and which parameters to roll back to when they do not.
//!
//! A fault shows only some time after it began, and by then the filter has begun to learn it. So
//! the parameters are copied hourly, and a doubt restores a copy from before the fault. The room
//! follows a model that is in doubt until it strays from its target.

use std::collections::VecDeque;

use hearth_config::Direction;

use super::{
    filter::Filter,
    model::{
        AIR_TO_FABRIC, FABRIC, Inputs, LAG, POWER, Physics, SENSOR, TRANSIENT, USUAL_AIR_TO_FABRIC,
        directions, sign,
    },
    parameters::Parameters,
};

const HOURS_KEPT: usize = 12;
/// Unexplained warming or cooling in about an hour, in K, that no ordinary day brings.
const LARGEST_RESIDUAL: f64 = 2.0;
/// The bound is also at least this share of the power, and this many times the RMS residual.
const RESIDUAL_BY_POWER: f64 = 0.12;
const RESIDUAL_SIGMAS: f64 = 5.0;
const MEAN_SQUARE_HOURS: f64 = 48.0;
/// A fault shows within this many hours, and twice the emitter's lag.
const HOURS_TO_SHOW: usize = 3;
/// The power has been lost when its logarithm falls by this many deviations, and by this much.
const JUMP_SIGMAS: f64 = 3.0;
const LEAST_JUMP: f64 = 0.35;
/// Predictions must hold this long to end a doubt.
const RECOVERY_HOURS: f64 = 2.0;
/// After this long in doubt with working equipment, the room has changed, and is relearned.
const HOURS_TO_RELEARN: f64 = 24.0;
/// The hours for which learning stays paused after a fault.
const QUARANTINE: f64 = 4.0;
/// What a room must lose during one run, in K, for the equipment to be suspect.
const LOST_GROUND: f64 = 0.4;
/// The hours that a run may take to show at the sensor, beside the emitter's lag.
const SENSOR_DELAY: f64 = 0.15;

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
    /// The room has strayed from its target during this doubt.
    has_failed: bool,
    /// The plan is not holding the room.
    pub is_astray: bool,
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
        !self.has_failed
    }

    pub fn allows_learning(&self) -> bool {
        self.quarantine <= 0.0
    }

    /// The parameters from before any fault that has yet to show.
    pub fn proven(&self, filter: &Filter) -> Option<&Parameters> {
        let lags = directions(filter.loads).map(|direction| filter.estimate[LAG[direction]].exp());
        let hours_back = HOURS_TO_SHOW + (2.0 * lags.fold(0.0, f64::max)) as usize;
        self.history
            .get(self.history.len().saturating_sub(hours_back))
    }

    pub fn doubt(&mut self) {
        (self.accurate_for, self.has_failed) = (Some(0.0), true);
    }

    /// Rolls back the recent learning, and pauses learning.
    pub fn quarantine(&mut self, filter: &mut Filter) {
        if self.allows_learning() {
            self.roll_back(filter);
        }
        self.quarantine = QUARANTINE;
    }

    /// Judges one step. While equipment `is_untried`, errors are the model's own.
    pub fn review(
        &mut self,
        filter: &mut Filter,
        physics: &Physics,
        inputs: &Inputs,
        is_untried: bool,
    ) {
        let hours = physics.step;
        let running = Direction::BOTH
            .into_iter()
            .find(|&direction| inputs.drive[direction] > 0.0);
        self.residual += hours * (self.unexplained(filter, physics, inputs) - self.residual);
        if is_untried {
            self.residual = 0.0;
        }
        self.follow_run(filter, hours, running);
        let is_losing = self.run.is_some_and(|run| run.is_losing);
        let power = physics.power.heat.max(-physics.power.cool);
        let largest_residual = LARGEST_RESIDUAL
            .max(RESIDUAL_BY_POWER * power * USUAL_AIR_TO_FABRIC / physics.air_to_fabric)
            .max(RESIDUAL_SIGMAS * self.mean_square.sqrt());
        self.accurate_for = match self.accurate_for {
            None if self.residual.abs() > largest_residual || self.has_lost_power(filter) => {
                Some(0.0)
            }
            None => None,
            Some(_) if self.residual.abs() > largest_residual / 2.0 || is_losing => Some(0.0),
            Some(accurate_for) => {
                Some(accurate_for + hours).filter(|&accurate_for| accurate_for < RECOVERY_HOURS)
            }
        };
        let is_in_doubt = self.accurate_for.is_some();
        self.has_failed = is_in_doubt && (self.has_failed || self.is_astray);
        let coping_in_doubt = is_in_doubt && !is_losing;
        // This fades slowly, so that recurring doubts add up too.
        self.doubted_for =
            (self.doubted_for + if coping_in_doubt { hours } else { -hours / 4.0 }).max(0.0);

        if self.doubted_for >= HOURS_TO_RELEARN {
            filter.adopt(&Parameters {
                values: filter.parameters().values,
                ..Parameters::usual(filter.loads)
            });
            *self = Self::default();
        } else if is_in_doubt || is_losing {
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
        filter.estimate[TRANSIENT] + USUAL_AIR_TO_FABRIC * (filter.estimate[FABRIC] - state[FABRIC])
    }

    /// A room that loses ground at full power has a dead or an undersized boiler. Control can do no
    /// better in either case, but a dead boiler must not be learned.
    fn follow_run(&mut self, filter: &Filter, hours: f64, running: Option<Direction>) {
        self.run = running.map(|direction| {
            let felt = sign(direction) * filter.estimate[SENSOR];
            let run = self.run.unwrap_or(Run {
                hours: 0.0,
                best: felt,
                is_losing: false,
            });
            let is_under_way =
                run.hours > SENSOR_DELAY + 0.5 * filter.estimate[LAG[direction]].exp();
            let best = if is_under_way {
                run.best.max(felt)
            } else {
                felt
            };
            Run {
                hours: run.hours + hours,
                best,
                is_losing: run.is_losing || felt < best - LOST_GROUND,
            }
        });
    }

    fn roll_back(&mut self, filter: &mut Filter) {
        if let Some(proven) = self.proven(filter).cloned() {
            filter.adopt(&proven);
            self.history = [proven].into();
        }
    }

    /// A filter can absorb a dead boiler into its constants, leaving no residual.
    fn has_lost_power(&self, filter: &Filter) -> bool {
        let Some(old) = self.history.front() else {
            return false;
        };
        let fall = |index: usize| old.entry(index).0 - filter.estimate[index];
        directions(filter.loads).any(|direction| {
            // A fall that the air's other constants share only corrects its heat capacity.
            let own = fall(POWER[direction]) - fall(AIR_TO_FABRIC).max(0.0);
            own > (JUMP_SIGMAS * old.entry(POWER[direction]).1).max(LEAST_JUMP)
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
