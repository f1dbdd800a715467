//! What the SHT3x and SHT4x share: a command, a pause, and words that each carry a checksum.

use std::time::Duration;

use hearth_config::Temperature;

use super::{Wait, crc8};
use crate::{Bus, Fault};

/// A chip that is still busy after `pause` does not answer.
pub(super) fn ask<const N: usize>(
    bus: &mut Bus,
    address: u8,
    command: &[u8],
    pause: Duration,
    wait: Wait<'_>,
) -> Result<[u8; N], Fault> {
    bus.write(address, command)?;
    wait(pause);
    let mut bytes = [0; N];
    bus.read(address, &mut bytes)?;
    Ok(bytes)
}

pub(super) fn word([high, low, checksum]: [u8; 3]) -> Option<u16> {
    (crc8(&[high, low]) == checksum).then_some(u16::from_be_bytes([high, low]))
}

/// The temperature, and the humidity as a share of its full scale.
pub(super) fn measurement([a, b, c, d, e, f]: [u8; 6]) -> Option<(Temperature, f64)> {
    let share = |bytes| Some(f64::from(word(bytes)?) / f64::from(u16::MAX));
    let temperature = Temperature::from_celsius(175.0 * share([a, b, c])? - 45.0)?;
    Some((temperature, share([d, e, f])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_datasheets_checksum_holds_and_a_stuck_data_line_fails_it() {
        assert_eq!(word([0xBE, 0xEF, 0x92]), Some(0xBEEF));
        assert_eq!(word([0x00; 3]), None);
        assert_eq!(word([0xFF; 3]), None);
    }
}
