//! Hardware that exists only in memory, for the demo and the tests.

mod board;
mod chip;
mod expander;
mod house;
mod replies;

pub use board::{MockBoard, PinEvent};
pub use expander::ExpanderPins;
pub use house::SimulatedHouse;

pub use crate::physics::Start;
