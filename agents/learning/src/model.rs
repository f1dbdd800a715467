//! How a room behaves, as far as its heating needs to know.
//!
//! ```text
//! relay ─▶ emitter ─▶ air ─▶ sensor          times are in hours,
//!                     ▲ │ ╲                  temperatures in °C,
//!           gains ────┘ │  fabric            and heat in the K/h by
//!                       ▼  ▼                 which it warms the air
//!                     outdoors
//! ```

use std::f64::consts::TAU;

use hearth_config::{Direction, EachWay, Load};

/// An emitter's output is a share of its full power.
pub const EMITTER: EachWay<usize> = EachWay { heat: 0, cool: 1 };
pub const AIR: usize = 2;
pub const FABRIC: usize = 3;
pub const SENSOR: usize = 4;
/// The entries before this are the room's temperatures and emitters, which move by its physics.
pub const BODY: usize = 5;
/// Gains that fade within the hour: people, cooking, a break in the clouds.
pub const GUST: usize = 5;
pub const STEADY_GAIN: usize = 6;
/// A cosine and a sine for each of the day's first three harmonics.
pub const DAILY_GAIN: usize = 7;
pub const HARMONICS: usize = 3;
/// From here on, each entry is the logarithm of a constant, so none can turn negative.
pub const CONSTANTS: usize = 13;
pub const POWER: EachWay<usize> = EachWay { heat: 13, cool: 14 };
pub const LAG: EachWay<usize> = EachWay { heat: 15, cool: 16 };
pub const AIR_TO_FABRIC: usize = 17;
pub const AIR_LOSS: usize = 18;
pub const FABRIC_TO_AIR: usize = 19;
pub const FABRIC_LOSS: usize = 20;
pub const SENSOR_LAG: usize = 21;
pub const SIZE: usize = 22;

pub const GUST_LIFE: f64 = 1.0;

pub type Vector = [f64; SIZE];
pub type Body = [f64; BODY];
pub type Loads = EachWay<Option<Load>>;

/// What is usual for a kind of load, before anything is learned.
pub struct Usual {
    pub power: f64,
    pub lag: f64,
    /// How much warmer than the air the emitter is at full power.
    pub excess: f64,
}

pub fn usual(load: Option<Load>) -> Usual {
    let (power, minutes, excess) = match load {
        Some(Load::Electric) => (14.0, 6.0, 50.0),
        Some(Load::Underfloor) => (8.0, 180.0, 9.0),
        Some(Load::Furnace) => (12.0, 3.0, 30.0),
        Some(Load::Compressor) => (7.0, 3.0, 15.0),
        Some(Load::Radiator | Load::Boiler | Load::Accessory) | None => (12.0, 20.0, 40.0),
    };
    Usual {
        power,
        lag: minutes / 60.0,
        excess,
    }
}

/// A middling room, which left alone goes half way to the outdoor temperature in about a day.
pub fn prior(loads: Loads) -> Vector {
    let mut prior = [0.0; SIZE];
    for way in Direction::BOTH {
        let usual = usual(loads[way]);
        (prior[POWER[way]], prior[LAG[way]]) = (usual.power.ln(), usual.lag.ln());
    }
    for (place, value) in [
        (AIR_TO_FABRIC, 1.5),
        (AIR_LOSS, 0.1),
        (FABRIC_TO_AIR, 0.3),
        (FABRIC_LOSS, 0.025),
        (SENSOR_LAG, 0.05_f64),
    ] {
        prior[place] = value.ln();
    }
    prior[STEADY_GAIN] = 0.4;
    prior
}

pub fn sign(way: Direction) -> f64 {
    match way {
        Direction::Heat => 1.0,
        Direction::Cool => -1.0,
    }
}

/// The shapes that the daily gains are made of, at this hour.
pub fn daily_shapes(hour: f64) -> [f64; 2 * HARMONICS] {
    let (sin, cos) = (TAU * hour / 24.0).sin_cos();
    let (cos2, sin2) = (cos * cos - sin * sin, 2.0 * sin * cos);
    [
        cos,
        sin,
        cos2,
        sin2,
        cos2 * cos - sin2 * sin,
        sin2 * cos + cos2 * sin,
    ]
}

/// The gains that are expected at this hour on any day.
pub fn usual_gain(estimate: &Vector, hour: f64) -> f64 {
    let daily = daily_shapes(hour)
        .into_iter()
        .zip(&estimate[DAILY_GAIN..])
        .map(|(shape, size)| shape * size);
    estimate[STEADY_GAIN] + daily.sum::<f64>()
}

/// What acts on the room from outside, during one step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Forces {
    pub drive: EachWay<f64>,
    pub outdoors: f64,
    pub gain: f64,
}

/// The room's constants, ready for steps of one length.
#[derive(Debug, Clone, Copy)]
pub struct Physics {
    pub step: f64,
    /// Signed, and zero for a way that the room does not have.
    pub power: EachWay<f64>,
    /// The share of the way to its input that an emitter covers in one step.
    emitter_pull: EachWay<f64>,
    /// Warmer air takes less from a heater, and more from a cooler.
    feedback: EachWay<f64>,
    sensor_pull: f64,
    pub air_to_fabric: f64,
    pub air_loss: f64,
    pub fabric_to_air: f64,
    pub fabric_loss: f64,
}

impl Physics {
    pub fn of(estimate: &Vector, loads: Loads, step: f64) -> Self {
        let constant = |place: usize| estimate[place].exp();
        let pull = |lag: usize| 1.0 - (-step / constant(lag)).exp();
        let each = |value: &dyn Fn(Direction) -> f64| {
            let [heat, cool] = Direction::BOTH.map(|way| loads[way].map_or(0.0, |_| value(way)));
            EachWay { heat, cool }
        };
        Self {
            step,
            power: each(&|way| sign(way) * constant(POWER[way])),
            emitter_pull: each(&|way| pull(LAG[way])),
            feedback: each(&|way| sign(way) / usual(loads[way]).excess),
            sensor_pull: pull(SENSOR_LAG),
            air_to_fabric: constant(AIR_TO_FABRIC),
            air_loss: constant(AIR_LOSS),
            fabric_to_air: constant(FABRIC_TO_AIR),
            fabric_loss: constant(FABRIC_LOSS),
        }
    }

    /// The body one step later. This is linear in `body` and `forces` together.
    pub fn next(&self, body: &Body, forces: &Forces) -> Body {
        let (air, fabric) = (body[AIR], body[FABRIC]);
        let emitted: f64 = Direction::BOTH
            .iter()
            .map(|&way| self.power[way] * body[EMITTER[way]])
            .sum();
        let exchanged =
            self.air_to_fabric * (fabric - air) + self.air_loss * (forces.outdoors - air);
        let warming = self.step * (emitted + exchanged + forces.gain);
        let mut next = *body;
        for way in Direction::BOTH {
            let output = body[EMITTER[way]];
            next[EMITTER[way]] += self.emitter_pull[way] * (forces.drive[way] - output)
                - self.feedback[way] * warming;
        }
        next[AIR] += warming;
        next[FABRIC] += self.step
            * (self.fabric_to_air * (air - fabric) + self.fabric_loss * (forces.outdoors - fabric));
        next[SENSOR] += self.sensor_pull * (air - body[SENSOR]);
        next
    }

    /// How each entry of the estimate changes what [`Self::next`] adds to each part of the body.
    pub fn slopes(&self, body: &Body, forces: &Forces, hour: f64) -> [Vector; BODY] {
        let (air, fabric, step) = (body[AIR], body[FABRIC], self.step);
        // The slope of a lag's pull by the logarithm of the lag.
        let slackening = |pull: f64| (1.0 - pull) * (1.0 - pull).max(f64::MIN_POSITIVE).ln();
        let mut slopes = [[0.0; SIZE]; BODY];

        let warming = &mut slopes[AIR];
        for way in Direction::BOTH {
            warming[EMITTER[way]] = step * self.power[way];
            warming[POWER[way]] = step * self.power[way] * body[EMITTER[way]];
        }
        warming[AIR] = -step * (self.air_to_fabric + self.air_loss);
        warming[FABRIC] = step * self.air_to_fabric;
        (warming[GUST], warming[STEADY_GAIN]) = (step, step);
        warming[DAILY_GAIN..CONSTANTS]
            .copy_from_slice(&daily_shapes(hour).map(|shape| step * shape));
        warming[AIR_TO_FABRIC] = step * self.air_to_fabric * (fabric - air);
        warming[AIR_LOSS] = step * self.air_loss * (forces.outdoors - air);

        let warming = *warming;
        for way in Direction::BOTH {
            let (emitter, pull) = (EMITTER[way], self.emitter_pull[way]);
            slopes[emitter] = warming.map(|slope| -self.feedback[way] * slope);
            slopes[emitter][emitter] -= pull;
            slopes[emitter][LAG[way]] = slackening(pull) * (forces.drive[way] - body[emitter]);
        }

        slopes[FABRIC][AIR] = step * self.fabric_to_air;
        slopes[FABRIC][FABRIC] = -step * (self.fabric_to_air + self.fabric_loss);
        slopes[FABRIC][FABRIC_TO_AIR] = step * self.fabric_to_air * (air - fabric);
        slopes[FABRIC][FABRIC_LOSS] = step * self.fabric_loss * (forces.outdoors - fabric);

        (slopes[SENSOR][AIR], slopes[SENSOR][SENSOR]) = (self.sensor_pull, -self.sensor_pull);
        slopes[SENSOR][SENSOR_LAG] = slackening(self.sensor_pull) * (air - body[SENSOR]);
        slopes
    }

    /// The share of each kelvin between air and outdoors that must be made good each hour.
    pub fn total_loss(&self) -> f64 {
        self.air_loss
            + self.air_to_fabric * self.fabric_loss / (self.fabric_to_air + self.fabric_loss)
    }
}
