//! The `rppal` backend: the header's registers written directly, with no claim in the kernel.

use rppal::gpio::{Error, Gpio, InputPin, Level, OutputPin};

use super::{Fault, Input, JOIN_GPIO_GROUP, Pin, USE_BCM_NUMBER};

pub(super) fn claim(pin: u32, high: bool) -> Result<Box<dyn Pin>, Fault> {
    let unset = take(pin)?;
    let mut output = if high {
        unset.into_output_high()
    } else {
        unset.into_output_low()
    };
    // A reset would make the pin an input, and its pull-down switches an active-low board on.
    output.set_reset_on_drop(false);
    Ok(Box::new(output))
}

pub(super) fn claim_input(pin: u32) -> Result<Box<dyn Input>, Fault> {
    let mut input = take(pin)?.into_input_pullup();
    // A reset could make it an output again, against a switch to ground.
    input.set_reset_on_drop(false);
    Ok(Box::new(input))
}

fn take(pin: u32) -> Result<rppal::gpio::Pin, Fault> {
    let number = u8::try_from(pin)
        .map_err(|_| Fault::new(format!("there is no pin {pin}"), USE_BCM_NUMBER))?;
    let unset = Gpio::new().and_then(|gpio| gpio.get(number));
    unset.map_err(|error| {
        let remedy = match error {
            Error::PermissionDenied(_) => JOIN_GPIO_GROUP,
            Error::PinNotAvailable(_) => USE_BCM_NUMBER,
            _ => "set `backend = \"cdev\"` under [gpio]",
        };
        Fault::new(format!("cannot claim pin {pin}: {error}"), remedy)
    })
}

impl Input for InputPin {
    fn is_high(&self) -> Result<bool, Fault> {
        Ok(self.read() == Level::High)
    }
}

impl Pin for OutputPin {
    fn set(&mut self, high: bool) -> Result<(), Fault> {
        self.write(high.into());
        Ok(())
    }
}
