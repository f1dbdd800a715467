//! Asking for the readings of sensors that report only a change.

use std::time::Duration;

use hearth_config::Id;
use hearth_drivers::network;

use super::network_sensor;
use crate::gateway::{Gateway, Publication};

const LONGEST_SILENCE: Duration = Duration::from_secs(15 * 60);
/// So that one request or its answer may be lost.
const REQUESTS_PER_TIMEOUT: u32 = 3;
const RETRY_AFTER: Duration = Duration::from_secs(2 * 60);

impl Gateway {
    pub(super) fn ask_all(&mut self) {
        for id in Vec::from_iter(self.house().sensors.keys().cloned()) {
            self.ask_sensor(&id);
        }
    }

    pub(super) fn ask_due(&mut self) {
        let due = self.sensing.ask_at.extract_if(.., |_, at| *at <= self.now);
        for (id, _) in Vec::from_iter(due) {
            self.ask_sensor(&id);
        }
    }

    /// Without the broker the asking stops, and the next connection starts it again.
    pub(super) fn ask_sensor(&mut self, id: &Id) {
        let request = network_sensor(self.house(), id).and_then(network::sensor_request);
        if let Some((topic, payload)) = request.filter(|_| self.connected) {
            self.publish(Publication {
                topic,
                payload,
                retain: false,
            });
            self.sensing.ask_at.insert(id.clone(), self.now);
            self.put_off_asking(id);
        }
    }

    /// A sensor that has failed once gets more chances before it is lost.
    pub(super) fn ask_again_soon(&mut self, id: &Id) {
        if let Some(at) = self.sensing.ask_at.get_mut(id) {
            *at = (*at).min(self.now + RETRY_AFTER);
        }
    }

    pub(super) fn put_off_asking(&mut self, id: &Id) {
        let sensor = self.climate.house().sensors.get(id);
        if let Some((at, sensor)) = self.sensing.ask_at.get_mut(id).zip(sensor) {
            // A house built in code may have no `timeout` at all, and time must move on.
            let pause = sensor.timeout / REQUESTS_PER_TIMEOUT;
            *at = self.now + pause.clamp(Duration::from_millis(300), LONGEST_SILENCE);
        }
    }
}
