//! Bounds how far from its target a plan may leave a room, in case the model is wrong.

use super::NEGLIGIBLE_DUTY;

/// This many kelvins from the target, the duty is forced to 1 or 0.
const WIDEST: f64 = 1.0;
/// A model may wait all day for a change of weather that never comes. So the allowed shortfall
/// narrows by the recent mean of `unserved`, down to this.
const NARROWEST: f64 = 0.5;
const MEMORY_HOURS: f64 = 6.0;
/// Where the sun does come, a floor that is forced on at dawn only adds to the afternoon's heat. So
/// the allowed shortfall widens by the mean excess of about a day, up to this.
const WIDEST_AFTER_EXCESS: f64 = 1.5;
const EXCESS_MEMORY_HOURS: f64 = 24.0;
/// A room is on its way to its target while it is nearer than its mean of this many hours.
const PROGRESS_HOURS: f64 = 0.5;

#[derive(Debug, Default)]
pub struct Envelope {
    /// The shortfall, times the share of the equipment that the plan leaves unused.
    unserved: RunningMean,
    /// The excess that the equipment has no part in.
    excess: RunningMean,
    shortfall: RunningMean,
    is_restarted: bool,
}

#[derive(Debug, Default)]
struct RunningMean {
    last: f64,
    mean: f64,
}

impl Envelope {
    pub fn advance(&mut self, hours: f64) {
        for (it, memory) in [
            (&mut self.unserved, MEMORY_HOURS),
            (&mut self.excess, EXCESS_MEMORY_HOURS),
            (&mut self.shortfall, PROGRESS_HOURS),
        ] {
            it.mean += hours / memory * (it.last - it.mean);
        }
    }

    /// The duty to use. `shortfall` is from the present target, `excess` past `Horizon::best`.
    pub fn overrule(&mut self, planned: f64, shortfall: f64, excess: f64) -> f64 {
        self.unserved.last = shortfall.clamp(0.0, WIDEST) * (1.0 - planned);
        (self.shortfall.last, self.excess.last) = (shortfall, excess.max(0.0) * (1.0 - planned));
        if std::mem::take(&mut self.is_restarted) {
            self.shortfall.mean = shortfall;
        }
        let allowed = WIDEST - self.unserved.mean + self.excess.mean;
        if shortfall > allowed.clamp(NARROWEST, WIDEST_AFTER_EXCESS) {
            1.0
        } else if excess > WIDEST {
            0.0
        } else {
            planned
        }
    }

    /// Forgets the shortfalls from an old target. The next is where the room starts from.
    pub fn restart(&mut self) {
        (self.unserved, self.is_restarted) = (RunningMean::default(), true);
    }

    /// Whether the room is more than `tolerance` short and not gaining, or is driven as far past.
    pub fn is_astray(&self, duty: f64, excess: f64, tolerance: f64) -> bool {
        self.shortfall.last > tolerance.max(self.shortfall.mean)
            || (excess > tolerance && duty > NEGLIGIBLE_DUTY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(envelope: &mut Envelope, hours: u32, planned: f64, shortfall: f64) -> f64 {
        for _ in 0..hours * 12 {
            envelope.overrule(planned, shortfall, -shortfall);
            envelope.advance(1.0 / 12.0);
        }
        envelope.overrule(planned, shortfall, -shortfall)
    }

    #[test]
    fn a_plan_may_leave_a_room_short_for_an_hour_but_not_for_half_a_day() {
        let mut envelope = Envelope::default();
        assert!(live(&mut envelope, 1, 0.0, 0.8) < 0.01);
        assert!(live(&mut envelope, 3, 0.0, 0.8) > 0.99);
        assert!(live(&mut envelope, 24, 0.0, 0.6) > 0.99);
        assert!(live(&mut envelope, 24, 0.0, 0.45) < 0.01);
    }

    #[test]
    fn a_room_that_the_sun_overheats_may_be_cooler_at_dawn_but_not_once_the_sun_has_gone() {
        let mut envelope = Envelope::default();
        live(&mut envelope, 10, 0.0, -3.0);
        live(&mut envelope, 10, 0.3, 0.0);
        assert!(live(&mut envelope, 0, 0.0, 1.3) < 0.01);
        assert!(live(&mut envelope, 0, 0.0, 1.6) > 0.99);
        live(&mut envelope, 72, 0.3, 0.0);
        assert!(live(&mut envelope, 0, 0.0, 1.1) > 0.99);
    }

    #[test]
    fn a_long_climb_at_full_power_may_still_coast_in() {
        let mut envelope = Envelope::default();
        live(&mut envelope, 12, 1.0, 3.0);
        assert!(live(&mut envelope, 0, 0.0, 0.95) < 0.01);
    }
}
