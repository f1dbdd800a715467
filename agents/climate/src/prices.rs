//! The price of electricity over time.

use jiff::Timestamp;

/// The price of a kWh from `start` until `end`, with every surcharge and tax.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct PriceSlot {
    pub start: Timestamp,
    pub end: Timestamp,
    pub price: f64,
}

impl PriceSlot {
    pub fn new(start: Timestamp, end: Timestamp, price: f64) -> Self {
        Self { start, end, price }
    }
}
