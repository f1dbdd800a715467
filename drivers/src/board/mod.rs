//! The computer's buses and pins: all that the drivers need from the machine.

mod cdev;
mod linux;
mod one_wire;
mod registers;

use embedded_hal::i2c;
use hearth_config::GpioBackend;

pub use linux::LinuxBoard;

/// Every call may block, so only [`Wiring`](crate::Wiring)'s threads make them.
pub trait Board: Send + Sync {
    fn open_i2c(&self, bus: u8) -> Result<Box<Bus>, Fault>;

    /// The numbers of the I2C buses that are enabled.
    fn i2c_buses(&self) -> Vec<u8>;

    /// The names of whatever is on the 1-Wire bus.
    fn one_wire_ids(&self) -> Result<Vec<String>, Fault>;

    /// Makes a 1-Wire thermometer measure, and returns the text of its `w1_slave`.
    fn read_one_wire(&self, id: &str) -> Result<String, Fault>;

    /// Makes a pin an output that is `high` or low from its first instant.
    fn claim_output(&self, line: Line<'_>, high: bool) -> Result<Box<dyn Pin>, Fault>;

    /// Makes a pin an input with a pull-up.
    fn claim_input(&self, line: Line<'_>) -> Result<Box<dyn Input>, Fault>;
}

/// An open I2C bus.
pub type Bus = dyn i2c::I2c<Error = Fault> + Send;

/// A claimed output. Dropping it gives up the claim, and promises nothing about the level.
pub trait Pin: Send {
    fn set(&mut self, high: bool) -> Result<(), Fault>;
}

/// A claimed input. Dropping it gives up the claim.
pub trait Input: Send {
    fn is_high(&self) -> Result<bool, Fault>;
}

/// Which pin, and how to reach it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Line<'a> {
    pub backend: GpioBackend,
    /// A path, name or label. `None` is the Pi's header.
    pub chip: Option<&'a str>,
    pub pin: u32,
}

/// What is wrong with the hardware and how to fix it, in words for its owner.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{problem}; {remedy}")]
pub struct Fault {
    problem: String,
    remedy: &'static str,
}

impl Fault {
    pub fn new(problem: impl Into<String>, remedy: &'static str) -> Self {
        Self {
            problem: problem.into(),
            remedy,
        }
    }

    /// Nothing answers at an address.
    pub(crate) fn silence(problem: impl Into<String>) -> Self {
        Self::new(problem, CHECK_CHIP)
    }

    /// A whole bus is stuck.
    pub(crate) fn timeout(problem: impl Into<String>) -> Self {
        Self::new(problem, CHECK_BUS)
    }

    pub(crate) fn is_silence(&self) -> bool {
        self.remedy == CHECK_CHIP
    }

    pub(crate) fn is_timeout(&self) -> bool {
        self.remedy == CHECK_BUS
    }

    pub(crate) fn on_bus(self, bus: u8) -> Self {
        Self::new(format!("I2C bus {bus}: {}", self.problem), self.remedy)
    }
}

impl i2c::Error for Fault {
    /// Linux reports an absent chip in several ways, so no driver may depend on the kind.
    fn kind(&self) -> i2c::ErrorKind {
        i2c::ErrorKind::Other
    }
}

const CHECK_CHIP: &str = "check the chip's wiring and its `address`";
const CHECK_BUS: &str = "check SDA and SCL for a short or a missing pull-up";
const JOIN_GPIO_GROUP: &str =
    "add the user that runs Hearth to the `gpio` group: `sudo adduser USER gpio`";
const USE_BCM_NUMBER: &str = "`pin` is the BCM number, not the position on the header";
