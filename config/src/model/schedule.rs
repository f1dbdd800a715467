use jiff::civil::{Time, Weekday};

use crate::{Direction, Id, Temperature};

/// The temperature of a preset, or of a schedule's step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// For heating; in a room that cannot heat, for cooling.
    One(Temperature),
    /// `heat` is at most `cool`.
    Both {
        heat: Temperature,
        cool: Temperature,
    },
}

/// Never empty, and in order of the time of day. No two steps share a day and a time.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Schedule {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    /// Never empty.
    pub days: Vec<Weekday>,
    pub at: Time,
    pub sets: StepSetting,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StepSetting {
    Target(Aim),
    /// Every room on the schedule has this preset.
    Preset(Id),
}

impl Aim {
    /// The target for `direction`. A single value applies only to the `usual` direction.
    pub fn towards(self, direction: Direction, usual: Direction) -> Option<Temperature> {
        match (self, direction) {
            (Self::One(target), _) => (direction == usual).then_some(target),
            (Self::Both { heat, .. }, Direction::Heat) => Some(heat),
            (Self::Both { cool, .. }, Direction::Cool) => Some(cool),
        }
    }
}
