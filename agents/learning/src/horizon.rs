//! The planning horizon: a room's coming targets.

use bdi::{Belief, Time};
use hearth_config::{Delta, Direction, PerDirection, Temperature};

use super::{HOUR, planner::Segment};

/// Each entry holds from its time until the next entry's. The first is in force now.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Horizon(pub Vec<(Time, PerDirection<Option<Temperature>>)>);

impl Belief for Horizon {}

impl Horizon {
    pub fn target(&self, direction: Direction, at: Time) -> Option<Temperature> {
        self.day_from(direction, at).next()?.1
    }

    /// The coming day's most demanding target in `direction`, capped by the opposite target.
    pub fn best(&self, direction: Direction, now: Time) -> Option<Temperature> {
        let targets = self.aims(direction, now).filter_map(|(_, target)| target);
        targets.reduce(|best, target| {
            if direction.shortfall(best, target) > Delta::ZERO {
                target
            } else {
                best
            }
        })
    }

    /// The mean target of the coming day, about which a room's walls stay. `None` if there is no
    /// target now.
    pub fn mean_target(&self, direction: Direction, now: Time) -> Option<Temperature> {
        self.target(direction, now)?;
        Temperature::mean((0..24).filter_map(|hours| self.target(direction, now + hours * HOUR)))
    }

    /// The next target that is more demanding than the present target, and its time.
    pub(super) fn next_rise(&self, direction: Direction, now: Time) -> Option<(Temperature, Time)> {
        let present = self.target(direction, now)?;
        let mut targets = self
            .day_from(direction, now)
            .filter_map(|(from, target)| Some((target?, from)));
        targets.find(|&(target, _)| direction.shortfall(present, target) > Delta::ZERO)
    }

    pub(super) fn segments(&self, direction: Direction, now: Time) -> Vec<Segment> {
        let segment = |(from, target): (Time, Option<Temperature>)| Segment {
            from: (from.max(now) - now).div_duration_f64(HOUR),
            target: target.map(Temperature::celsius),
        };
        self.aims(direction, now).map(segment).collect()
    }

    /// The day's targets, capped so that preheating cannot pass the cooling target, or the reverse.
    fn aims(
        &self,
        direction: Direction,
        now: Time,
    ) -> impl Iterator<Item = (Time, Option<Temperature>)> {
        let other = self.target(direction.opposite(), now);
        let within = move |target| {
            other
                .filter(|&other| direction.shortfall(other, target) > Delta::ZERO)
                .unwrap_or(target)
        };
        self.day_from(direction, now)
            .map(move |(from, target)| (from, target.map(within)))
    }

    fn day_from(
        &self,
        direction: Direction,
        now: Time,
    ) -> impl Iterator<Item = (Time, Option<Temperature>)> {
        let present = self.0.iter().rposition(|(from, _)| *from <= now);
        let day = self.0[present.unwrap_or_default()..]
            .iter()
            .take_while(move |(from, _)| *from < now + 24 * HOUR);
        day.map(move |(from, targets)| (*from, targets[direction]))
    }
}
