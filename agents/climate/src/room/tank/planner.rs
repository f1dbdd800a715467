//! When to heat a tank against known prices.
//!
//! The plan walks forward through the expected draws. Wherever the tank would run short, it buys the
//! missing heat in the cheapest earlier quarter-hour that has time left and room in the tank.

/// The share of stored heat that is lost in an hour, which makes early heat a little dearer.
const LOSS_PER_HOUR: f64 = 0.004;
pub(super) const STEP_HOURS: f64 = 0.25;
/// Heat is to be in the tank this many steps before it is expected to be needed: showers come early.
const LEAD: usize = 4;
const NEGLIGIBLE: f64 = 1e-3;

/// One quarter of an hour. Levels and draws are in kelvin of the tank's level.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    pub price: f64,
    pub draw: f64,
    /// The least level at its end.
    pub floor: f64,
    /// The share of it that may be used. Less than 1 for the step that has begun, and 0 while off.
    pub available: f64,
}

/// The share of each step for which to heat. `rate` is in kelvin an hour.
pub(super) fn plan(steps: &[Step], level: f64, full: f64, rate: f64) -> Vec<f64> {
    let levels = steps.iter().scan(level, |level, step| {
        *level -= step.draw;
        Some(*level)
    });
    let mut plan = Plan {
        steps,
        levels: levels.collect(),
        shares: vec![0.0; steps.len()],
        full,
        gain: rate * STEP_HOURS,
    };
    // Heat that pays, or costs nothing, is all taken, and the best paid first.
    let mut free = Vec::from_iter((0..steps.len()).filter(|&it| steps[it].price <= 0.0));
    free.sort_by(|&a, &b| steps[a].price.total_cmp(&steps[b].price));
    for step in free {
        let peak = plan.levels[step..].iter().copied().fold(f64::MIN, f64::max);
        plan.buy(step, full - peak);
    }
    for (due, step) in steps.iter().enumerate() {
        while step.floor - plan.levels[due] > NEGLIGIBLE
            && let Some((cheapest, room)) = plan.cheapest_before(due)
        {
            plan.buy(cheapest, room.min(step.floor - plan.levels[due]));
        }
    }
    plan.close_gaps();
    plan.shares
}

/// Takes the cheapest unbroken `hours` that begin among the first `in_time` steps, and returns the
/// first step of them. Of equal prices, the latest.
pub(super) fn take_run(
    steps: &[Step],
    shares: &mut [f64],
    in_time: usize,
    hours: f64,
) -> Option<usize> {
    let length = ((hours / STEP_HOURS).ceil() as usize).max(1);
    let cost = |run: &[Step]| run.iter().map(|it| it.price).sum::<f64>();
    let runs = steps.windows(length).enumerate().take(in_time).rev();
    let usable = runs.filter(|(_, run)| run.iter().all(|it| it.available > 0.0));
    let (first, run) = usable.min_by(|a, b| cost(a.1).total_cmp(&cost(b.1)))?;
    for (share, step) in shares[first..].iter_mut().zip(run) {
        *share = step.available;
    }
    Some(first)
}

struct Plan<'a> {
    steps: &'a [Step],
    levels: Vec<f64>,
    shares: Vec<f64>,
    full: f64,
    /// Of a whole step's heating.
    gain: f64,
}

impl Plan<'_> {
    fn buy(&mut self, step: usize, wanted: f64) {
        let bought = wanted.min(self.spare(step) * self.gain).max(0.0);
        self.shares[step] += bought / self.gain;
        self.levels[step..].iter_mut().for_each(|it| *it += bought);
    }

    /// Heated steps in a row at one price become one run, which spares the relay.
    fn close_gaps(&mut self) {
        let heated = Vec::from_iter((0..self.steps.len()).filter(|&it| self.shares[it] > 0.0));
        let price = |step: usize| self.steps[step].price;
        for row in heated.chunk_by(|&a, &b| a + 1 == b && price(a).total_cmp(&price(b)).is_eq()) {
            let mut left: f64 = row.iter().map(|&it| self.shares[it]).sum();
            for &step in row {
                self.shares[step] = left.min(self.steps[step].available);
                left -= self.shares[step];
            }
        }
    }

    fn spare(&self, step: usize) -> f64 {
        self.steps[step].available - self.shares[step]
    }

    /// The step, and how much the tank can carry from there to `due`. Of equal prices, the latest.
    fn cheapest_before(&self, due: usize) -> Option<(usize, f64)> {
        let rooms = (0..=due).rev().scan(f64::MAX, |room, step| {
            *room = room.min(self.full - self.levels[step]);
            (*room > NEGLIGIBLE).then_some((step, *room))
        });
        let cost = |step: usize| {
            let hours = (due - step) as f64 * STEP_HOURS;
            let is_late = step + LEAD > due && due >= LEAD;
            (
                is_late,
                self.steps[step].price * (1.0 + LOSS_PER_HOUR * hours),
            )
        };
        let usable = rooms.filter(|&(step, _)| self.spare(step) > NEGLIGIBLE);
        usable.min_by(|a, b| {
            let (a, b) = (cost(a.0), cost(b.0));
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))
        })
    }
}
