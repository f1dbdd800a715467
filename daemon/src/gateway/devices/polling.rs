//! Requesting readings from sensors that report only a change.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_config::Id;
use hearth_drivers::network;

use super::readings::network_sensor;
use crate::gateway::{Context, Publication};

const LONGEST_SILENCE: Duration = Duration::from_secs(15 * 60);
/// So that one request or its answer may be lost.
const REQUESTS_PER_TIMEOUT: u32 = 3;
const RETRY_AFTER: Duration = Duration::from_secs(2 * 60);

/// When each such sensor is next polled.
#[derive(Debug, Default)]
pub(super) struct Poller(BTreeMap<Id, Time>);

impl Poller {
    pub fn deadline(&self) -> Option<Time> {
        self.0.values().min().copied()
    }

    pub fn poll_all(&mut self, cx: &mut Context) {
        (cx.config.clone().sensors.keys()).for_each(|id| self.poll(cx, id));
    }

    pub fn poll_due(&mut self, cx: &mut Context) {
        for (id, _) in Vec::from_iter(self.0.extract_if(.., |_, at| *at <= cx.now)) {
            self.poll(cx, &id);
        }
    }

    /// Without the broker polling stops, and the next connection starts it again.
    pub fn poll(&mut self, cx: &mut Context, id: &Id) {
        let request = network_sensor(&cx.config, id).and_then(network::sensor_request);
        if let Some((topic, payload)) = request.filter(|_| cx.connected) {
            cx.publish(Publication::transient(topic, payload));
            self.0.insert(id.clone(), cx.now);
            self.postpone(cx, id);
        }
    }

    /// A sensor that has failed once gets more chances before it is lost.
    pub fn retry_soon(&mut self, now: Time, id: &Id) {
        if let Some(at) = self.0.get_mut(id) {
            *at = (*at).min(now + RETRY_AFTER);
        }
    }

    pub fn postpone(&mut self, cx: &Context, id: &Id) {
        if let Some((at, sensor)) = self.0.get_mut(id).zip(cx.config.sensors.get(id)) {
            // A house built in code may have a `timeout` of zero, and time must move on.
            let pause = sensor.timeout / REQUESTS_PER_TIMEOUT;
            *at = cx.now + pause.clamp(Duration::from_millis(300), LONGEST_SILENCE);
        }
    }
}
