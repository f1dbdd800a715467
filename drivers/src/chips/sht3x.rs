//! Sensirion SHT30, SHT31 and SHT35: temperature and humidity.

use std::time::Duration;

use super::{Wait, garbled, sensirion};
use crate::{Bus, Fault, Reading};

/// High repeatability, without the clock stretching that a Pi gets wrong.
const MEASURE: [u8; 2] = [0x24, 0x00];
const STATUS: [u8; 2] = [0xF3, 0x2D];
const STOP_PERIODIC: [u8; 2] = [0x30, 0x93];
const CONVERSION: Duration = Duration::from_millis(20);
const COMMAND: Duration = Duration::from_millis(2);

pub(super) fn is_at(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<bool, Fault> {
    let status = sensirion::ask(bus, address, &STATUS, COMMAND, wait)?;
    Ok(sensirion::word(status).is_some())
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    let bytes = sensirion::ask(bus, address, &MEASURE, CONVERSION, wait).or_else(|_| {
        // A chip that another program left in periodic mode ignores other commands.
        bus.write(address, &STOP_PERIODIC)?;
        wait(CONVERSION);
        sensirion::ask(bus, address, &MEASURE, CONVERSION, wait)
    })?;
    convert(bytes).ok_or_else(|| garbled(address))
}

fn convert(bytes: [u8; 6]) -> Option<Reading> {
    let (temperature, share) = sensirion::measurement(bytes)?;
    Some(Reading::humid(temperature, 100.0 * share))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::{fault, reading};

    #[test]
    fn values_follow_the_datasheets_formulas() {
        let mild = convert([0x66, 0x66, 0x93, 0xBE, 0xEF, 0x92]).unwrap();
        assert_eq!(
            (mild.temperature.celsius(), mild.humidity),
            (25.0, Some(74.6))
        );
        let coldest = convert([0x00, 0x00, 0x81, 0xFF, 0xFF, 0xAC]).unwrap();
        assert_eq!(
            (coldest.temperature.celsius(), coldest.humidity),
            (-45.0, Some(100.0))
        );
    }

    #[test]
    fn a_bad_checksum_on_either_word_is_a_fault() {
        assert!(fault(read, &[&[0x66, 0x67, 0x93, 0xBE, 0xEF, 0x92]]).contains("checksum"));
        assert!(fault(read, &[&[0x66, 0x66, 0x93, 0xBE, 0xEF, 0x93]]).contains("checksum"));
    }

    #[test]
    fn a_chip_that_is_not_ready_gets_one_more_try() {
        let late = reading(read, &[&[], &[0x66, 0x66, 0x93, 0x66, 0x66, 0x93]]);
        assert_eq!(late.humidity, Some(40.0));
        assert!(fault(read, &[&[]]).contains("no answer"));
    }
}
