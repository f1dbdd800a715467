//! Noticing that a room is heated and does not warm: a dead boiler, a stuck valve, a frozen sensor.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Load, Temperature};

const WARMING: Delta = Delta::millikelvin(300);
const HOUR: Duration = Duration::from_secs(3600);

#[derive(Debug, Default)]
pub(super) struct NoEffectCheck {
    delay: Duration,
    coldest: Option<Temperature>,
    /// The heating time since the room last warmed, summed over pulses and turns.
    heated: Duration,
    heating_since: Option<Time>,
}

impl NoEffectCheck {
    pub fn configure(&mut self, heater: Option<Load>) {
        self.delay = HOUR
            * if heater == Some(Load::Underfloor) {
                5
            } else {
                2
            };
    }

    /// `below_target` is the temperature, while heat is needed. Returns when to call again.
    pub fn observe(
        &mut self,
        below_target: Option<Temperature>,
        is_heating: bool,
        now: Time,
    ) -> Option<Time> {
        self.heated += self
            .heating_since
            .map_or(Duration::ZERO, |since| now - since);
        self.heating_since = is_heating.then_some(now);
        match below_target.zip(self.coldest) {
            Some((indoors, coldest)) if indoors < coldest + WARMING => {
                self.coldest = Some(coldest.min(indoors))
            }
            _ => (self.coldest, self.heated) = (below_target, Duration::ZERO),
        }
        let left = self.delay.saturating_sub(self.heated);
        (is_heating && below_target.is_some() && !left.is_zero()).then(|| now + left)
    }

    pub fn is_raised(&self) -> bool {
        self.heated >= self.delay
    }
}
