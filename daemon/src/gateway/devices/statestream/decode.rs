//! What an entity's state means, in the unit that the house file or Home Assistant gives.

use hearth_config::{Config, MqttSensor, NetworkContact, NetworkSensor, Temperature, Units};
use hearth_drivers::network::{self, Heard, Report};

use crate::gateway::text;

/// A number from here up may be a room in °F. Taken as °C, it would trip a limit.
const FREEZING_FAHRENHEIT: f64 = 32.0;

/// An entity's `unit_of_measurement`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Unit {
    Degrees(Units),
    Other(String),
}

impl Unit {
    /// Attributes are published as JSON. `None` if the topic was cleared.
    pub fn parse(payload: &str) -> Option<Self> {
        let json: Option<Option<String>> = serde_json::from_str(payload).ok();
        let name = json.unwrap_or_else(|| Some(payload.into()))?;
        Some(match name.trim().trim_start_matches(['°', 'º']) {
            "" if name.is_empty() => return None,
            "C" | "c" | "℃" => Self::Degrees(Units::Celsius),
            "F" | "f" | "℉" => Self::Degrees(Units::Fahrenheit),
            _ => Self::Other(text::one_line(&name)),
        })
    }
}

/// An error says why no state can be read. The wrong unit could heat a room without end.
pub(super) fn units(
    config: &Config,
    written: Option<Units>,
    published: Option<&Unit>,
) -> Result<Units, String> {
    match (written, published) {
        (_, Some(Unit::Other(name))) => Err(format!("its entity is in `{name}`, not °C or °F")),
        (Some(written), Some(Unit::Degrees(published))) if written != *published => {
            Err("its `unit` is not its entity's `unit_of_measurement`".into())
        }
        (Some(units), _) | (None, Some(&Unit::Degrees(units))) => Ok(units),
        (None, None) if config.units == Units::Celsius => Ok(Units::Celsius),
        (None, None) => Err("its unit is not known; write `unit` in the house file".into()),
    }
}

/// Whether a state with no unit had better wait for the unit, which is published after it.
pub(super) fn needs_unit(config: &Config, state: &str) -> bool {
    (state.parse::<f64>())
        .is_ok_and(|degrees| config.units == Units::Fahrenheit || degrees >= FREEZING_FAHRENHEIT)
}

pub(super) fn temperature(
    sensor: &MqttSensor,
    unit: Units,
    state: &str,
) -> Result<Temperature, String> {
    let in_unit = NetworkSensor::Mqtt(MqttSensor {
        unit,
        ..sensor.clone()
    });
    let sample = value(network::read_sensor(&in_unit, &sensor.topic, state))?;
    Ok(sample.reading.temperature)
}

pub(super) fn is_open(contact: &NetworkContact, topic: &str, state: &str) -> Result<bool, String> {
    value(network::read_contact(contact, topic, state))
}

fn value<T>(heard: Heard<T>) -> Result<T, String> {
    match heard.map_err(|junk| junk.to_string())? {
        Some(Report::Value(value)) => Ok(value),
        _ => Err("it holds no value".into()),
    }
}
