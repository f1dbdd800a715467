//! Bosch BMP280, and the thermometer of the BME280. Their barometers stay off.

use std::time::Duration;

use hearth_config::{Chip, Temperature};

use super::{Wait, poll, register, without_humidity, wrong_chip};
use crate::{Bus, Fault, Reading};

const TRIM: u8 = 0x88;
const CHIP_ID: u8 = 0xD0;
const RESET: [u8; 2] = [0xE0, 0xB6];
const STATUS: u8 = 0xF3;
const TEMPERATURE: u8 = 0xFA;
/// One measurement of temperature with twofold oversampling, and then sleep.
const FORCE: [u8; 2] = [0xF4, 0x41];
/// In the status: measuring, or loading its trim.
const BUSY: u8 = 0b1001;
/// In the register after the status. It returns to zero when a forced measurement ends.
const MODE: u8 = 0b11;
/// What the result holds from a reset to the first measurement.
const UNMEASURED: u32 = 0x8_0000;
const STEP: Duration = Duration::from_millis(15);

pub(super) fn which(bus: &mut Bus, address: u8) -> Result<Option<Chip>, Fault> {
    Ok(match register(bus, address, CHIP_ID)? {
        [0x56..=0x58] => Some(Chip::Bmp280),
        [0x60] => Some(Chip::Bme280),
        _ => None,
    })
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    if which(bus, address)?.is_none() {
        return Err(wrong_chip(address, "is not a BMP280"));
    }
    without_humidity(address, measure(bus, address, &[], wait)?)
}

/// `settings` are written between the reset and the measurement.
pub(super) fn measure(
    bus: &mut Bus,
    address: u8,
    settings: &[[u8; 2]],
    wait: Wait<'_>,
) -> Result<Option<Temperature>, Fault> {
    // The reset clears any filter that another program set, and any old result.
    bus.write(address, &RESET)?;
    await_sleep(bus, address, wait)?;
    for setting in settings.iter().chain([&FORCE]) {
        bus.write(address, setting)?;
    }
    await_sleep(bus, address, wait)?;
    let trim = register(bus, address, TRIM)?;
    Ok(convert(trim, register(bus, address, TEMPERATURE)?))
}

fn await_sleep(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<(), Fault> {
    poll(address, STEP, wait, || {
        let [status, control] = register(bus, address, STATUS)?;
        Ok((status & BUSY == 0 && control & MODE == 0).then_some(()))
    })
}

/// The chip has no checksum, and the blank trim of a stuck data line would give a likely 0 °C.
fn convert(trim: [u8; 6], [high, middle, low]: [u8; 3]) -> Option<Temperature> {
    let raw = u32::from_be_bytes([0, high, middle, low]) >> 4;
    let zero = u16::from_le_bytes([trim[0], trim[1]]);
    if matches!(raw, 0 | UNMEASURED | 0xF_FFFF) || matches!(zero, 0 | u16::MAX) {
        return None;
    }
    let slope = f64::from(i16::from_le_bytes([trim[2], trim[3]]));
    let curve = f64::from(i16::from_le_bytes([trim[4], trim[5]]));
    let excess = (f64::from(raw) - 16.0 * f64::from(zero)) / 16_384.0;
    Temperature::from_celsius(excess * (slope + excess * curve / 64.0) / 5120.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::fault;

    /// The datasheet's worked example: 27504, 26435 and -1000.
    const EXAMPLE: [u8; 6] = [0x70, 0x6B, 0x43, 0x67, 0x18, 0xFC];

    #[test]
    fn the_datasheets_example_converts_and_so_does_a_frost() {
        for (raw, celsius) in [([0x7E, 0xED, 0x00], 25.08), ([0x63, 0x70, 0x00], -10.34)] {
            let found = convert(EXAMPLE, raw).unwrap().celsius();
            assert!((found - celsius).abs() < 0.005, "{found}");
        }
    }

    #[test]
    fn the_power_on_value_and_a_stuck_data_line_are_not_readings() {
        assert_eq!(convert(EXAMPLE, [0x80, 0x00, 0x00]), None);
        for stuck in [0x00, 0xFF] {
            assert_eq!(convert([stuck; 6], [0x7E, 0xED, 0x00]), None);
            assert_eq!(convert(EXAMPLE, [stuck; 3]), None);
        }
    }

    #[test]
    fn a_chip_that_is_never_ready_or_is_another_is_a_fault() {
        assert!(fault(read, &[&[0x58], &[0, 0], &[0x08, 0x41]]).contains("never finishes"));
        assert!(fault(read, &[&[0x61]]).contains("not a BMP280"));
    }
}
