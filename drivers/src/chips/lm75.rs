//! The LM75 and the chips that copy it, such as the LM75B and TMP105.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Lm75Family, Wait, without_humidity};
use crate::{Bus, Fault, Reading};

const REGISTERS: Lm75Family<1> = Lm75Family {
    temperature: 0x00,
    conversion: Duration::from_millis(300),
};

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    without_humidity(address, convert(REGISTERS.measure(bus, address, wait)?))
}

/// Takes the 11 bits of NXP's parts. On a 9-bit part the last two are undefined, and worth less
/// than its own step of 0.5 K.
fn convert(bytes: [u8; 2]) -> Option<Temperature> {
    // A loose data line. A chip sends this only just below 0 °C, and only if it sets its spare bits.
    if bytes == [0xFF, 0xFF] {
        return None;
    }
    Temperature::from_celsius(f64::from(i16::from_be_bytes(bytes) >> 5) * 0.125)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_converts(word: u16, celsius: f64) {
        let expected = Temperature::from_celsius(celsius);
        assert_eq!(convert(word.to_be_bytes()), expected, "{word:#06x}");
    }

    #[test]
    fn a_data_line_stuck_high_is_not_a_frost() {
        assert_eq!(convert([0xFF, 0xFF]), None);
    }

    #[test]
    fn the_datasheets_9_bit_values_convert() {
        for (steps, celsius) in [
            (0x0FA, 125.0),
            (0x032, 25.0),
            (0x001, 0.5),
            (0x000, 0.0),
            (0x1FF, -0.5),
            (0x1CE, -25.0),
            (0x192, -55.0),
        ] {
            assert_converts(steps << 7, celsius);
        }
    }

    #[test]
    fn the_datasheets_11_bit_values_convert() {
        for (steps, celsius) in [
            (0x3F7, 126.875),
            (0x001, 0.125),
            (0x7FF, -0.125),
            (0x649, -54.875),
        ] {
            assert_converts(steps << 5, celsius);
        }
    }
}
