//! Microchip MCP9808: steps of 0.0625 K.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Lm75Family, Wait, register, without_humidity, wrong_chip};
use crate::{Bus, Fault, Reading};

const REGISTERS: Lm75Family<2> = Lm75Family {
    temperature: 0x05,
    conversion: Duration::from_millis(300),
};
const MANUFACTURER_ID: u8 = 0x06;
const DEVICE_ID: u8 = 0x07;

pub(super) fn is_at(bus: &mut Bus, address: u8) -> Result<bool, Fault> {
    Ok(register(bus, address, MANUFACTURER_ID)? == [0x00, 0x54]
        && register::<2>(bus, address, DEVICE_ID)?[0] == 0x04)
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    if !is_at(bus, address)? {
        return Err(wrong_chip(address, "is not an MCP9808"));
    }
    without_humidity(address, convert(REGISTERS.measure(bus, address, wait)?))
}

/// The top three bits are alarms, and the rest is signed. All ones is a loose data line.
fn convert(bytes: [u8; 2]) -> Option<Temperature> {
    match i16::from_be_bytes(bytes) {
        -1 => None,
        word => Temperature::from_celsius(f64::from(word << 3 >> 3) / 16.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::{fault, reading};

    #[test]
    fn values_convert_whatever_the_alarm_bits() {
        for (word, celsius) in [
            (0x0194_u16, 25.25),
            (0xC194, 25.25),
            (0x1FFF, -0.0625),
            (0x3E70, -25.0),
        ] {
            assert_eq!(
                convert(word.to_be_bytes()),
                Temperature::from_celsius(celsius)
            );
        }
        assert_eq!(convert([0xFF, 0xFF]), None);
    }

    #[test]
    fn the_power_on_zero_is_read_again() {
        let replies: &[&[u8]] = &[&[0, 0x54], &[4, 0], &[0, 0], &[0, 0], &[0xC1, 0x94]];
        assert_eq!(reading(read, replies).temperature.celsius(), 25.25);
    }

    #[test]
    fn a_chip_that_never_wakes_or_is_another_is_a_fault() {
        assert!(fault(read, &[&[0, 0x54], &[4, 0], &[1, 0]]).contains("does not wake"));
        assert!(fault(read, &[&[0x33, 0x33]]).contains("not an MCP9808"));
    }
}
