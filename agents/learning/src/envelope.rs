//! How far from its target a model may let a room stray, whatever it thinks.

/// This many kelvins from its target, a room runs or rests.
const WIDEST: f64 = 1.0;
/// A model may wait all day for a change of weather that it wrongly expects. So the shortfall that
/// it is allowed narrows by as much as it has lately put up with, down to this.
const NARROWEST: f64 = 0.5;
const MEMORY_HOURS: f64 = 6.0;

#[derive(Debug, Default)]
pub struct Envelope {
    /// The shortfall, times the share of the equipment that the plan leaves unused.
    neglect: f64,
    usual_neglect: f64,
}

impl Envelope {
    pub fn pass(&mut self, hours: f64) {
        self.usual_neglect += hours / MEMORY_HOURS * (self.neglect - self.usual_neglect);
    }

    /// The duty to use for a room so far short of its target, or past the best that is coming.
    pub fn overrule(&mut self, planned: f64, shortfall: f64, excess: f64) -> f64 {
        self.neglect = shortfall.clamp(0.0, WIDEST) * (1.0 - planned);
        if shortfall > (WIDEST - self.usual_neglect).max(NARROWEST) {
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
            envelope.pass(1.0 / 12.0);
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
