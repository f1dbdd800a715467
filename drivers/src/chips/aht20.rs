//! Aosong AHT20 and AHT21: temperature and humidity.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Wait, crc8, garbled, poll, repeats_one_byte, wrong_chip};
use crate::{Bus, Fault, Reading};

const CALIBRATE: [u8; 3] = [0xBE, 0x08, 0x00];
const MEASURE: [u8; 3] = [0xAC, 0x33, 0x00];
const BUSY: u8 = 0x80;
const CALIBRATED: u8 = 0x08;
const CALIBRATION: Duration = Duration::from_millis(10);
const CONVERSION: Duration = Duration::from_millis(80);
const FULL_SCALE: f64 = (1 << 20) as f64;

/// Only reads, since a PCF8574A has the same address and takes any byte for its outputs.
pub(super) fn last_reading(bus: &mut Bus, address: u8) -> Result<Option<Reading>, Fault> {
    let bytes = frame(bus, address)?;
    Ok(convert(bytes).filter(|_| !repeats_one_byte(&bytes)))
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    if frame(bus, address)?[0] & CALIBRATED == 0 {
        bus.write(address, &CALIBRATE)?;
        wait(CALIBRATION);
    }
    bus.write(address, &MEASURE)?;
    let bytes = poll(address, CONVERSION, wait, || {
        Ok(Some(frame(bus, address)?).filter(|bytes| bytes[0] & BUSY == 0))
    })?;
    if bytes[0] & CALIBRATED == 0 {
        return Err(wrong_chip(address, "is not calibrated"));
    }
    convert(bytes).ok_or_else(|| garbled(address))
}

fn frame(bus: &mut Bus, address: u8) -> Result<[u8; 7], Fault> {
    let mut bytes = [0; 7];
    bus.read(address, &mut bytes)?;
    Ok(bytes)
}

/// A status, 20 bits of humidity, 20 of temperature, and a checksum. Zeros are no measurement.
fn convert(bytes: [u8; 7]) -> Option<Reading> {
    let [_, a, b, shared, c, d, checksum] = bytes;
    let humidity = u32::from_be_bytes([0, a, b, shared]) >> 4;
    let temperature = u32::from_be_bytes([0, shared & 0x0F, c, d]);
    if crc8(&bytes[..6]) != checksum || temperature == 0 {
        return None;
    }
    let celsius = 200.0 * f64::from(temperature) / FULL_SCALE - 50.0;
    let percent = 100.0 * f64::from(humidity) / FULL_SCALE;
    Some(Reading::humid(Temperature::from_celsius(celsius)?, percent))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::{fault, reading};

    fn sealed([status, a, b, c, d, e]: [u8; 6]) -> [u8; 7] {
        [status, a, b, c, d, e, crc8(&[status, a, b, c, d, e])]
    }

    #[test]
    fn values_follow_the_datasheets_formulas() {
        let mild = convert(sealed([0x1C, 0x80, 0x00, 0x06, 0x00, 0x00])).unwrap();
        assert_eq!(
            (mild.temperature.celsius(), mild.humidity),
            (25.0, Some(50.0))
        );
        let cold = convert(sealed([0x1C, 0x40, 0x00, 0xF3, 0x00, 0x00])).unwrap();
        assert_eq!(
            (cold.temperature.celsius(), cold.humidity),
            (-12.5, Some(25.0))
        );
    }

    #[test]
    fn zeros_are_not_a_reading() {
        assert_eq!(convert(sealed([0x18, 0, 0, 0, 0, 0])), None);
    }

    #[test]
    fn a_slow_chip_is_waited_for() {
        let done = sealed([0x1C, 0x80, 0x00, 0x06, 0x00, 0x00]);
        assert_eq!(
            reading(read, &[&[0x10], &[0x9C], &done])
                .temperature
                .celsius(),
            25.0
        );
    }

    #[test]
    fn a_bad_checksum_an_uncalibrated_chip_and_one_that_is_never_ready_are_faults() {
        let mut bytes = sealed([0x1C, 0x80, 0x00, 0x06, 0x00, 0x00]);
        bytes[4] ^= 1;
        assert!(fault(read, &[&bytes]).contains("checksum"));
        assert!(fault(read, &[&sealed([0x10, 0x80, 0, 6, 0, 0])]).contains("not calibrated"));
        assert!(fault(read, &[&[0x9C]]).contains("never finishes"));
    }
}
