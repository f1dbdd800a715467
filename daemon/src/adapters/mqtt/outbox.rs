//! The messages queued for one connection. They are dropped when it ends.

use log::warn;
use rumqttc::{AsyncClient, QoS};

use super::{
    backlog::{Backlog, Keep},
    topics::BaseTopic,
};
use crate::gateway::Publication;

pub struct Outbox {
    base: BaseTopic,
    waiting: Backlog<Publication>,
}

impl Outbox {
    pub fn new(base: BaseTopic) -> Self {
        Self {
            base,
            waiting: Backlog::default(),
        }
    }

    pub fn push(&mut self, publication: Publication) {
        if !rumqttc::valid_topic(&publication.topic) {
            // The client would refuse it for ever, and so block the queue.
            return warn!(
                "cannot publish on {:?}: it has a wildcard",
                publication.topic
            );
        }
        let bytes = publication.topic.len() + publication.payload.len();
        self.waiting.push(publication, bytes, |it| {
            if it.retain {
                Keep::Latest(&it.topic, b"".into())
            } else if self.base.is_error(&it.topic) {
                Keep::IfRecent
            } else {
                // The relays of one board may share a topic, and differ only in their payloads.
                Keep::Latest(&it.topic, it.payload.as_bytes().into())
            }
        });
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.front().is_none()
    }

    pub fn drop_retained(&mut self) {
        self.waiting.retain(|publication| !publication.retain);
    }

    /// Hands over as much as `client` takes now; true if that was everything.
    ///
    /// At QoS 0 neither rumqttc nor the broker keeps a relay command to deliver late.
    pub fn send(&mut self, client: &AsyncClient) -> bool {
        while let Some(it) = self.waiting.front() {
            let (qos, payload) = (QoS::AtMostOnce, it.payload.as_bytes());
            if (client.try_publish(&it.topic, qos, it.retain, payload)).is_err() {
                return false;
            }
            self.waiting.pop();
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, iter};

    use super::*;

    fn queued(all: impl IntoIterator<Item = (String, String, bool)>) -> Vec<Publication> {
        let mut outbox = Outbox::new(BaseTopic("hearth".into()));
        for (topic, payload, retain) in all {
            outbox.push(Publication {
                topic,
                payload,
                retain,
            });
        }
        iter::from_fn(|| outbox.waiting.pop()).collect()
    }

    #[test]
    fn a_stalled_queue_stays_short_and_ends_on_every_latest_command_and_state() {
        let rounds = (0..=50).flat_map(|round| (0..1000).map(move |room| (round, room)));
        let queued = queued(rounds.flat_map(|(round, room)| {
            [
                (
                    format!("relay/{room}"),
                    ["OFF", "ON"][round % 2].to_owned(),
                    false,
                ),
                (
                    format!("hearth/rooms/{room}/state"),
                    round.to_string(),
                    true,
                ),
                (
                    format!("hearth/rooms/{room}/error"),
                    round.to_string(),
                    false,
                ),
            ]
        }));
        assert!(queued.len() < 12_000, "{}", queued.len());
        let last: HashMap<_, _> = queued.into_iter().map(|p| (p.topic, p.payload)).collect();
        for room in 0..1000 {
            assert_eq!(last[&format!("relay/{room}")], "OFF");
            assert_eq!(last[&format!("hearth/rooms/{room}/state")], "50");
        }
    }

    #[test]
    fn relays_that_share_a_topic_do_not_replace_each_other() {
        let payloads = iter::once("1 off").chain(iter::repeat_n("2 on", 10_000));
        let queued = queued(payloads.map(|payload| ("board".into(), payload.into(), false)));
        assert_eq!(queued[0].payload, "1 off");
    }
}
