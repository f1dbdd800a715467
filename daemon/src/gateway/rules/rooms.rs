//! Rooms as agents: they take goals as commands, and answer questions.

use std::{collections::BTreeMap, time::Duration};

use agentspeak::{Performative, Speech, Term};
use bdi::Time;
use hearth_climate::{Climate, Command, Refusal};
use hearth_config::Id;

use super::{actions::text, allowance::Allowance, one_line, percepts};
use crate::gateway::{Gateway, command, story::Subject, topics};

/// Each change is a write to the disk, which is often an SD card.
const CHANGES: Allowance = Allowance::new(30, Duration::from_mins(1));

/// How often someone may still change each room.
#[derive(Debug, Default)]
pub(super) struct Changes(BTreeMap<Id, Allowance>);

/// What became of an agent's command.
#[derive(Debug)]
pub(super) enum Verdict {
    Changed(Id, Command),
    AlreadySo,
    Refused(Option<Id>, Refusal),
}

impl Verdict {
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Refused(_, refusal) => Some(refusal),
            _ => None,
        }
    }
}

impl Changes {
    /// Does what `value` on the topic `set/KEY` of that room would do.
    pub fn command(
        &mut self,
        climate: &mut Climate,
        now: Time,
        room: &str,
        key: &str,
        value: &str,
    ) -> Verdict {
        let (rooms, units) = (&climate.house().rooms, climate.house().units);
        let Some(id) = rooms.get_key_value(room).map(|(id, _)| id.clone()) else {
            let refusal = Refusal::unknown("room", room, rooms.keys().map(Id::as_str));
            return Verdict::Refused(None, refusal);
        };
        let allowance = self.0.entry(id.clone()).or_insert(CHANGES);
        if !allowance.has_any(now) {
            let cause = "the agent has changed this room too often, and may do so once a minute";
            return Verdict::Refused(Some(id), Refusal(cause.into()));
        }
        match command::bare(key, value, units).and_then(|it| Ok((climate.obey(&id, &it)?, it))) {
            Ok((true, command)) => {
                allowance.spend(now, 1);
                Verdict::Changed(id, command)
            }
            Ok((false, _)) => Verdict::AlreadySo,
            Err(refusal) => Verdict::Refused(Some(id), refusal),
        }
    }
}

impl Gateway {
    /// Stores and logs an agent's command, or says why it was refused, as for a user's.
    pub(super) fn follow_up(&mut self, sender: &str, verdict: Verdict) {
        match verdict {
            Verdict::Changed(room, command) => self.record(&room, &command, Some(sender)),
            Verdict::AlreadySo => {}
            Verdict::Refused(room, Refusal(cause)) => {
                let cause = one_line(&format!("refused a command of agent {sender}: {cause}"));
                let rule = self.rules.running.get(sender);
                if rule.is_none_or(|it| it.purse.borrow_mut().messages.take(self.now)) {
                    let room = room.as_ref().map(Id::as_str);
                    self.publish(topics::error(self.house(), room, &cause));
                }
                let subject = room.as_ref().map(Subject::room).unwrap_or_default();
                self.complain(subject, || cause);
            }
        }
    }

    /// Has a room read a message, and gives its reply. `is_local` if a rule here sent it.
    pub(super) fn tell_room(
        &mut self,
        room: &Id,
        sender: &str,
        is_local: bool,
        speech: &Speech,
    ) -> Option<Speech> {
        let content = &speech.content;
        let (performative, content) = match speech.performative {
            Performative::Achieve => {
                let verdict = self.take_goal(room, sender, is_local, content);
                self.follow_up(sender, verdict);
                return None;
            }
            Performative::AskOne => match self.answers(room, content).into_iter().next() {
                Some(answer) => (Performative::Tell, answer),
                None => (Performative::Untell, content.clone()),
            },
            Performative::AskAll => (Performative::Tell, Term::list(self.answers(room, content))),
            other => {
                let cause = format!("a room takes achieve, askOne and askAll, not {other}");
                self.drop_message(room, &cause);
                return None;
            }
        };
        Some(Speech::new(performative, content))
    }

    fn take_goal(&mut self, room: &Id, sender: &str, is_local: bool, goal: &Term) -> Verdict {
        let (Some(key), [value]) = (goal.name(), goal.arguments()) else {
            let goal = Refusal::quote(&goal.to_string());
            let cause = format!("{goal} is not a goal such as target(21) or mode(off)");
            return Verdict::Refused(Some(room.clone()), Refusal(cause));
        };
        let rule = self.rules.running.get(sender).filter(|_| is_local);
        let mut purse = rule.map(|it| it.purse.borrow_mut());
        let changes = (purse.as_mut()).map_or(&mut self.rules.guests, |it| &mut it.changes);
        let (room, value) = (room.as_str(), text(value));
        changes.command(&mut self.climate, self.now, room, key, &value)
    }

    /// The room's percepts that fit. A question may leave out the room's id, and so will its answers.
    fn answers(&self, room: &Id, question: &Term) -> Vec<Term> {
        let view = self.climate.view(room.as_str());
        let known = view.map(|view| percepts::of_room(room, view, self.house().units));
        let asked = question.arguments();
        let answer = |percept: &Term| {
            let name = percept
                .name()
                .filter(|_| percept.name() == question.name())?;
            let all = percept.arguments();
            let values = &all[all.len().checked_sub(asked.len())?..];
            let fits = |(asked, value): (&Term, &Term)| !asked.is_ground() || asked == value;
            (asked.iter().zip(values).all(fits)).then(|| Term::literal(name, values.to_vec()))
        };
        known.iter().flatten().filter_map(answer).collect()
    }
}

/// Whether a broadcast concerns the rooms.
pub(super) fn is_command(speech: &Speech) -> bool {
    let goal = &speech.content;
    speech.performative == Performative::Achieve
        && goal.arguments().len() == 1
        && goal.name().is_some_and(|key| command::KEYS.contains(&key))
}
