//! Where things are, and how an agent moves.

use std::cmp::Ordering;
use std::fmt::{self, Display};

/// A cell's position, from 0 at the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

/// The way to a neighbouring cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// To the row above.
    Up,
    /// To the row below.
    Down,
    /// To the column before.
    Left,
    /// To the column after.
    Right,
}

impl Place {
    /// The place in column `x` and row `y`.
    pub const fn new(x: usize, y: usize) -> Self {
        Self { x, y }
    }

    /// The steps from here to `other`, with nothing in the way.
    pub fn distance_to(self, other: Self) -> usize {
        (self.x.abs_diff(other.x)).saturating_add(self.y.abs_diff(other.y))
    }

    /// The first step to `other`, sideways before up or down. `None` if this is `other`.
    pub fn direction_to(self, other: Self) -> Option<Direction> {
        match (other.x.cmp(&self.x), other.y.cmp(&self.y)) {
            (Ordering::Less, _) => Some(Direction::Left),
            (Ordering::Greater, _) => Some(Direction::Right),
            (_, Ordering::Less) => Some(Direction::Up),
            (_, Ordering::Greater) => Some(Direction::Down),
            _ => None,
        }
    }

    pub(super) fn neighbour(self, direction: Direction) -> Option<Self> {
        let Self { x, y } = self;
        Some(match direction {
            Direction::Up => Self::new(x, y.checked_sub(1)?),
            Direction::Down => Self::new(x, y + 1),
            Direction::Left => Self::new(x.checked_sub(1)?, y),
            Direction::Right => Self::new(x + 1, y),
        })
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {})", self.x, self.y)
    }
}

/// The skill by which an agent moves on a [`Grid`](super::Grid).
#[derive(Debug, Default)]
pub struct Legs {
    pub(super) next: Option<Direction>,
}

impl Legs {
    /// Tries one step when the agent's run is over. Of several in one run, the last counts.
    pub fn step(&mut self, direction: Direction) {
        self.next = Some(direction);
    }
}
