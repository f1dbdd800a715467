//! Which devices a topic concerns.

use std::collections::BTreeMap;

use hearth_config::{House, Id, Output, SensorSource};
use hearth_drivers::network::{relay_topics, sensor_topics, topic_matches};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Listener {
    Sensor(Id),
    Relay(Id),
}

/// Plain topics are looked up, so that a message costs no more in a large house.
#[derive(Debug, Default)]
pub(super) struct Routes {
    plain: BTreeMap<String, Vec<Listener>>,
    wild: BTreeMap<String, Vec<Listener>>,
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
        routes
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
