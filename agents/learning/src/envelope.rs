//! Bounds how far from its target a plan may leave a room, in case the model is wrong.

/// This many kelvins from the target, the duty is forced to 1 or 0.
const WIDEST: f64 = 1.0;
/// A model may wait all day for a change of weather that never comes. So the allowed shortfall
/// narrows by the recent mean of `unserved`, down to this.
const NARROWEST: f64 = 0.5;
const MEMORY_HOURS: f64 = 6.0;

#[derive(Debug, Default)]
pub struct Envelope {
    /// The shortfall, times the share of the equipment that the plan leaves unused.
    unserved: f64,
    mean_unserved: f64,
}

impl Envelope {
    pub fn advance(&mut self, hours: f64) {
        self.mean_unserved += hours / MEMORY_HOURS * (self.unserved - self.mean_unserved);
    }

    /// The duty to use. `shortfall` is from the present target, `excess` past `Horizon::best`.
    pub fn overrule(&mut self, planned: f64, shortfall: f64, excess: f64) -> f64 {
        self.unserved = shortfall.clamp(0.0, WIDEST) * (1.0 - planned);
        if shortfall > (WIDEST - self.mean_unserved).max(NARROWEST) {
            1.0
        } else if excess > WIDEST {
            0.0
        } else {
            planned
        }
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
    fn a_long_climb_at_full_power_may_still_coast_in() {
        let mut envelope = Envelope::default();
        live(&mut envelope, 12, 1.0, 3.0);
        assert!(live(&mut envelope, 0, 0.0, 0.95) < 0.01);
    }
}
