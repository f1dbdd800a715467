//! One extended Kalman filter over a room's temperatures, its gains and its constants.

use hearth_config::Direction;

use super::knowledge::{Knowledge, first_spread, reach, triangle};
use super::model::{
    AIR, BODY, Body, CONSTANTS, DAILY_GAIN, EMITTER, FABRIC, Forces, GUST, GUST_LIFE, Loads,
    Physics, SENSOR, SIZE, STEADY_GAIN, Vector, prior, usual_gain,
};

/// How far off a first guess at the room's state may be. No sensor sees the fabric.
const FIRST_SPREADS: [(usize, f64); 4] = [(AIR, 0.2), (SENSOR, 0.2), (FABRIC, 1.5), (GUST, 0.3)];
const FIRST_EMITTER_SPREAD: f64 = 0.3;
/// About what an open window takes, in K/h.
const SUDDEN_GUST: f64 = 5.0;

/// How sure one may be of what acts on the room.
#[derive(Debug, Clone, Copy)]
pub struct Conditions {
    pub knows_outdoors: bool,
    /// Whatever happens is then put down to a passing gust.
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
    pub fn new(loads: Loads, knowledge: &Knowledge, indoors: f64, outdoors: f64) -> Self {
        let mut filter = Self {
            loads,
            estimate: [0.0; SIZE],
            covariance: [[0.0; SIZE]; SIZE],
        };
        filter.adopt(knowledge);
        let physics = filter.physics(0.0);
        let share = physics.fabric_loss / (physics.fabric_to_air + physics.fabric_loss);
        let fabric = indoors + share * (outdoors - indoors);
        (
            filter.estimate[AIR],
            filter.estimate[SENSOR],
            filter.estimate[FABRIC],
        ) = (indoors, indoors, fabric);
        filter
    }

    pub fn knowledge(&self) -> Knowledge {
        Knowledge {
            values: std::array::from_fn(|place| self.estimate[STEADY_GAIN + place] as f32),
            covariances: triangle()
                .map(|(row, column)| self.covariance[row][column] as f32)
                .collect(),
        }
    }

    /// Replaces what it has learned. Its idea of the room's state went with the old, and loosens.
    pub fn adopt(&mut self, knowledge: &Knowledge) {
        self.covariance = [[0.0; SIZE]; SIZE];
        for (place, value) in (STEADY_GAIN..).zip(knowledge.values) {
            self.estimate[place] = value.into();
        }
        for ((row, column), &entry) in triangle().zip(&knowledge.covariances) {
            // A little more on the diagonal makes up for the rounding.
            let entry = f64::from(entry) * if row == column { 1.001 } else { 1.0 };
            (self.covariance[row][column], self.covariance[column][row]) = (entry, entry);
        }
        for (place, spread) in FIRST_SPREADS {
            self.covariance[place][place] = spread.powi(2);
        }
        for way in Direction::BOTH
            .into_iter()
            .filter(|&way| self.loads[way].is_some())
        {
            self.covariance[EMITTER[way]][EMITTER[way]] = FIRST_EMITTER_SPREAD.powi(2);
        }
        self.keep_in_bounds();
    }

    pub fn physics(&self, step: f64) -> Physics {
        Physics::of(&self.estimate, self.loads, step)
    }

    pub fn body(&self) -> Body {
        std::array::from_fn(|place| self.estimate[place])
    }

    pub fn is_sound(&self) -> bool {
        (0..SIZE)
            .all(|place| self.estimate[place].is_finite() && self.covariance[place][place] >= 0.0)
    }

    /// Moves on by one step. The gain in `forces` is the filter's own to fill in.
    // Inlined into a caller that is built for size, its loops would not be vectorised.
    #[inline(never)]
    pub fn predict(
        &mut self,
        physics: &Physics,
        forces: Forces,
        hour: f64,
        conditions: Conditions,
    ) {
        let forces = Forces {
            gain: self.estimate[GUST] + usual_gain(&self.estimate, hour),
            ..forces
        };
        let body = self.body();
        let slopes = physics.slopes(&body, &forces, hour);
        let fading = 1.0 - physics.step / GUST_LIFE;
        self.estimate[..BODY].copy_from_slice(&physics.next(&body, &forces));
        self.estimate[GUST] *= fading;

        // Only the body's rows and columns change, and the matrix stays symmetric.
        let mut rows = [[0.0; SIZE]; BODY];
        for (part, (row, slopes)) in rows.iter_mut().zip(&slopes).enumerate() {
            *row = self.covariance[part];
            for (slope, other) in slopes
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
            for (place, entry) in row.iter().enumerate().skip(part) {
                let entry = entry + slopes.get(place).map_or(0.0, |slopes| dot(row, slopes));
                (self.covariance[part][place], self.covariance[place][part]) = (entry, entry);
            }
        }
        self.covariance[GUST]
            .iter_mut()
            .for_each(|entry| *entry *= fading);
        self.covariance
            .iter_mut()
            .for_each(|row| row[GUST] *= fading);

        for place in 0..SIZE {
            let variance = &mut self.covariance[place][place];
            // What is never seen, such as the cooler in winter, grows no more doubtful than at first.
            if place < STEADY_GAIN || *variance < first_spread(place).powi(2) {
                *variance += physics.step * drift(place, conditions).powi(2);
            }
        }
    }

    /// How far a reading is from what was expected, and the variance of the expectation.
    pub fn surprise(&self, reading: f64) -> (f64, f64) {
        (
            reading - self.estimate[SENSOR],
            self.covariance[SENSOR][SENSOR],
        )
    }

    /// Something sudden has happened, which is to be put down to a gust.
    pub fn expect_gust(&mut self) {
        let variance = &mut self.covariance[GUST][GUST];
        *variance = variance.max(SUDDEN_GUST.powi(2));
    }

    /// Takes in a reading. Unless it `learns`, its knowledge stays exactly as it is.
    pub fn correct(&mut self, reading: f64, noise: f64, learns: bool) {
        let (error, variance) = self.surprise(reading);
        let links = self.covariance[SENSOR];
        let movable = if learns { SIZE } else { STEADY_GAIN };
        for place in 0..movable {
            let gain = links[place] / (variance + noise);
            self.estimate[place] += gain * error;
            for (other, link) in links.iter().enumerate().skip(place) {
                let entry = self.covariance[place][other] - gain * link;
                (self.covariance[place][other], self.covariance[other][place]) = (entry, entry);
            }
        }
        self.keep_in_bounds();
    }

    fn keep_in_bounds(&mut self) {
        let prior = prior(self.loads);
        for (place, value) in self.estimate.iter_mut().enumerate().skip(GUST) {
            *value = value.clamp(prior[place] - reach(place), prior[place] + reach(place));
        }
    }
}

/// How far an entry wanders unexplained, by the root of an hour. A gust comes and goes within
/// the hour, the steady gain follows the week, and the rest may move by a tenth in a fortnight.
fn drift(place: usize, conditions: Conditions) -> f64 {
    // Unseen weather shows up as gains, and as a fabric that cools.
    let weather = if conditions.knows_outdoors { 1.0 } else { 2.0 };
    match place {
        AIR => 0.02,
        FABRIC => 0.05 * weather,
        GUST if conditions.is_disturbed => SUDDEN_GUST,
        GUST => 0.3,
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
