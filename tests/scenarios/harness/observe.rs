//! Questions and assertions about what a house has done so far.

use serde_json::Value;

use super::House;
use crate::common::has_values;

/// How far, in minutes, something may happen from when it is expected.
const SLACK: f64 = 0.02;

#[derive(Debug)]
pub struct Message {
    pub minute: f64,
    pub topic: String,
    pub payload: String,
    pub retain: bool,
}

fn same_minutes<const N: usize>(got: &[f64], expected: [f64; N]) -> bool {
    got.len() == N
        && got
            .iter()
            .zip(expected)
            .all(|(got, wanted)| (got - wanted).abs() <= SLACK)
}

impl House {
    pub fn published(&self) -> &[Message] {
        &self.published
    }

    pub fn messages(&self, topic: &str) -> Vec<&Message> {
        self.published
            .iter()
            .filter(|message| message.topic == topic)
            .collect()
    }

    pub fn payloads_since(&self, topic: &str, minute: impl Into<f64>) -> Vec<&str> {
        let since = minute.into() - 1e-6;
        let messages = self.messages(topic).into_iter();
        messages
            .filter(|message| message.minute >= since)
            .map(|message| message.payload.as_str())
            .collect()
    }

    /// `payload` was published on `topic` at exactly these minutes.
    #[track_caller]
    pub fn sent<const N: usize>(&self, topic: &str, payload: &str, minutes: [impl Into<f64>; N]) {
        let expected = minutes.map(Into::into);
        let messages = self.messages(topic).into_iter();
        let got: Vec<_> = messages
            .filter(|message| message.payload == payload)
            .map(|message| message.minute)
            .collect();
        assert!(
            same_minutes(&got, expected),
            "{payload} went to {topic} at {got:.2?}, not {expected:?}"
        );
    }

    /// The causes of the commands that the room `room` has refused.
    pub fn errors(&self) -> Vec<String> {
        let cause = |message: &Message| {
            assert!(!message.retain, "an error is retained");
            let error: Value = serde_json::from_str(&message.payload).expect("an error is JSON");
            error["error"]
                .as_str()
                .expect("an error has a cause")
                .to_owned()
        };
        self.messages("hearth/rooms/room/error")
            .into_iter()
            .map(cause)
            .collect()
    }

    #[track_caller]
    pub fn state_of(&self, room: &str) -> Value {
        let last = self
            .messages(&format!("hearth/rooms/{room}/state"))
            .pop()
            .expect("a state was published");
        assert!(last.retain, "the state is not retained");
        serde_json::from_str(&last.payload).expect("the state is JSON")
    }

    #[track_caller]
    pub fn state(&self) -> Value {
        self.state_of("room")
    }

    #[track_caller]
    pub fn room_shows(&self, room: &str, expected: Value) {
        let state = self.state_of(room);
        assert!(
            has_values(&state, &expected),
            "at minute {}, {state} lacks {expected}",
            self.now
        );
    }

    #[track_caller]
    pub fn shows(&self, expected: Value) {
        self.room_shows("room", expected);
    }

    #[track_caller]
    pub fn alarm(&self, code: &str) {
        assert!(
            self.has_alarm(code),
            "at minute {}, no {code} in {}",
            self.now,
            self.state()
        );
    }

    #[track_caller]
    pub fn no_alarm(&self, code: &str) {
        assert!(
            !self.has_alarm(code),
            "at minute {}, {code} in {}",
            self.now,
            self.state()
        );
    }

    fn has_alarm(&self, code: &str) -> bool {
        self.state()["alarms"]
            .as_array()
            .expect("a list of alarms")
            .contains(&code.into())
    }

    /// The room's `reason` holds each of these, in any letter case.
    #[track_caller]
    pub fn reason_mentions(&self, words: &[&str]) {
        self.reason_of_mentions("room", words);
    }

    #[track_caller]
    pub fn reason_of_mentions(&self, room: &str, words: &[&str]) {
        let reason = self.state_of(room)["reason"]
            .as_str()
            .expect("a reason")
            .to_lowercase();
        for word in words {
            assert!(
                reason.contains(&word.to_lowercase()),
                "{reason:?} does not mention {word:?}"
            );
        }
    }

    /// The minutes at which a wired relay went on, off, on…
    #[track_caller]
    pub fn switchings(&self, relay: &str) -> &[f64] {
        self.switchings
            .get(relay)
            .expect("every wired relay is told off at start")
    }

    /// The wired relay went on, off, on… at exactly these minutes.
    #[track_caller]
    pub fn switched<const N: usize>(&self, relay: &str, minutes: [impl Into<f64>; N]) {
        let (got, expected) = (self.switchings(relay), minutes.map(Into::into));
        assert!(
            same_minutes(got, expected),
            "{relay} switched at {got:.2?}, not {expected:?}"
        );
    }

    #[track_caller]
    pub fn never_switched(&self, relay: &str) {
        self.switched(relay, [0; 0]);
    }

    pub fn was_on(&self, relay: &str, minute: f64) -> bool {
        self.switchings(relay).partition_point(|&at| at <= minute) % 2 == 1
    }

    /// A moment just after each switching of any wired relay.
    pub fn moments(&self) -> impl Iterator<Item = f64> {
        self.switchings.values().flatten().map(|at| at + 0.001)
    }

    pub fn minutes_on(&self, relay: &str, from: impl Into<f64>, to: impl Into<f64>) -> f64 {
        let (from, to) = (from.into(), to.into());
        let length =
            |run: &[f64]| run.get(1).unwrap_or(&to).clamp(from, to) - run[0].clamp(from, to);
        self.switchings(relay).chunks(2).map(length).sum()
    }
}
