//! A connection that collects what a broker has retained, and what is published for a while after.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Context, anyhow, bail, ensure};
use hearth_config::Broker;
use rumqttc::{AsyncClient, Event, Packet, QoS, SubscribeReasonCode};
use tokio::time::{Instant, timeout, timeout_at};

use super::{
    failure::{self, Failure},
    options,
    socket::{ReadMode, Socket},
};

/// Zigbee2MQTT's list of devices takes about 6 kB a device.
pub const LARGEST_PAYLOAD: usize = 8 << 20;
const MOST_BYTES: usize = 64 << 20;
/// What a message costs beside its text, so that tiny ones count too.
const MESSAGE_OVERHEAD: usize = 128;
const MOST_QUESTIONS: usize = 2000;
/// For a name lookup, which `Socket::open` also limits, and for reading the certificates.
const OPEN_TIMEOUT: Duration = Duration::from_secs(15);
/// For all the retained messages.
const SUBSCRIBE_TIMEOUT: Duration = Duration::from_secs(30);
/// Nothing is published here. The answer to this subscription follows the last retained message.
const LAST_FILTER: &str = "hearth-scan/end";

pub struct Message {
    pub topic: String,
    pub payload: Vec<u8>,
}

/// A topic and a payload to publish.
pub type Question = (String, String);

#[derive(Default)]
pub struct Heard {
    /// In the order of their arrival.
    pub messages: Vec<Message>,
    /// Why some messages may be missing.
    pub gaps: BTreeSet<String>,
}

struct Listener {
    client: AsyncClient,
    socket: Socket,
    questions_for: fn(&Message) -> Vec<Question>,
    asked: BTreeSet<Question>,
    heard: Heard,
    bytes: usize,
}

/// Listens for `duration` after the retained messages of `filters`. Each question that a message
/// prompts is published once. An error says why there was no connection, and what to check.
pub async fn listen(
    broker: &Broker,
    filters: &[String],
    duration: Duration,
    questions_for: fn(&Message) -> Vec<Question>,
) -> anyhow::Result<Heard> {
    let opened = timeout(OPEN_TIMEOUT, open(broker)).await;
    let (client, mut socket) = opened.ok().context("it does not answer")??;
    socket.set_largest_payload(LARGEST_PAYLOAD);
    let mut listener = Listener {
        client,
        socket,
        questions_for,
        asked: BTreeSet::new(),
        heard: Heard::default(),
        bytes: 0,
    };
    if let Err(cause) = listener.run(filters, duration).await {
        listener.heard.gaps.insert(format!("{cause:#}"));
    }
    listener.socket.close().await;
    Ok(listener.heard)
}

async fn open(broker: &Broker) -> anyhow::Result<(AsyncClient, Socket)> {
    let mut options = options::prepare(broker, None).await?;
    options::make_guest(&mut options, "hearthsee");
    let opened = Socket::open(&options, MOST_QUESTIONS + 1).await;
    opened.map_err(|error| {
        let (kind, cause) = Failure::of(&error);
        let advice = kind.advice().trim_end_matches(", then reload");
        anyhow!("{cause}. {advice}")
    })
}

impl Listener {
    async fn run(&mut self, filters: &[String], duration: Duration) -> anyhow::Result<()> {
        let subscribed = timeout(SUBSCRIBE_TIMEOUT, self.subscribe(filters)).await;
        subscribed.ok().context("it stopped answering")??;
        let end = Instant::now() + duration;
        while Instant::now() < end {
            if let Ok(stepped) = timeout_at(end, self.step()).await {
                stepped?;
            }
        }
        Ok(())
    }

    /// One filter at a time, as Mosquitto drops what is past 1000 messages in a client's queue.
    async fn subscribe(&mut self, filters: &[String]) -> anyhow::Result<()> {
        for filter in filters {
            if !self.is_granted(filter).await? {
                let gap = "it refused a subscription; check what its ACL lets this user read";
                self.heard.gaps.insert(gap.into());
            }
        }
        self.is_granted(LAST_FILTER).await.map(drop)
    }

    async fn is_granted(&mut self, filter: &str) -> anyhow::Result<bool> {
        self.client.try_subscribe(filter, QoS::AtMostOnce)?;
        loop {
            if let Some(is_granted) = self.step().await? {
                return Ok(is_granted);
            }
        }
    }

    /// Gives the answer to a subscription, if one came.
    async fn step(&mut self) -> anyhow::Result<Option<bool>> {
        let (mut messages, mut is_granted) = (Vec::new(), None);
        let stepped = self
            .socket
            .step(ReadMode::Acknowledge, |event| match event {
                Event::Incoming(Packet::Publish(message)) => messages.push(Message {
                    topic: message.topic,
                    payload: message.payload.to_vec(),
                }),
                Event::Incoming(Packet::SubAck(answer)) => {
                    is_granted = Some(!answer.return_codes.contains(&SubscribeReasonCode::Failure));
                }
                _ => {}
            });
        let outcome = stepped.await;
        for message in messages {
            self.keep(message)?;
        }
        match outcome {
            Ok(()) => Ok(is_granted),
            Err(error) => bail!(failure::cause(&error)),
        }
    }

    fn keep(&mut self, message: Message) -> anyhow::Result<()> {
        if message.payload.len() > LARGEST_PAYLOAD {
            let (topic, mib) = (&message.topic, LARGEST_PAYLOAD >> 20);
            (self.heard.gaps).insert(format!("its message on {topic:?} is over {mib} MiB"));
            return Ok(());
        }
        self.bytes += message.topic.len() + message.payload.len() + MESSAGE_OVERHEAD;
        ensure!(
            self.bytes <= MOST_BYTES,
            "it sent over {} MiB",
            MOST_BYTES >> 20
        );
        for question in (self.questions_for)(&message) {
            if self.asked.contains(&question) {
                continue;
            }
            if self.asked.len() == MOST_QUESTIONS {
                (self.heard.gaps).insert("it has too many devices to ask them all".into());
                break;
            }
            let (topic, payload) = &question;
            (self.client).try_publish(topic, QoS::AtMostOnce, false, payload.as_bytes())?;
            self.asked.insert(question);
        }
        self.heard.messages.push(message);
        Ok(())
    }
}
