//! Telling which thermometer is at an address, without switching anybody's relay.

use hearth_config::Chip;

use super::{Wait, aht20, bmp280, mcp9808, read, register, repeats_one_byte, sht3x, sht4x, tmp117};
use crate::{Bus, Fault, Reading};

/// What answers at an address.
pub(crate) enum Identity {
    Thermometer(Chip, Result<Reading, Fault>),
    /// It could be this thermometer, or a relay board. Only a write would tell.
    Ambiguous(Chip),
    /// It has the address of a PCF8574 or an MCP23017.
    RelayBoard,
    Unknown,
}

/// Every address of a chip that Hearth drives.
pub(crate) fn addresses() -> impl Iterator<Item = u8> {
    [
        0x18..=0x27,
        0x38..=0x3F,
        0x44..=0x46,
        0x48..=0x4F,
        0x76..=0x77,
    ]
    .into_iter()
    .flatten()
}

/// Writes nothing at a relay board's address. Elsewhere it writes only the numbers of registers
/// and requests for an id, until it knows the chip.
pub(crate) fn identify(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<Identity, Fault> {
    let mut first_bytes = [0; 4];
    let answered = bus.read(address, &mut first_bytes);
    let chip = match (address, answered) {
        // Sensirion's chips answer a read only after a command.
        (0x44..=0x46, Err(fault)) if fault.is_silence() => {
            Some(sensirion(bus, address, wait).ok_or(fault)?)
        }
        (_, Err(fault)) => return Err(fault),
        (0x38, _) => {
            return Ok(match aht20::last_reading(bus, address)? {
                Some(reading) => Identity::Thermometer(Chip::Aht20, Ok(reading)),
                None => Identity::Ambiguous(Chip::Aht20),
            });
        }
        (0x20..=0x27 | 0x39..=0x3F, _) => return Ok(Identity::RelayBoard),
        // A Bosch chip's first registers may all be equal, so check its id before the test for a
        // PCF8574 below.
        (0x76.., _) => bmp280::which(bus, address)?,
        // Some relatives of the PCF8574 can be given these addresses too.
        (0x48.., _) if repeats_one_byte(&first_bytes) => {
            return Ok(Identity::Ambiguous(Chip::Lm75));
        }
        _ if repeats_one_byte(&first_bytes) => None,
        (0x48.., _) => lm75_family(bus, address)?,
        (0x44.., _) => sensirion(bus, address, wait),
        _ => mcp9808::is_at(bus, address)?.then_some(Chip::Mcp9808),
    };
    Ok(chip.map_or(Identity::Unknown, |chip| {
        Identity::Thermometer(chip, read(chip, bus, address, wait))
    }))
}

/// The SHT3x and the SHT4x each refuse the other's command.
fn sensirion(bus: &mut Bus, address: u8, wait: Wait<'_>) -> Option<Chip> {
    if sht3x::is_at(bus, address, wait) == Ok(true) {
        return Some(Chip::Sht3x);
    }
    (sht4x::is_at(bus, address, wait) == Ok(true)).then_some(Chip::Sht4x)
}

/// Only the TMP117 has an id. The others are known by the bits that their registers fix.
fn lm75_family(bus: &mut Bus, address: u8) -> Result<Option<Chip>, Fault> {
    if tmp117::is_at(bus, address) == Ok(true) {
        return Ok(Some(Chip::Tmp117));
    }
    let [first, second] = register(bus, address, 1)?;
    let low = i16::from_be_bytes(register(bus, address, 2)?);
    let high = i16::from_be_bytes(register(bus, address, 3)?);
    if low > high || (low | high) & 0b111 != 0 {
        return Ok(None);
    }
    let is_tmp102 = first & 0x60 == 0x60 && second & 0x0F == 0 && second != first;
    Ok(Some(if is_tmp102 { Chip::Tmp102 } else { Chip::Lm75 }))
}
