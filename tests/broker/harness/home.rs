//! An MQTT client that subscribes to everything, and publishes as thermometers and people would.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use rumqttc::{Client, Event, MqttOptions, Packet, Publish, QoS};
use serde_json::Value;

use super::{TIMEOUT, eventually};
use crate::common::has_values;

const LARGEST_PACKET: usize = 16 << 20;

pub struct Home {
    client: Client,
    heard: Arc<Mutex<Vec<Publish>>>,
    acknowledged: mpsc::Receiver<()>,
}

impl Home {
    /// Returns once it is subscribed, so it misses nothing that comes later.
    pub fn connect(port: u16) -> Self {
        static CLIENTS: AtomicU32 = AtomicU32::new(0);
        let id = format!("home-{}", CLIENTS.fetch_add(1, Ordering::Relaxed));
        let mut options = MqttOptions::new(id, "127.0.0.1", port);
        options.set_max_packet_size(LARGEST_PACKET, LARGEST_PACKET);
        let (client, mut connection) = Client::new(options, 16);
        let heard = Arc::new(Mutex::new(Vec::new()));
        let (acknowledge, acknowledged) = mpsc::channel();
        let kept = Arc::clone(&heard);
        thread::spawn(move || {
            for event in connection.iter().map_while(Result::ok) {
                match event {
                    Event::Incoming(Packet::Publish(message)) => {
                        eprintln!(
                            "> {} {:.300}",
                            message.topic,
                            String::from_utf8_lossy(&message.payload)
                        );
                        kept.lock().expect("not poisoned").push(message);
                    }
                    Event::Incoming(Packet::SubAck(_) | Packet::PubAck(_)) => {
                        let _ = acknowledge.send(());
                    }
                    _ => {}
                }
            }
        });
        client
            .subscribe("#", QoS::AtMostOnce)
            .expect("the client runs");
        acknowledged
            .recv_timeout(TIMEOUT)
            .expect("the broker takes the subscription");
        Self {
            client,
            heard,
            acknowledged,
        }
    }

    pub fn publish(&self, topic: &str, payload: impl Into<Vec<u8>>) {
        self.send(topic, payload.into(), false);
    }

    pub fn retain(&self, topic: &str, payload: impl Into<Vec<u8>>) {
        self.send(topic, payload.into(), true);
    }

    /// Repeats a message without waiting for the broker.
    pub fn flood(&self, topic: &str, payload: &str, times: usize) {
        for _ in 0..times {
            self.client
                .publish(topic, QoS::AtMostOnce, false, payload)
                .expect("the client runs");
        }
    }

    fn send(&self, topic: &str, payload: Vec<u8>, retain: bool) {
        self.client
            .publish(topic, QoS::AtLeastOnce, retain, payload)
            .expect("the client runs");
        self.acknowledged
            .recv_timeout(TIMEOUT)
            .expect("the broker takes the message");
    }

    /// Every payload heard on `topic` so far.
    pub fn heard(&self, topic: &str) -> Vec<String> {
        let heard = self.heard.lock().expect("not poisoned");
        let messages = heard.iter().filter(|message| message.topic == topic);
        messages
            .map(|message| String::from_utf8_lossy(&message.payload).into_owned())
            .collect()
    }

    /// The topics of all that was heard so far, in order.
    pub fn topics(&self) -> Vec<String> {
        let heard = self.heard.lock().expect("not poisoned");
        heard.iter().map(|message| message.topic.clone()).collect()
    }

    /// Waits until the latest list of problems has this code, or lacks it.
    #[track_caller]
    pub fn sees_problem(&self, code: &str, is_raised: bool) {
        eventually(&format!("the problem {code} to be {is_raised}"), || {
            let lists = self.heard("hearth/problems");
            let entry = format!(r#""code":"{code}""#);
            (lists.last()).is_some_and(|list| list.contains(&entry) == is_raised)
        });
    }

    /// The payloads on `topic`, without repeats: what a relay would really do.
    pub fn changes(&self, topic: &str) -> Vec<String> {
        let mut payloads = self.heard(topic);
        payloads.dedup();
        payloads
    }

    /// Waits until the latest payload on `topic` is this one.
    #[track_caller]
    pub fn hears(&self, topic: &str, payload: &str) {
        eventually(&format!("{payload} on {topic}"), || {
            self.heard(topic).last().is_some_and(|last| last == payload)
        });
    }

    /// Every state of `room` so far.
    pub fn states(&self, room: &str) -> Vec<Value> {
        let payloads = self.heard(&format!("hearth/rooms/{room}/state"));
        // An empty payload clears the retained state of a room that is gone.
        let states = payloads.iter().filter(|payload| !payload.is_empty());
        states
            .map(|state| serde_json::from_str(state).expect("a state is JSON"))
            .collect()
    }

    /// Waits until the latest state of `room` has these values.
    #[track_caller]
    pub fn sees(&self, room: &str, expected: Value) {
        eventually(&format!("{expected} in the state of {room}"), || {
            self.states(room)
                .last()
                .is_some_and(|state| has_values(state, &expected))
        });
    }
}
