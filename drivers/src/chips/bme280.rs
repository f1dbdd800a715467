//! Bosch BME280: a BMP280 with a hygrometer.

use hearth_config::Chip;

use super::{Wait, bmp280, register, without_humidity, wrong_chip};
use crate::{Bus, Fault, Reading};

const FIRST_TRIM: u8 = 0xA1;
const OTHER_TRIM: u8 = 0xE1;
const HUMIDITY: u8 = 0xFD;
const MEASURE_HUMIDITY: [u8; 2] = [0xF2, 0x01];
const UNMEASURED: u16 = 0x8000;

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    match bmp280::which(bus, address)? {
        Some(Chip::Bme280) => {}
        // One is often sold as the other.
        Some(_) => return Err(wrong_chip(address, "is a BMP280, not a BME280")),
        None => return Err(wrong_chip(address, "is not a BME280")),
    }
    let reading = without_humidity(
        address,
        bmp280::measure(bus, address, &[MEASURE_HUMIDITY], wait)?,
    )?;
    let [first] = register(bus, address, FIRST_TRIM)?;
    let others = register(bus, address, OTHER_TRIM)?;
    let raw = u16::from_be_bytes(register(bus, address, HUMIDITY)?);
    let percent = convert(first, others, raw, reading.temperature.celsius());
    Ok(percent.map_or(reading, |percent| {
        Reading::humid(reading.temperature, percent)
    }))
}

/// The trim values have the datasheet's names. `h4` and `h5` are 12 bits each, and share a byte.
fn convert(h1: u8, trim: [u8; 7], raw: u16, celsius: f64) -> Option<f64> {
    let signed = |byte: u8| f64::from(byte.cast_signed());
    let h2 = f64::from(i16::from_le_bytes([trim[0], trim[1]]));
    let h3 = f64::from(trim[2]);
    let h4 = signed(trim[3]) * 16.0 + f64::from(trim[4] & 0x0F);
    let h5 = signed(trim[5]) * 16.0 + f64::from(trim[4] >> 4);
    let h6 = signed(trim[6]);

    let warmth = (celsius - 15.0) * 5120.0 / 2_f64.powi(26);
    let zero = 64.0 * h4 + 4096.0 * h5 * warmth;
    let gain = h2 / 65_536.0 * (1.0 + h6 * warmth * (1.0 + h3 * warmth));
    let linear = (f64::from(raw) - zero) * gain;
    (raw != UNMEASURED).then_some(linear * (1.0 - f64::from(h1) * linear / 524_288.0))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::fault;

    /// 362, 0, 313, 50 and 30.
    const TRIM: [u8; 7] = [0x6A, 0x01, 0x00, 0x13, 0x29, 0x03, 0x1E];

    #[test]
    fn humidity_agrees_with_the_datasheets_integer_formula() {
        for (raw, celsius, percent) in [(30_000, 25.0, 55.00), (34_000, -10.0, 73.97)] {
            let found = convert(75, TRIM, raw, celsius).unwrap();
            assert!((found - percent).abs() < 0.02, "{found}");
        }
    }

    #[test]
    fn the_power_on_value_is_not_a_humidity() {
        assert_eq!(convert(75, TRIM, 0x8000, 20.0), None);
    }

    #[test]
    fn a_chip_that_is_never_ready_or_has_no_hygrometer_is_a_fault() {
        assert!(fault(read, &[&[0x60], &[0x01, 0x00]]).contains("never finishes"));
        assert!(fault(read, &[&[0x58]]).contains("is a BMP280"));
    }
}
