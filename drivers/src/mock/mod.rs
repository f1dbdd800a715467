//! Hardware that exists only in memory, for the demo and the tests.

mod board;
mod chip;
mod expander;
mod house;
mod replies;
mod thermal;

pub use board::{MockBoard, PinEvent};
pub use expander::ExpanderPins;
pub use house::{SimulatedHouse, Start};
