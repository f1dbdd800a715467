//! Choosing the duty: the best path to the coming targets, of which only the start is used.
//!
//! The cost is the squared error while the target is at its best, and in a setback the squared
//! shortfall plus a small price on warmth. Starting early, and no earlier than need be, follows.

use hearth_config::Direction;

use super::{
    filter::dot,
    model::{
        AIR, BODY, Body, Forces, GUST, GUST_LIFE, LAG, Loads, Physics, Vector, sign, usual_gain,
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
/// A target this far from the day's best is a true setback. The room may sag there by about
/// what hysteresis would leave on average.
const DEEP_SETBACK: f64 = 2.0;
const SAG: f64 = 0.2;
/// The cost of changing the duty. Without it the duty would leap from end to end, for a gain that
/// no one could feel.
const CALM: f64 = 0.001;
/// What a kelvin of warmth costs in a setback, in squared kelvins of error. It is as much again for
/// each hour of the emitter's lag, up to the most: a slow emitter loses least by easing off.
const PRICE: f64 = 0.05;
const HIGHEST_PRICE: f64 = 0.2;
/// Which moments of a setback fall short depends on the plan, so it is solved until they agree.
const MOST_PASSES: usize = 8;

/// A target, and the hours from now at which it begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Leg {
    pub from: f64,
    /// `None` while nothing is wanted this way.
    pub target: Option<f64>,
}

pub struct Situation<'a> {
    pub estimate: &'a Vector,
    pub loads: Loads,
    /// Without the ripple of the pulses.
    pub body: Body,
    pub outdoors: f64,
    pub hour: f64,
    pub way: Direction,
    /// In order, for the coming day.
    pub legs: &'a [Leg],
    pub last_duty: f64,
}

/// One moment of the plan, mirrored for cooling so that more is always warmer.
struct Sample {
    weight: f64,
    /// How far past the target the room would be if left alone.
    excess: f64,
    is_setback: bool,
    /// What full duty in each block adds to that.
    effects: Vec<f64>,
}

pub fn best_duty(situation: &Situation<'_>) -> f64 {
    let lag = situation.estimate[LAG[situation.way]].exp();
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
        let (mut curvature, mut slope) = (vec![vec![0.0; count]; count], vec![0.0; count]);
        for (sample, &is_counted) in samples.iter().zip(&counted) {
            let price = if sample.is_setback { price / 2.0 } else { 0.0 };
            let error = if is_counted { sample.excess } else { 0.0 };
            for (block, effect) in sample.effects.iter().enumerate() {
                slope[block] += sample.weight * effect * (error + price);
                if is_counted {
                    let row = curvature[block].iter_mut().zip(&sample.effects);
                    row.for_each(|(entry, other)| *entry += sample.weight * effect * other);
                }
            }
        }
        curvature[0][0] += CALM;
        slope[0] -= CALM * situation.last_duty;
        for block in 1..count {
            curvature[block][block] += CALM;
            curvature[block - 1][block - 1] += CALM;
            curvature[block][block - 1] -= CALM;
            curvature[block - 1][block] -= CALM;
        }
        minimise(&curvature, &slope, &mut duties);
    }
    duties[0]
}

fn samples(situation: &Situation<'_>, blocks: &[usize]) -> Vec<Sample> {
    let Situation {
        estimate,
        way,
        legs,
        ..
    } = *situation;
    let (slot, sign) = (Slot::of(situation), sign(way));
    let best = legs
        .iter()
        .filter_map(|leg| leg.target)
        .map(|target| sign * target)
        .fold(f64::MIN, f64::max);
    let (mut alone, mut driven, mut gust) = (situation.body, [0.0; BODY], estimate[GUST]);
    let (mut response, mut samples, mut last) = (vec![0.0], Vec::new(), 0);
    for end in 1..=blocks[blocks.len() - 1] {
        let gain = gust + usual_gain(estimate, situation.hour + (end as f64 - 0.5) * SLOT);
        alone = slot.next(&alone, [0.0, situation.outdoors, gain]);
        driven = slot.next(&driven, [1.0, 0.0, 0.0]);
        gust *= 1.0 - SLOT / GUST_LIFE;
        response.push(sign * driven[AIR]);
        let leg_at = |end: usize| {
            legs.iter()
                .rfind(|leg| leg.from <= end as f64 * SLOT)
                .and_then(|leg| leg.target)
        };
        // The far future needs fewer samples, except where its target changes.
        if end - last < 1 + end / 24 && leg_at(end) == leg_at(end - 1) {
            continue;
        }
        let weight = (end - std::mem::replace(&mut last, end)) as f64 * SLOT;
        let Some(target) = leg_at(end).map(|target| sign * target) else {
            continue;
        };
        let since = |start: usize| response[end.saturating_sub(start)];
        let begun = blocks.windows(2).take_while(|block| block[0] < end);
        samples.push(Sample {
            weight,
            excess: sign * alone[AIR] - target
                + if target <= best - DEEP_SETBACK {
                    SAG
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

/// What a slot makes of each part of the body, and of the drive, the weather and the gains.
struct Slot([Body; BODY + 3]);

impl Slot {
    fn of(situation: &Situation<'_>) -> Self {
        let physics = Physics::of(
            situation.estimate,
            situation.loads,
            SLOT / STEPS_IN_SLOT as f64,
        );
        Self(std::array::from_fn(|cause| {
            let unit = |place: usize| f64::from(u8::from(place == cause));
            let mut forces = Forces {
                outdoors: unit(BODY + 1),
                gain: unit(BODY + 2),
                ..Forces::default()
            };
            forces.drive[situation.way] = unit(BODY);
            (0..STEPS_IN_SLOT).fold(std::array::from_fn(unit), |body, _| {
                physics.next(&body, &forces)
            })
        }))
    }

    fn next(&self, body: &Body, forces: [f64; 3]) -> Body {
        let mut next = [0.0; BODY];
        for (cause, effects) in body.iter().chain(&forces).zip(&self.0) {
            next.iter_mut()
                .zip(effects)
                .for_each(|(part, effect)| *part += cause * effect);
        }
        next
    }
}
