//! Microchip MCP23017: pins 0 to 7 are its port A, and 8 to 15 its port B.

use super::{Outputs, disobeys};
use crate::{Bus, Fault, chips::register};

const DIRECTIONS: u8 = 0x00;
const LATCHES: u8 = 0x14;
/// Clears `IOCON.BANK`, which moves every register, if another program set it. If it is clear
/// already, this write only disables interrupts.
const USUAL_LAYOUT: [u8; 2] = [0x05, 0x00];

/// Levels come before directions: a reset clears the latches, and low is an inverted relay's "on".
pub(super) fn write(bus: &mut Bus, address: u8, outputs: Outputs) -> Result<(), Fault> {
    bus.write(address, &USUAL_LAYOUT)?;
    let directions = register(bus, address, DIRECTIONS)?;
    let [latches, inputs] = convert(outputs);
    store(bus, address, LATCHES, latches)?;
    if directions != inputs {
        store(bus, address, DIRECTIONS, inputs)?;
    }
    Ok(())
}

fn store(bus: &mut Bus, address: u8, pointer: u8, [a, b]: [u8; 2]) -> Result<(), Fault> {
    bus.write(address, &[pointer, a, b])?;
    if register(bus, address, pointer)? != [a, b] {
        return Err(disobeys(address));
    }
    Ok(())
}

/// The latches and the directions. An unused pin that was left an output is high until it is an
/// input again.
fn convert(Outputs { used, high }: Outputs) -> [[u8; 2]; 2] {
    [high | !used, !used].map(u16::to_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_pins_that_relays_name_are_outputs() {
        let mut outputs = Outputs::default();
        outputs.set(0, true);
        outputs.set(15, false);
        assert_eq!(convert(outputs), [[0xFF, 0x7F], [0xFE, 0x7F]]);
    }
}
