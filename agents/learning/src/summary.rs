//! What a room has learned: for the disk, and for its owner.

use std::{f64::consts::LN_2, time::Duration};

use hearth_config::{Delta, Direction, PerDirection, Units};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    model::{LAG, Loads, POWER, Physics, SIZE, STEADY_GAIN},
    observer::Observer,
    parameters::{Parameters, prior_sigma},
};

/// A room's losses and its fabric show only over hours.
const LEAST_HOURS: f64 = 12.0;
/// The share of its starting deviation to which the equipment's power must have been narrowed.
const NARROWED: f64 = 0.75;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct SavedModel {
    loads: Loads,
    pub(super) hours: u32,
    #[serde(rename = "knowledge")]
    pub(super) parameters: Parameters,
}

/// Accepts anything, so that a damaged model cannot make the whole state file unreadable.
#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    SavedModel {
        loads: Loads,
        hours: u32,
        #[serde(rename = "knowledge")]
        parameters: Parameters,
    },
    Damaged(IgnoredAny),
}

impl From<Stored> for SavedModel {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::SavedModel {
                loads,
                hours,
                parameters,
            } => Self::new(loads, parameters, hours.into()),
            // A model with no loads fits no room, so it is never used.
            Stored::Damaged(_) => {
                Self::new(Loads::default(), Parameters::usual(Loads::default()), 0.0)
            }
        }
    }
}

impl SavedModel {
    pub(super) fn new(loads: Loads, parameters: Parameters, hours: f64) -> Self {
        Self {
            loads,
            hours: hours as u32,
            parameters,
        }
    }

    pub(super) fn fits(&self, loads: Loads) -> bool {
        self.loads == loads && self.parameters.is_plausible(loads)
    }
}

/// What has been learned about a room, in an owner's terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Learned {
    /// The hours of undisturbed running that the model has learned from.
    pub hours: u32,
    /// If not, the room is on hysteresis.
    pub predictions_hold: bool,
    /// How far from the outdoor temperature the equipment could hold the room, running all the time.
    pub lift: PerDirection<Option<Delta>>,
    /// How long the equipment takes to give about two thirds of its power.
    pub lag: PerDirection<Option<Duration>>,
    /// How long the room takes, left alone, to go half way to the outdoor temperature.
    pub half_life: Duration,
}

/// Only runs of the equipment narrow the estimate of its power, so idle hours alone do not count.
/// Both measures are saved with the model, so a restart changes nothing.
pub(super) fn has_learned(parameters: &Parameters, hours: f64, direction: Direction) -> bool {
    let (_, sigma) = parameters.entry(POWER[direction]);
    hours >= LEAST_HOURS && sigma <= NARROWED * prior_sigma(POWER[direction])
}

impl Learned {
    pub(super) fn of(observer: &Observer) -> Self {
        let mut estimate = [0.0; SIZE];
        (STEADY_GAIN..SIZE).for_each(|index| {
            estimate[index] = observer.parameters().values[index - STEADY_GAIN].into()
        });
        let physics = Physics::of(&estimate, observer.loads, 0.0);
        let has = |direction: Direction| observer.loads[direction].is_some();
        let hours =
            LN_2 * (1.0 + physics.air_to_fabric / physics.fabric_to_air) / physics.total_loss();
        Self {
            hours: observer.hours_learned as u32,
            predictions_hold: observer.trust.holds(),
            lift: PerDirection::from_fn(|direction| {
                Units::Celsius
                    .delta((physics.power[direction].abs() / physics.total_loss()).round())
                    .filter(|_| has(direction))
            }),
            lag: PerDirection::from_fn(|direction| {
                has(direction).then(|| {
                    Duration::from_secs(60 * (60.0 * estimate[LAG[direction]].exp()).round() as u64)
                })
            }),
            half_life: Duration::from_secs(3600 * hours.round() as u64),
        }
    }
}
