//! Thermometers: one file a chip, each around a pure `convert`.

mod aht20;
mod bme280;
mod bmp280;
pub(crate) mod ds18b20;
mod identify;
mod lm75;
mod mcp9808;
#[cfg(test)]
mod script;
mod sensirion;
mod sht3x;
mod sht4x;
mod tmp102;
mod tmp117;

use std::time::Duration;

use hearth_config::{Chip, Temperature};

use crate::{Bus, Fault, Reading};

pub(crate) use identify::{Identity, addresses, identify};

/// Sleeps while a chip measures. Tests replace it.
type Wait<'a> = &'a mut dyn FnMut(Duration);

/// A chip gets this many times its usual time to finish.
const POLLS: usize = 4;

/// Takes one reading.
pub(crate) fn read(
    chip: Chip,
    bus: &mut Bus,
    address: u8,
    wait: Wait<'_>,
) -> Result<Reading, Fault> {
    match chip {
        Chip::Tmp102 => tmp102::read(bus, address, wait),
        Chip::Lm75 => lm75::read(bus, address, wait),
        Chip::Tmp117 => tmp117::read(bus, address, wait),
        Chip::Mcp9808 => mcp9808::read(bus, address, wait),
        Chip::Sht3x => sht3x::read(bus, address, wait),
        Chip::Sht4x => sht4x::read(bus, address, wait),
        Chip::Aht20 => aht20::read(bus, address, wait),
        Chip::Bme280 => bme280::read(bus, address, wait),
        Chip::Bmp280 => bmp280::read(bus, address, wait),
    }
}

/// The register layout of the LM75 and its successors.
struct Lm75Family<const CONFIGURATION_BYTES: usize> {
    /// The temperature register's number.
    temperature: u8,
    /// The longest that one measurement takes.
    conversion: Duration,
}

impl<const CONFIGURATION_BYTES: usize> Lm75Family<CONFIGURATION_BYTES> {
    const CONFIGURATION: u8 = 1;
    const SHUTDOWN: u8 = 0x01;

    /// The temperature register, once it holds a fresh measurement.
    fn measure(&self, bus: &mut Bus, address: u8, wait: Wait<'_>) -> Result<[u8; 2], Fault> {
        // A chip that another program left shut down repeats its last measurement for ever.
        let mut configuration = register::<CONFIGURATION_BYTES>(bus, address, Self::CONFIGURATION)?;
        if configuration[0] & Self::SHUTDOWN != 0 {
            configuration[0] &= !Self::SHUTDOWN;
            bus.write(
                address,
                &[&[Self::CONFIGURATION], &configuration[..]].concat(),
            )?;
            wait(self.conversion);
            if register::<1>(bus, address, Self::CONFIGURATION)?[0] & Self::SHUTDOWN != 0 {
                return Err(wrong_chip(address, "does not wake"));
            }
        }
        match register(bus, address, self.temperature)? {
            // This is 0 °C, but also what a chip holds from power-up to its first measurement.
            [0, 0] => {
                wait(self.conversion);
                register(bus, address, self.temperature)
            }
            bytes => Ok(bytes),
        }
    }
}

/// Calls `result` after each `pause` until the chip has one, at most [`POLLS`] times.
fn poll<T>(
    address: u8,
    pause: Duration,
    wait: Wait<'_>,
    mut result: impl FnMut() -> Result<Option<T>, Fault>,
) -> Result<T, Fault> {
    for _ in 0..POLLS {
        wait(pause);
        if let Some(result) = result()? {
            return Ok(result);
        }
    }
    Err(wrong_chip(address, "never finishes measuring"))
}

/// The checksum of Sensirion's and Aosong's chips.
pub(crate) fn crc8(bytes: &[u8]) -> u8 {
    let shift = |crc: u8, _| (crc << 1) ^ if crc & 0x80 == 0 { 0 } else { 0x31 };
    bytes
        .iter()
        .fold(0xFF, |crc, byte| (0..8).fold(crc ^ byte, shift))
}

/// Whether all bytes are equal, as in any read from a PCF8574.
fn repeats_one_byte(bytes: &[u8]) -> bool {
    bytes.windows(2).all(|pair| pair[0] == pair[1])
}

pub(crate) fn register<const N: usize>(
    bus: &mut Bus,
    address: u8,
    pointer: u8,
) -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    bus.write_read(address, &[pointer], &mut bytes)?;
    Ok(bytes)
}

/// The reading of a chip with no hygrometer.
fn without_humidity(address: u8, temperature: Option<Temperature>) -> Result<Reading, Fault> {
    Ok(Reading {
        temperature: temperature.ok_or_else(|| wrong_chip(address, "sent no temperature"))?,
        humidity: None,
    })
}

fn garbled(address: u8) -> Fault {
    wrong_chip(address, "sent a bad checksum or no measurement")
}

fn wrong_chip(address: u8, symptom: &str) -> Fault {
    let problem = format!("the chip at {address:#04x} {symptom}");
    Fault::new(problem, "check its wiring, and the sensor's `type`")
}

#[cfg(test)]
#[cfg(feature = "mock-hw")]
mod tests {
    use super::*;
    use crate::{Board, mock::MockBoard};

    fn each_chip(test: impl Fn(Chip, &MockBoard, &mut Bus)) {
        for chip in [Chip::Tmp102, Chip::Lm75] {
            let board = MockBoard::default();
            board.attach(1, 0x48, chip);
            test(chip, &board, &mut *board.open_i2c(1).unwrap());
        }
    }

    fn celsius(chip: Chip, bus: &mut Bus, mut wait: impl FnMut(Duration)) -> f64 {
        read(chip, bus, 0x48, &mut wait)
            .unwrap()
            .temperature
            .celsius()
    }

    #[test]
    fn the_zero_that_a_chip_holds_at_power_up_is_not_a_reading() {
        each_chip(|chip, board, bus| {
            assert_eq!(
                celsius(chip, bus, |_| board.set_celsius(1, 0x48, 21.5)),
                21.5
            );
        });
    }

    #[test]
    fn freezing_point_and_below_are_readings() {
        each_chip(|chip, board, bus| {
            for degrees in [0.0, -12.25] {
                board.set_celsius(1, 0x48, degrees);
                assert_eq!(celsius(chip, bus, |_| {}), degrees);
            }
        });
    }

    #[test]
    fn a_chip_left_shut_down_is_woken_and_not_believed() {
        each_chip(|chip, board, bus| {
            board.set_celsius(1, 0x48, 10.0);
            bus.write(0x48, &[1, 1]).unwrap();
            board.set_celsius(1, 0x48, 25.0);
            assert_eq!(register(bus, 0x48, 0), Ok([10, 0]));
            assert_eq!(celsius(chip, bus, |_| {}), 25.0);
        });
    }

    #[test]
    fn a_chip_that_never_wakes_is_a_fault() {
        each_chip(|chip, board, bus| {
            let mut other = board.open_i2c(1).unwrap();
            let mut shut_down = |_| other.write(0x48, &[1, 1]).unwrap();
            shut_down(Duration::ZERO);
            let fault = read(chip, bus, 0x48, &mut shut_down).unwrap_err();
            assert!(fault.to_string().contains("does not wake"), "{fault}");
        });
    }

    #[test]
    fn an_absent_chip_is_a_fault() {
        each_chip(|chip, _, bus| assert!(read(chip, bus, 0x49, &mut |_| {}).is_err()));
    }
}
