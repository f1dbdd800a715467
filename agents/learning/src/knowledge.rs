//! What a room has learned, and the bounds on it.

use serde::{Deserialize, Serialize};

use super::model::{CONSTANTS, DAILY_GAIN, Loads, SENSOR_LAG, SIZE, STEADY_GAIN, prior};

/// How far a constant's logarithm may be from the usual at first, and at the very most.
const PRIOR_SPREAD: f64 = 0.6;
const WIDEST_SPREAD: f64 = 2.0;
/// No gain of a house is this large, in K/h.
const LARGEST_GAIN: f64 = 60.0;

const KNOWN: usize = SIZE - STEADY_GAIN;

/// The part of an estimate that outlasts the day: the usual gains and the constants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Knowledge {
    pub values: [f32; KNOWN],
    /// The lower triangle, by rows. Many constants are known only in combination, and without
    /// the covariances the filter would forget that.
    pub covariances: Vec<f32>,
}

pub fn triangle() -> impl Iterator<Item = (usize, usize)> {
    (STEADY_GAIN..SIZE).flat_map(|row| (STEADY_GAIN..=row).map(move |column| (row, column)))
}

impl Knowledge {
    pub fn usual(loads: Loads) -> Self {
        let prior = prior(loads);
        let covariance = |(row, column)| {
            if row == column {
                first_spread(row).powi(2) as f32
            } else {
                0.0
            }
        };
        Self {
            values: std::array::from_fn(|place| prior[STEADY_GAIN + place] as f32),
            covariances: triangle().map(covariance).collect(),
        }
    }

    /// Whether it could be a filter's. What comes from a file need not be.
    pub fn is_plausible(&self, loads: Loads) -> bool {
        let prior = prior(loads);
        let is_entry =
            |place: usize| (self.entry(place).0 - prior[place]).abs() <= reach(place) + 1e-3;
        let is_link = |((row, column), &entry): (_, &f32)| {
            f64::from(entry).abs() <= 1.01 * self.entry(row).1 * self.entry(column).1
        };
        self.covariances.len() == triangle().count()
            && (STEADY_GAIN..SIZE)
                .all(|place| is_entry(place) && self.entry(place).1 <= 2.0 * first_spread(place))
            && triangle().zip(&self.covariances).all(is_link)
    }

    /// An entry of the estimate, and its standard deviation.
    pub fn entry(&self, place: usize) -> (f64, f64) {
        let known = place - STEADY_GAIN;
        let variance = self
            .covariances
            .get(known * (known + 3) / 2)
            .copied()
            .unwrap_or_default();
        (self.values[known].into(), f64::from(variance).sqrt())
    }
}

/// How far from the usual an entry may ever be.
pub fn reach(place: usize) -> f64 {
    if place < CONSTANTS {
        LARGEST_GAIN
    } else {
        WIDEST_SPREAD
    }
}

pub fn first_spread(place: usize) -> f64 {
    match place {
        STEADY_GAIN => 0.5,
        DAILY_GAIN..CONSTANTS => 0.2,
        SENSOR_LAG => 0.3,
        _ => PRIOR_SPREAD,
    }
}
