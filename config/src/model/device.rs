/// A device behind a Zigbee2MQTT bridge.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct ZigbeeDevice {
    /// The bridge's own `base_topic`.
    pub base_topic: String,
    /// Its friendly name.
    pub name: String,
}

impl ZigbeeDevice {
    /// The topic of the device's reports. Its other topics are below this topic.
    pub fn topic(&self) -> String {
        format!("{}/{}", self.base_topic, self.name)
    }
}
