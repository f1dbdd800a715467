//! The topics that Home Assistant's entities need, besides their states' in the registry.

use hearth_config::{Config, Entity};

use crate::gateway::publisher::discovery::BIRTH_TOPIC;

pub(in crate::gateway) fn filters(config: &Config) -> impl Iterator<Item = String> {
    let stream = &config.statestream;
    let units = stream.sensors.values().map(|it| it.entity.unit_topic());
    let status = stream.entities().next().map(|_| BIRTH_TOPIC.into());
    // Any entity's change shows that Home Assistant is alive.
    let states = stream.entities().filter_map(Entity::stream_filter);
    units.chain(status).chain(states)
}
