use std::{ops::RangeInclusive, time::Duration};

use crate::{Delta, Temperature, Units, ZigbeeDevice};

#[derive(Debug, Clone, PartialEq)]
pub struct Sensor {
    pub source: SensorSource,
    pub offset: Delta,
    /// What the device may report, before `offset` is added.
    pub range: RangeInclusive<Temperature>,
    pub timeout: Duration,
}

#[derive(Debug, Clone, PartialEq)]
pub enum SensorSource {
    Wired(WiredSensor),
    Network(NetworkSensor),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WiredSensor {
    pub probe: Probe,
    pub interval: Duration,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Probe {
    I2c {
        chip: Chip,
        bus: u8,
        address: u8,
    },
    /// `id` is the kernel's name for it, such as `28-0316a2795cff`.
    Ds18b20 {
        id: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Chip {
    Tmp102,
    Lm75,
    Tmp117,
    Mcp9808,
    Sht3x,
    Sht4x,
    Aht20,
    Bme280,
    Bmp280,
}

impl Chip {
    /// Its `type` in the house file.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Tmp102 => "tmp102",
            Self::Lm75 => "lm75",
            Self::Tmp117 => "tmp117",
            Self::Mcp9808 => "mcp9808",
            Self::Sht3x => "sht3x",
            Self::Sht4x => "sht4x",
            Self::Aht20 => "aht20",
            Self::Bme280 => "bme280",
            Self::Bmp280 => "bmp280",
        }
    }

    /// The chip's I2C addresses, the default first. Compatible chips may have others.
    pub fn addresses(self) -> RangeInclusive<u8> {
        match self {
            Self::Tmp102 | Self::Tmp117 => 0x48..=0x4b,
            Self::Lm75 => 0x48..=0x4f,
            Self::Mcp9808 => 0x18..=0x1f,
            Self::Sht3x => 0x44..=0x45,
            Self::Sht4x => 0x44..=0x46,
            Self::Aht20 => 0x38..=0x38,
            Self::Bme280 | Self::Bmp280 => 0x76..=0x77,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum NetworkSensor {
    Mqtt(MqttSensor),
    Zigbee {
        device: ZigbeeDevice,
        field: String,
        endpoint: Option<String>,
    },
    /// `probe` is a name, a number, an id or a dotted path. `None` is the device's only one.
    Tasmota {
        device: String,
        probe: Option<String>,
    },
    /// A device that `sleeps` is offline between its reports.
    Shelly {
        device: String,
        channel: u8,
        sleeps: bool,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct MqttSensor {
    /// May hold wildcards.
    pub topic: String,
    /// A dotted path into JSON. `None` for a bare number.
    pub field: Option<String>,
    /// Dotted paths, and the values that a message must have there to be this sensor's.
    pub matches: Vec<(String, serde_json::Value)>,
    pub unit: Units,
    pub availability_topic: Option<String>,
}

impl SensorSource {
    /// Whether both sources read the same physical probe.
    pub fn is_same_probe(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Wired(a), Self::Wired(b)) => a.probe == b.probe,
            (Self::Network(a), Self::Network(b)) => {
                a.without_availability() == b.without_availability()
            }
            _ => false,
        }
    }
}

impl NetworkSensor {
    fn without_availability(&self) -> Self {
        let mut sensor = self.clone();
        match &mut sensor {
            Self::Mqtt(sensor) => sensor.availability_topic = None,
            Self::Shelly { sleeps, .. } => *sleeps = true,
            Self::Zigbee { .. } | Self::Tasmota { .. } => {}
        }
        sensor
    }
}
