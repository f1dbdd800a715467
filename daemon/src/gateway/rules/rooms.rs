//! Rooms as agents: they take goals as commands, and answer questions.

use agentspeak::{Performative, Speech, Term};
use hearth_climate::Refusal;
use hearth_config::Id;

use super::{
    actions::text,
    changes::{Sender, Verdict},
    one_line, percepts,
};
use crate::gateway::{Gateway, command, story::Subject, topics};

impl Gateway {
    /// For the commands that were given or released outside a rule's turn.
    pub(super) fn follow_up(&mut self) {
        let verdicts = std::mem::take(&mut self.rules.desk.borrow_mut().changes.verdicts);
        for (sender, verdict) in verdicts {
            // No plan hears of these refusals, so none can handle them.
            if let Verdict::Refused(_, Refusal(cause)) = &verdict
                && let Some(rule) = self.rules.of_sender(&sender)
            {
                let cause = one_line(&format!("a room refused its command: {cause}"));
                rule.health.note_failure(self.now, &cause);
            }
            self.report_verdict(&sender, verdict);
        }
    }

    /// Stores and logs an agent's command, or says why it was refused, as for a user's.
    pub(super) fn report_verdict(&mut self, sender: &Sender, verdict: Verdict) {
        let (name, rule) = (&sender.name, self.rules.of_sender(sender));
        match verdict {
            Verdict::Changed(room, command) => self.record(&room, &command, Some(name)),
            Verdict::AlreadySo => {}
            Verdict::Deferred(room) => {
                let cause = format!(
                    "it changes room {room} too often, so its commands wait up to a minute"
                );
                match rule {
                    Some(rule) => rule.health.note_slowing(self.now, &cause),
                    None => self.complain(Subject::agent(&room, "pace"), || {
                        one_line(&format!("agent {name} is slowed down: {cause}"))
                    }),
                }
            }
            Verdict::Refused(room, Refusal(cause)) => {
                let cause = one_line(&format!("refused a command of agent {name}: {cause}"));
                if rule.is_none_or(|it| it.outbox.borrow_mut().pay(self.now)) {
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
                self.take_goal(room, sender, is_local, content);
                self.follow_up();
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

    fn take_goal(&mut self, room: &Id, sender: &str, is_local: bool, goal: &Term) {
        let rule = self.rules.running.get(sender).filter(|_| is_local);
        let sender = Sender {
            name: sender.into(),
            rule: rule.map(|it| it.id.clone()),
        };
        let changes = &mut self.rules.desk.borrow_mut().changes;
        let (Some(key), [value]) = (goal.name(), goal.arguments()) else {
            let goal = Refusal::quote(&goal.to_string());
            let cause = format!("{goal} is not a goal such as target(21) or mode(off)");
            let verdict = Verdict::Refused(Some(room.clone()), Refusal(cause));
            return changes.verdicts.push((sender, verdict));
        };
        let words = [room.as_str(), key, &text(value)];
        // A refusal is among the verdicts too.
        let _ = changes.command(&mut self.climate, self.now, sender, words);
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

/// Whether a room would take it as a command.
pub(super) fn is_command(speech: &Speech) -> bool {
    let goal = &speech.content;
    speech.performative == Performative::Achieve
        && goal.arguments().len() == 1
        && goal.name().is_some_and(|key| command::KEYS.contains(&key))
}
