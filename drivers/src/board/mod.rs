//! The computer's buses and pins: all that the drivers need from the machine.

mod cdev;
mod linux;
mod registers;

use embedded_hal::i2c;
use hearth_config::GpioBackend;

pub use linux::LinuxBoard;

/// Every call may block, so only [`Wiring`](crate::Wiring)'s threads make them.
pub trait Board: Send + Sync {
    fn open_i2c(&self, bus: u8) -> Result<Box<Bus>, Fault>;

    /// Makes a pin an output that is `high` or low from its first instant.
    fn claim_output(&self, line: Line<'_>, high: bool) -> Result<Box<dyn Pin>, Fault>;
}

/// An open I2C bus.
pub type Bus = dyn i2c::I2c<Error = Fault> + Send;

/// A claimed output. Dropping it gives up the claim, and promises nothing about the level.
pub trait Pin: Send {
    fn set(&mut self, high: bool) -> Result<(), Fault>;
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
}

impl i2c::Error for Fault {
    /// Linux reports an absent chip in several ways, so no driver may depend on the kind.
    fn kind(&self) -> i2c::ErrorKind {
        i2c::ErrorKind::Other
    }
}

const JOIN_GPIO_GROUP: &str = "add the user that runs Hearth to the `gpio` group";
const USE_BCM_NUMBER: &str = "`pin` is the BCM number, not the position on the header";
