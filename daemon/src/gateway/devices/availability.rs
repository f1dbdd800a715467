//! Whether a network device can be reached, from what the device and its bridge have reported.

use std::time::Duration;

use bdi::Time;

/// A bridge that has just started repeats the last state of every device, dead ones included.
const REPEATS_FOR: Duration = Duration::from_secs(60);

/// A report that a device, or its bridge, is online or offline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Availability {
    Device(bool),
    Bridge(bool),
}

#[derive(Debug, Default)]
pub(super) struct Presence {
    pub device_is_offline: bool,
    bridge_is_offline: bool,
    repeats_until: Option<Time>,
    /// The device has come back since the bridge started, so its reports are not repeats.
    has_returned: bool,
    /// The bridge has itself called the device offline since it started.
    was_missed: bool,
}

impl Presence {
    /// False if the report says nothing new of the device.
    pub fn note_availability(&mut self, now: Time, report: Availability, retained: bool) -> bool {
        let was_reachable = self.is_reachable();
        match report {
            Availability::Device(online) => {
                self.has_returned |= online && self.device_is_offline;
                self.was_missed |= !online;
                self.device_is_offline = !online;
                true
            }
            Availability::Bridge(online) => {
                self.bridge_is_offline = !online;
                if online && !retained {
                    (self.repeats_until, self.has_returned) = (Some(now + REPEATS_FOR), false);
                    self.was_missed = false;
                }
                !(online && was_reachable)
            }
        }
    }

    /// Notes that a value has arrived. False if the broker or the bridge had it cached for a device
    /// that is offline.
    pub fn note_value(&mut self, now: Time, retained: bool) -> bool {
        let is_repeat = self.device_is_offline && self.repeats_until.is_some_and(|end| now < end);
        let is_live = !is_repeat && (!retained || self.is_reachable());
        if is_live {
            (self.device_is_offline, self.bridge_is_offline) = (false, false);
        }
        is_live
    }

    /// Whether a report may be the bridge's repeat of the device's last state.
    pub fn may_repeat(&self, now: Time) -> bool {
        !self.has_returned && self.repeats_until.is_some_and(|end| now < end)
    }

    /// The same, for a report that may fire a burner. A new bridge may call a dead device online.
    pub fn may_repeat_position(&self, now: Time) -> bool {
        !(self.has_returned && self.was_missed) && self.repeats_until.is_some_and(|end| now < end)
    }

    pub fn is_reachable(&self) -> bool {
        !self.device_is_offline && !self.bridge_is_offline
    }
}
