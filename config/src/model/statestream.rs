use indexmap::IndexMap;

use crate::{Id, Units};

/// Home Assistant's discovery prefix. Other devices publish their states below it too.
const SHARED_BASE: &str = "homeassistant";

/// The sensors and contacts that Home Assistant's `mqtt_statestream` publishes.
///
/// In the [`House`](crate::House), each is a plain MQTT device on its entity's state topic.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statestream {
    pub sensors: IndexMap<Id, StreamedSensor>,
    pub contacts: IndexMap<Id, Entity>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct StreamedSensor {
    pub entity: Entity,
    /// The `unit` key, if it is written.
    pub unit: Option<Units>,
    /// False if no `timeout` is written. Then the sensor's timeout is only for its first reading.
    pub expires: bool,
}

/// An entity of Home Assistant, such as `sensor.hall_temperature`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    pub base_topic: String,
    pub domain: String,
    pub object_id: String,
}

impl Statestream {
    pub fn entities(&self) -> impl Iterator<Item = &Entity> {
        (self.sensors.values().map(|it| &it.entity)).chain(self.contacts.values())
    }

    /// Whether the sensor's last reading stands however long it is silent.
    pub fn keeps_reading(&self, sensor: &Id) -> bool {
        self.sensors.get(sensor).is_some_and(|it| !it.expires)
    }
}

impl Entity {
    pub fn state_topic(&self) -> String {
        self.topic("state")
    }

    /// Published only with `publish_attributes`.
    pub fn unit_topic(&self) -> String {
        self.topic("unit_of_measurement")
    }

    /// The filter for the state of every streamed entity, unless it would match other devices too.
    pub fn stream_filter(&self) -> Option<String> {
        (self.base_topic != SHARED_BASE).then(|| format!("{}/+/+/state", self.base_topic))
    }

    fn topic(&self, leaf: &str) -> String {
        let (base, domain, object_id) = (&self.base_topic, &self.domain, &self.object_id);
        format!("{base}/{domain}/{object_id}/{leaf}")
    }
}
