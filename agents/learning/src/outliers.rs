//! Tells a disturbance, such as an open window, from the error of a model that is merely rough.

use hearth_config::{Direction, PerDirection};

/// A reading this many deviations off is an outlier.
pub const OUTLIER_SIGMAS: f64 = 4.0;
/// The weight of one reading in the running mean of the surprise.
const SURPRISE_WEIGHT: f64 = 0.005;
/// A pulse may show this many hours early or late, and for this many hours after it.
const PULSE_TIMING: f64 = 0.015;
const PULSE_MEMORY: f64 = 0.25;
/// Equipment may be many times as strong as is usual. Until it has run this many hours, nothing
/// within `AFTER_RUN` hours of a run is an outlier.
const TRIAL_HOURS: f64 = 3.0;
const AFTER_RUN: f64 = 1.0;

#[derive(Debug, Clone)]
pub struct Outliers {
    /// The mean squared error of late, over what the filter expected.
    usual_surprise: f64,
    /// The emitters' highest recent output, in K/h.
    recent_output: f64,
    trial_left: PerDirection<f64>,
    since_trial: f64,
}

impl Outliers {
    pub fn new(is_tried: PerDirection<bool>) -> Self {
        Self {
            usual_surprise: 1.0,
            recent_output: 0.0,
            trial_left: PerDirection::from_fn(|it| if is_tried[it] { 0.0 } else { TRIAL_HOURS }),
            since_trial: AFTER_RUN,
        }
    }

    /// `studied` is the direction that runs while the model learns.
    pub fn advance(&mut self, hours: f64, output: f64, studied: Option<Direction>) {
        self.recent_output = (self.recent_output * (1.0 - hours / PULSE_MEMORY)).max(output);
        self.since_trial += hours;
        if let Some(direction) = studied.filter(|&it| self.trial_left[it] > 0.0) {
            self.trial_left[direction] -= hours;
            self.since_trial = 0.0;
        }
    }

    pub fn is_equipment_untried(&self) -> bool {
        self.since_trial < AFTER_RUN
    }

    /// Whether a reading with this `error`, where this `variance` was expected, is an outlier.
    pub fn judge(&mut self, error: f64, variance: f64) -> bool {
        let surprise = error.powi(2) / variance;
        let limit = OUTLIER_SIGMAS.powi(2) * self.usual_surprise.max(1.0);
        self.usual_surprise += SURPRISE_WEIGHT * (surprise.min(limit) - self.usual_surprise);
        surprise > limit
            && error.abs() > PULSE_TIMING * self.recent_output
            && !self.is_equipment_untried()
    }
}
