//! The name under which this type was released.

pub use crate::PerDirection as EachWay;
