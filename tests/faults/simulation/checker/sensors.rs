//! What has been reported to Hearth of each temperature.

use crate::simulation::{
    MINUTE, Ms,
    message::Tenths,
    plan::{Link, Sensor},
};

const RANGE: std::ops::RangeInclusive<Tenths> = -400..=600;
/// How long a probe has to recover from a failure, and a device to find a restarted broker.
const GRACE: Ms = 5 * MINUTE;
const WILLS_ARRIVE_FOR: Ms = MINUTE;
/// After a reading this warm, a single 0 is not believed.
const STRAY_FALL: Tenths = 50;
/// Nor is a single 25 °C from a DS18B20, after a reading this far from it.
const CLONE_POWER_ON: Tenths = 250;
const CLONE_STEP: Tenths = 20;
/// A date further than this from now may be from a wrong clock.
const AGREEMENT: Ms = MINUTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Knowledge {
    Reads(Tenths),
    /// It is lost, or has yet to report.
    Nothing,
    /// The manual lets Hearth either use or discard the sensor's last reading.
    Unclear,
}

#[derive(Debug, Clone, Default)]
pub struct Heard {
    value: Option<Tenths>,
    /// The last reading that Hearth was free to take, unless it was retained.
    offered: Option<Tenths>,
    /// The sensor cannot be lost before the first time, and must be lost from the second.
    lost_between: (Ms, Ms),
    has_spoken: bool,
    has_offered: bool,
    newest: Option<Ms>,
    /// Its last reading within the range had a value that may be stray.
    read_stray: bool,
    /// Until when an "offline" may be the broker's doing. `None` before the first connection.
    wills_until: Option<Ms>,
    /// When it is lost for such an "offline", unless it is back.
    offline_at: Option<Ms>,
    /// When it is lost with its bridge, unless that is back.
    cut_off_at: Option<Ms>,
    pub battery_is_low: bool,
}

impl Heard {
    pub fn at(&self, now: Ms) -> Knowledge {
        match self.value {
            _ if self.is_lost(now) => Knowledge::Nothing,
            Some(value) if now < self.lost_between.0 => Knowledge::Reads(value),
            _ => Knowledge::Unclear,
        }
    }

    fn is_lost(&self, now: Ms) -> bool {
        now >= self.lost_between.1
            || [self.offline_at, self.cut_off_at]
                .iter()
                .flatten()
                .any(|at| now >= *at)
    }

    /// The reading that may end a tripped limit.
    pub fn offered(&self, now: Ms) -> Option<Tenths> {
        self.offered.filter(|_| !self.is_lost(now))
    }

    /// Whether it has given a reading or gone offline since the start.
    pub fn has_been_heard(&self) -> bool {
        self.has_spoken || self.has_offered
    }

    /// `reading` is a value, and when it was taken.
    pub fn read(
        &mut self,
        now: Ms,
        sensor: &Sensor,
        reading: (Tenths, Ms),
        retained: bool,
        is_date_sure: bool,
    ) {
        let (value, taken) = reading;
        let is_dated = sensor.link == Link::Zigbee;
        if !retained {
            self.come_online(now);
            self.set_bridge(now, true);
        }
        if !RANGE.contains(&value) {
            // Just past the range, it may still trip a limit.
            self.value.take_if(|last| (*last - value).abs() <= 100);
            return self.fail(now, retained);
        }
        if retained && !is_dated && self.has_spoken {
            return;
        }
        let is_recent = is_date_sure && (now - taken).abs() <= AGREEMENT;
        let is_stale = is_dated && (self.newest >= Some(taken) || !is_recent);
        self.newest = self.newest.max(Some(taken));
        let is_power_on = value == CLONE_POWER_ON && sensor.link == Link::Wired;
        let is_first = !std::mem::replace(&mut self.read_stray, value == 0 || is_power_on);
        let may_be_stray = (value == 0 && self.value.is_none_or(|last| last >= STRAY_FALL))
            || (is_power_on
                && self
                    .value
                    .is_none_or(|last| (last - value).abs() >= CLONE_STEP));
        if may_be_stray && is_first && self.value.is_some() {
            return;
        }
        self.value = Some(value).filter(|_| !retained && !is_stale && !may_be_stray);
        (self.offered, self.has_offered) = (Some(value).filter(|_| !retained), true);
        let earliest = if is_dated { taken } else { now };
        self.lost_between = (earliest + sensor.timeout, now + sensor.timeout);
        self.has_spoken |= !retained;
    }

    /// The probe reports its own failure. Hearth may pass over a retained report.
    pub fn fail(&mut self, now: Ms, retained: bool) {
        let (earliest, latest) = &mut self.lost_between;
        *earliest = (now + GRACE).min(*earliest);
        if !retained {
            *latest = (now + GRACE).min(*latest);
        }
    }

    pub fn connect(&mut self, now: Ms) {
        self.wills_until = Some(self.wills_until.map_or(now, |_| now + WILLS_ARRIVE_FOR));
    }

    pub fn go_offline(&mut self, now: Ms) {
        if self.wills_until.is_some_and(|until| now < until) {
            self.offline_at.get_or_insert(now + GRACE);
            self.lost_between.0 = self.lost_between.0.min(now + GRACE);
        } else {
            (self.lost_between, self.has_spoken) = ((now, now), true);
        }
    }

    pub fn set_bridge(&mut self, now: Ms, online: bool) {
        if online {
            self.cut_off_at = None;
        } else {
            self.cut_off_at.get_or_insert(now + GRACE);
            self.lost_between.0 = self.lost_between.0.min(now + GRACE);
        }
    }

    pub fn come_online(&mut self, now: Ms) {
        if self.offline_at.take().is_some_and(|at| now >= at) {
            self.lost_between = (now, now);
        }
    }
}
