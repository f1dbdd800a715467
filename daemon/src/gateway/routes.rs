//! Which devices a topic concerns.

use std::{collections::BTreeMap, fmt};

use hearth_config::{Contact, House, Id, Output, SensorSource};
use hearth_drivers::network::{contact_topics, relay_topics, sensor_topics, topic_matches};

use super::{presence::Presence, sensing::Notes};

/// A device of the house file that is heard over MQTT.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listener {
    Sensor(Id),
    Relay(Id),
    Contact(Id),
}

impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sensor(id) => write!(f, "sensor {id}"),
            Self::Relay(id) => write!(f, "relay {id}"),
            Self::Contact(id) => write!(f, "contact {id}"),
        }
    }
}

/// What has been heard of one device.
#[derive(Debug, Default)]
pub(super) struct Record {
    filters: Vec<String>,
    pub presence: Presence,
    pub notes: Notes,
    pub dropped: u64,
}

/// Plain topics are looked up, so that a message costs no more in a large house.
#[derive(Debug, Default)]
pub(super) struct Routes {
    plain: BTreeMap<String, Vec<Listener>>,
    wild: BTreeMap<String, Vec<Listener>>,
    pub records: BTreeMap<Listener, Record>,
}

impl Routes {
    pub fn of(house: &House) -> Self {
        let mut routes = Self::default();
        for (id, sensor) in &house.sensors {
            if let SensorSource::Network(sensor) = &sensor.source {
                routes.add(sensor_topics(sensor), &Listener::Sensor(id.clone()));
            }
        }
        for (id, relay) in &house.relays {
            if let Output::Network(relay) = &relay.output {
                routes.add(relay_topics(&relay.device), &Listener::Relay(id.clone()));
            }
        }
        for (id, contact) in &house.contacts {
            if let Contact::Network(contact) = contact {
                routes.add(contact_topics(contact), &Listener::Contact(id.clone()));
            }
        }
        routes
    }

    /// Follows a new house file. A device that is where it was keeps its record.
    pub fn reload(&mut self, house: &House) {
        let before = std::mem::replace(self, Self::of(house));
        for (listener, old) in before.records {
            let new = self.records.get_mut(&listener);
            if let Some(new) = new.filter(|new| new.filters == old.filters) {
                *new = old;
            }
        }
    }

    pub fn filters(&self) -> impl Iterator<Item = &String> {
        self.plain.keys().chain(self.wild.keys())
    }

    pub fn listeners(&self, topic: &str) -> Vec<Listener> {
        let wild = self
            .wild
            .iter()
            .filter(|(filter, _)| topic_matches(filter, topic));
        let lists = wild.map(|(_, list)| list).chain(self.plain.get(topic));
        let mut listeners: Vec<_> = lists.flatten().cloned().collect();
        listeners.sort();
        listeners.dedup();
        listeners
    }

    fn add(&mut self, filters: Vec<String>, listener: &Listener) {
        let record = self.records.entry(listener.clone()).or_default();
        record.filters.clone_from(&filters);
        for filter in filters {
            let table = if filter.contains(['+', '#']) {
                &mut self.wild
            } else {
                &mut self.plain
            };
            table.entry(filter).or_default().push(listener.clone());
        }
    }
}
