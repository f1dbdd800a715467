//! What a plan costs, and the duties that cost least.
//!
//! The cost is the squared distance by which each sample is outside its band, plus a price on each
//! block's duty, plus a penalty on changes of duty. It is convex, and quadratic piece by piece.

use super::solver::{add_scaled, dot, minimise};

/// A plan is one duty for each of this many blocks of time.
pub const BLOCKS: usize = 16;
/// The cost of changing the duty. Without it the duty would jump between 0 and 1 for a gain too
/// small to feel.
const MOVE_PENALTY: f64 = 0.001;
/// A plan that has not settled by then goes on settling in the next.
const MOST_PASSES: usize = 16;
const BISECTIONS: usize = 8;

pub type Duties = [f64; BLOCKS];

/// One moment of the plan, mirrored for cooling so that more is always warmer.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    /// The hours that it stands for.
    pub weight: f64,
    /// The temperature with the equipment off.
    pub idle: f64,
    /// What full duty in each block adds to `idle`.
    pub effects: Duties,
    pub lowest: f64,
    pub highest: f64,
}

impl Sample {
    pub fn temperature(&self, duties: &Duties) -> f64 {
        self.idle + dot(&self.effects, duties)
    }

    /// The bound from which the error is measured. `None` within the band.
    fn broken_bound(&self, temperature: f64) -> Option<f64> {
        if temperature <= self.lowest {
            Some(self.lowest)
        } else {
            (temperature >= self.highest).then_some(self.highest)
        }
    }
}

pub struct Cost<'a> {
    pub samples: &'a [Sample],
    /// What full duty in each block costs, in squared kelvins for an hour.
    pub prices: Duties,
    pub last_duty: f64,
}

impl Cost<'_> {
    /// Improves `duties`: it minimises the quadratic piece that they are in, and moves towards that
    /// minimum for as long as the true cost falls.
    pub fn minimise(&self, duties: &mut Duties) {
        for _ in 0..MOST_PASSES {
            let mut best = *duties;
            let (hessian, slope) = self.piece(duties);
            minimise(&hessian, &slope, &mut best);
            let stays = |it: &Sample| {
                it.lowest >= it.highest
                    || it.broken_bound(it.temperature(duties))
                        == it.broken_bound(it.temperature(&best))
            };
            if self.samples.iter().all(stays) {
                *duties = best;
                return;
            }
            let step = std::array::from_fn(|block| best[block] - duties[block]);
            let share = self.best_share(duties, &step);
            add_scaled(duties, share, &step);
        }
    }

    /// Half the cost near `duties`, as the lower triangle of its Hessian, and its slope at zero.
    fn piece(&self, duties: &Duties) -> ([Duties; BLOCKS], Duties) {
        let (mut hessian, mut slope) = ([[0.0; BLOCKS]; BLOCKS], self.prices.map(|it| it / 2.0));
        for sample in self.samples {
            let Some(bound) = sample.broken_bound(sample.temperature(duties)) else {
                continue;
            };
            let Sample { weight, idle, .. } = *sample;
            add_scaled(&mut slope, weight * (idle - bound), &sample.effects);
            for (row, &effect) in hessian.iter_mut().zip(&sample.effects) {
                if effect != 0.0 {
                    add_scaled(row, weight * effect, &sample.effects);
                }
            }
        }
        hessian[0][0] += MOVE_PENALTY;
        slope[0] -= MOVE_PENALTY * self.last_duty;
        for block in 1..BLOCKS {
            hessian[block][block] += MOVE_PENALTY;
            hessian[block - 1][block - 1] += MOVE_PENALTY;
            hessian[block][block - 1] -= MOVE_PENALTY;
        }
        (hessian, slope)
    }

    /// The share of `step` at which the cost stops falling, rounded up into the next piece.
    fn best_share(&self, duties: &Duties, step: &Duties) -> f64 {
        let (mut slope, mut curvature) = (dot(&self.prices, step) / 2.0, 0.0);
        let mut before = (self.last_duty, 0.0);
        for (&duty, &step) in duties.iter().zip(step) {
            slope += MOVE_PENALTY * (duty - before.0) * (step - before.1);
            curvature += MOVE_PENALTY * (step - before.1).powi(2);
            before = (duty, step);
        }
        let lines: Vec<_> = (self.samples.iter())
            .map(|it| (it, it.temperature(duties), dot(&it.effects, step)))
            .collect();
        let falls = |share: f64| {
            let errors = lines.iter().map(|&(sample, from, by)| {
                let at = from + share * by;
                sample.weight * by * (at - at.max(sample.lowest).min(sample.highest))
            });
            slope + share * curvature + errors.sum::<f64>() < 0.0
        };
        let mut high = 1.0;
        while high > 1e-9 && !falls(high / 2.0) {
            high /= 2.0;
        }
        let mut low = high / 2.0;
        for _ in 0..BISECTIONS {
            let middle = f64::midpoint(low, high);
            *if falls(middle) { &mut low } else { &mut high } = middle;
        }
        high
    }
}
