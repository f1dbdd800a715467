//! The thermal model of a room. The constants below are indices into the filter's estimate.
//!
//! ```text
//! relay ─▶ emitter ─▶ air ─▶ sensor          times are in hours,
//!                     ▲ │ ╲                  temperatures in °C,
//!           gains ────┘ │  fabric            and heat in the K/h by
//!                       ▼  ▼                 which it warms the air
//!                     outdoors
//! ```
//!
//! A gain is given as what it would do to an average room. In a room with less to warm it does
//! more, in the same proportion as the fabric's heat does.

use std::{f64::consts::TAU, ops::Range};

use hearth_config::{Direction, Load, PerDirection};

use super::solver::dot;

/// An emitter's output is a share of its full power.
pub const EMITTER: PerDirection<usize> = PerDirection { heat: 0, cool: 1 };
pub const AIR: usize = 2;
pub const FABRIC: usize = 3;
pub const SENSOR: usize = 4;
/// The entries before this are the state: the emitters and temperatures that the physics moves.
pub const STATES: usize = 5;
/// Gains that fade within the hour: people, cooking, a break in the clouds.
pub const TRANSIENT: usize = 5;
pub const STEADY_GAIN: usize = 6;
/// A cosine and a sine for each of the day's first three harmonics.
pub const DAILY_GAIN: usize = 7;
pub const HARMONICS: usize = 3;
/// Each of these entries is the logarithm of a constant, so none can turn negative.
pub const CONSTANTS: Range<usize> = 13..22;
pub const POWER: PerDirection<usize> = PerDirection { heat: 13, cool: 14 };
pub const LAG: PerDirection<usize> = PerDirection { heat: 15, cool: 16 };
pub const AIR_TO_FABRIC: usize = 17;
pub const AIR_LOSS: usize = 18;
pub const FABRIC_TO_AIR: usize = 19;
pub const FABRIC_LOSS: usize = 20;
pub const SENSOR_LAG: usize = 21;
/// What more sun than usual gives the air. A cosine and a sine of the day follow it, as they say
/// which way the windows face.
pub const SUN_TO_AIR: usize = 22;
pub const SUN_TO_FABRIC: usize = 25;
/// With no outdoor sensor, the share of [`Sky::guess_error`] that the room turns out to feel.
pub const FORECAST_SHARE: usize = 26;
pub const SIZE: usize = 27;

pub const TRANSIENT_LIFE: f64 = 1.0;
pub const USUAL_AIR_TO_FABRIC: f64 = 1.5;
const USUAL_FABRIC_TO_AIR: f64 = 0.3;

pub type Vector = [f64; SIZE];
pub type State = [f64; STATES];
pub type Loads = PerDirection<Option<Load>>;

/// Typical values for a kind of load, before anything is learned.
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

/// An average room, which unheated goes half way to the outdoor temperature in about a day.
pub fn prior(loads: Loads) -> Vector {
    let mut prior = [0.0; SIZE];
    for direction in Direction::BOTH {
        let usual = usual(loads[direction]);
        (prior[POWER[direction]], prior[LAG[direction]]) = (usual.power.ln(), usual.lag.ln());
    }
    for (index, value) in [
        (AIR_TO_FABRIC, USUAL_AIR_TO_FABRIC),
        (AIR_LOSS, 0.1),
        (FABRIC_TO_AIR, USUAL_FABRIC_TO_AIR),
        (FABRIC_LOSS, 0.025),
        (SENSOR_LAG, 0.05_f64),
    ] {
        prior[index] = value.ln();
    }
    (prior[STEADY_GAIN], prior[FORECAST_SHARE]) = (0.4, 0.6);
    prior
}

/// The directions for which the room has equipment.
pub fn directions(loads: Loads) -> impl Iterator<Item = Direction> {
    (Direction::BOTH.into_iter()).filter(move |&it| loads[it].is_some())
}

pub fn sign(direction: Direction) -> f64 {
    match direction {
        Direction::Heat => 1.0,
        Direction::Cool => -1.0,
    }
}

/// A time of day, as the cosine and sine of its angle on a 24-hour dial.
#[derive(Debug, Clone, Copy)]
pub struct Clock(f64, f64);

impl Clock {
    pub fn at(hour: f64) -> Self {
        let (sin, cos) = (TAU * hour / 24.0).sin_cos();
        Self(cos, sin)
    }

    pub fn after(self, Self(cos, sin): Self) -> Self {
        Self(self.0 * cos - self.1 * sin, self.1 * cos + self.0 * sin)
    }

    /// The Fourier basis of the daily gains.
    fn harmonics(self) -> [f64; 2 * HARMONICS] {
        let (second, third) = (self.after(self), self.after(self).after(self));
        [self.0, self.1, second.0, second.1, third.0, third.1]
    }
}

/// The expected gains of the air and of the fabric, with this much more `sun` than usual.
pub fn gains(estimate: &Vector, clock: Clock, sun: f64) -> (f64, f64) {
    let daily = dot(&clock.harmonics(), &estimate[DAILY_GAIN..]);
    let sunshine = sun * dot(&[1.0, clock.0, clock.1], &estimate[SUN_TO_AIR..]);
    (
        estimate[STEADY_GAIN] + daily + sunshine,
        sun * estimate[SUN_TO_FABRIC],
    )
}

/// What a forecast says of the present. The filter learns how far to believe it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sky {
    /// Beyond the usual.
    pub sun: f64,
    /// How much warmer than the guess it is outdoors. Zero while a sensor measures that.
    pub guess_error: f64,
}

/// What acts on the room from outside, during one step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Inputs {
    pub drive: PerDirection<f64>,
    pub outdoors: f64,
    pub air_gain: f64,
    pub fabric_gain: f64,
}

/// The room's constants, ready for steps of one length.
#[derive(Debug, Clone, Copy)]
pub struct Physics {
    pub step: f64,
    /// Signed, and zero for a direction that the room has no equipment for.
    pub power: PerDirection<f64>,
    /// The smoothing factor of an emitter's lag: the share of its error that one step removes.
    emitter_alpha: PerDirection<f64>,
    /// Warmer air takes less from a heater, and more from a cooler.
    feedback: PerDirection<f64>,
    sensor_alpha: f64,
    pub air_to_fabric: f64,
    pub air_loss: f64,
    pub fabric_to_air: f64,
    pub fabric_loss: f64,
}

impl Physics {
    pub fn of(estimate: &Vector, loads: Loads, step: f64) -> Self {
        let constant = |index: usize| estimate[index].exp();
        let alpha = |lag: usize| 1.0 - (-step / constant(lag)).exp();
        let each = |value: &dyn Fn(Direction) -> f64| {
            PerDirection::from_fn(|direction| loads[direction].map_or(0.0, |_| value(direction)))
        };
        Self {
            step,
            power: each(&|direction| sign(direction) * constant(POWER[direction])),
            emitter_alpha: each(&|direction| alpha(LAG[direction])),
            feedback: each(&|direction| sign(direction) / usual(loads[direction]).excess),
            sensor_alpha: alpha(SENSOR_LAG),
            air_to_fabric: constant(AIR_TO_FABRIC),
            air_loss: constant(AIR_LOSS),
            fabric_to_air: constant(FABRIC_TO_AIR),
            fabric_loss: constant(FABRIC_LOSS),
        }
    }

    /// The state one step later. This is linear in `state` and `inputs` together.
    pub fn next(&self, state: &State, inputs: &Inputs) -> State {
        let (air, fabric) = (state[AIR], state[FABRIC]);
        let emitted: f64 = Direction::BOTH
            .iter()
            .map(|&direction| self.power[direction] * state[EMITTER[direction]])
            .sum();
        let (to_air, to_fabric) = self.exchanges(state, inputs);
        let warming = self.step * (emitted + to_air + self.air_loss * (inputs.outdoors - air));
        let mut next = *state;
        for direction in Direction::BOTH {
            let output = state[EMITTER[direction]];
            next[EMITTER[direction]] += self.emitter_alpha[direction]
                * (inputs.drive[direction] - output)
                - self.feedback[direction] * warming;
        }
        next[AIR] += warming;
        next[FABRIC] += self.step * (to_fabric + self.fabric_loss * (inputs.outdoors - fabric));
        next[SENSOR] += self.sensor_alpha * (air - state[SENSOR]);
        next
    }

    /// What the air gets from the fabric and the fabric from the air, each with its gains.
    fn exchanges(&self, state: &State, inputs: &Inputs) -> (f64, f64) {
        let gap = state[FABRIC] - state[AIR];
        (
            self.air_to_fabric * (inputs.air_gain / USUAL_AIR_TO_FABRIC + gap),
            self.fabric_to_air * (inputs.fabric_gain / USUAL_FABRIC_TO_AIR - gap),
        )
    }

    /// The derivative of what [`Self::next`] adds to the state, by each entry of the estimate.
    pub fn jacobian(
        &self,
        state: &State,
        inputs: &Inputs,
        clock: Clock,
        sky: Sky,
    ) -> [Vector; STATES] {
        let Sky { sun, guess_error } = sky;
        let (air, fabric, step) = (state[AIR], state[FABRIC], self.step);
        // The derivative of a lag's smoothing factor by the logarithm of the lag.
        let alpha_slope = |alpha: f64| (1.0 - alpha) * (1.0 - alpha).max(f64::MIN_POSITIVE).ln();
        let (to_air, to_fabric) = self.exchanges(state, inputs);
        let mut jacobian = [[0.0; SIZE]; STATES];

        let warming = &mut jacobian[AIR];
        for direction in Direction::BOTH {
            warming[EMITTER[direction]] = step * self.power[direction];
            warming[POWER[direction]] = step * self.power[direction] * state[EMITTER[direction]];
        }
        warming[AIR] = -step * (self.air_to_fabric + self.air_loss);
        warming[FABRIC] = step * self.air_to_fabric;
        let by_gain = step * self.air_to_fabric / USUAL_AIR_TO_FABRIC;
        (warming[TRANSIENT], warming[STEADY_GAIN]) = (by_gain, by_gain);
        warming[DAILY_GAIN..CONSTANTS.start]
            .copy_from_slice(&clock.harmonics().map(|shape| by_gain * shape));
        warming[SUN_TO_AIR..SUN_TO_FABRIC]
            .copy_from_slice(&[1.0, clock.0, clock.1].map(|shape| by_gain * sun * shape));
        warming[AIR_TO_FABRIC] = step * to_air;
        warming[AIR_LOSS] = step * self.air_loss * (inputs.outdoors - air);
        warming[FORECAST_SHARE] = step * self.air_loss * guess_error;

        let warming = *warming;
        for direction in Direction::BOTH {
            let (emitter, alpha) = (EMITTER[direction], self.emitter_alpha[direction]);
            jacobian[emitter] = warming.map(|slope| -self.feedback[direction] * slope);
            jacobian[emitter][emitter] -= alpha;
            jacobian[emitter][LAG[direction]] =
                alpha_slope(alpha) * (inputs.drive[direction] - state[emitter]);
        }

        jacobian[FABRIC][AIR] = step * self.fabric_to_air;
        jacobian[FABRIC][FABRIC] = -step * (self.fabric_to_air + self.fabric_loss);
        jacobian[FABRIC][FABRIC_TO_AIR] = step * to_fabric;
        jacobian[FABRIC][SUN_TO_FABRIC] = step * sun * self.fabric_to_air / USUAL_FABRIC_TO_AIR;
        jacobian[FABRIC][FORECAST_SHARE] = step * self.fabric_loss * guess_error;
        jacobian[FABRIC][FABRIC_LOSS] = step * self.fabric_loss * (inputs.outdoors - fabric);

        (jacobian[SENSOR][AIR], jacobian[SENSOR][SENSOR]) = (self.sensor_alpha, -self.sensor_alpha);
        jacobian[SENSOR][SENSOR_LAG] = alpha_slope(self.sensor_alpha) * (air - state[SENSOR]);
        jacobian
    }

    /// How fast the emitters move the air in this `state`, in K/h, whichever way.
    pub fn output(&self, state: &State) -> f64 {
        self.power.heat * state[EMITTER.heat] - self.power.cool * state[EMITTER.cool]
    }

    /// The steady heat loss, in K/h for each kelvin between the air and outdoors.
    pub fn total_loss(&self) -> f64 {
        self.air_loss
            + self.air_to_fabric * self.fabric_loss / (self.fabric_to_air + self.fabric_loss)
    }
}
