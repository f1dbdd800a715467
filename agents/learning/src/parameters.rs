//! A room's learned parameters, and the bounds on them.

use serde::{Deserialize, Serialize};

use super::model::{CONSTANTS, DAILY_GAIN, Loads, SENSOR_LAG, SIZE, STEADY_GAIN, prior};

/// A constant's logarithm: its prior standard deviation, and its largest offset from the prior.
const PRIOR_SIGMA: f64 = 0.6;
const LARGEST_LOG_OFFSET: f64 = 2.0;
/// No gain of a house is this large, in K/h.
const LARGEST_GAIN: f64 = 60.0;

const PARAMETERS: usize = SIZE - STEADY_GAIN;

/// The slowly changing part of an estimate: the steady and daily gains, and the constants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameters {
    pub values: [f32; PARAMETERS],
    /// The lower triangle, by rows. Many constants are known only in combination, and without
    /// the covariances the filter would forget that.
    pub covariances: Vec<f32>,
}

pub fn triangle() -> impl Iterator<Item = (usize, usize)> {
    (STEADY_GAIN..SIZE).flat_map(|row| (STEADY_GAIN..=row).map(move |column| (row, column)))
}

impl Parameters {
    pub fn usual(loads: Loads) -> Self {
        let prior = prior(loads);
        let covariance = |(row, column)| {
            if row == column {
                prior_sigma(row).powi(2) as f32
            } else {
                0.0
            }
        };
        Self {
            values: std::array::from_fn(|index| prior[STEADY_GAIN + index] as f32),
            covariances: triangle().map(covariance).collect(),
        }
    }

    /// Whether a filter could have produced these values. A damaged file can hold anything.
    pub fn is_plausible(&self, loads: Loads) -> bool {
        let prior = prior(loads);
        let is_entry = |index: usize| {
            (self.entry(index).0 - prior[index]).abs() <= largest_offset(index) + 1e-3
        };
        let is_covariance = |((row, column), &entry): (_, &f32)| {
            f64::from(entry).abs() <= 1.01 * self.entry(row).1 * self.entry(column).1
        };
        self.covariances.len() == triangle().count()
            && (STEADY_GAIN..SIZE)
                .all(|index| is_entry(index) && self.entry(index).1 <= 2.0 * prior_sigma(index))
            && triangle().zip(&self.covariances).all(is_covariance)
    }

    /// An entry of the estimate, and its standard deviation.
    pub fn entry(&self, index: usize) -> (f64, f64) {
        let known = index - STEADY_GAIN;
        let diagonal = self.covariances.get(known * (known + 3) / 2);
        let variance = diagonal.copied().unwrap_or_default();
        (self.values[known].into(), f64::from(variance).sqrt())
    }
}

/// How far from its prior an entry may ever be.
pub fn largest_offset(index: usize) -> f64 {
    if index < CONSTANTS {
        LARGEST_GAIN
    } else {
        LARGEST_LOG_OFFSET
    }
}

pub fn prior_sigma(index: usize) -> f64 {
    match index {
        STEADY_GAIN => 0.5,
        DAILY_GAIN..CONSTANTS => 0.2,
        SENSOR_LAG => 0.3,
        _ => PRIOR_SIGMA,
    }
}
