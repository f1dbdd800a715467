//! Hardware that exists only in memory, for the demo and the tests.

mod board;
mod chip;
mod house;
mod thermal;

pub use board::{MockBoard, PinEvent};
pub use house::{SimulatedHouse, Start};
