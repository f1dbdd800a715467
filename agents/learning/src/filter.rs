//! One extended Kalman filter over a room's temperatures, its gains and its constants.

use super::model::{
    AIR, CONSTANTS, DAILY_GAIN, EMITTER, FABRIC, Inputs, Loads, Physics, SENSOR, SIZE, STATES,
    STEADY_GAIN, State, TRANSIENT, TRANSIENT_LIFE, Vector, directions, prior, usual_gain,
};
use super::parameters::{Parameters, largest_offset, prior_sigma, triangle};

/// The standard deviations of the initial state. The fabric's is wide, as no sensor measures it.
const INITIAL_SIGMAS: [(usize, f64); 4] =
    [(AIR, 0.2), (SENSOR, 0.2), (FABRIC, 1.5), (TRANSIENT, 0.3)];
const INITIAL_EMITTER_SIGMA: f64 = 0.3;
/// About the heat loss of an open window, in K/h.
const SUDDEN_TRANSIENT: f64 = 5.0;

/// How far the inputs can be trusted during a step.
#[derive(Debug, Clone, Copy)]
pub struct Conditions {
    pub knows_outdoors: bool,
    /// Any error is then attributed to the transient gain.
    pub is_disturbed: bool,
    pub learns: bool,
}

#[derive(Debug, Clone)]
pub struct Filter {
    pub loads: Loads,
    pub estimate: Vector,
    covariance: [Vector; SIZE],
}

impl Filter {
    /// For a room at `indoors` whose past is unknown.
    pub fn new(loads: Loads, parameters: &Parameters, indoors: f64, outdoors: f64) -> Self {
        let mut filter = Self {
            loads,
            estimate: [0.0; SIZE],
            covariance: [[0.0; SIZE]; SIZE],
        };
        filter.adopt(parameters);
        let physics = filter.physics(0.0);
        let share = physics.fabric_loss / (physics.fabric_to_air + physics.fabric_loss);
        let fabric = indoors + share * (outdoors - indoors);
        (filter.estimate[AIR], filter.estimate[SENSOR]) = (indoors, indoors);
        filter.estimate[FABRIC] = fabric;
        filter
    }

    pub fn parameters(&self) -> Parameters {
        Parameters {
            values: std::array::from_fn(|index| self.estimate[STEADY_GAIN + index] as f32),
            covariances: triangle()
                .map(|(row, column)| self.covariance[row][column] as f32)
                .collect(),
        }
    }

    /// Replaces the parameters. The state was estimated with the old ones, so its variances reset.
    pub fn adopt(&mut self, parameters: &Parameters) {
        self.covariance = [[0.0; SIZE]; SIZE];
        for (index, value) in (STEADY_GAIN..).zip(parameters.values) {
            self.estimate[index] = value.into();
        }
        for ((row, column), &entry) in triangle().zip(&parameters.covariances) {
            // A little more on the diagonal keeps the matrix positive definite after `f32`
            // rounding.
            let entry = f64::from(entry) * if row == column { 1.001 } else { 1.0 };
            (self.covariance[row][column], self.covariance[column][row]) = (entry, entry);
        }
        for (index, sigma) in INITIAL_SIGMAS {
            self.covariance[index][index] = sigma.powi(2);
        }
        for direction in directions(self.loads) {
            self.covariance[EMITTER[direction]][EMITTER[direction]] = INITIAL_EMITTER_SIGMA.powi(2);
        }
        self.keep_in_bounds();
    }

    pub fn physics(&self, step: f64) -> Physics {
        Physics::of(&self.estimate, self.loads, step)
    }

    pub fn state(&self) -> State {
        std::array::from_fn(|index| self.estimate[index])
    }

    pub fn is_sound(&self) -> bool {
        (0..SIZE)
            .all(|index| self.estimate[index].is_finite() && self.covariance[index][index] >= 0.0)
    }

    /// The predict step. It ignores `inputs.gain`, and uses its own estimate of the gains.
    // Inlined into a caller that is built for size, its loops would not be vectorised.
    #[inline(never)]
    pub fn predict(
        &mut self,
        physics: &Physics,
        inputs: Inputs,
        hour: f64,
        conditions: Conditions,
    ) {
        let inputs = Inputs {
            gain: self.estimate[TRANSIENT] + usual_gain(&self.estimate, hour),
            ..inputs
        };
        let state = self.state();
        let jacobian = physics.jacobian(&state, &inputs, hour);
        let fading = 1.0 - physics.step / TRANSIENT_LIFE;
        self.estimate[..STATES].copy_from_slice(&physics.next(&state, &inputs));
        self.estimate[TRANSIENT] *= fading;

        // Only the state's rows and columns change, and the matrix stays symmetric.
        let mut rows = [[0.0; SIZE]; STATES];
        for (part, (row, jacobian)) in rows.iter_mut().zip(&jacobian).enumerate() {
            *row = self.covariance[part];
            for (slope, other) in jacobian
                .iter()
                .zip(&self.covariance)
                .filter(|(slope, _)| **slope != 0.0)
            {
                row.iter_mut()
                    .zip(other)
                    .for_each(|(entry, other)| *entry += slope * other);
            }
        }
        for (part, row) in rows.iter().enumerate() {
            for (index, entry) in row.iter().enumerate().skip(part) {
                let entry = entry
                    + jacobian
                        .get(index)
                        .map_or(0.0, |jacobian| dot(row, jacobian));
                (self.covariance[part][index], self.covariance[index][part]) = (entry, entry);
            }
        }
        for index in 0..SIZE {
            self.covariance[TRANSIENT][index] *= fading;
            self.covariance[index][TRANSIENT] *= fading;
        }

        for index in 0..SIZE {
            let variance = &mut self.covariance[index][index];
            // The variance of an unobserved parameter, as of cooling in winter, stops at its prior.
            if index < STEADY_GAIN || *variance < prior_sigma(index).powi(2) {
                *variance += physics.step * drift(index, conditions).powi(2);
            }
        }
    }

    /// The reading minus the predicted reading, and the variance of the prediction.
    pub fn innovation(&self, reading: f64) -> (f64, f64) {
        let error = reading - self.estimate[SENSOR];
        (error, self.covariance[SENSOR][SENSOR])
    }

    /// Widens the transient gain's variance, so that it absorbs a sudden change.
    pub fn expect_transient(&mut self) {
        let variance = &mut self.covariance[TRANSIENT][TRANSIENT];
        *variance = variance.max(SUDDEN_TRANSIENT.powi(2));
    }

    /// The update step. Unless `learns`, only the state and the transient gain change.
    pub fn correct(&mut self, reading: f64, noise: f64, learns: bool) {
        let (error, variance) = self.innovation(reading);
        let covariances = self.covariance[SENSOR];
        let movable = if learns { SIZE } else { STEADY_GAIN };
        for index in 0..movable {
            let gain = covariances[index] / (variance + noise);
            self.estimate[index] += gain * error;
            for (other, covariance) in covariances.iter().enumerate().skip(index) {
                let entry = self.covariance[index][other] - gain * covariance;
                (self.covariance[index][other], self.covariance[other][index]) = (entry, entry);
            }
        }
        self.keep_in_bounds();
    }

    fn keep_in_bounds(&mut self) {
        let prior = prior(self.loads);
        for (index, value) in self.estimate.iter_mut().enumerate().skip(TRANSIENT) {
            *value = value.clamp(
                prior[index] - largest_offset(index),
                prior[index] + largest_offset(index),
            );
        }
    }
}

/// An entry's process noise, per square root of an hour. The transient gain changes within the
/// hour, the steady gain within the week, and the rest by about a tenth in a fortnight.
fn drift(index: usize, conditions: Conditions) -> f64 {
    // With no outdoor sensor, the weather shows up as gains and as a fabric that cools.
    let weather = if conditions.knows_outdoors { 1.0 } else { 2.0 };
    match index {
        AIR => 0.02,
        FABRIC => 0.05 * weather,
        TRANSIENT if conditions.is_disturbed => SUDDEN_TRANSIENT,
        TRANSIENT => 0.3,
        _ if !conditions.learns => 0.0,
        STEADY_GAIN => 0.02 * weather,
        DAILY_GAIN..CONSTANTS => 0.005,
        CONSTANTS.. => 0.005,
        _ => 0.0,
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
