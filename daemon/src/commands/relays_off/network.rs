//! Network relays, over short connections to the house's broker.

use std::{collections::BTreeSet, time::Instant};

use anyhow::Context;
use hearth_config::{House, Id, Output};
use hearth_drivers::network::{self, Report};
use log::{error, warn};
use tokio::{runtime, time::timeout_at};

use crate::{
    adapters::mqtt::{
        offs::{self, Off},
        one_shot::{self, Identity},
    },
    gateway,
};

/// Sends `offs` to the broker of `house`. Returns the relays whose device is known to be offline,
/// or `None` if the broker has not acknowledged every OFF by `deadline`.
pub fn switch_off(
    house: &House,
    offs: Vec<Off>,
    identity: Identity,
    deadline: Instant,
) -> Option<BTreeSet<Id>> {
    let broker = format!("{}:{}", house.broker.host, house.broker.port);
    let mut messages = offs::publications(offs);
    // A broker may drop the will of a connection that is taken over, so the status is sent too.
    messages.extend((identity == Identity::Daemon).then(|| gateway::last_will(house)));
    let delivery = one_shot::deliver(&house.broker, identity, &messages);
    if let Err(cause) = run_until(deadline, delivery) {
        error!("cannot tell the broker at {broker}: {cause:#}");
        return None;
    }
    let offline = run_until(deadline, offline_relays(house)).unwrap_or_else(|cause| {
        warn!("cannot ask the broker at {broker} which relays are offline: {cause:#}");
        BTreeSet::new()
    });
    for relay in &offline {
        error!("relay {relay} is offline, so it has not heard \"off\"");
    }
    Some(offline)
}

fn run_until<T>(
    deadline: Instant,
    work: impl Future<Output = anyhow::Result<T>>,
) -> anyhow::Result<T> {
    let runtime = runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async { timeout_at(deadline.into(), work).await });
    // A name lookup can hang past any timeout, so the runtime's threads are not waited for.
    runtime.shutdown_background();
    outcome.ok().context("no answer")?
}

/// The relays whose device or bridge has a retained "offline" on the broker.
async fn offline_relays(house: &House) -> anyhow::Result<BTreeSet<Id>> {
    let devices: Vec<_> = (house.relays.iter())
        .filter_map(|(id, relay)| match &relay.output {
            Output::Network(it) => Some((id, &it.device, network::relay_topics(&it.device))),
            Output::Wired(_) => None,
        })
        .collect();
    let filters = BTreeSet::from_iter(devices.iter().flat_map(|(.., filters)| filters.clone()));
    let mut offline = BTreeSet::new();
    if filters.is_empty() {
        return Ok(offline);
    }
    let on_message = |message: rumqttc::Publish| {
        let (topic, text) = (&message.topic, String::from_utf8_lossy(&message.payload));
        for (id, device, filters) in &devices {
            if filters.iter().any(|it| network::topic_matches(it, topic))
                && let Ok(Some(Report::Online(false) | Report::Bridge(false))) =
                    network::read_relay(device, topic, &text)
            {
                offline.insert((*id).clone());
            }
        }
    };
    one_shot::read_retained(&house.broker, Vec::from_iter(filters), on_message).await?;
    Ok(offline)
}
