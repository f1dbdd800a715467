//! Whether a network device can be reached, from what it and its bridge have said.

use std::time::Duration;

use bdi::Time;
use hearth_drivers::network::Report;

/// A bridge that has just started repeats the last state of every device, dead ones included.
const REPEATS_FOR: Duration = Duration::from_secs(60);

/// What to make of a report.
pub(super) enum Verdict<T> {
    Value(T),
    /// A value from the broker's or the bridge's memory, about a device that is offline.
    Remembered(T),
    Reachable(bool),
}

#[derive(Debug, Default)]
pub(super) struct Presence {
    device_is_offline: bool,
    bridge_is_offline: bool,
    repeats_until: Option<Time>,
    /// The device has come back since the bridge started, so its reports are its own.
    has_returned: bool,
}

impl Presence {
    pub fn judge<T>(&mut self, now: Time, report: Report<T>, retained: bool) -> Option<Verdict<T>> {
        let was_reachable = self.is_reachable();
        match report {
            Report::Value(value) => return Some(self.weigh(now, value, retained)),
            Report::Online(online) => {
                self.has_returned |= online && self.device_is_offline;
                self.device_is_offline = !online;
            }
            Report::Bridge(online) => {
                self.bridge_is_offline = !online;
                if online && !retained {
                    (self.repeats_until, self.has_returned) = (Some(now + REPEATS_FOR), false);
                }
                // That a bridge is there says nothing new of its devices, unless it had been away.
                if online && was_reachable {
                    return None;
                }
            }
        }
        Some(Verdict::Reachable(self.is_reachable()))
    }

    /// Whether a report may be the bridge's repeat of the device's last state.
    pub fn may_repeat(&self, now: Time) -> bool {
        !self.has_returned && self.repeats_until.is_some_and(|end| now < end)
    }

    pub fn device_is_offline(&self) -> bool {
        self.device_is_offline
    }

    fn weigh<T>(&mut self, now: Time, value: T, retained: bool) -> Verdict<T> {
        let is_repeat = self.device_is_offline && self.repeats_until.is_some_and(|end| now < end);
        if is_repeat || (retained && !self.is_reachable()) {
            return Verdict::Remembered(value);
        }
        (self.device_is_offline, self.bridge_is_offline) = (false, false);
        Verdict::Value(value)
    }

    pub fn is_reachable(&self) -> bool {
        !self.device_is_offline && !self.bridge_is_offline
    }
}
