//! Agents' commands to rooms, and how often they may change one.
//!
//! A command over the ration waits, and replaces a waiting one with the same key. Whatever else
//! changes the room applies the waiting commands first, so commands take effect in the order given.

use std::{collections::BTreeMap, time::Duration};

use bdi::Time;
use hearth_climate::{Climate, Command, Refusal};
use hearth_config::Id;

use super::allowance::Allowance;
use crate::gateway::command;

/// Each change is a write to the disk, which is often an SD card.
const CHANGES: Allowance = Allowance::new(30, Duration::from_mins(1));

#[derive(Debug, Clone)]
pub(super) struct Sender {
    pub name: String,
    /// `None` for agents elsewhere, which share one ration since nothing proves their names.
    pub rule: Option<Id>,
}

/// What became of an agent's command.
#[derive(Debug)]
pub(super) enum Verdict {
    Changed(Id, Command),
    AlreadySo,
    Deferred(Id),
    Refused(Option<Id>, Refusal),
}

#[derive(Debug, Default)]
pub(super) struct Changes {
    /// By [`Sender::rule`] and room.
    allowances: BTreeMap<(Option<Id>, Id), Allowance>,
    queues: BTreeMap<Id, Queue>,
    /// For the gateway to store, log and report.
    pub verdicts: Vec<(Sender, Verdict)>,
}

/// A room's deferred commands, oldest first, and at most one for each key.
#[derive(Debug)]
struct Queue {
    /// The rule whose ration ran out first. Its next change is the whole queue.
    payer: Option<Id>,
    due: Time,
    commands: Vec<Deferred>,
}

#[derive(Debug)]
struct Deferred {
    sender: Sender,
    key: String,
    command: Command,
}

impl Changes {
    /// Does what `value` on the topic `set/KEY` of that room would do, now or when the ration allows.
    pub fn command(
        &mut self,
        climate: &mut Climate,
        now: Time,
        sender: Sender,
        [room, key, value]: [&str; 3],
    ) -> Result<(), Refusal> {
        let (rooms, units) = (&climate.house().rooms, climate.house().units);
        let Some(room) = rooms.get_key_value(room).map(|(id, _)| id.clone()) else {
            let refusal = Refusal::unknown("room", room, rooms.keys().map(Id::as_str));
            return self.refuse(sender, None, refusal);
        };
        let checked = command::bare(key, value, units)
            .and_then(|command| Ok((climate.would_change(&room, &command)?, command)));
        let (is_change, command) = match checked {
            Ok(checked) => checked,
            Err(refusal) => return self.refuse(sender, Some(room), refusal),
        };
        let payer = sender.rule.clone();
        let due = self.allowance(&payer, &room).ready_at();
        if is_change && due <= now {
            self.release(climate, &room);
            self.apply(climate, &room, sender, command);
            self.allowance(&payer, &room).spend(now, 1);
            return Ok(());
        }
        if is_change {
            let verdict = Verdict::Deferred(room.clone());
            self.verdicts.push((sender.clone(), verdict));
            self.queues.entry(room.clone()).or_insert(Queue {
                payer,
                due,
                commands: Vec::new(),
            });
        }
        // A command that changes nothing now may still undo one that waits.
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

    pub fn release_due(&mut self, climate: &mut Climate, now: Time) {
        let due = self.queues.iter().filter(|(_, queue)| queue.due <= now);
        for (room, payer) in Vec::from_iter(due.map(|(id, it)| (id.clone(), it.payer.clone()))) {
            if self.release(climate, &room) {
                self.allowance(&payer, &room).spend(now, 1);
            }
        }
    }

    /// Applies the room's deferred commands, whatever the ration. True if they changed it.
    pub fn release(&mut self, climate: &mut Climate, room: &Id) -> bool {
        let queue = self.queues.remove(room);
        let mut changed = false;
        for it in queue.into_iter().flat_map(|queue| queue.commands) {
            changed |= self.apply(climate, room, it.sender, it.command);
        }
        changed
    }

    /// Forgets the rations for which `keep` is false, given the rule and the room.
    pub fn keep_rations(&mut self, keep: impl Fn(Option<&Id>, &Id) -> bool) {
        (self.allowances).retain(|(rule, room), _| keep(rule.as_ref(), room));
    }

    fn allowance(&mut self, rule: &Option<Id>, room: &Id) -> &mut Allowance {
        let key = (rule.clone(), room.clone());
        self.allowances.entry(key).or_insert(CHANGES)
    }

    fn apply(&mut self, climate: &mut Climate, room: &Id, by: Sender, command: Command) -> bool {
        let outcome = climate.obey(room, &command);
        let changed = outcome == Ok(true);
        let verdict = match outcome {
            Ok(true) => Verdict::Changed(room.clone(), command),
            Ok(false) => Verdict::AlreadySo,
            Err(refusal) => Verdict::Refused(Some(room.clone()), refusal),
        };
        self.verdicts.push((by, verdict));
        changed
    }

    fn refuse(&mut self, by: Sender, room: Option<Id>, refusal: Refusal) -> Result<(), Refusal> {
        (self.verdicts).push((by, Verdict::Refused(room, refusal.clone())));
        Err(refusal)
    }
}
