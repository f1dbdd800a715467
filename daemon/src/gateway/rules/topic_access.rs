//! The topics on which no rule may publish. On them a rule could switch a relay without the guard,
//! forge the guard's inputs, or make the broker close the connection.

use hearth_config::{Config, Output};
use hearth_drivers::network;

use crate::gateway::{
    devices::{Registry, statestream},
    meter,
    publisher::{discovery, plants_with_boilers, topics},
};

const LONGEST_TOPIC: usize = 1024;
/// Mosquitto disconnects past 200.
const MOST_LEVELS: usize = 100;
const OWN_LEVELS: [&str; 7] = [
    "status",
    "set",
    "error",
    "problems",
    "rooms",
    "schedules",
    "agents",
];

/// Why a rule may not publish on `topic`, if it may not.
pub(super) fn denial(house: &Config, registry: &Registry, topic: &str) -> Option<String> {
    if let Some(flaw) = flaw(topic) {
        return Some(flaw.into());
    }
    if is_own(house, topic) {
        return Some("it is one of Hearth's own; use an action or .send".into());
    }
    if let Some(device) = registry.on_topic(topic).keys().next() {
        return Some(format!("{} reports there", device.name(house)));
    }
    if meter::on_topic(house, topic).is_some() {
        return Some("the meter reports there".into());
    }
    if statestream::filters(house).any(|filter| network::topic_matches(&filter, topic)) {
        return Some("Home Assistant reports there".into());
    }
    if let Some(tariff) = &house.tariff
        && (topic == topics::tariff_topic(house)
            || (tariff.topic()).is_some_and(|filter| network::topic_matches(filter, topic)))
    {
        return Some("the tariff's prices are there".into());
    }
    let forecast = house.forecast.as_ref().and_then(|it| it.topic());
    if forecast.is_some_and(|filter| network::topic_matches(filter, topic)) {
        return Some("the forecast is there".into());
    }
    let could_set = |trees: Vec<String>| trees.iter().any(|tree| is_within(topic, tree));
    for (id, it) in house.thermostats.iter().filter(|(_, it)| it.room.is_some()) {
        if could_set(network::thermostat_command_topics(&it.device)) {
            return Some(format!("it could set thermostat {id}"));
        }
    }
    for (id, it) in &house.boilers {
        if could_set(network::boiler_command_topics(&it.device)) {
            return Some(format!("it could set boiler {id}"));
        }
    }
    let (id, _) = house.relays.iter().find(|(_, relay)| match &relay.output {
        Output::Network(relay) => could_set(network::command_topics(&relay.device)),
        Output::Wired(_) => false,
    })?;
    Some(format!("it could switch relay {id}"))
}

pub(super) fn flaw(topic: &str) -> Option<&'static str> {
    let is_forbidden = |c: char| {
        c.is_control() || matches!(c, '\u{fdd0}'..='\u{fdef}') || u32::from(c) & 0xfffe == 0xfffe
    };
    [
        (topic.is_empty(), "it is empty"),
        (topic.len() > LONGEST_TOPIC, "it is too long"),
        (topic.split('/').count() > MOST_LEVELS, "it is too deep"),
        (topic.contains(['+', '#']), "`+` and `#` are wildcards"),
        (topic.starts_with('$'), "it is the broker's own"),
        (topic.contains(is_forbidden), "MQTT forbids a character"),
    ]
    .into_iter()
    .find_map(|(has_it, flaw)| has_it.then_some(flaw))
}

fn is_own(house: &Config, topic: &str) -> bool {
    let broker = &house.broker;
    let own = OWN_LEVELS.map(|level| format!("{}/{level}", broker.base_topic));
    own.iter().any(|tree| is_within(topic, tree))
        || is_within(topic, &format!("{}/agents", broker.agents_base))
        || (!house.tanks.is_empty() && is_within(topic, &format!("{}/tanks", broker.base_topic)))
        || topic == discovery::BIRTH_TOPIC
        || topic == discovery::house_topic(house)
        || (house.rooms.keys()).any(|room| topic == discovery::topic(house, room))
        || (house.boilers.keys()).any(|boiler| topic == discovery::boiler_topic(house, boiler))
        || plants_with_boilers(house)
            .any(|it| topic == topics::plant_state_topic(house, it.as_str()))
        || house.plants.keys().any(|plant| {
            topic == discovery::plant_topic(house, plant)
                || topic == format!("{}/plants/{plant}/usage", broker.base_topic)
        })
}

fn is_within(topic: &str, tree: &str) -> bool {
    let rest = topic.strip_prefix(tree);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
