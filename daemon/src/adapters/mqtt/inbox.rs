//! Received messages, queued for the control loop.
//!
//! A broker drops commands and readings alike when a client reads too slowly. So the socket is
//! read as fast as it fills, and under a flood the readings are shed here, oldest first.
//! Commands cannot be shed, so readings overtake a long queue of them: one may trip a limit.

use std::cell::{Cell, RefCell};

use bytes::Bytes;
use rumqttc::{AsyncClient, Publish};
use tokio::{
    sync::{Notify, Semaphore},
    time::Instant,
};

use super::{
    backlog::{Backlog, Keep},
    burst::Burst,
    topics::BaseTopic,
};
use crate::gateway::{Coalescer, LARGEST_PAYLOAD};

/// Reading pauses when this many bytes remain after coalescing.
const FULL: usize = 4 << 20;
/// With no more commands than this waiting, everything keeps the order that it came in.
const FEW_COMMANDS: usize = 8;
/// One command is taken after this many other messages, so a flood of readings cannot starve
/// commands.
const MOST_OVERTAKINGS: usize = 32;

pub enum Incoming {
    /// Carries the only client that can send on this connection.
    Connected(AsyncClient),
    Lost,
    Message(Publish),
}

pub struct Inbox {
    base: BaseTopic,
    pub coalescer: RefCell<Coalescer>,
    queues: RefCell<Queues>,
    pub arrived: Notify,
    /// A request has gone out, so there is room for another.
    pub sent: Notify,
    /// A permit for each QoS 1 message that the broker has acknowledged.
    pub acknowledged: Semaphore,
    taken: Notify,
    /// Nobody will take any more messages.
    pub closed: Cell<bool>,
}

/// Each item has its number in the order of arrival.
#[derive(Default)]
struct Queues {
    commands: Backlog<(u64, Incoming)>,
    others: Backlog<(u64, Incoming)>,
    arrivals: u64,
    overtakings: usize,
    /// Set when more than [`FEW_COMMANDS`] are queued, and cleared when none is.
    burst: Option<Burst>,
}

impl Queues {
    fn pop(&mut self) -> Option<Incoming> {
        let takes_command = match (self.commands.front(), self.others.front()) {
            (Some((command, _)), Some((other, _))) if command < other => {
                self.overtakings += 1;
                self.commands.len() <= FEW_COMMANDS || self.overtakings > MOST_OVERTAKINGS
            }
            (_, other) => other.is_none(),
        };
        let (_, incoming) = if takes_command {
            self.overtakings = 0;
            self.burst.take_if(|_| self.commands.len() <= 1);
            self.commands.pop()?
        } else {
            self.others.pop()?
        };
        Some(incoming)
    }
}

impl Inbox {
    pub fn new(base: BaseTopic) -> Self {
        Self {
            base,
            coalescer: RefCell::default(),
            queues: RefCell::default(),
            arrived: Notify::new(),
            sent: Notify::new(),
            acknowledged: Semaphore::new(0),
            taken: Notify::new(),
            closed: Cell::new(false),
        }
    }

    pub fn push(&self, incoming: Incoming) {
        let (bytes, is_command) = match &incoming {
            Incoming::Message(Publish { topic, payload, .. }) => {
                (topic.len() + payload.len(), self.base.is_command(topic))
            }
            _ => (0, false),
        };
        let mut queues = self.queues.borrow_mut();
        queues.arrivals += 1;
        let item = (queues.arrivals, incoming);
        if is_command {
            queues.commands.push(item, bytes, |_| Keep::Always);
            if queues.commands.len() > FEW_COMMANDS {
                queues.burst = Some(Burst::extend(queues.burst, Instant::now()));
            }
        } else {
            queues
                .others
                .push(item, bytes, |(_, incoming)| match incoming {
                    Incoming::Message(it) => {
                        let key = self
                            .coalescer
                            .borrow()
                            .key(&it.topic, &it.payload, it.retain);
                        Keep::Latest(&it.topic, key.into())
                    }
                    _ => Keep::Always,
                });
        }
        self.arrived.notify_one();
    }

    pub fn push_message(&self, mut message: Publish) {
        if !self.closed.get() {
            // One byte too many is enough for the gateway to refuse it.
            let kept = message.payload.len().min(LARGEST_PAYLOAD + 1);
            // A copy, as a slice would keep the socket's whole read buffer alive.
            message.payload = Bytes::copy_from_slice(&message.payload[..kept]);
            self.push(Incoming::Message(message));
        }
    }

    pub fn pop(&self) -> Option<Incoming> {
        self.taken.notify_one();
        self.queues.borrow_mut().pop()
    }

    /// While a burst of commands is still coming in, only [`Self::pop_other`] is to be used.
    pub fn holds_commands_until(&self) -> Option<Instant> {
        let until = self.queues.borrow().burst?.holds_commands_until();
        (Instant::now() < until).then_some(until)
    }

    pub fn pop_other(&self) -> Option<Incoming> {
        self.taken.notify_one();
        let (_, incoming) = self.queues.borrow_mut().others.pop()?;
        Some(incoming)
    }

    pub fn pop_command(&self) -> Option<Incoming> {
        let (_, command) = self.queues.borrow_mut().commands.pop()?;
        Some(command)
    }

    pub fn has_ready(&self, with_commands: bool) -> bool {
        let queues = self.queues.borrow();
        queues.others.len() > 0 || (with_commands && queues.commands.len() > 0)
    }

    pub fn is_full(&self) -> bool {
        let queues = self.queues.borrow();
        queues.commands.weight() + queues.others.weight() > FULL
    }

    pub fn close(&self) {
        self.closed.set(true);
        self.taken.notify_one();
    }

    pub async fn has_room(&self) {
        while self.is_full() && !self.closed.get() {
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

    fn received(
        messages: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Vec<(String, Vec<u8>)> {
        let inbox = Inbox::new(BaseTopic("hearth".into()));
        let house = House::parse(DEVICES, "hearth.toml".as_ref()).unwrap();
        inbox.coalescer.replace(Coalescer::of(&house.into()));
        for (topic, payload) in messages {
            inbox.push_message(Publish::new(topic, QoS::AtMostOnce, payload));
        }
        let messages = iter::from_fn(|| match inbox.pop()? {
            Incoming::Message(it) => Some((it.topic, it.payload.into())),
            _ => None,
        });
        messages.collect()
    }

    #[test]
    fn a_flood_loses_no_command_and_no_sensors_latest_reading() {
        let received = received((0..100_000).map(|n| {
            let topic = match n {
                1 => "quiet",
                _ if n % 1000 == 0 => "hearth/set",
                _ => "noisy",
            };
            (topic, n.to_string())
        }));
        let count = |wanted| received.iter().filter(|(topic, _)| topic == wanted).count();
        assert_eq!((count("hearth/set"), count("quiet")), (100, 1));
        assert!(count("noisy") < 2100);
        let latest = received.iter().rfind(|(topic, _)| topic == "noisy");
        assert_eq!(latest.unwrap().1, b"99999");
    }

    #[test]
    fn a_device_s_last_report_outlasts_a_flood_of_other_messages_on_its_topic() {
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
            let received = received(payloads.map(|payload| (topic, payload.into())));
            assert_eq!(received[0].1, word.as_bytes(), "among {flood}");
            assert!(received.len() < 2100, "{flood} is not shed");
        }
    }

    fn commands(count: usize) -> impl Iterator<Item = (&'static str, String)> {
        (0..count).map(|n| ("hearth/set", n.to_string()))
    }

    #[test]
    fn a_reading_overtakes_ten_thousand_commands_which_keep_their_order() {
        let received = received(commands(10_000).chain([("tank", "90".into())]));
        assert_eq!(received[0].0, "tank");
        let sent = commands(10_000).map(|(_, payload)| payload.into_bytes());
        assert!(received.into_iter().skip(1).map(|it| it.1).eq(sent));
    }

    #[test]
    fn a_reading_does_not_overtake_a_few_commands() {
        let received = received(commands(FEW_COMMANDS).chain([("tank", "90".into())]));
        assert_eq!(received[FEW_COMMANDS].0, "tank");
    }

    #[test]
    fn commands_go_on_while_readings_overtake_them() {
        let readings = (0..1000).map(|n| ("tank", n.to_string()));
        let received = received(commands(100).chain(readings));
        assert_eq!(received[MOST_OVERTAKINGS].0, "hearth/set");
    }

    #[test]
    fn a_burst_on_a_topic_that_sensors_share_is_heard_whole() {
        assert_eq!(
            received((0..1000).map(|n| ("rtl_433", n.to_string()))).len(),
            1000
        );
    }

    #[test]
    fn a_huge_payload_is_cut_but_still_too_large() {
        let received = received([("a", "x".repeat(4 << 20))]);
        assert_eq!(received[0].1.len(), LARGEST_PAYLOAD + 1);
    }
}
