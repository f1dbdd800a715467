//! Network relays, over short connections to the house's broker.

use std::{
    collections::BTreeSet,
    sync::mpsc::{self, Receiver, Sender},
    thread,
    time::Instant,
};

use anyhow::Context;
use hearth_config::{House, Id, Output, RelayDevice};
use hearth_drivers::network::{self, Report};
use log::{error, warn};
use tokio::runtime;

use crate::{
    adapters::mqtt::visit::{self, Identity},
    gateway::{self, Publication},
};

/// What switches one relay's load off. The relay need not be in the house.
pub struct Off {
    pub relay: Id,
    /// Topics and payloads.
    pub messages: Vec<(String, String)>,
}

/// One broker being told. It has a thread, because a name lookup can hang past any timeout.
pub struct Attempt {
    broker: String,
    relays: Vec<Id>,
    delivery: Receiver<anyhow::Result<()>>,
    offline: Receiver<anyhow::Result<BTreeSet<Id>>>,
}

/// Of every network relay in the house.
pub fn offs(house: &House) -> Vec<Off> {
    let offs = house.relays.iter().filter_map(|(id, relay)| {
        let Output::Network(output) = &relay.output else {
            return None;
        };
        Some(Off {
            relay: id.clone(),
            messages: network::command(output, relay.invert, false),
        })
    });
    offs.collect()
}

/// Sends `offs` to the broker of `house`. `None` if there are none.
pub fn start(house: &House, offs: Vec<Off>, identity: Identity) -> Option<Attempt> {
    offs.first()?;
    let relays = offs.iter().map(|off| off.relay.clone()).collect();
    let messages = offs.into_iter().flat_map(|off| off.messages);
    let messages = messages.map(|(topic, payload)| Publication {
        topic,
        payload,
        retain: false,
    });
    // A broker may drop the will of a connection that is taken over.
    let status = (identity == Identity::Daemon).then(|| gateway::last_will(house));
    let messages = Vec::from_iter(messages.chain(status));

    let ((delivered, delivery), (looked, offline)) = (mpsc::channel(), mpsc::channel());
    let broker = format!("{}:{}", house.broker.host, house.broker.port);
    let house = house.clone();
    // A thread that cannot start drops the senders, which `finish` takes for no answer.
    let _ = thread::Builder::new()
        .spawn(move || tell(&house, identity, &messages, &delivered, &looked));
    Some(Attempt {
        broker,
        relays,
        delivery,
        offline,
    })
}

/// Gives the relays whose "off" the broker has not taken by `deadline`, or cannot pass on.
pub fn finish(attempt: Attempt, deadline: Instant) -> Vec<Id> {
    let broker = attempt.broker;
    if let Err(cause) = answer(&attempt.delivery, deadline) {
        error!("cannot tell the broker at {broker}: {cause:#}");
        return attempt.relays;
    }
    let offline = answer(&attempt.offline, deadline).unwrap_or_else(|cause| {
        warn!("cannot ask the broker at {broker} which relays are offline: {cause:#}");
        BTreeSet::new()
    });
    for relay in &offline {
        error!("relay {relay} is offline, so it has not heard \"off\"");
    }
    Vec::from_iter(offline)
}

fn answer<T>(from: &Receiver<anyhow::Result<T>>, deadline: Instant) -> anyhow::Result<T> {
    let left = deadline.saturating_duration_since(Instant::now());
    from.recv_timeout(left).ok().context("no answer").flatten()
}

fn tell(
    house: &House,
    identity: Identity,
    messages: &[Publication],
    delivered: &Sender<anyhow::Result<()>>,
    looked: &Sender<anyhow::Result<BTreeSet<Id>>>,
) {
    match runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime.block_on(async {
            let delivery = visit::deliver(&house.broker, identity, messages).await;
            let is_delivered = delivery.is_ok();
            if delivered.send(delivery).is_ok() && is_delivered {
                drop(looked.send(offline_relays(house).await));
            }
        }),
        Err(cause) => drop(delivered.send(Err(cause.into()))),
    }
}

/// Those whose device or bridge the broker knows to be away.
async fn offline_relays(house: &House) -> anyhow::Result<BTreeSet<Id>> {
    let devices: Vec<(&Id, &RelayDevice, Vec<String>)> = (house.relays.iter())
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
    let hear = |message: rumqttc::Publish| {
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
    visit::read_retained(&house.broker, Vec::from_iter(filters), hear).await?;
    Ok(offline)
}
