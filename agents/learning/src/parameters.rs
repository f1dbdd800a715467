//! A room's learned parameters, and the bounds on them.

use hearth_config::Direction;
use serde::{Deserialize, Serialize};

use super::model::{
    AIR_LOSS, AIR_TO_FABRIC, CONSTANTS, DAILY_GAIN, FORECAST_SHARE, LAG, Loads, POWER, SENSOR_LAG,
    SIZE, STEADY_GAIN, SUN_TO_AIR, SUN_TO_FABRIC, USUAL_AIR_TO_FABRIC, Vector, prior,
};

/// Prior standard deviations: of gains, and of the logarithms of constants.
const STEADY_SIGMA: f64 = 0.5;
const DAILY_SIGMA: f64 = 0.2;
const SUN_TO_AIR_SIGMA: f64 = 1.0;
const SUN_TO_FABRIC_SIGMA: f64 = 0.5;
const FORECAST_SHARE_SIGMA: f64 = 0.4;
const CONSTANT_SIGMA: f64 = 0.6;
const LAG_SIGMA: f64 = 0.6;
const SENSOR_LAG_SIGMA: f64 = 0.3;
/// A bare room has little to warm, so its power and its air's exchanges are all large together.
const CAPACITY_SIGMA: f64 = 0.6;
/// A constant's logarithm stays this near its prior. The air of a quicker room would move too far
/// in one of the model's steps.
const LARGEST_LOG_OFFSET: f64 = 3.0;
/// No gain of a house is this large, in K/h.
const LARGEST_GAIN: f64 = 60.0;

const PARAMETERS: usize = SIZE - STEADY_GAIN;

/// The slowly changing part of an estimate: the gains that recur, and the constants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored")]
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
        Self {
            values: std::array::from_fn(|index| prior[STEADY_GAIN + index] as f32),
            covariances: (triangle().map(|(row, column)| prior_covariance(row, column) as f32))
                .collect(),
        }
    }

    /// Whether a filter could have produced these values. A damaged file can hold anything.
    pub fn is_plausible(&self, loads: Loads) -> bool {
        let prior = prior(loads);
        let is_entry = |index: usize| {
            let (value, sigma) = self.entry(index);
            let widest = match CONSTANTS.contains(&index) {
                true => 2.0 * prior_covariance(index, index).sqrt(),
                false => LARGEST_GAIN,
            };
            (value - prior[index]).abs() <= largest_offset(index) + 1e-3 && sigma <= widest
        };
        let is_covariance = |((row, column), &entry): (_, &f32)| {
            f64::from(entry).abs() <= 1.01 * self.entry(row).1 * self.entry(column).1
        };
        self.covariances.len() == triangle().count()
            && (STEADY_GAIN..SIZE).all(is_entry)
            && triangle().zip(&self.covariances).all(is_covariance)
    }

    /// An entry of the estimate, and its standard deviation.
    pub fn entry(&self, index: usize) -> (f64, f64) {
        let variance = covariance(&self.covariances, index, index).unwrap_or_default();
        (self.values[index - STEADY_GAIN].into(), variance.sqrt())
    }
}

fn covariance(triangle: &[f32], a: usize, b: usize) -> Option<f64> {
    let (row, column) = (a.max(b) - STEADY_GAIN, a.min(b) - STEADY_GAIN);
    Some((*triangle.get(row * (row + 1) / 2 + column)?).into())
}

#[derive(Deserialize)]
struct Stored {
    values: Vec<f32>,
    covariances: Vec<f32>,
}

impl TryFrom<Stored> for Parameters {
    type Error = &'static str;

    fn try_from(stored: Stored) -> Result<Self, Self::Error> {
        let parameters = match stored.values.as_slice().try_into() {
            Ok(values) => Some(Self {
                values,
                covariances: stored.covariances,
            }),
            Err(_) => stored.upgrade(),
        };
        parameters.ok_or("the wrong number of parameters")
    }
}

impl Stored {
    /// Reads the first release's form. It lacks the forecast's entries, and has gains in the room's own K/h.
    fn upgrade(&self) -> Option<Parameters> {
        let old: [f32; SUN_TO_AIR - STEADY_GAIN] = self.values.as_slice().try_into().ok()?;
        let quickness = f64::from(old[AIR_TO_FABRIC - STEADY_GAIN]).exp() / USUAL_AIR_TO_FABRIC;
        let prior = prior(Loads::default());
        let is_gain = |index| index < CONSTANTS.start;
        let value = |index: usize| {
            let value = (old.get(index - STEADY_GAIN)).map_or(prior[index], |&it| it.into());
            value / if is_gain(index) { quickness } else { 1.0 }
        };
        // How each new entry depends on the old ones.
        let slopes = |index: usize| match is_gain(index) {
            true => [(index, 1.0 / quickness), (AIR_TO_FABRIC, -value(index))],
            false => [(index, 1.0), (index, 0.0)],
        };
        let entry = |(row, column)| {
            if row >= SUN_TO_AIR {
                return Some(prior_covariance(row, column) as f32);
            }
            let terms = slopes(row).into_iter().flat_map(|(a, by_a)| {
                slopes(column)
                    .map(|(b, by_b)| Some(by_a * by_b * covariance(&self.covariances, a, b)?))
            });
            Some(terms.sum::<Option<f64>>()? as f32)
        };
        Some(Parameters {
            values: std::array::from_fn(|index| value(STEADY_GAIN + index) as f32),
            covariances: triangle().map(entry).collect::<Option<_>>()?,
        })
    }
}

/// How far from its prior an entry may ever be.
pub fn largest_offset(index: usize) -> f64 {
    if CONSTANTS.contains(&index) {
        LARGEST_LOG_OFFSET
    } else if index == FORECAST_SHARE {
        0.6
    } else {
        LARGEST_GAIN
    }
}

const CAPACITY: [usize; 4] = [POWER.heat, POWER.cool, AIR_TO_FABRIC, AIR_LOSS];

/// How unlikely the prior finds the constants that show while `direction` runs: the slope of its
/// negative logarithm by each, for these offsets from it.
pub fn prior_slopes(offsets: &Vector, direction: Direction) -> Vector {
    let idle = direction.opposite();
    let shows = |index: &usize| *index != POWER[idle] && *index != LAG[idle];
    let sum: f64 = CAPACITY
        .into_iter()
        .filter(shows)
        .map(|it| offsets[it])
        .sum();
    let capacity = sum / (3.0 + (CONSTANT_SIGMA / CAPACITY_SIGMA).powi(2));
    let mut slopes = [0.0; SIZE];
    for index in CONSTANTS.filter(shows) {
        let shared = if CAPACITY.contains(&index) {
            capacity
        } else {
            0.0
        };
        slopes[index] = (offsets[index] - shared) / prior_sigma(index).powi(2);
    }
    slopes
}

fn prior_covariance(row: usize, column: usize) -> f64 {
    let shared = CAPACITY.contains(&row) && CAPACITY.contains(&column);
    f64::from(u8::from(row == column)) * prior_sigma(row).powi(2)
        + f64::from(u8::from(shared)) * CAPACITY_SIGMA.powi(2)
}

/// The part of an entry's prior standard deviation that it shares with no other.
pub fn prior_sigma(index: usize) -> f64 {
    match index {
        STEADY_GAIN => STEADY_SIGMA,
        SENSOR_LAG => SENSOR_LAG_SIGMA,
        SUN_TO_FABRIC => SUN_TO_FABRIC_SIGMA,
        FORECAST_SHARE => FORECAST_SHARE_SIGMA,
        SUN_TO_AIR.. => SUN_TO_AIR_SIGMA,
        _ if (DAILY_GAIN..CONSTANTS.start).contains(&index) => DAILY_SIGMA,
        _ if index == LAG.heat || index == LAG.cool => LAG_SIGMA,
        _ => CONSTANT_SIGMA,
    }
}

#[cfg(test)]
mod tests {
    use hearth_config::Load;

    use super::*;

    #[test]
    fn the_first_releases_gains_warm_the_room_as_they_did() {
        let loads = Loads {
            heat: Some(Load::Electric),
            cool: None,
        };
        let mut values = Parameters::usual(loads).values[..SUN_TO_AIR - STEADY_GAIN].to_vec();
        values[0] = 0.9;
        values[AIR_TO_FABRIC - STEADY_GAIN] = (3.0 * USUAL_AIR_TO_FABRIC).ln() as f32;
        let old = triangle().filter(|&(row, _)| row < SUN_TO_AIR);
        let covariances = old.map(|(row, column)| 0.04 * f32::from(u8::from(row == column)));
        let covariances = covariances.collect();
        let new = Parameters::try_from(Stored {
            values: values.clone(),
            covariances,
        })
        .unwrap();

        assert!(new.is_plausible(loads));
        let (gain, sigma) = new.entry(STEADY_GAIN);
        assert!((gain - 0.3).abs() < 1e-6);
        assert!((sigma - f64::hypot(0.2 / 3.0, 0.2 * 0.3)).abs() < 1e-6);
        assert_eq!(new.values[7..16], values[7..]);
        assert_eq!(new.entry(SUN_TO_AIR), (0.0, SUN_TO_AIR_SIGMA));
    }
}
