//! A rule's messages to the broker, and how many it may send.
//!
//! A message that may be a command waits when it is over the rate limit, and replaces a waiting
//! message that commands the same thing.

use std::{collections::VecDeque, time::Duration};

use bdi::Time;

use crate::gateway::{Publication, TokenBucket};

pub(super) const NO_MQTT: &str = "the house file has `mqtt = false`";

const MESSAGES: TokenBucket = TokenBucket::new(100, Duration::from_secs(1));
const LARGEST: usize = 16 * 1024;
const MOST_WAITING: usize = 32;

#[derive(Debug)]
pub(super) struct Outbox {
    bucket: TokenBucket,
    /// Oldest first, each with the key that it sets on its topic.
    waiting: VecDeque<(String, Publication)>,
}

impl Default for Outbox {
    fn default() -> Self {
        Self {
            bucket: MESSAGES,
            waiting: VecDeque::new(),
        }
    }
}

impl Outbox {
    /// Gives the message back if it may go now. Only a message with a `key` can wait.
    pub fn send(
        &mut self,
        now: Time,
        message: Publication,
        key: Option<&str>,
    ) -> Result<Option<Publication>, String> {
        if message.payload.len() > LARGEST {
            return Err(format!("it is over {} KiB", LARGEST / 1024));
        }
        if self.take_token(now) {
            return Ok(Some(message));
        }
        let too_much = || String::from("the agent has sent too much, and may send one a second");
        let key = key.ok_or_else(too_much)?;
        (self.waiting).retain(|(its_key, it)| its_key != key || it.topic != message.topic);
        if self.waiting.len() == MOST_WAITING {
            return Err(too_much());
        }
        self.waiting.push_back((key.into(), message));
        Ok(None)
    }

    /// Takes a token for one message to go now. Waiting messages come first.
    pub fn take_token(&mut self, now: Time) -> bool {
        self.waiting.is_empty() && self.bucket.take(now)
    }

    pub fn deadline(&self) -> Option<Time> {
        (!self.waiting.is_empty()).then(|| self.bucket.ready_at())
    }

    pub fn take_due(&mut self, now: Time) -> Vec<Publication> {
        let allowed = (0..self.waiting.len()).take_while(|_| self.bucket.take(now));
        let count = allowed.count();
        self.waiting.drain(..count).map(|(_, it)| it).collect()
    }

    pub fn take_all(&mut self) -> Vec<Publication> {
        self.waiting.drain(..).map(|(_, it)| it).collect()
    }
}
