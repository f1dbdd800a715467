//! The house's network devices: which of them a topic concerns, and what a message says of each.

use std::{collections::BTreeMap, fmt, ops::RangeInclusive};

use hearth_config::{
    BoilerDevice, BoilerReport, Config, Contact, Id, NetworkContact, NetworkSensor, Output,
    RelayDevice, SensorSource, Temperature, ThermostatDevice, ThermostatReport,
};
use hearth_drivers::network::{self, Heard, Junk, Report, Sample};

use super::availability::Availability;
use crate::gateway::Appliance;

/// A device of the house file that is heard over MQTT.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listener {
    Sensor(Id),
    /// A relay, a thermostat or a boiler.
    Relay(Id),
    Contact(Id),
}

impl Listener {
    pub(crate) fn kind_and_id(&self) -> (&'static str, &Id) {
        match self {
            Self::Sensor(id) => ("sensor", id),
            Self::Relay(id) => ("relay", id),
            Self::Contact(id) => ("contact", id),
        }
    }

    /// As [`kind_and_id`](Self::kind_and_id), but a thermostat or a boiler is called so.
    pub(in crate::gateway) fn noun_and_id(&self, house: &Config) -> (&'static str, &Id) {
        match self {
            Self::Relay(id) => (Appliance::behind(house, id).noun(), id),
            _ => self.kind_and_id(),
        }
    }

    pub(in crate::gateway) fn name(&self, house: &Config) -> String {
        let (noun, id) = self.noun_and_id(house);
        format!("{noun} {id}")
    }
}

impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, id) = self.kind_and_id();
        write!(f, "{kind} {id}")
    }
}

/// All that it takes to decode a device's messages.
#[derive(Debug)]
pub(in crate::gateway) enum Device {
    Sensor(NetworkSensor, RangeInclusive<Temperature>),
    Relay { device: RelayDevice, invert: bool },
    Contact(NetworkContact),
    Thermostat(ThermostatDevice),
    Boiler(BoilerDevice),
}

/// What a message says of one device, before its age and the device's availability are considered.
pub(super) enum Decoded {
    Nothing,
    Sample(Sample),
    /// Whether a relay's load is on.
    Load(bool),
    Open(bool),
    Thermostat(ThermostatReport),
    Boiler(BoilerReport),
    Availability(Availability),
}

impl Device {
    pub(super) fn filters(&self) -> Vec<String> {
        match self {
            Self::Sensor(sensor, _) => network::sensor_topics(sensor),
            Self::Relay { device, .. } => network::relay_topics(device),
            Self::Contact(contact) => network::contact_topics(contact),
            Self::Thermostat(device) => network::thermostat_topics(device),
            Self::Boiler(device) => network::boiler_topics(device),
        }
    }

    pub(super) fn decode(&self, topic: &str, text: &str) -> Result<Decoded, Junk> {
        fn map<T>(heard: Heard<T>, value: impl Fn(T) -> Decoded) -> Result<Decoded, Junk> {
            Ok(match heard? {
                None => Decoded::Nothing,
                Some(Report::Value(it)) => value(it),
                Some(Report::Online(it)) => Decoded::Availability(Availability::Device(it)),
                Some(Report::Bridge(it)) => Decoded::Availability(Availability::Bridge(it)),
            })
        }
        match self {
            Self::Sensor(it, _) => map(network::read_sensor(it, topic, text), Decoded::Sample),
            Self::Relay { device, invert } => {
                let load = |closed: bool| Decoded::Load(closed != *invert);
                map(network::read_relay(device, topic, text), load)
            }
            Self::Contact(it) => map(network::read_contact(it, topic, text), Decoded::Open),
            Self::Thermostat(it) => map(
                network::read_thermostat(it, topic, text),
                Decoded::Thermostat,
            ),
            Self::Boiler(it) => map(network::read_boiler(it, topic, text), Decoded::Boiler),
        }
    }

    /// `None` if the message does not say.
    pub(super) fn battery_is_low(&self, topic: &str, text: &str) -> Option<bool> {
        match self {
            Self::Sensor(sensor, _) => network::sensor_battery_is_low(sensor, topic, text),
            Self::Relay { .. } | Self::Boiler(_) => None,
            Self::Thermostat(device) => network::thermostat_battery_is_low(device, topic, text),
            Self::Contact(contact) => network::contact_battery_is_low(contact, topic, text),
        }
    }
}

/// Exact topics are looked up, so that a message costs no more in a large house.
#[derive(Debug, Default)]
pub(in crate::gateway) struct Registry {
    pub(super) devices: BTreeMap<Listener, Device>,
    exact: BTreeMap<String, Vec<Listener>>,
    wildcard: BTreeMap<String, Vec<Listener>>,
}

impl Registry {
    pub fn of(house: &Config) -> Self {
        let mut registry = Self::default();
        for (id, sensor) in &house.sensors {
            if let SensorSource::Network(source) = &sensor.source {
                let device = Device::Sensor(source.clone(), sensor.range.clone());
                registry.add(Listener::Sensor(id.clone()), device);
            }
        }
        for (id, relay) in &house.relays {
            let device = match (
                house.thermostat_behind(id),
                house.boilers.get(id),
                &relay.output,
            ) {
                (Some((own, it)), ..) if own == id => Device::Thermostat(it.device.clone()),
                (_, Some(it), _) => Device::Boiler(it.device.clone()),
                (None, None, Output::Network(output)) => Device::Relay {
                    device: output.device.clone(),
                    invert: relay.invert,
                },
                _ => continue,
            };
            registry.add(Listener::Relay(id.clone()), device);
        }
        for (id, contact) in &house.contacts {
            if let Contact::Network(contact) = contact {
                let device = Device::Contact(contact.clone());
                registry.add(Listener::Contact(id.clone()), device);
            }
        }
        registry
    }

    pub fn filters(&self) -> impl Iterator<Item = &String> {
        self.exact.keys().chain(self.wildcard.keys())
    }

    /// The devices that report on `topic`.
    pub fn on_topic(&self, topic: &str) -> BTreeMap<&Listener, &Device> {
        let matching = (self.wildcard.iter()).filter(|(it, _)| network::topic_matches(it, topic));
        let lists = matching.map(|(_, list)| list).chain(self.exact.get(topic));
        let devices = lists.flatten().map(|it| self.devices.get_key_value(it));
        devices.flatten().collect()
    }

    fn add(&mut self, listener: Listener, device: Device) {
        for filter in device.filters() {
            let table = match filter.contains(['+', '#']) {
                true => &mut self.wildcard,
                false => &mut self.exact,
            };
            table.entry(filter).or_default().push(listener.clone());
        }
        self.devices.insert(listener, device);
    }
}
