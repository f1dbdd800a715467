//! The `cdev` backend: pins claimed from the kernel, so that no other program can take them.

use std::{error::Error as _, io};

use linux_embedded_hal::gpio_cdev::{self, Chip, LineHandle, LineRequestFlags};

use super::{Fault, Input, JOIN_GPIO_GROUP, Pin, USE_BCM_NUMBER};

/// The header's chip on a Pi 1 to 3 or Zero, a Pi 4, and a Pi 5. Its number varies by kernel.
const HEADER_LABELS: [&str; 3] = ["pinctrl-bcm2835", "pinctrl-bcm2711", "pinctrl-rp1"];
const CHECK_GPIO_CHIP: &str = "check that its GPIO chip is still connected";
const NAME_THE_CHIP: &str = "set the relay's `chip` to one that `gpiodetect` lists";
/// Linux has had `GPIOHANDLE_REQUEST_BIAS_PULL_UP` since 5.5, but gpio-cdev has no name for it.
const PULL_UP: LineRequestFlags = LineRequestFlags::from_bits_retain(1 << 5);

pub(super) fn claim(chip: Option<&str>, pin: u32, high: bool) -> Result<Box<dyn Pin>, Fault> {
    Ok(Box::new(request(
        chip,
        pin,
        LineRequestFlags::OUTPUT,
        high,
    )?))
}

pub(super) fn claim_input(chip: Option<&str>, pin: u32) -> Result<Box<dyn Input>, Fault> {
    let flags = LineRequestFlags::INPUT | PULL_UP;
    Ok(Box::new(request(chip, pin, flags, false)?))
}

fn request(
    chip: Option<&str>,
    pin: u32,
    flags: LineRequestFlags,
    high: bool,
) -> Result<LineHandle, Fault> {
    let mut chip = open(chip)?;
    let line = chip
        .get_line(pin)
        .map_err(|_| Fault::new(format!("{} has no pin {pin}", chip.label()), USE_BCM_NUMBER))?;
    match line.request(flags, high.into(), "hearth") {
        Ok(handle) => Ok(handle),
        Err(error) => {
            let info = line.info().ok();
            let problem = match info.as_ref().and_then(|info| info.consumer()) {
                Some(holder) => format!("pin {pin} is held by {holder:?}"),
                None => format!("cannot claim pin {pin}: {error}"),
            };
            let remedy = "stop the program or overlay that uses it, or choose another pin";
            Err(Fault::new(problem, remedy))
        }
    }
}

impl Pin for LineHandle {
    fn set(&mut self, high: bool) -> Result<(), Fault> {
        self.set_value(high.into()).map_err(|error| {
            let problem = format!("cannot write pin {}: {error}", self.line().offset());
            Fault::new(problem, CHECK_GPIO_CHIP)
        })
    }
}

impl Input for LineHandle {
    fn is_high(&self) -> Result<bool, Fault> {
        self.get_value().map(|level| level != 0).map_err(|error| {
            let problem = format!("cannot read pin {}: {error}", self.line().offset());
            Fault::new(problem, CHECK_GPIO_CHIP)
        })
    }
}

fn open(wanted: Option<&str>) -> Result<Chip, Fault> {
    if let Some(path) = wanted.filter(|wanted| wanted.starts_with('/')) {
        return Chip::new(path).map_err(|error| unopened(path, &error));
    }
    let mut fault = match wanted {
        Some(name) => Fault::new(format!("no GPIO chip is called {name:?}"), NAME_THE_CHIP),
        None => Fault::new("this machine has no Raspberry Pi header", NAME_THE_CHIP),
    };
    for chip in gpio_cdev::chips().map_err(|error| unopened("/dev", &error))? {
        match chip {
            Ok(chip) if answers_to(wanted, chip.name(), chip.label()) => return Ok(chip),
            Ok(_) => {}
            // The chip that did not open may be the wanted one, so report this error.
            Err(error) => fault = unopened("a GPIO chip", &error),
        }
    }
    Err(fault)
}

fn answers_to(wanted: Option<&str>, name: &str, label: &str) -> bool {
    match wanted {
        Some(wanted) => wanted == name || wanted == label,
        None => HEADER_LABELS.contains(&label),
    }
}

fn unopened(what: &str, error: &gpio_cdev::Error) -> Fault {
    let cause = error.source().and_then(|c| c.downcast_ref::<io::Error>());
    let remedy = match cause.map(io::Error::kind) {
        Some(io::ErrorKind::PermissionDenied) => JOIN_GPIO_GROUP,
        _ => NAME_THE_CHIP,
    };
    Fault::new(format!("cannot open {what}: {error}"), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_header_is_found_by_its_label_whatever_its_number() {
        assert!(answers_to(None, "gpiochip0", "pinctrl-bcm2835"));
        assert!(answers_to(None, "gpiochip4", "pinctrl-rp1"));
        assert!(!answers_to(None, "gpiochip0", "gpio-brcmstb@107d508500"));
        assert!(!answers_to(None, "gpiochip1", "raspberrypi-exp-gpio"));
    }

    #[test]
    fn another_chip_is_found_by_name_or_label() {
        assert!(answers_to(Some("gpiochip2"), "gpiochip2", "ftdi-cbus"));
        assert!(answers_to(Some("ftdi-cbus"), "gpiochip2", "ftdi-cbus"));
        assert!(!answers_to(Some("ftdi-cbus"), "gpiochip0", "pinctrl-rp1"));
    }

    #[test]
    fn a_missing_permission_names_the_group() {
        let denied = io::Error::from(io::ErrorKind::PermissionDenied);
        let advice = unopened("/dev/gpiochip0", &denied.into()).to_string();
        assert!(advice.contains("`gpio` group"), "{advice}");
    }
}
