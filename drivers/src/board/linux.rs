//! A real board, through the kernel's device files.

use std::{
    fs,
    io::{self, ErrorKind},
};

use embedded_hal::i2c::{ErrorType, I2c, Operation};
use hearth_config::GpioBackend;
use linux_embedded_hal::{I2cdev, i2cdev::linux::LinuxI2CError};

use super::{Board, Bus, Fault, Input, Line, Pin, cdev, one_wire, registers};

/// The machine that Hearth runs on. It opens nothing until a house asks.
#[derive(Debug, Clone, Copy, Default)]
pub struct LinuxBoard;

impl Board for LinuxBoard {
    fn open_i2c(&self, bus: u8) -> Result<Box<Bus>, Fault> {
        let path = format!("/dev/i2c-{bus}");
        match I2cdev::new(&path) {
            Ok(device) => Ok(Box::new(LinuxBus(device))),
            Err(error) => Err(unopened(&path, &error.into())),
        }
    }

    fn i2c_buses(&self) -> Vec<u8> {
        let number = |file: fs::DirEntry| {
            file.file_name()
                .to_str()?
                .strip_prefix("i2c-")?
                .parse()
                .ok()
        };
        fs::read_dir("/dev")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(number)
            .collect()
    }

    fn one_wire_ids(&self) -> Result<Vec<String>, Fault> {
        one_wire::ids(one_wire::DEVICES.as_ref())
    }

    fn read_one_wire(&self, id: &str) -> Result<String, Fault> {
        one_wire::read(one_wire::DEVICES.as_ref(), id)
    }

    fn claim_output(&self, line: Line<'_>, high: bool) -> Result<Box<dyn Pin>, Fault> {
        match (line.backend, line.chip) {
            (GpioBackend::Rppal, None) => registers::claim(line.pin, high),
            // rppal knows only the header, so another chip is always reached through the kernel.
            (_, chip) => cdev::claim(chip, line.pin, high),
        }
    }

    fn claim_input(&self, line: Line<'_>) -> Result<Box<dyn Input>, Fault> {
        match (line.backend, line.chip) {
            (GpioBackend::Rppal, None) => registers::claim_input(line.pin),
            (_, chip) => cdev::claim_input(chip, line.pin),
        }
    }
}

struct LinuxBus(I2cdev);

impl ErrorType for LinuxBus {
    type Error = Fault;
}

impl I2c for LinuxBus {
    fn transaction(&mut self, address: u8, steps: &mut [Operation<'_>]) -> Result<(), Fault> {
        let outcome = self.0.transaction(address, steps);
        outcome.map_err(|error| unanswered(address, error.inner()))
    }
}

fn unopened(path: &str, error: &io::Error) -> Fault {
    let remedy = match error.kind() {
        ErrorKind::PermissionDenied => {
            "add the user that runs Hearth to the `i2c` group: `sudo adduser USER i2c`"
        }
        _ => "check `bus`, and enable I2C with `sudo raspi-config nonint do_i2c 0`",
    };
    Fault::new(format!("cannot open {path}: {error}"), remedy)
}

fn unanswered(address: u8, error: &LinuxI2CError) -> Fault {
    let kind = match error {
        LinuxI2CError::Errno(code) => io::Error::from_raw_os_error(*code).kind(),
        LinuxI2CError::Io(error) => error.kind(),
    };
    let problem = format!("no answer at {address:#04x}: {error}");
    match kind {
        ErrorKind::ResourceBusy => Fault::new(
            problem,
            "if a kernel driver holds the chip, remove its overlay from config.txt",
        ),
        ErrorKind::TimedOut => Fault::timeout(problem),
        _ => Fault::silence(problem),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bus_that_does_not_open_says_what_to_do() {
        let advice = |kind: ErrorKind| unopened("/dev/i2c-1", &kind.into()).to_string();
        assert!(advice(ErrorKind::NotFound).contains("raspi-config"));
        assert!(advice(ErrorKind::PermissionDenied).contains("`i2c` group"));
    }

    #[test]
    fn a_chip_that_the_kernel_holds_is_told_from_an_absent_one() {
        let (ebusy, eremoteio) = (16, 121);
        let advice = |code| unanswered(0x48, &LinuxI2CError::Errno(code)).to_string();
        assert!(advice(ebusy).contains("overlay"));
        assert!(advice(eremoteio).contains("0x48"));
        assert!(advice(eremoteio).contains("wiring"));
    }
}
