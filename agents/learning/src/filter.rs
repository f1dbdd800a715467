//! One extended Kalman filter over a room's temperatures, its gains and its constants.

use hearth_config::Direction;

use super::{
    model::{
        AIR, CONSTANTS, Clock, DAILY_GAIN, EMITTER, FABRIC, FORECAST_SHARE, Inputs, Loads, Physics,
        SENSOR, SIZE, STATES, STEADY_GAIN, Sky, State, TRANSIENT, TRANSIENT_LIFE, Vector,
        directions, gains, prior,
    },
    parameters::{Parameters, largest_offset, prior_sigma, prior_slopes, triangle},
    solver::{add_scaled, dot},
};

/// The standard deviations of the initial state. The fabric's is wide, as no sensor measures it.
const INITIAL_SIGMAS: [(usize, f64); 4] =
    [(AIR, 0.2), (SENSOR, 0.2), (FABRIC, 1.5), (TRANSIENT, 0.3)];
const INITIAL_EMITTER_SIGMA: f64 = 0.3;
/// About the heat loss of an open window, in K/h.
const SUDDEN_TRANSIENT: f64 = 5.0;

/// Process noise, for each square root of an hour. The transient gain changes within the hour, the
/// steady gain within the week, and the rest by about a tenth in a fortnight.
const AIR_DRIFT: f64 = 0.02;
const FABRIC_DRIFT: f64 = 0.04;
const TRANSIENT_DRIFT: f64 = 0.22;
const STEADY_DRIFT: f64 = 0.02;
const DAILY_DRIFT: f64 = 0.005;
const CONSTANT_DRIFT: f64 = 0.005;
const FORECAST_DRIFT: f64 = 0.02;
/// The hours of running in which a constant that no reading shows returns to its prior.
const REGULARISING_HOURS: f64 = 4.0;

/// The time and the sun during a step, and how far its inputs can be trusted.
#[derive(Debug, Clone, Copy)]
pub struct Conditions {
    pub clock: Clock,
    pub sky: Sky,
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
    prior: Vector,
}

impl Filter {
    /// For a room at `indoors` whose past is unknown.
    pub fn new(loads: Loads, parameters: &Parameters, indoors: f64, outdoors: f64) -> Self {
        let mut filter = Self {
            loads,
            estimate: [0.0; SIZE],
            covariance: [[0.0; SIZE]; SIZE],
            prior: prior(loads),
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

    /// The outdoor temperature as the room feels it, from a reading or a guess.
    pub fn outdoors(&self, guess: f64, sky: Sky) -> f64 {
        guess + self.estimate[FORECAST_SHARE] * sky.guess_error
    }

    pub fn state(&self) -> State {
        std::array::from_fn(|index| self.estimate[index])
    }

    pub fn is_sound(&self) -> bool {
        (0..SIZE)
            .all(|index| self.estimate[index].is_finite() && self.covariance[index][index] >= 0.0)
    }

    /// The predict step. It ignores the gains in `inputs`, and uses its own estimates of them.
    // Inlined into a caller that is built for size, its loops would not be vectorised.
    #[inline(never)]
    pub fn predict(&mut self, physics: &Physics, inputs: Inputs, conditions: Conditions) {
        let (air_gain, fabric_gain) = gains(&self.estimate, conditions.clock, conditions.sky.sun);
        let inputs = Inputs {
            air_gain: air_gain + self.estimate[TRANSIENT],
            fabric_gain,
            ..inputs
        };
        let state = self.state();
        let jacobian = physics.jacobian(&state, &inputs, conditions.clock, conditions.sky);
        let fading = 1.0 - physics.step / TRANSIENT_LIFE;
        self.estimate[..STATES].copy_from_slice(&physics.next(&state, &inputs));
        self.estimate[TRANSIENT] *= fading;

        // Only the state's rows and columns change, and the matrix stays symmetric.
        let mut rows: [Vector; STATES] = std::array::from_fn(|part| self.covariance[part]);
        for (row, jacobian) in rows.iter_mut().zip(&jacobian) {
            let mut sum = *row;
            for (&slope, other) in jacobian.iter().zip(&self.covariance) {
                if slope != 0.0 {
                    add_scaled(&mut sum, slope, other);
                }
            }
            *row = sum;
        }
        for (part, row) in rows.iter().enumerate() {
            self.covariance[part] = *row;
            for (other, &entry) in self.covariance.iter_mut().zip(row).skip(STATES) {
                other[part] = entry;
            }
            for (other, jacobian) in jacobian.iter().enumerate().take(part + 1) {
                let entry = row[other] + dot(row, jacobian);
                (self.covariance[part][other], self.covariance[other][part]) = (entry, entry);
            }
        }
        for index in 0..SIZE {
            self.covariance[TRANSIENT][index] *= fading;
            self.covariance[index][TRANSIENT] *= fading;
        }

        for (index, drift) in drifts(conditions).into_iter().enumerate() {
            let variance = &mut self.covariance[index][index];
            // The variance of an unobserved parameter, as of cooling in winter, stops at its prior.
            if index < STEADY_GAIN || *variance < prior_sigma(index).powi(2) {
                *variance += physics.step * drift.powi(2);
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
    #[inline(never)]
    pub fn correct(&mut self, reading: f64, noise: f64, learns: bool) {
        let (error, variance) = self.innovation(reading);
        let sigma = (variance + noise).sqrt();
        let effects = self.covariance[SENSOR].map(|it| it * sigma.recip());
        let movable = if learns { SIZE } else { STEADY_GAIN };
        add_scaled(&mut self.estimate[..movable], error / sigma, &effects);
        for (index, row) in self.covariance.iter_mut().enumerate() {
            match index < movable {
                true => add_scaled(row, -effects[index], &effects),
                false => add_scaled(&mut row[..STEADY_GAIN], -effects[index], &effects),
            }
        }
        self.keep_in_bounds();
    }

    /// Draws the constants towards what is usual, for these `hours` of running, as far as the
    /// readings leave them open. Many combinations fit alike, such as a slow heater with a quick
    /// sensor and the reverse, and the model's own error would push them ever further.
    pub fn regularise(&mut self, direction: Direction, hours: f64) {
        let offsets = std::array::from_fn(|index| self.estimate[index] - self.prior[index]);
        let slopes = prior_slopes(&offsets, direction);
        for index in CONSTANTS {
            let factor = -slopes[index] * hours / REGULARISING_HOURS;
            add_scaled(&mut self.estimate, factor, &self.covariance[index]);
        }
    }

    fn keep_in_bounds(&mut self) {
        for index in TRANSIENT..SIZE {
            let (prior, offset) = (self.prior[index], largest_offset(index));
            self.estimate[index] = self.estimate[index].clamp(prior - offset, prior + offset);
        }
    }
}

/// Each entry's process noise.
fn drifts(conditions: Conditions) -> Vector {
    // With no outdoor sensor, the weather shows up as gains and as a fabric that cools.
    let weather = if conditions.knows_outdoors { 1.0 } else { 2.0 };
    let mut drifts = [0.0; SIZE];
    (drifts[AIR], drifts[FABRIC]) = (AIR_DRIFT, FABRIC_DRIFT * weather);
    drifts[TRANSIENT] = match conditions.is_disturbed {
        true => SUDDEN_TRANSIENT,
        false => TRANSIENT_DRIFT,
    };
    if conditions.learns {
        drifts[STEADY_GAIN] = STEADY_DRIFT * weather;
        drifts[DAILY_GAIN..CONSTANTS.start].fill(DAILY_DRIFT);
        drifts[CONSTANTS].fill(CONSTANT_DRIFT);
        drifts[CONSTANTS.end..].fill(FORECAST_DRIFT);
    }
    drifts
}
