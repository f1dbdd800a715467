//! Agents' commands to rooms, and how often they may change a room.
//!
//! A command over the rate limit waits, and replaces a waiting command with the same key. Any other
//! change to the room applies the waiting commands first, so commands take effect in order.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Climate, Instruction, Refusal};
use hearth_config::Id;

use crate::gateway::{TokenBucket, requests::Request, text::one_line};

/// Each change is a write to the disk, which is often an SD card.
const CHANGES: TokenBucket = TokenBucket::new(30, Duration::from_mins(1));
const RULE: &str = "rule ";
const LONGEST_NAME: usize = 40;

#[derive(Debug, Clone)]
pub(super) struct Sender {
    pub name: String,
    /// `None` for agents elsewhere, which share one limit since nothing proves their names.
    pub rule: Option<Id>,
}

/// An agent as its holds name it.
fn signature(kind: &str, name: &str) -> String {
    kind.chars()
        .chain(one_line(name).chars().take(LONGEST_NAME))
        .collect()
}

/// Ends the shifts of rules that the house no longer has.
pub(super) fn end_orphaned_shifts(climate: &mut Climate) {
    let rules = climate.house().agents.keys();
    let rules = Vec::from_iter(rules.map(|id| signature(RULE, id.as_str())));
    climate.end_shifts(|by| by.starts_with(RULE) && !rules.iter().any(|it| it == by));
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
    /// Not yet logged or reported.
    pub outcomes: Vec<(Sender, Outcome)>,
}

/// A room's deferred commands, oldest first, and at most one for each key.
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
    /// Does what `value` on the topic `set/KEY` of that room would do, now or when the limit allows.
    pub fn submit(
        &mut self,
        climate: &mut Climate,
        now: Time,
        sender: Sender,
        [room, key, value]: [&str; 3],
    ) -> Result<(), Refusal> {
        let by = signature(
            if sender.rule.is_some() {
                RULE
            } else {
                "agent "
            },
            &sender.name,
        );
        let request = Request {
            by: &by,
            room: Some(room),
            key: Some(key),
            text: Ok(value),
        };
        let checked = (request.parse(climate.house())).and_then(|(mut rooms, command)| {
            let room = rooms.remove(0);
            Ok((climate.would_follow(&room, &command)?, room, command))
        });
        let (is_change, room, command) = checked.inspect_err(|refusal| {
            let outcome = Outcome::Refused(request.known_room(climate.house()), refusal.clone());
            self.outcomes.push((sender.clone(), outcome));
        })?;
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
            queue.commands.retain(|it| it.key != key);
            queue.commands.push(Deferred {
                sender,
                key: key.into(),
                command,
            });
        }
        Ok(())
    }

    pub fn deadline(&self) -> Option<Time> {
        self.queues.values().map(|queue| queue.due).min()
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
