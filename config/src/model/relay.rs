use std::time::Duration;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relay {
    pub output: Output,
    /// The load is on while the output is low, or the device is "off".
    pub invert: bool,
    pub load: Load,
    pub min_on: Duration,
    pub min_off: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Output {
    Wired(WiredRelay),
    Network(NetworkRelay),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum WiredRelay {
    /// `chip` is a path, name or label; `None` is the Pi's header.
    Gpio {
        chip: Option<String>,
        pin: u32,
    },
    Expander {
        expander: Expander,
        pin: u8,
    },
}

/// A chip on an I2C bus whose pins switch relays.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Expander {
    pub chip: ExpanderChip,
    pub bus: u8,
    pub address: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ExpanderChip {
    Pcf8574,
    Mcp23017,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NetworkRelay {
    pub device: RelayDevice,
    pub refresh: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RelayDevice {
    Mqtt(MqttRelay),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct MqttRelay {
    pub topic: String,
    pub on: String,
    pub off: String,
    pub state_topic: Option<String>,
    pub availability_topic: Option<String>,
}

/// What a relay switches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Electric,
    Radiator,
    Underfloor,
    Furnace,
    Compressor,
    Boiler,
    Accessory,
}
