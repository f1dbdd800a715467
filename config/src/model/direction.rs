//! Heating or cooling.

use std::{
    fmt,
    ops::{Index, IndexMut},
};

use serde::{Deserialize, Serialize};

use crate::{Delta, Temperature};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Heat,
    Cool,
}

impl Direction {
    pub const BOTH: [Self; 2] = [Self::Heat, Self::Cool];

    pub fn name(self) -> &'static str {
        match self {
            Self::Heat => "heating",
            Self::Cool => "cooling",
        }
    }

    /// How far there is to go in this direction. It is negative past the target.
    pub fn shortfall(self, temperature: Temperature, target: Temperature) -> Delta {
        match self {
            Self::Heat => target - temperature,
            Self::Cool => temperature - target,
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Heat => Self::Cool,
            Self::Cool => Self::Heat,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One value for heating and one for cooling.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PerDirection<T> {
    pub heat: T,
    pub cool: T,
}

impl<T> PerDirection<T> {
    pub fn from_fn(mut value: impl FnMut(Direction) -> T) -> Self {
        Self {
            heat: value(Direction::Heat),
            cool: value(Direction::Cool),
        }
    }
}

impl<T> Index<Direction> for PerDirection<T> {
    type Output = T;
    fn index(&self, direction: Direction) -> &T {
        match direction {
            Direction::Heat => &self.heat,
            Direction::Cool => &self.cool,
        }
    }
}

impl<T> IndexMut<Direction> for PerDirection<T> {
    fn index_mut(&mut self, direction: Direction) -> &mut T {
        match direction {
            Direction::Heat => &mut self.heat,
            Direction::Cool => &mut self.cool,
        }
    }
}
