//! Which messages may stand in for each other when there are too many to handle.
//!
//! A topic does not settle it: devices share topics, and a message may be junk or tell only a part.

use std::{collections::BTreeMap, ops::RangeInclusive};

use hearth_config::{
    Contact, House, NetworkContact, NetworkSensor, Output, RelayDevice, SensorSource, Temperature,
};
use hearth_drivers::network::{self, Heard, Report};

use super::{
    inbound::text_of,
    routes::{Listener, Routes},
};

/// What a message tells of one device.
#[derive(Clone, Copy)]
enum Telling {
    Nothing,
    Junk,
    Failure,
    Value,
    OutOfRange,
    Online,
    Bridge,
}

impl Telling {
    fn of<T>(heard: Heard<T>) -> Self {
        match heard {
            Ok(None) => Self::Nothing,
            Err(junk) if junk.is_failure() => Self::Failure,
            Err(_) => Self::Junk,
            Ok(Some(Report::Value(_))) => Self::Value,
            Ok(Some(Report::Online(_))) => Self::Online,
            Ok(Some(Report::Bridge(_))) => Self::Bridge,
        }
    }
}

enum Device {
    Sensor(NetworkSensor, RangeInclusive<Temperature>),
    Relay(RelayDevice),
    Contact(NetworkContact),
}

impl Device {
    fn skim(&self, topic: &str, text: &str) -> Telling {
        match self {
            Self::Sensor(sensor, range) => match network::read_sensor(sensor, topic, text) {
                Ok(Some(Report::Value(it))) if !range.contains(&it.reading.temperature) => {
                    Telling::OutOfRange
                }
                heard => Telling::of(heard),
            },
            Self::Relay(relay) => Telling::of(network::read_relay(relay, topic, text)),
            Self::Contact(contact) => Telling::of(network::read_contact(contact, topic, text)),
        }
    }
}

#[derive(Default)]
pub(crate) struct Skimmer {
    routes: Routes,
    devices: BTreeMap<Listener, Device>,
}

impl Skimmer {
    pub fn of(house: &House) -> Self {
        let mut devices = BTreeMap::new();
        for (id, sensor) in &house.sensors {
            if let SensorSource::Network(source) = &sensor.source {
                let device = Device::Sensor(source.clone(), sensor.range.clone());
                devices.insert(Listener::Sensor(id.clone()), device);
            }
        }
        for (id, relay) in &house.relays {
            if let Output::Network(output) = &relay.output {
                let device = Device::Relay(output.device.clone());
                devices.insert(Listener::Relay(id.clone()), device);
            }
        }
        for (id, contact) in &house.contacts {
            if let Contact::Network(contact) = contact {
                let device = Device::Contact(contact.clone());
                devices.insert(Listener::Contact(id.clone()), device);
            }
        }
        let routes = Routes::of(house);
        Self { routes, devices }
    }

    /// Of two messages with one topic and one gist, the later has newer word of all that the
    /// earlier speaks of.
    pub fn gist(&self, topic: &str, payload: &[u8], retained: bool) -> Vec<u8> {
        let mut gist = vec![u8::from(retained)];
        if let Ok(text) = text_of(payload) {
            let listeners = self.routes.listeners(topic);
            let devices = listeners.iter().filter_map(|it| self.devices.get(it));
            gist.extend(devices.map(|device| device.skim(topic, &text) as u8));
        }
        gist
    }
}
