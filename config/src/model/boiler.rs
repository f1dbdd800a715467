use crate::Temperature;

/// A heat source that takes a flow temperature.
///
/// The guard knows it as a relay of the same id. In a [`House`](crate::House), that relay's "on" is
/// `max_flow`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Boiler {
    pub device: BoilerDevice,
    /// In whole degrees Celsius, as boilers take them.
    pub min_flow: u8,
    pub max_flow: u8,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoilerDevice {
    Otgw { base_topic: String, device: String },
    EmsEsp { base_topic: String },
    Mqtt(MqttBoiler),
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MqttBoiler {
    pub flow_topic: String,
    pub enable_topic: Option<String>,
    pub flame_topic: Option<String>,
    pub fault_topic: Option<String>,
    pub availability_topic: Option<String>,
}

/// What one message says of a boiler. `None` is what it leaves out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BoilerReport {
    pub flame: Option<bool>,
    /// The flame is for the taps.
    pub hot_water: Option<bool>,
    pub flow: Option<Temperature>,
    pub has_fault: Option<bool>,
    /// As the boiler's display shows it.
    pub code: Option<String>,
}

impl BoilerDevice {
    /// The topic and payload that ask for this flow temperature, or with `None` for no heat.
    pub fn flow_command(&self, flow: Option<u8>) -> (String, String) {
        match self {
            // 0 would hand control to the wall thermostat, and under 8 would never lapse.
            Self::Otgw { base_topic, device } => (
                format!("{base_topic}/set/{device}/ctrlsetpt"),
                flow.unwrap_or(10).to_string(),
            ),
            // Not `heatingoff`, which the gateway would go on repeating with Hearth dead.
            Self::EmsEsp { base_topic } => (
                format!("{base_topic}/boiler"),
                format!(r#"{{"cmd":"selflowtemp","data":{}}}"#, flow.unwrap_or(0)),
            ),
            Self::Mqtt(boiler) => (boiler.flow_topic.clone(), flow.unwrap_or(0).to_string()),
        }
    }

    pub fn availability_topic(&self) -> Option<String> {
        match self {
            Self::Otgw { base_topic, device } => Some(format!("{base_topic}/value/{device}")),
            Self::EmsEsp { base_topic } => Some(format!("{base_topic}/status")),
            Self::Mqtt(boiler) => boiler.availability_topic.clone(),
        }
    }
}
