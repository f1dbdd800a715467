//! I2C thermometers: one file a chip, each around a pure `convert`.

mod lm75;
mod tmp102;

use std::time::Duration;

use hearth_config::{Chip, Temperature};

use crate::{Bus, Fault, Reading};

/// Takes one reading. `wait` passes the time that a chip needs to measure.
pub(crate) fn read(
    chip: Chip,
    bus: &mut Bus,
    address: u8,
    wait: &mut dyn FnMut(Duration),
) -> Result<Reading, Fault> {
    match chip {
        Chip::Tmp102 => tmp102::read(bus, address, wait),
        Chip::Lm75 => lm75::read(bus, address, wait),
    }
}

/// The registers that the LM75 began and its successors kept.
struct Lm75Family<const CONFIGURATION_BYTES: usize> {
    /// The longest that one measurement takes.
    conversion: Duration,
}

impl<const CONFIGURATION_BYTES: usize> Lm75Family<CONFIGURATION_BYTES> {
    const TEMPERATURE: u8 = 0;
    const CONFIGURATION: u8 = 1;
    const SHUTDOWN: u8 = 0x01;

    /// The temperature register, once it holds a fresh measurement.
    fn measure(
        &self,
        bus: &mut Bus,
        address: u8,
        wait: &mut dyn FnMut(Duration),
    ) -> Result<[u8; 2], Fault> {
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
        match register(bus, address, Self::TEMPERATURE)? {
            // This is 0 °C, but also what a chip holds from power-up to its first measurement.
            [0, 0] => {
                wait(self.conversion);
                register(bus, address, Self::TEMPERATURE)
            }
            bytes => Ok(bytes),
        }
    }
}

fn register<const N: usize>(bus: &mut Bus, address: u8, pointer: u8) -> Result<[u8; N], Fault> {
    let mut bytes = [0; N];
    bus.write_read(address, &[pointer], &mut bytes)?;
    Ok(bytes)
}

/// The reading of a chip with no hygrometer.
fn dry(address: u8, temperature: Option<Temperature>) -> Result<Reading, Fault> {
    Ok(Reading {
        temperature: temperature.ok_or_else(|| wrong_chip(address, "sent no temperature"))?,
        humidity: None,
    })
}

fn wrong_chip(address: u8, symptom: &str) -> Fault {
    let problem = format!("the chip at {address:#04x} {symptom}");
    Fault::new(problem, "check its wiring, and the sensor's `type`")
}
