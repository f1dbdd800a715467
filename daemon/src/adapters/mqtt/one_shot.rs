//! Short connections for one job, when the daemon's own connection is gone.

use anyhow::{Context, anyhow};
use hearth_config::Broker;
use rumqttc::{AsyncClient, Event, Packet, Publish, QoS, SubscribeFilter};

use super::{
    failure::{self, Failure},
    options,
    socket::{ReadMode, Socket},
};
use crate::gateway::Publication;

/// Whose client id a connection has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Identity {
    /// The broker first drops the daemon's connection, so an "on" that is stalled in that one cannot
    /// arrive later. Commands that wait for the daemon stay with the broker.
    Daemon,
    /// A random id, which leaves a running daemon's connection alone.
    Guest,
}

/// Returns when the broker has acknowledged every message. The first is also the will.
pub async fn deliver(
    broker: &Broker,
    identity: Identity,
    messages: &[Publication],
) -> anyhow::Result<()> {
    let will = messages.first().context("nothing to send")?;
    let (client, mut socket) = open(broker, identity, Some(will), messages.len()).await?;
    for message in messages {
        let payload = message.payload.as_bytes();
        client.try_publish(&message.topic, QoS::AtLeastOnce, message.retain, payload)?;
    }
    let mut acknowledged = 0;
    while acknowledged < messages.len() {
        step(&mut socket, |packet| {
            acknowledged += usize::from(matches!(packet, Packet::PubAck(_)));
        })
        .await?;
    }
    socket.close().await;
    Ok(())
}

/// Passes `on_incoming` what the broker has retained for `filters`, and what is published meanwhile.
pub async fn read_retained(
    broker: &Broker,
    filters: Vec<String>,
    mut on_incoming: impl FnMut(Publish),
) -> anyhow::Result<()> {
    let last = filters.last().cloned().context("nothing to read")?;
    let (client, mut socket) = open(broker, Identity::Guest, None, filters.len() + 1).await?;
    for batch in filters.chunks(super::subscriptions::BATCH) {
        let filter = |it: &String| SubscribeFilter::new(it.clone(), QoS::AtMostOnce);
        client.try_subscribe_many(batch.iter().map(filter))?;
    }
    // MQTT does not mark the end of the retained messages, but this request's answer follows them.
    client.try_unsubscribe(format!("{}/end", last.replace(['#', '+'], "_")))?;
    let mut has_ended = false;
    while !has_ended {
        step(&mut socket, |packet| match packet {
            Packet::Publish(message) => on_incoming(message),
            Packet::UnsubAck(_) => has_ended = true,
            _ => {}
        })
        .await?;
    }
    socket.close().await;
    Ok(())
}

async fn open(
    broker: &Broker,
    identity: Identity,
    will: Option<&Publication>,
    requests: usize,
) -> anyhow::Result<(AsyncClient, Socket)> {
    let mut options = options::prepare(broker, will).await?;
    if identity == Identity::Guest {
        options::make_guest(&mut options, "hearthoff");
    }
    let opened = Socket::open(&options, requests).await;
    opened.map_err(|error| anyhow!(Failure::of(&error).1))
}

async fn step(socket: &mut Socket, mut on_incoming: impl FnMut(Packet)) -> anyhow::Result<()> {
    let stepped = socket.step(ReadMode::Decline, |event| {
        if let Event::Incoming(packet) = event {
            on_incoming(packet);
        }
    });
    (stepped.await).map_err(|error| anyhow!(failure::cause(&error)))
}
