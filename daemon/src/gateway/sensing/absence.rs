//! When a sensor or a contact that is out of reach is given up.

use std::time::Duration;

use hearth_climate::ContactNews;
use hearth_drivers::network::Report;

use crate::gateway::{Gateway, routes::Listener};

/// Time for a bridge to restart, or for a device to find a restarted broker.
const GRACE: Duration = Duration::from_secs(5 * 60);
/// A broker that restarts delivers every device's will, though no device has failed.
const WILLS_ARRIVE_FOR: Duration = Duration::from_secs(60);

impl Gateway {
    /// Takes in a report on whether the device or its bridge is online.
    pub(super) fn hear_presence<T>(&mut self, from: &Listener, report: Report<T>, retained: bool) {
        let Some(record) = self.routes.records.get_mut(from) else {
            return;
        };
        let says_offline = matches!(report, Report::Online(false));
        let was_reachable = record.presence.is_reachable();
        let is_news = record.presence.judge(self.now, report, retained).is_some();
        let reconnected_at = self.sensing.reconnected_at;
        let follows_outage = reconnected_at.is_some_and(|at| self.now < at + WILLS_ARRIVE_FOR);
        if record.presence.is_reachable() {
            self.find(from);
            match from {
                Listener::Sensor(id) => {
                    self.climate.sensor_reconnected(id);
                    self.ask_sensor(id);
                }
                Listener::Contact(id) if is_news => {
                    self.climate.hear_contact(id, ContactNews::Online)
                }
                Listener::Contact(_) | Listener::Relay(_) => {}
            }
        } else if says_offline && !follows_outage {
            self.give_up(from);
        } else if was_reachable {
            self.miss(from);
        }
    }

    /// The device's last value stands for the grace, which a second call does not lengthen.
    pub(super) fn miss(&mut self, device: &Listener) {
        if let Some(notes) = self.notes(device).filter(|notes| !notes.is_missing) {
            notes.is_missing = true;
            self.sensing
                .give_up_at
                .insert(device.clone(), self.now + GRACE);
        }
    }

    /// The device is no longer waited for.
    pub(super) fn find(&mut self, device: &Listener) {
        self.sensing.give_up_at.remove(device);
        if let Some(notes) = self.notes(device) {
            notes.is_missing = false;
        }
    }

    pub(super) fn give_up_missing(&mut self) {
        let due = (self.sensing.give_up_at).extract_if(.., |_, at| *at <= self.now);
        for (device, _) in Vec::from_iter(due) {
            // A reload may have put another device in its place.
            if self.notes(&device).is_some_and(|notes| notes.is_missing) {
                self.give_up(&device);
            }
        }
    }

    fn give_up(&mut self, device: &Listener) {
        self.find(device);
        let record = self.routes.records.get(device);
        let is_offline = record.is_some_and(|it| it.presence.device_is_offline());
        match device {
            Listener::Sensor(id) if is_offline => self.climate.sensor_offline(id),
            Listener::Sensor(id) => self.climate.sensor_cut_off(id),
            Listener::Contact(id) => self.climate.hear_contact(id, ContactNews::Offline),
            Listener::Relay(_) => {}
        }
    }
}
