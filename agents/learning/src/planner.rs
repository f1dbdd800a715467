//! Model predictive control: optimises the duties over the horizon, and uses only the first.
//!
//! The room is held at the day's most demanding target. In a setback it need only not fall short,
//! and warmth has a small price, from which optimum start follows. With [`Flex`](crate::Flex) each
//! target widens to a band, and the duty has the tariff's price.

use std::borrow::Cow;

use super::{
    cost::{BLOCKS, Cost, Duties, Sample},
    flex::Offer,
    model::{AIR, LAG, sign},
    response::{Response, SLOT, Situation},
    solver::add_scaled,
};

/// The slots at which the duty may change. The last ends the plan.
type Blocks = [usize; BLOCKS + 1];
const QUICK_BLOCKS: Blocks = [
    0, 1, 2, 3, 5, 7, 10, 14, 19, 26, 35, 46, 60, 76, 95, 118, 144,
];
const SLOW_BLOCKS: Blocks = [
    0, 3, 6, 10, 15, 22, 31, 42, 56, 73, 93, 116, 142, 172, 206, 245, 288,
];
/// With an emitter slower than this, plans look a whole day ahead.
const SLOW_LAG: f64 = 1.0;
/// So they do while the room is this far from the day's most demanding target, as in a holiday.
const LONG_CLIMB: f64 = 6.0;
/// A target this far from the day's most demanding is a deep setback. There the room may droop by
/// about what hysteresis would leave on average.
const DEEP_SETBACK: f64 = 2.0;
const DROOP: f64 = 0.2;
/// What a kelvin of warmth costs in a setback, in squared kelvins of error. It grows by as much for
/// each hour of the emitter's lag, up to `HIGHEST_PRICE`: a slow emitter loses least by easing off.
const PRICE: f64 = 0.05;
const HIGHEST_PRICE: f64 = 0.2;
/// The same under flex, at the mean price. It is small, so that no saving pays for leaving the band.
const FLEX_PRICE: f64 = 0.004;
/// Storing is done at full power, which overshoots. So a plan leaves this share of its room unused.
const FLEX_MARGIN: f64 = 0.1;
/// A slow emitter's plan may leave the room short before a sunny day, but only by this much: any
/// more counts `FLOOR_WEIGHT` times. Within two lags the floor is lower by up to `LATE_FLOOR`, as
/// heat that is given so late comes mostly with the sun.
const FLOOR: f64 = 0.4;
const LATE_FLOOR: f64 = 0.6;
const FLOOR_WEIGHT: f64 = 30.0;
/// An excess that would come with the equipment off counts for this much. A quick emitter can wait
/// and see whether the sun comes, so it should hardly leave the room cold to make way for it.
const EXPECTED_EXCESS_WEIGHT: f64 = 0.25;
/// The gap between samples grows by a slot for each this many slots ahead.
const SAMPLE_SPREAD: f64 = 12.0;

/// A target, and the hours from now at which it begins.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Segment {
    pub from: f64,
    /// `None` while there is no target in this direction.
    pub target: Option<f64>,
}

/// It keeps the last plans, as the next are near them.
#[derive(Debug, Default)]
pub struct Planner {
    steady: Duties,
    cheap: Duties,
}

/// The first duty of the plan that holds the targets, and of the one that saves money.
#[derive(Debug, Clone, Copy)]
pub struct Choice {
    pub steady: f64,
    pub cheap: Option<f64>,
}

impl Planner {
    /// `segments` are in order, and cover the coming day.
    pub fn choose(
        &mut self,
        situation: &Situation,
        segments: &[Segment],
        offer: Option<&Offer<'_>>,
        last_duty: f64,
    ) -> Choice {
        let lag = situation.estimate[LAG[situation.direction]].exp();
        let sign = sign(situation.direction);
        let targets = segments.iter().filter_map(|segment| segment.target);
        let best = targets.map(|it| sign * it).fold(f64::MIN, f64::max);
        let blocks = match lag > SLOW_LAG || best - sign * situation.state[AIR] > LONG_CLIMB {
            true => &SLOW_BLOCKS,
            false => &QUICK_BLOCKS,
        };
        let response = Response::of(situation, blocks[BLOCKS]);
        let at_targets = samples(&response, blocks, segments, sign);

        let warmth = (PRICE + PRICE * lag).min(HIGHEST_PRICE);
        let (mut samples, mut prices) = (at_targets.clone(), [0.0; BLOCKS]);
        for sample in samples.iter_mut().filter(|sample| sample.lowest < best) {
            add_scaled(&mut prices, warmth * sample.weight, &sample.effects);
            sample.highest = f64::INFINITY;
            if sample.lowest <= best - DEEP_SETBACK {
                sample.lowest -= DROOP;
            }
        }
        let is_unavoidable = |it: &&mut Sample| lag <= SLOW_LAG && it.idle > it.highest;
        for sample in samples.iter_mut().filter(is_unavoidable) {
            sample.weight *= EXPECTED_EXCESS_WEIGHT;
        }
        let solve = |samples: &[Sample], prices, duties: &mut Duties| {
            let cost = Cost {
                samples: &with_floor(samples, lag),
                prices,
                last_duty,
            };
            cost.minimise(duties);
            duties[0]
        };
        let steady = solve(&samples, prices, &mut self.steady);

        let cheap = offer.map(|offer| {
            for (sample, plain) in samples.iter_mut().zip(&at_targets) {
                let (lowest, highest) = offer.band(plain.lowest);
                let highest = highest - FLEX_MARGIN * (highest - plain.lowest);
                sample.lowest = sample.lowest.min(lowest);
                // A setback's band must leave room to cool down, and to warm up in time.
                sample.highest = match plain.lowest < best {
                    true => highest.max(sample.temperature(&self.steady)),
                    false => highest,
                };
            }
            let prices = std::array::from_fn(|block| {
                let hours = blocks[block] as f64 * SLOT..blocks[block + 1] as f64 * SLOT;
                FLEX_PRICE * response.lift * offer.cost_of(hours)
            });
            solve(&samples, prices, &mut self.cheap)
        });
        Choice { steady, cheap }
    }
}

fn with_floor(samples: &[Sample], lag: f64) -> Cow<'_, [Sample]> {
    if lag <= SLOW_LAG {
        return samples.into();
    }
    let floors = samples.iter().scan(0.0, |ahead, sample| {
        *ahead += sample.weight;
        Some(Sample {
            weight: sample.weight * FLOOR_WEIGHT,
            lowest: sample.lowest - FLOOR - LATE_FLOOR * (1.0 - *ahead / (2.0 * lag)).max(0.0),
            highest: f64::INFINITY,
            ..*sample
        })
    });
    samples.iter().copied().chain(floors).collect()
}

/// The moments at which the plan is judged, each with its target as both ends of its band.
fn samples(response: &Response, blocks: &Blocks, segments: &[Segment], sign: f64) -> Vec<Sample> {
    let first_slot = |segment: &Segment| ((segment.from / SLOT).ceil() as usize).max(1);
    let (mut samples, mut last) = (Vec::with_capacity(64), 0);
    for (index, segment) in segments.iter().enumerate() {
        let next = segments.get(index + 1).map_or(usize::MAX, first_slot);
        // The far future needs fewer samples, but a new target needs one at its start.
        let mut end = first_slot(segment);
        while end < next && end <= blocks[BLOCKS] {
            let weight = (end - std::mem::replace(&mut last, end)) as f64 * SLOT;
            let since = |block: usize| response.driven[end.saturating_sub(blocks[block])];
            samples.extend(segment.target.map(|target| Sample {
                weight,
                idle: response.idle[end],
                effects: std::array::from_fn(|block| since(block) - since(block + 1)),
                lowest: sign * target,
                highest: sign * target,
            }));
            end += 1 + (end as f64 / SAMPLE_SPREAD) as usize;
        }
    }
    samples
}
