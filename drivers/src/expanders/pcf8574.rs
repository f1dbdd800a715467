//! PCF8574 and PCF8574A: eight pins and no registers. A pin is pulled low, or left weakly high.

use super::{Outputs, disobeys};
use crate::{Bus, Fault};

pub(super) fn write(bus: &mut Bus, address: u8, outputs: Outputs) -> Result<(), Fault> {
    let port = convert(outputs);
    bus.write(address, &[port])?;
    let mut levels = [0];
    bus.read(address, &mut levels)?;
    // A load may drag a high pin down, so only the low ones can be checked.
    if levels[0] & !port != 0 {
        return Err(disobeys(address));
    }
    Ok(())
}

fn convert(outputs: Outputs) -> u8 {
    (outputs.high | !outputs.used).to_le_bytes()[0]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_that_no_relay_names_stays_high_as_at_power_up() {
        let mut outputs = Outputs::default();
        outputs.set(0, false);
        outputs.set(6, true);
        assert_eq!(convert(outputs), 0b1111_1110);
    }
}
