//! Network relays, over a short connection to the house's broker.

use std::{
    hash::{BuildHasher, RandomState},
    sync::mpsc::{self, Receiver},
    thread,
    time::Instant,
};

use anyhow::Context;
use hearth_config::{Broker, House, Id, Output, Relay};
use hearth_drivers::network;
use log::error;
use rumqttc::{Client, Event, Outgoing, Packet, QoS};

use crate::{gateway::Publication, shell::mqtt_options};

/// One broker being told. It has a thread, because a name lookup can hang past any timeout.
pub struct Attempt {
    broker: String,
    relays: Vec<Id>,
    outcome: Receiver<anyhow::Result<()>>,
}

/// The topics and payloads that switch a relay's load off. A wired relay has none.
fn off_messages(relay: &Relay) -> Vec<(String, String)> {
    match &relay.output {
        Output::Network(output) => network::command(output, relay.invert, false),
        Output::Wired(_) => Vec::new(),
    }
}

/// `None` if the house has no network relay.
pub fn start(house: &House) -> Option<Attempt> {
    let (relays, offs): (Vec<_>, Vec<_>) = (house.relays.iter())
        .map(|(id, relay)| (id.clone(), off_messages(relay)))
        .filter(|(_, off)| !off.is_empty())
        .unzip();
    relays.first()?;
    let (broker, (report, outcome)) = (house.broker.clone(), mpsc::channel());
    // A thread that cannot start drops `report`, which `finish` takes for no answer.
    let _ = thread::Builder::new().spawn(move || report.send(publish(&broker, &offs.concat())));
    Some(Attempt {
        broker: format!("{}:{}", house.broker.host, house.broker.port),
        relays,
        outcome,
    })
}

/// Gives the relays whose "off" the broker has not taken by `deadline`.
pub fn finish(attempt: Attempt, deadline: Instant) -> Vec<Id> {
    let left = deadline.saturating_duration_since(Instant::now());
    let outcome = attempt.outcome.recv_timeout(left).context("no answer");
    let Err(cause) = outcome.flatten() else {
        return Vec::new();
    };
    error!("cannot tell the broker at {}: {cause}", attempt.broker);
    attempt.relays
}

/// Returns when the broker has acknowledged every message.
fn publish(broker: &Broker, offs: &[(String, String)]) -> anyhow::Result<()> {
    // Should this connection be cut, one more "off" is the will that does no harm.
    let (topic, payload) = offs.last().cloned().context("nothing to send")?;
    let will = Publication {
        topic,
        payload,
        retain: false,
    };
    let mut options = mqtt_options(broker, &will)?;
    // Under the daemon's id, this would swallow the commands that wait for its next start.
    let id = format!("hearthoff{:014x}", RandomState::new().hash_one(()) >> 8);
    options.set_client_id(id).set_clean_session(true);

    let (client, mut connection) = Client::new(options, offs.len());
    for (topic, payload) in offs {
        client.try_publish(topic, QoS::AtLeastOnce, false, payload.as_bytes())?;
    }
    let mut unanswered = offs.len();
    for event in connection.iter() {
        match event? {
            Event::Incoming(Packet::PubAck(_)) => {
                unanswered = unanswered.saturating_sub(1);
                if unanswered == 0 {
                    client.try_disconnect()?;
                }
            }
            Event::Outgoing(Outgoing::Disconnect) => return Ok(()),
            _ => {}
        }
    }
    anyhow::bail!("the connection ended")
}
