//! The house file: types with units, and validation that names file, line and key.

mod id;
mod model;
mod units;

pub use id::{BadId, Id};
pub use model::*;
pub use units::{Delta, Temperature, Units};
