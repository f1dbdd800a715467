use std::time::Duration;

use crate::ZigbeeDevice;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Relay {
    pub output: Output,
    /// The load is on while the output is low, or the device is "off".
    pub invert: bool,
    pub load: Load,
    /// In watts; 0 if the file does not say.
    pub power: u32,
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
    /// The device switches its load off by itself this long after the last "on" command.
    pub lease: Option<Duration>,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RelayDevice {
    Mqtt(MqttRelay),
    /// `endpoint` is one gang of several, such as `l2`.
    Zigbee {
        device: ZigbeeDevice,
        endpoint: Option<String>,
    },
    /// Channels count from 1.
    Tasmota {
        device: String,
        channel: u8,
    },
    /// Channels count from 0.
    Shelly {
        device: String,
        channel: u8,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct MqttRelay {
    pub topic: String,
    pub on: String,
    pub off: String,
    pub state_topic: Option<String>,
    pub availability_topic: Option<String>,
}

/// What a relay switches.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Load {
    Electric,
    Radiator,
    Underfloor,
    Furnace,
    Compressor,
    Boiler,
    Accessory,
}

impl Relay {
    /// Whether the same commands reach the same load, whatever the timings and the reports.
    pub fn is_wired_like(&self, other: &Self) -> bool {
        self.invert == other.invert
            && match (&self.output, &other.output) {
                (Output::Network(a), Output::Network(b)) => {
                    a.device.without_reports() == b.device.without_reports()
                }
                (a, b) => a == b,
            }
    }
}

impl RelayDevice {
    pub fn reports_state(&self) -> bool {
        !matches!(self, Self::Mqtt(relay) if relay.state_topic.is_none())
    }

    fn without_reports(&self) -> Self {
        match self.clone() {
            Self::Mqtt(relay) => Self::Mqtt(MqttRelay {
                state_topic: None,
                availability_topic: None,
                ..relay
            }),
            named => named,
        }
    }
}
