use std::time::Duration;

use crate::{Config, Id};

/// The `[meter]` table: the whole house's electricity meter, and the limit on its mean.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Meter {
    pub topic: String,
    /// A dotted path into a JSON payload. Without one, the payload is a bare number.
    pub field: Option<String>,
    /// What a reading is multiplied by to give watts. Never 0.
    pub scale: f64,
    pub timeout: Duration,
    /// In watts.
    pub limit: u32,
    /// A day is a whole number of windows.
    pub window: Duration,
}

impl Config {
    /// What a relay's load adds to the meter's reading, as far as the house file says.
    pub fn electric_watts(&self, relay: &Id) -> u32 {
        let electric = self
            .relays
            .get(relay)
            .filter(|_| self.fuel_price(relay).is_none());
        electric.map_or(0, |it| it.power)
    }
}
