//! The I2C chips behind relay boards. Each write sets every pin, and assumes nothing of the last.

mod mcp23017;
mod pcf8574;

use hearth_config::{Expander, ExpanderChip};

use crate::{Bus, Fault};

/// A bit for each pin.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Outputs {
    /// The pins that relays use. The others stay as they are at power-up.
    used: u16,
    high: u16,
}

impl Outputs {
    pub fn set(&mut self, pin: u8, high: bool) {
        let bit = 1_u16.unbounded_shl(pin.into());
        self.used |= bit;
        self.high = if high {
            self.high | bit
        } else {
            self.high & !bit
        };
    }
}

pub(crate) fn write(expander: Expander, bus: &mut Bus, outputs: Outputs) -> Result<(), Fault> {
    match expander.chip {
        ExpanderChip::Pcf8574 => pcf8574::write(bus, expander.address, outputs),
        ExpanderChip::Mcp23017 => mcp23017::write(bus, expander.address, outputs),
    }
}

fn disobeys(address: u8) -> Fault {
    let problem = format!("the board at {address:#04x} does not hold its outputs");
    Fault::new(problem, "check its supply, and the relay's `type`")
}
