//! The whole house's electricity meter.

use bdi::Time;

use super::Climate;
use crate::MeterView;

impl Climate {
    /// A live report of what the whole house draws. Export is negative.
    pub fn read_meter(&mut self, watts: f64) {
        if watts.is_finite() {
            self.dispatch.read_meter(watts);
        }
    }

    /// `None` for a house with no meter.
    pub fn meter_view(&self, now: Time) -> Option<MeterView> {
        self.dispatch.meter_view(now)
    }

    /// Whether the house has a meter that has been silent for its `timeout`.
    pub fn is_meter_lost(&self) -> bool {
        self.dispatch.is_meter_lost()
    }
}
