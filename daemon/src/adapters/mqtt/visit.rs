//! Short connections, for when the daemon's own is gone.

use std::hash::{BuildHasher, RandomState};

use anyhow::{Context, anyhow};
use hearth_config::Broker;
use rumqttc::{AsyncClient, Event, Packet, Publish, QoS, SubscribeFilter};

use super::{
    options,
    trouble::{self, Trouble},
    wire::{Intake, Wire},
};
use crate::gateway::Publication;

/// Whose client id a connection has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// The broker first drops the daemon's connection, so an "on" that is stalled in that one cannot
    /// arrive later. Commands that wait for the daemon stay with the broker.
    Daemon,
    /// A daemon's connection is left alone.
    Guest,
}

/// Returns when the broker has acknowledged every message. The first is also the will.
pub async fn deliver(
    broker: &Broker,
    identity: Identity,
    messages: &[Publication],
) -> anyhow::Result<()> {
    let will = messages.first().context("nothing to send")?;
    let (client, mut wire) = open(broker, identity, Some(will), messages.len()).await?;
    for message in messages {
        let payload = message.payload.as_bytes();
        client.try_publish(&message.topic, QoS::AtLeastOnce, message.retain, payload)?;
    }
    let mut acknowledged = 0;
    while acknowledged < messages.len() {
        step(&mut wire, |packet| {
            acknowledged += usize::from(matches!(packet, Packet::PubAck(_)));
        })
        .await?;
    }
    wire.close().await;
    Ok(())
}

/// Passes `hear` what the broker has retained for `filters`, and what is published meanwhile.
pub async fn read_retained(
    broker: &Broker,
    filters: Vec<String>,
    mut hear: impl FnMut(Publish),
) -> anyhow::Result<()> {
    let last = filters.last().cloned().context("nothing to read")?;
    let (client, mut wire) = open(broker, Identity::Guest, None, filters.len() + 1).await?;
    for batch in filters.chunks(super::subscriptions::BATCH) {
        let filter = |it: &String| SubscribeFilter::new(it.clone(), QoS::AtMostOnce);
        client.try_subscribe_many(batch.iter().map(filter))?;
    }
    // MQTT does not mark the end of the retained messages, but this request's answer follows them.
    client.try_unsubscribe(format!("{}/end", last.replace(['#', '+'], "_")))?;
    let mut has_ended = false;
    while !has_ended {
        step(&mut wire, |packet| match packet {
            Packet::Publish(message) => hear(message),
            Packet::UnsubAck(_) => has_ended = true,
            _ => {}
        })
        .await?;
    }
    wire.close().await;
    Ok(())
}

async fn open(
    broker: &Broker,
    identity: Identity,
    will: Option<&Publication>,
    requests: usize,
) -> anyhow::Result<(AsyncClient, Wire)> {
    let mut options = options::prepare(broker, will).await?;
    if identity == Identity::Guest {
        let id = format!("hearthoff{:014x}", RandomState::new().hash_one(()) >> 8);
        options.set_client_id(id).set_clean_session(true);
    }
    let opened = Wire::open(&options, requests).await;
    opened.map_err(|error| anyhow!(Trouble::of(&error).1))
}

async fn step(wire: &mut Wire, mut hear: impl FnMut(Packet)) -> anyhow::Result<()> {
    let stepped = wire.step(Intake::Decline, |event| {
        if let Event::Incoming(packet) = event {
            hear(packet);
        }
    });
    (stepped.await).map_err(|error| anyhow!(trouble::cause(&error)))
}
