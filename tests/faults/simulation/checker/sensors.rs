//! What Hearth has been told of each temperature.

use crate::simulation::{
    Ms,
    message::Tenths,
    plan::{Link, Sensor},
};

const RANGE: std::ops::RangeInclusive<Tenths> = -400..=600;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    Reads(Tenths),
    /// It is lost, or has yet to report.
    Nothing,
    /// The manual lets Hearth take its last reading or leave it.
    Unclear,
}

#[derive(Debug, Clone, Default)]
pub struct Heard {
    value: Option<Tenths>,
    /// The last reading that Hearth was free to take.
    offered: Option<Tenths>,
    /// It cannot be lost before the first of these, and must be from the second on.
    lost_between: (Ms, Ms),
    has_spoken: bool,
    newest: Option<Ms>,
}

impl Heard {
    pub fn at(&self, now: Ms) -> Knowledge {
        match self.value {
            _ if now >= self.lost_between.1 => Knowledge::Nothing,
            Some(value) if now < self.lost_between.0 => Knowledge::Reads(value),
            _ => Knowledge::Unclear,
        }
    }

    pub fn offered(&self, now: Ms) -> Option<Tenths> {
        self.offered.filter(|_| now < self.lost_between.1)
    }

    /// Whether it has given a reading or gone offline since the start.
    pub fn has_been_heard(&self) -> bool {
        self.has_spoken || self.offered.is_some()
    }

    /// `reading` is a value, and when it was taken.
    pub fn read(
        &mut self,
        now: Ms,
        sensor: &Sensor,
        reading: (Tenths, Ms),
        retained: bool,
        clock_is_right: bool,
    ) {
        let (value, taken) = reading;
        let is_dated = sensor.link == Link::Zigbee;
        if !RANGE.contains(&value) {
            // Just past the range, it may still trip a limit.
            self.value.take_if(|last| (*last - value).abs() <= 100);
            return;
        }
        if retained && !is_dated && self.has_spoken {
            return;
        }
        let is_stale = is_dated && (self.newest >= Some(taken) || !clock_is_right);
        self.value = Some(value).filter(|_| !retained && !is_stale);
        self.offered = Some(value);
        let earliest = if is_dated { taken } else { now };
        self.lost_between = (earliest + sensor.timeout, now + sensor.timeout);
        self.newest = self.newest.max(Some(taken));
        self.has_spoken |= !retained;
    }

    pub fn go_offline(&mut self, now: Ms) {
        (self.lost_between, self.has_spoken) = ((now, now), true);
    }
}
