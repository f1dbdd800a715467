//! Why a relay has switched its load off by itself.

use hearth_config::RelayDevice;
use serde_json::Value;

use super::{payload, relay_topics, shelly, topic_matches};

/// Shelly's words, which are also what Hearth calls other makers' causes.
const CAUSES: [&str; 5] = [
    "overpower",
    "overcurrent",
    "overtemp",
    "overvoltage",
    "undervoltage",
];

/// The device's word for the protection that opened it, such as `overpower`, if the message has one.
pub fn read_trip(relay: &RelayDevice, topic: &str, text: &str) -> Option<&'static str> {
    if !relay_topics(relay)
        .iter()
        .any(|it| topic_matches(it, topic))
    {
        return None;
    }
    let message = payload::parse(text);
    match relay {
        RelayDevice::Shelly { device, channel } => {
            shelly::complaints(device, *channel, topic, &message).find_map(cause)
        }
        RelayDevice::Tasmota { .. } => {
            let mut warnings = ["MaxPowerReached", "MaxPowerReachedRetry"].into_iter();
            warnings
                .any(|it| message.get(it).is_some())
                .then_some("overpower")
        }
        // A Shelly of the first generation gives the cause as its state.
        RelayDevice::Mqtt(_) => cause(message.get("state").unwrap_or(&message)),
        RelayDevice::Zigbee { .. } => None,
    }
}

fn cause(complaint: &Value) -> Option<&'static str> {
    let words = payload::word(complaint)?;
    CAUSES.into_iter().find(|cause| words.contains(cause))
}
