//! Which messages may replace each other when there are too many to handle.
//!
//! The topic is not enough: devices share topics, and a payload may be junk or hold only some values.

use hearth_config::{Config, Meter};
use hearth_drivers::network;

use super::{
    availability::Availability,
    registry::{Decoded, Device, Registry},
};
use crate::gateway::text;

#[derive(Default)]
pub(crate) struct Coalescer(Registry, Option<Meter>);

impl Coalescer {
    pub fn of(house: &Config) -> Self {
        Self(Registry::of(house), house.meter.clone())
    }

    /// Messages with the same topic and key can be coalesced: keep the newer.
    pub fn key(&self, topic: &str, payload: &[u8], retained: bool) -> Vec<u8> {
        let mut key = vec![u8::from(retained)];
        if let Ok(text) = text::of_payload(payload) {
            let devices = self.0.on_topic(topic).into_values();
            key.extend(devices.map(|device| class(device, topic, &text)));
            let meter = self.1.iter().filter(|it| it.topic == topic);
            key.extend(meter.map(|it| u8::from(network::read_meter(it, &text).is_ok())));
        }
        key
    }
}

/// A number for each kind of thing that a message can say of a device.
fn class(device: &Device, topic: &str, text: &str) -> u8 {
    match (device.decode(topic, text), device) {
        (Ok(Decoded::Nothing), _) => 0,
        (Err(junk), _) => 1 + u8::from(junk.is_failure()),
        (Ok(Decoded::Sample(it)), Device::Sensor(_, range))
            if !range.contains(&it.reading.temperature) =>
        {
            3
        }
        (Ok(Decoded::Sample(_) | Decoded::Load(_) | Decoded::Open(_)), _) => 4,
        (Ok(Decoded::Thermostat(_) | Decoded::Boiler(_)), _) => 4,
        (Ok(Decoded::Availability(Availability::Device(_))), _) => 5,
        (Ok(Decoded::Availability(Availability::Bridge(_))), _) => 6,
    }
}
