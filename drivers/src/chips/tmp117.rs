//! Texas Instruments TMP117: steps of 1/128 K.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Wait, poll, register, without_humidity, wrong_chip};
use crate::{Bus, Fault, Reading};

const TEMPERATURE: u8 = 0x00;
const CONFIGURATION: u8 = 0x01;
const DEVICE_ID: u8 = 0x0F;
/// One measurement, the mean of eight conversions.
const ONE_SHOT: [u8; 3] = [CONFIGURATION, 0x0C, 0x20];
const DATA_READY: u8 = 0x20;
const CONVERSION: Duration = Duration::from_millis(140);

pub(super) fn is_at(bus: &mut Bus, address: u8) -> Result<bool, Fault> {
    let id = u16::from_be_bytes(register(bus, address, DEVICE_ID)?);
    Ok(id & 0x0FFF == 0x117)
}

pub(super) fn read(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Reading, Fault> {
    if !is_at(bus, address)? {
        return Err(wrong_chip(address, "is not a TMP117"));
    }
    // Reading the configuration clears the flag of any earlier measurement.
    register::<2>(bus, address, CONFIGURATION)?;
    bus.write(address, &ONE_SHOT)?;
    poll(address, CONVERSION, wait, || {
        let [flags, _] = register(bus, address, CONFIGURATION)?;
        Ok((flags & DATA_READY != 0).then_some(()))
    })?;
    without_humidity(address, convert(register(bus, address, TEMPERATURE)?))
}

/// `None` for the -256 °C that it holds from power-up to its first measurement.
fn convert(bytes: [u8; 2]) -> Option<Temperature> {
    match i16::from_be_bytes(bytes) {
        i16::MIN => None,
        steps => Temperature::from_celsius(f64::from(steps) / 128.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chips::script::fault;

    #[test]
    fn the_datasheets_values_convert() {
        for (word, celsius) in [
            (0x3200_u16, 100.0),
            (0x0C80, 25.0),
            (0x0001, 0.0078125),
            (0, 0.0),
            (0xFFFF, -0.0078125),
            (0xF380, -25.0),
        ] {
            assert_eq!(
                convert(word.to_be_bytes()),
                Temperature::from_celsius(celsius)
            );
        }
    }

    #[test]
    fn the_power_on_value_is_not_a_reading() {
        assert_eq!(convert([0x80, 0x00]), None);
    }

    #[test]
    fn a_chip_that_is_never_ready_is_a_fault() {
        assert!(fault(read, &[&[0x01, 0x17], &[0x02, 0x20]]).contains("never finishes"));
    }

    #[test]
    fn another_chip_at_its_address_is_a_fault() {
        assert!(fault(read, &[&[0x50, 0x00]]).contains("not a TMP117"));
    }
}
