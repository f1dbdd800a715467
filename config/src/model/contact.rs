use crate::ZigbeeDevice;

/// A switch on a window or a door.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Contact {
    Wired(WiredContact),
    Network(NetworkContact),
}

/// A switch between a pulled-up pin and ground, so a high pin is an open window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WiredContact {
    pub pin: u32,
    pub invert: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum NetworkContact {
    Mqtt(MqttContact),
    Zigbee(ZigbeeDevice),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MqttContact {
    /// May hold wildcards.
    pub topic: String,
    /// A dotted path into JSON. `None` for a bare word.
    pub field: Option<String>,
    pub open: String,
    pub closed: String,
    pub availability_topic: Option<String>,
}
