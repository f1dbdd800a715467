//! The `battery_low` problem.

use hearth_climate::ProblemKind;

use crate::gateway::{Gateway, problems::Part, routes::Listener};

impl Gateway {
    /// `None` changes nothing.
    pub(super) fn note_battery(&mut self, device: &Listener, is_low: Option<bool>) {
        if let Some(is_low) = is_low
            && let Some(notes) = self.notes(device)
        {
            notes.battery_is_low = is_low;
            self.show_battery(device);
        }
    }

    /// Ends the problem of a device that a reload has replaced.
    pub(super) fn review_batteries(&mut self) {
        let house = self.house();
        let sensors = house.sensors.keys().cloned().map(Listener::Sensor);
        let contacts = house.contacts.keys().cloned().map(Listener::Contact);
        for device in Vec::from_iter(sensors.chain(contacts)) {
            self.show_battery(&device);
        }
    }

    fn show_battery(&mut self, device: &Listener) {
        let part = match device {
            Listener::Sensor(id) => Part::Sensor(id.clone()),
            Listener::Contact(id) => Part::Contact(id.clone()),
            Listener::Relay(_) => return,
        };
        let is_low = self.notes(device).is_some_and(|notes| notes.battery_is_low);
        let text = is_low.then(|| format!("The battery of {device} is low. Replace it."));
        self.set_problem(part, ProblemKind::BatteryLow, text.as_deref());
    }
}
