//! Zigbee2MQTT, which stands between the broker and every Zigbee device.

use std::collections::BTreeMap;

use super::World;
use crate::simulation::{
    Ms,
    message::{Device, Message},
};

#[derive(Default)]
pub struct Bridge {
    pub is_down: bool,
    pub clock_error: Ms,
    cache: BTreeMap<Device, Message>,
}

impl Bridge {
    /// Whether a Zigbee device's message gets through.
    pub fn passes(&mut self, from: Device, message: Message) -> bool {
        if !self.is_down && matches!(message, Message::Reading { .. } | Message::State { .. }) {
            self.cache.insert(from, message);
        }
        !self.is_down
    }
}

impl World {
    pub(super) fn stop_bridge(&mut self) {
        self.bridge.is_down = true;
        self.publish(Message::Bridge(false));
    }

    /// It repeats the last state of every device, dead or not, with its old date.
    pub(super) fn start_bridge(&mut self) {
        self.bridge.is_down = false;
        self.publish(Message::Bridge(true));
        for message in Vec::from_iter(self.bridge.cache.values().copied()) {
            self.publish(message);
        }
    }
}
