//! What the connection has heard, on its way to the control loop.
//!
//! A broker drops commands and readings alike when a client reads too slowly. So the socket is
//! read as fast as it fills, and under a flood the readings are shed here, oldest first.

use std::cell::{Cell, RefCell};

use rumqttc::{AsyncClient, Publish};
use tokio::sync::Notify;

use super::{
    backlog::{Backlog, Worth},
    topics::Base,
};
use crate::gateway::{LARGEST_PAYLOAD, Skimmer};

/// With this many bytes that cannot be shed, reading waits.
const FULL: usize = 4 << 20;

pub enum News {
    /// With the only way to send on this connection.
    Connected(AsyncClient),
    Lost,
    Message {
        topic: String,
        payload: Vec<u8>,
        retained: bool,
    },
}

pub struct Inbox {
    base: Base,
    pub skimmer: RefCell<Skimmer>,
    news: RefCell<Backlog<News>>,
    pub arrived: Notify,
    /// A request has gone out, so there is room for another.
    pub sent: Notify,
    taken: Notify,
    /// Nobody will take any more messages.
    pub closed: Cell<bool>,
}

impl Inbox {
    pub fn new(base: Base) -> Self {
        Self {
            base,
            skimmer: RefCell::default(),
            news: RefCell::default(),
            arrived: Notify::new(),
            sent: Notify::new(),
            taken: Notify::new(),
            closed: Cell::new(false),
        }
    }

    pub fn push(&self, news: News) {
        let bytes = match &news {
            News::Message { topic, payload, .. } => topic.len() + payload.len(),
            _ => 0,
        };
        self.news.borrow_mut().push(news, bytes, |news| match news {
            News::Message {
                topic,
                payload,
                retained,
            } if !self.base.is_command(topic) => {
                let gist = self.skimmer.borrow().gist(topic, payload, *retained);
                Worth::Latest(topic, gist.into())
            }
            _ => Worth::Essential,
        });
        self.arrived.notify_one();
    }

    pub fn push_message(&self, message: Publish) {
        if !self.closed.get() {
            // One byte too many is enough for the gateway to refuse it.
            let kept = message.payload.len().min(LARGEST_PAYLOAD + 1);
            self.push(News::Message {
                topic: message.topic,
                payload: message.payload[..kept].to_vec(),
                retained: message.retain,
            });
        }
    }

    pub fn pop(&self) -> Option<News> {
        self.taken.notify_one();
        self.news.borrow_mut().pop()
    }

    pub fn is_empty(&self) -> bool {
        self.news.borrow().front().is_none()
    }

    pub fn close(&self) {
        self.closed.set(true);
        self.taken.notify_one();
    }

    pub async fn has_room(&self) {
        while self.news.borrow().weight() > FULL && !self.closed.get() {
            self.taken.notified().await;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use hearth_config::House;
    use rumqttc::QoS;

    use super::*;

    const DEVICES: &str = "
        sensors.air = { type = 'mqtt', topic = 'rtl_433', field = 't', match = { id = 1 } }
        sensors.floor = { type = 'mqtt', topic = 'rtl_433', field = 't', match = { id = 2 } }
        sensors.tank = { type = 'mqtt', topic = 'tank' }
        relays.one = { type = 'tasmota', device = 'board', channel = 1 }
        relays.two = { type = 'tasmota', device = 'board', channel = 2 }
    ";

    fn heard(messages: impl IntoIterator<Item = (&'static str, String)>) -> Vec<(String, Vec<u8>)> {
        let inbox = Inbox::new(Base("hearth".into()));
        let house = House::parse(DEVICES, "hearth.toml".as_ref()).unwrap();
        inbox.skimmer.replace(Skimmer::of(&house));
        for (topic, payload) in messages {
            inbox.push_message(Publish::new(topic, QoS::AtMostOnce, payload));
        }
        let messages = iter::from_fn(|| match inbox.pop()? {
            News::Message { topic, payload, .. } => Some((topic, payload)),
            _ => None,
        });
        messages.collect()
    }

    #[test]
    fn a_flood_loses_no_command_and_no_sensors_latest_reading() {
        let heard = heard((0..100_000).map(|n| {
            let topic = match n {
                1 => "quiet",
                _ if n % 1000 == 0 => "hearth/set",
                _ => "noisy",
            };
            (topic, n.to_string())
        }));
        let count = |wanted| heard.iter().filter(|(topic, _)| topic == wanted).count();
        assert_eq!((count("hearth/set"), count("quiet")), (100, 1));
        assert!(count("noisy") < 2100);
        assert_eq!(heard.last(), Some(&("noisy".into(), b"99999".into())));
    }

    #[test]
    fn a_device_s_last_word_outlasts_a_flood_of_other_news_on_its_topic() {
        for (topic, word, flood) in [
            ("rtl_433", r#"{"id":2,"t":40}"#, r#"{"id":1,"t":19}"#),
            ("rtl_433", r#"{"id":2,"t":40}"#, r#"{"id":7,"t":19}"#),
            ("rtl_433", r#"{"id":2,"t":40}"#, r#"{"id":2,"battery":1}"#),
            ("tank", "40", "junk"),
            ("tank", "40", "-127"),
            (
                "stat/board/RESULT",
                r#"{"POWER1":"ON"}"#,
                r#"{"POWER2":"ON"}"#,
            ),
        ] {
            let payloads = iter::once(word).chain(iter::repeat_n(flood, 5000));
            let heard = heard(payloads.map(|payload| (topic, payload.into())));
            assert_eq!(heard[0].1, word.as_bytes(), "among {flood}");
            assert!(heard.len() < 2100, "{flood} is not shed");
        }
    }

    #[test]
    fn a_burst_on_a_topic_that_sensors_share_is_heard_whole() {
        assert_eq!(
            heard((0..1000).map(|n| ("rtl_433", n.to_string()))).len(),
            1000
        );
    }

    #[test]
    fn a_huge_payload_is_cut_but_still_too_large() {
        let heard = heard([("a", "x".repeat(4 << 20))]);
        assert_eq!(heard[0].1.len(), LARGEST_PAYLOAD + 1);
    }
}
