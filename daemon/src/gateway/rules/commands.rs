//! Agents' commands to rooms, and how often they may change a room.
//!
//! A command over the rate limit waits, and replaces a waiting command with the same key. Any other
//! change to the room applies the waiting commands first, so commands take effect in order.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Climate, Instruction, Refusal};
use hearth_config::Id;

use super::{
    holds::{Doubts, signature},
    order::Order,
};
use crate::gateway::{TokenBucket, text::one_line};

/// Each change is a write to the disk, which is often an SD card.
const CHANGES: TokenBucket = TokenBucket::new(30, Duration::from_mins(1));
/// That wait for one room, which has no more shifts than this.
const MOST_REMOTE_SHIFTS: usize = 8;
const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone)]
pub(super) struct Sender {
    pub name: String,
    /// `None` for agents elsewhere, which share one limit since nothing proves their names.
    pub rule: Option<Id>,
}

impl Sender {
    /// As its holds name it.
    fn signature(&self) -> String {
        let name = || String::from_iter(one_line(&self.name).chars().take(LONGEST_NAME));
        (self.rule.as_ref()).map_or_else(|| format!("agent {}", name()), signature)
    }
}

/// What became of an agent's command.
#[derive(Debug)]
pub(super) enum Outcome {
    Changed(Id, Box<Instruction>),
    Deferred(Id),
    Refused(Option<Id>, Refusal),
}

#[derive(Debug, Default)]
pub(super) struct AgentCommands {
    /// By [`Sender::rule`] and room.
    buckets: BTreeMap<(Option<Id>, Id), TokenBucket>,
    queues: BTreeMap<Id, Queue>,
    pub doubts: Doubts,
    /// Not yet logged or reported.
    pub outcomes: Vec<(Sender, Outcome)>,
}

/// A room's deferred commands, oldest first, and at most one for each key or sender's hold.
#[derive(Debug)]
struct Queue {
    /// The rule that reached its limit first. Releasing the queue costs it one token.
    payer: Option<Id>,
    due: Time,
    commands: Vec<Deferred>,
}

#[derive(Debug)]
struct Deferred {
    sender: Sender,
    key: String,
    command: Instruction,
}

impl AgentCommands {
    /// Carries out the order, now or when the limit allows.
    pub fn submit(
        &mut self,
        climate: &mut Climate,
        now: Time,
        sender: Sender,
        order: &Order,
    ) -> Result<(), Refusal> {
        let parsed = order.parse(climate.house(), sender.rule.is_some());
        let checked = parsed.and_then(|(room, mut command)| {
            command.by = sender.signature();
            Ok((climate.would_follow(&room, &command)?, room, command))
        });
        let (is_change, room, command) = checked.inspect_err(|refusal| {
            let outcome = Outcome::Refused(order.known_room(climate.house()), refusal.clone());
            self.outcomes.push((sender.clone(), outcome));
        })?;
        self.doubts.settle(&room, &command);
        let payer = sender.rule.clone();
        let due = self.bucket(&payer, &room).ready_at();
        if is_change && due <= now {
            self.release(climate, &room);
            self.apply(climate, &room, sender, command);
            self.bucket(&payer, &room).spend(now, 1);
            return Ok(());
        }
        if is_change {
            let outcome = Outcome::Deferred(room.clone());
            self.outcomes.push((sender.clone(), outcome));
            self.queues.entry(room.clone()).or_insert(Queue {
                payer,
                due,
                commands: Vec::new(),
            });
        }
        // A command that changes nothing now may still undo a waiting command.
        if let Some(queue) = self.queues.get_mut(&room) {
            // Each sender has a shift and a hold of its own.
            let is_apart = |it: &Deferred| command.hold.is_some() && it.command.by != command.by;
            let key = order.key();
            queue.commands.retain(|it| it.key != key || is_apart(it));
            // Agents elsewhere may have any number of names.
            let is_remote = |it: &Deferred| it.sender.rule.is_none() && it.key == key;
            if queue.commands.iter().filter(|it| is_remote(it)).count() >= MOST_REMOTE_SHIFTS
                && let Some(oldest) = queue.commands.iter().position(is_remote)
            {
                queue.commands.remove(oldest);
            }
            queue.commands.push(Deferred {
                sender,
                key: key.into(),
                command,
            });
        }
        Ok(())
    }

    pub fn deadline(&self) -> Option<Time> {
        let queues = self.queues.values().map(|queue| queue.due);
        queues.chain(self.doubts.deadline()).min()
    }

    /// True if any queue was due.
    pub fn release_due(&mut self, climate: &mut Climate, now: Time) -> bool {
        let due = self.queues.iter().filter(|(_, queue)| queue.due <= now);
        let due = Vec::from_iter(due.map(|(id, it)| (id.clone(), it.payer.clone())));
        for (room, payer) in &due {
            if self.release(climate, room) {
                self.bucket(payer, room).spend(now, 1);
            }
        }
        !due.is_empty()
    }

    /// Applies the room's deferred commands, whatever the limit. True if they changed the room.
    pub fn release(&mut self, climate: &mut Climate, room: &Id) -> bool {
        let queue = self.queues.remove(room);
        let mut changed = false;
        for it in queue.into_iter().flat_map(|queue| queue.commands) {
            changed |= self.apply(climate, room, it.sender, it.command);
        }
        changed
    }

    /// Forgets the rate limits for which `keep` is false, given the rule and the room.
    pub fn retain_limits(&mut self, keep: impl Fn(Option<&Id>, &Id) -> bool) {
        (self.buckets).retain(|(rule, room), _| keep(rule.as_ref(), room));
    }

    fn bucket(&mut self, rule: &Option<Id>, room: &Id) -> &mut TokenBucket {
        let key = (rule.clone(), room.clone());
        self.buckets.entry(key).or_insert(CHANGES)
    }

    fn apply(
        &mut self,
        climate: &mut Climate,
        room: &Id,
        by: Sender,
        command: Instruction,
    ) -> bool {
        let result = climate.follow(std::slice::from_ref(room), &command).pop();
        let outcome = match result.unwrap_or(Ok(false)) {
            Ok(true) => Outcome::Changed(room.clone(), command.into()),
            Ok(false) => return false,
            Err(refusal) => Outcome::Refused(Some(room.clone()), refusal),
        };
        let changed = matches!(outcome, Outcome::Changed(..));
        self.outcomes.push((by, outcome));
        changed
    }
}
