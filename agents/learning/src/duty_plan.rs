//! A plan as the room's agent believes it, and as people are told it.

use bdi::{Belief, Time};
use hearth_config::{Direction, Temperature};

use super::NEGLIGIBLE_DUTY;

/// A run counts as preheating or precooling if the room is this far past its present target, in K,
/// or if the duty is full while the room is less than `HARDLY_SHORT` short of it.
const CLEARLY_PAST: f64 = 0.1;
const HARDLY_SHORT: f64 = 0.5;

/// The duty that the model advises for the next few minutes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DutyPlan {
    pub way: Direction,
    pub duty: f64,
    /// The duty as shown to people: rounded, and changed only when it is well out.
    pub percent: u8,
    /// The coming target, and its time, if the run is preheating or precooling for it.
    pub preparing: Option<(Temperature, Time)>,
}

impl Belief for DutyPlan {}

/// Whether a run at `duty`, in a room that is `excess` past its target, is for a later target.
pub fn is_preparing(duty: f64, excess: f64) -> bool {
    (duty > NEGLIGIBLE_DUTY && excess > CLEARLY_PAST)
        || (duty > 1.0 - NEGLIGIBLE_DUTY && excess > -HARDLY_SHORT)
}

/// The duty in steps of 5%. It stays at `shown` while within 10 of it, so that the state is not
/// republished for each plan. Only a duty that is all but 0 or 1 shows as 0 or 100.
pub fn in_percent(duty: f64, shown: u8) -> u8 {
    let is_partial = |percent| (1..100).contains(&percent);
    let percent = match duty {
        ..NEGLIGIBLE_DUTY => 0,
        _ if duty > 1.0 - NEGLIGIBLE_DUTY => 100,
        _ => (5 * (20.0 * duty).round() as u8).clamp(5, 95),
    };
    let stands = is_partial(percent) && is_partial(shown) && percent.abs_diff(shown) <= 10;
    if stands { shown } else { percent }
}
