//! Texas Instruments TMP102: steps of 0.0625 K.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Lm75Family, Wait, without_humidity};
use crate::{Bus, Fault, Reading};

const REGISTERS: Lm75Family<2> = Lm75Family {
    temperature: 0x00,
    conversion: Duration::from_millis(35),
};
/// Set when the value has 13 bits, not 12.
const EXTENDED: i16 = 0b001;
const ALWAYS_ZERO: i16 = 0b110;

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    without_humidity(address, convert(REGISTERS.measure(bus, address, wait)?))
}

/// `None` for bytes that a TMP102 never sends, such as those of a loose data line.
fn convert(bytes: [u8; 2]) -> Option<Temperature> {
    let word = i16::from_be_bytes(bytes);
    if word & ALWAYS_ZERO != 0 {
        return None;
    }
    let steps = word >> if word & EXTENDED == 0 { 4 } else { 3 };
    Temperature::from_celsius(f64::from(steps) * 0.0625)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_converts(word: u16, celsius: f64) {
        let expected = Temperature::from_celsius(celsius);
        assert_eq!(convert(word.to_be_bytes()), expected, "{word:#06x}");
    }

    #[test]
    fn the_datasheets_12_bit_values_convert() {
        for (steps, celsius) in [
            (0x7FF, 127.9375),
            (0x640, 100.0),
            (0x190, 25.0),
            (0x004, 0.25),
            (0x000, 0.0),
            (0xFFC, -0.25),
            (0xE70, -25.0),
            (0xC90, -55.0),
        ] {
            assert_converts(steps << 4, celsius);
        }
    }

    #[test]
    fn the_datasheets_13_bit_values_convert() {
        for (steps, celsius) in [
            (0x0960, 150.0),
            (0x0190, 25.0),
            (0x1FFC, -0.25),
            (0x1C90, -55.0),
        ] {
            assert_converts(steps << 3 | 1, celsius);
        }
    }

    #[test]
    fn a_data_line_stuck_high_is_not_a_frost() {
        assert_eq!(convert([0xFF, 0xFF]), None);
    }
}
