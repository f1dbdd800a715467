//! What can be wrong with a map or a placing.

use std::fmt::{self, Display};

use super::Place;

/// Why a [`Grid`](super::Grid) could not be made, or a walker put on it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GridError {
    /// The map has no rows.
    Empty,
    /// This row, from 0, is not as long as the first.
    UnevenRow(usize),
    /// The map has a character here that is no field's look.
    UnknownLook(char, Place),
    /// Two fields have this look.
    SharedLook(char),
    /// The place is off the grid.
    Outside(Place),
    /// Another walker is at this place.
    Taken(Place),
}

impl Display for GridError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("the map has no rows"),
            Self::UnevenRow(row) => write!(f, "row {row} of the map is not as long as row 0"),
            Self::UnknownLook(look, place) => write!(f, "no field looks like {look:?}, at {place}"),
            Self::SharedLook(look) => write!(f, "two fields look like {look:?}"),
            Self::Outside(place) => write!(f, "{place} is off the grid"),
            Self::Taken(place) => write!(f, "another walker is at {place}"),
        }
    }
}

impl std::error::Error for GridError {}
