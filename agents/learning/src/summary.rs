//! What a room has learned: for the disk, and for its owner.

use std::{f64::consts::LN_2, time::Duration};

use hearth_config::{Delta, Direction, EachWay, Units};
use serde::{Deserialize, Serialize, de::IgnoredAny};

use super::{
    knowledge::Knowledge,
    model::{LAG, Loads, Physics, SIZE, STEADY_GAIN},
    observer::Observer,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored")]
pub struct Lesson {
    loads: Loads,
    pub(super) hours: u32,
    pub(super) knowledge: Knowledge,
}

/// A lesson that cannot be read must not take the owner's saved settings with it.
#[derive(Deserialize)]
#[serde(untagged)]
enum Stored {
    Lesson {
        loads: Loads,
        hours: u32,
        knowledge: Knowledge,
    },
    Damaged(IgnoredAny),
}

impl From<Stored> for Lesson {
    fn from(stored: Stored) -> Self {
        match stored {
            Stored::Lesson {
                loads,
                hours,
                knowledge,
            } => Self::new(loads, knowledge, hours.into()),
            // It fits no room, since each has some load.
            Stored::Damaged(_) => {
                Self::new(Loads::default(), Knowledge::usual(Loads::default()), 0.0)
            }
        }
    }
}

impl Lesson {
    pub(super) fn new(loads: Loads, knowledge: Knowledge, hours: f64) -> Self {
        Self {
            loads,
            hours: hours as u32,
            knowledge,
        }
    }

    pub(super) fn fits(&self, loads: Loads) -> bool {
        self.loads == loads && self.knowledge.is_plausible(loads)
    }
}

/// A room's character, in an owner's terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Learned {
    /// Of ordinary running, that it has learned from.
    pub hours: u32,
    /// If not, the room is on hysteresis.
    pub predictions_hold: bool,
    /// How far from the outdoor temperature the equipment could hold the room, running all the time.
    pub lift: EachWay<Option<Delta>>,
    /// How long the equipment takes to give about two thirds of its power.
    pub lag: EachWay<Option<Duration>>,
    /// How long the room takes, left alone, to go half way to the outdoor temperature.
    pub half_life: Duration,
}

impl Learned {
    pub(super) fn of(observer: &Observer) -> Self {
        let mut estimate = [0.0; SIZE];
        (STEADY_GAIN..SIZE).for_each(|place| {
            estimate[place] = observer.knowledge().values[place - STEADY_GAIN].into()
        });
        let physics = Physics::of(&estimate, observer.loads, 0.0);
        let has = |way: Direction| observer.loads[way].is_some();
        let hours =
            LN_2 * (1.0 + physics.air_to_fabric / physics.fabric_to_air) / physics.total_loss();
        Self {
            hours: observer.hours_learned as u32,
            predictions_hold: observer.trust.holds(),
            lift: EachWay::from_fn(|way| {
                Units::Celsius
                    .delta((physics.power[way].abs() / physics.total_loss()).round())
                    .filter(|_| has(way))
            }),
            lag: EachWay::from_fn(|way| {
                has(way).then(|| {
                    Duration::from_secs(60 * (60.0 * estimate[LAG[way]].exp()).round() as u64)
                })
            }),
            half_life: Duration::from_secs(3600 * hours.round() as u64),
        }
    }
}
