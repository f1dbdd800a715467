//! Noticing that a room is heated and does not warm: a dead boiler, a stuck valve, a frozen sensor.

use std::time::Duration;

use bdi::Time;
use hearth_config::{Delta, Load, Temperature};

const WARMING: Delta = Delta::millikelvin(300);
const HOUR: Duration = Duration::from_secs(3600);

#[derive(Debug, Default)]
pub(super) struct Effect {
    patience: Duration,
    coldest: Option<Temperature>,
    /// Pulses and turns add up.
    heated: Duration,
    heating_since: Option<Time>,
}

impl Effect {
    pub fn configure(&mut self, heater: Option<Load>) {
        self.patience = HOUR
            * if heater == Some(Load::Underfloor) {
                5
            } else {
                2
            };
    }

    /// `needy` is the temperature while it is known to need heat. Says when to look again.
    pub fn observe(
        &mut self,
        needy: Option<Temperature>,
        is_heating: bool,
        now: Time,
    ) -> Option<Time> {
        self.heated += self
            .heating_since
            .map_or(Duration::ZERO, |since| now - since);
        self.heating_since = is_heating.then_some(now);
        match needy.zip(self.coldest) {
            Some((indoors, coldest)) if indoors < coldest + WARMING => {
                self.coldest = Some(coldest.min(indoors))
            }
            _ => (self.coldest, self.heated) = (needy, Duration::ZERO),
        }
        let left = self.patience.saturating_sub(self.heated);
        (is_heating && needy.is_some() && !left.is_zero()).then(|| now + left)
    }

    pub fn is_lacking(&self) -> bool {
        self.heated >= self.patience
    }
}
