//! A belief-desire-intention agent runtime without I/O.
#![warn(missing_docs)]

mod time;

pub use time::Time;
