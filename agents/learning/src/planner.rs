//! Model predictive control: optimises the duties over the horizon, and uses only the first.
//!
//! The cost is the squared error at the day's most demanding target, and in a setback the squared
//! shortfall plus a small price on warmth. Optimum start follows from that cost.

use hearth_config::Direction;

use super::{
    filter::dot,
    model::{
        AIR, Inputs, LAG, Loads, Physics, STATES, State, TRANSIENT, TRANSIENT_LIFE, Vector, sign,
        usual_gain,
    },
    solver::minimise,
};

/// Plans are made in slots of five minutes.
pub const SLOT: f64 = 1.0 / 12.0;
const STEPS_IN_SLOT: usize = 10;
/// The slots at which the duty may change. The last ends the plan.
const QUICK_BLOCKS: [usize; 20] = [
    0, 1, 2, 3, 5, 7, 10, 13, 17, 22, 28, 35, 43, 52, 62, 74, 88, 104, 122, 144,
];
const SLOW_BLOCKS: [usize; 20] = [
    0, 3, 6, 10, 15, 21, 28, 36, 46, 58, 72, 88, 106, 126, 148, 172, 198, 226, 256, 288,
];
/// With an emitter slower than this, plans look a whole day ahead.
const SLOW_LAG: f64 = 1.0;
/// A target this far from the day's most demanding is a deep setback. There the room may droop by
/// about what hysteresis would leave on average.
const DEEP_SETBACK: f64 = 2.0;
const DROOP: f64 = 0.2;
/// The cost of changing the duty. Without it the duty would jump between 0 and 1 for a gain too
/// small to feel.
const MOVE_PENALTY: f64 = 0.001;
/// What a kelvin of warmth costs in a setback, in squared kelvins of error. It grows by as much for
/// each hour of the emitter's lag, up to `HIGHEST_PRICE`: a slow emitter loses least by easing off.
const PRICE: f64 = 0.05;
const HIGHEST_PRICE: f64 = 0.2;
/// Which samples of a setback fall short depends on the plan, so it is solved until they agree.
const MOST_PASSES: usize = 8;

/// A target, and the hours from now at which it begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub from: f64,
    /// `None` while there is no target in this direction.
    pub target: Option<f64>,
}

pub struct Situation<'a> {
    pub estimate: &'a Vector,
    pub loads: Loads,
    /// Without the ripple of the pulses.
    pub state: State,
    pub outdoors: f64,
    pub hour: f64,
    pub direction: Direction,
    /// In order, for the coming day.
    pub segments: &'a [Segment],
    pub last_duty: f64,
}

/// One moment of the plan, mirrored for cooling so that more is always warmer.
struct Sample {
    weight: f64,
    /// How far past the target the room would be with the equipment off.
    excess: f64,
    is_setback: bool,
    /// What full duty in each block adds to `excess`.
    effects: Vec<f64>,
}

pub fn best_duty(situation: &Situation<'_>) -> f64 {
    let lag = situation.estimate[LAG[situation.direction]].exp();
    let price = (PRICE + PRICE * lag).min(HIGHEST_PRICE);
    let blocks = if lag > SLOW_LAG {
        &SLOW_BLOCKS
    } else {
        &QUICK_BLOCKS
    };
    let samples = samples(situation, blocks);
    let count = blocks.len() - 1;

    let mut duties = vec![situation.last_duty; count];
    let mut counted: Vec<bool> = Vec::new();
    for _ in 0..MOST_PASSES {
        let is_short = |sample: &Sample| sample.excess + dot(&sample.effects, &duties) < 0.0;
        let counts: Vec<_> = samples
            .iter()
            .map(|sample| !sample.is_setback || is_short(sample))
            .collect();
        if counts == counted {
            break;
        }
        counted = counts;
        let (mut hessian, mut slope) = (vec![vec![0.0; count]; count], vec![0.0; count]);
        for (sample, &is_counted) in samples.iter().zip(&counted) {
            let price = if sample.is_setback { price / 2.0 } else { 0.0 };
            let error = if is_counted { sample.excess } else { 0.0 };
            for (block, effect) in sample.effects.iter().enumerate() {
                slope[block] += sample.weight * effect * (error + price);
                if is_counted {
                    let row = hessian[block].iter_mut().zip(&sample.effects);
                    row.for_each(|(entry, other)| *entry += sample.weight * effect * other);
                }
            }
        }
        hessian[0][0] += MOVE_PENALTY;
        slope[0] -= MOVE_PENALTY * situation.last_duty;
        for block in 1..count {
            hessian[block][block] += MOVE_PENALTY;
            hessian[block - 1][block - 1] += MOVE_PENALTY;
            hessian[block][block - 1] -= MOVE_PENALTY;
            hessian[block - 1][block] -= MOVE_PENALTY;
        }
        minimise(&hessian, &slope, &mut duties);
    }
    duties[0]
}

fn samples(situation: &Situation<'_>, blocks: &[usize]) -> Vec<Sample> {
    let Situation {
        estimate,
        direction,
        segments,
        ..
    } = *situation;
    let (slot, sign) = (Slot::of(situation), sign(direction));
    let best = segments
        .iter()
        .filter_map(|segment| segment.target)
        .map(|target| sign * target)
        .fold(f64::MIN, f64::max);
    let (mut free_response, mut step_response, mut transient) =
        (situation.state, [0.0; STATES], estimate[TRANSIENT]);
    let (mut response, mut samples, mut last) = (vec![0.0], Vec::new(), 0);
    for end in 1..=blocks[blocks.len() - 1] {
        let gain = transient + usual_gain(estimate, situation.hour + (end as f64 - 0.5) * SLOT);
        free_response = slot.next(&free_response, [0.0, situation.outdoors, gain]);
        step_response = slot.next(&step_response, [1.0, 0.0, 0.0]);
        transient *= 1.0 - SLOT / TRANSIENT_LIFE;
        response.push(sign * step_response[AIR]);
        let target_at = |end: usize| {
            segments
                .iter()
                .rfind(|segment| segment.from <= end as f64 * SLOT)
                .and_then(|segment| segment.target)
        };
        // The far future needs fewer samples, except where its target changes.
        if end - last < 1 + end / 24 && target_at(end) == target_at(end - 1) {
            continue;
        }
        let weight = (end - std::mem::replace(&mut last, end)) as f64 * SLOT;
        let Some(target) = target_at(end).map(|target| sign * target) else {
            continue;
        };
        let since = |start: usize| response[end.saturating_sub(start)];
        let begun = blocks.windows(2).take_while(|block| block[0] < end);
        samples.push(Sample {
            weight,
            excess: sign * free_response[AIR] - target
                + if target <= best - DEEP_SETBACK {
                    DROOP
                } else {
                    0.0
                },
            is_setback: target < best,
            effects: begun
                .map(|block| since(block[0]) - since(block[1]))
                .collect(),
        });
    }
    samples
}

/// The linear map of one slot: the next state for a unit of each state, drive, weather and gain.
struct Slot([State; STATES + 3]);

impl Slot {
    fn of(situation: &Situation<'_>) -> Self {
        let physics = Physics::of(
            situation.estimate,
            situation.loads,
            SLOT / STEPS_IN_SLOT as f64,
        );
        Self(std::array::from_fn(|cause| {
            let unit = |index: usize| f64::from(u8::from(index == cause));
            let mut inputs = Inputs {
                outdoors: unit(STATES + 1),
                gain: unit(STATES + 2),
                ..Inputs::default()
            };
            inputs.drive[situation.direction] = unit(STATES);
            (0..STEPS_IN_SLOT).fold(std::array::from_fn(unit), |state, _| {
                physics.next(&state, &inputs)
            })
        }))
    }

    fn next(&self, state: &State, inputs: [f64; 3]) -> State {
        let mut next = [0.0; STATES];
        for (cause, effects) in state.iter().chain(&inputs).zip(&self.0) {
            next.iter_mut()
                .zip(effects)
                .for_each(|(part, effect)| *part += cause * effect);
        }
        next
    }
}
