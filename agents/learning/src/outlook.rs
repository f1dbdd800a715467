//! The targets that a room can see coming.

use bdi::{Belief, Time};
use hearth_config::{Delta, Direction, EachWay, Temperature};

use super::{HOUR, planner::Leg};

/// Each entry holds from its time until the next. The first holds already.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Outlook(pub Vec<(Time, EachWay<Option<Temperature>>)>);

impl Belief for Outlook {}

impl Outlook {
    pub fn target(&self, way: Direction, at: Time) -> Option<Temperature> {
        self.day_from(way, at).next()?.1
    }

    /// The most that the coming day asks this way, as far as it may be worked for now.
    pub fn best(&self, way: Direction, now: Time) -> Option<Temperature> {
        let targets = self.aims(way, now).filter_map(|(_, target)| target);
        targets.reduce(|best, target| {
            if way.shortfall(best, target) > Delta::ZERO {
                target
            } else {
                best
            }
        })
    }

    /// The next target that asks more than the present one, and its time.
    pub(super) fn next_rise(&self, way: Direction, now: Time) -> Option<(Temperature, Time)> {
        let present = self.target(way, now)?;
        let mut targets = self
            .day_from(way, now)
            .filter_map(|(from, target)| Some((target?, from)));
        targets.find(|&(target, _)| way.shortfall(present, target) > Delta::ZERO)
    }

    pub(super) fn legs(&self, way: Direction, now: Time) -> Vec<Leg> {
        let leg = |(from, target): (Time, Option<Temperature>)| Leg {
            from: (from.max(now) - now).div_duration_f64(HOUR),
            target: target.map(Temperature::celsius),
        };
        self.aims(way, now).map(leg).collect()
    }

    /// A room that heats and cools does not prepare for one bound by breaking the other.
    fn aims(&self, way: Direction, now: Time) -> impl Iterator<Item = (Time, Option<Temperature>)> {
        let other = self.target(way.opposite(), now);
        let within = move |target| {
            other
                .filter(|&other| way.shortfall(other, target) > Delta::ZERO)
                .unwrap_or(target)
        };
        self.day_from(way, now)
            .map(move |(from, target)| (from, target.map(within)))
    }

    fn day_from(
        &self,
        way: Direction,
        now: Time,
    ) -> impl Iterator<Item = (Time, Option<Temperature>)> {
        let present = self
            .0
            .iter()
            .rposition(|(from, _)| *from <= now)
            .unwrap_or_default();
        let day = self.0[present..]
            .iter()
            .take_while(move |(from, _)| *from < now + 24 * HOUR);
        day.map(move |(from, targets)| (*from, targets[way]))
    }
}
