//! Sensirion SHT40, SHT41 and SHT45: temperature and humidity.

use std::time::Duration;

use super::{Wait, garbled, sensirion};
use crate::{Bus, Fault, Reading};

/// High precision, with the heater off.
const MEASURE: [u8; 1] = [0xFD];
const SERIAL_NUMBER: [u8; 1] = [0x89];
const CONVERSION: Duration = Duration::from_millis(10);

pub(super) fn is_at(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<bool, Fault> {
    let [high, low, checksum, ..] =
        sensirion::ask::<6>(bus, address, &SERIAL_NUMBER, CONVERSION, wait)?;
    Ok(sensirion::word([high, low, checksum]).is_some())
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    let bytes = sensirion::ask(bus, address, &MEASURE, CONVERSION, wait)?;
    convert(bytes).ok_or_else(|| garbled(address))
}

fn convert(bytes: [u8; 6]) -> Option<Reading> {
    let (temperature, share) = sensirion::measurement(bytes)?;
    Some(Reading::humid(temperature, 125.0 * share - 6.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::fault;

    #[test]
    fn values_follow_the_datasheets_formulas_and_humidity_is_cropped() {
        let mild = convert([0x66, 0x66, 0x93, 0x66, 0x66, 0x93]).unwrap();
        assert_eq!(
            (mild.temperature.celsius(), mild.humidity),
            (25.0, Some(44.0))
        );
        let coldest = convert([0x00, 0x00, 0x81, 0xFF, 0xFF, 0xAC]).unwrap();
        assert_eq!(
            (coldest.temperature.celsius(), coldest.humidity),
            (-45.0, Some(100.0))
        );
    }

    #[test]
    fn a_bad_checksum_and_a_chip_that_is_never_ready_are_faults() {
        assert!(fault(read, &[&[0x66, 0x67, 0x93, 0x66, 0x66, 0x93]]).contains("checksum"));
        assert!(fault(read, &[&[]]).contains("no answer"));
    }
}
