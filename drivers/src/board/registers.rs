//! The `rppal` backend: the header's registers written directly, with no claim in the kernel.

use rppal::gpio::{Error, Gpio, OutputPin};

use super::{Fault, JOIN_GPIO_GROUP, Pin, USE_BCM_NUMBER};

pub(super) fn claim(pin: u32, high: bool) -> Result<Box<dyn Pin>, Fault> {
    let number = u8::try_from(pin)
        .map_err(|_| Fault::new(format!("there is no pin {pin}"), USE_BCM_NUMBER))?;
    let unset = Gpio::new().and_then(|gpio| gpio.get(number));
    let unset = unset.map_err(|error| {
        let remedy = match error {
            Error::PermissionDenied(_) => JOIN_GPIO_GROUP,
            Error::PinNotAvailable(_) => USE_BCM_NUMBER,
            _ => "set `backend = \"cdev\"` under [gpio]",
        };
        Fault::new(format!("cannot claim pin {pin}: {error}"), remedy)
    })?;
    let mut output = if high {
        unset.into_output_high()
    } else {
        unset.into_output_low()
    };
    // A reset would make the pin an input, and its pull-down switches an active-low board on.
    output.set_reset_on_drop(false);
    Ok(Box::new(output))
}

impl Pin for OutputPin {
    fn set(&mut self, high: bool) -> Result<(), Fault> {
        self.write(high.into());
        Ok(())
    }
}
