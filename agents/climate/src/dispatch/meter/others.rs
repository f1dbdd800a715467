//! The loads that Hearth does not switch: what they draw, and how much of that is likely to last.

use std::{collections::VecDeque, time::Duration};

use bdi::Time;

/// A rise of up to this many watts is taken for a kettle, until it has lasted this long.
const KETTLE_WATTS: f64 = 3000.0;
pub(super) const KETTLE_TIME: Duration = Duration::from_secs(5 * 60);
/// A fall makes room for a start once it has lasted this long.
const FALL_TIME: Duration = Duration::from_secs(60);
/// Of readings closer together than this, only the last is kept.
const RESOLUTION: Duration = Duration::from_secs(1);

/// Their watts at each recent report, oldest first.
#[derive(Debug, Clone, Default)]
pub(super) struct OtherLoads(VecDeque<(Time, f64)>);

impl OtherLoads {
    pub fn note(&mut self, now: Time, watts: f64) {
        let replaced = self.0.pop_back_if(|it| now < it.0 + RESOLUTION);
        self.0.push_back((replaced.map_or(now, |it| it.0), watts));
        while self.0.get(1).is_some_and(|it| it.0 + KETTLE_TIME < now) {
            self.0.pop_front();
        }
    }

    /// 0 until one is noted.
    pub fn latest(&self) -> f64 {
        self.0.back().map_or(0.0, |it| it.1)
    }

    /// The latest watts, without what may be a kettle.
    pub fn lasting(&self, now: Time) -> f64 {
        let least = self.within(KETTLE_TIME, now).fold(self.latest(), f64::min);
        least.max(self.latest() - KETTLE_WATTS)
    }

    pub fn recent_peak(&self, now: Time) -> f64 {
        self.within(FALL_TIME, now).fold(self.latest(), f64::max)
    }

    /// Each value that has stood at some time in the last `span`.
    fn within(&self, span: Duration, now: Time) -> impl Iterator<Item = f64> {
        let replaced = self.0.iter().zip(self.0.iter().skip(1));
        (replaced.filter(move |(_, next)| now <= next.0 + span)).map(|(it, _)| it.1)
    }
}
