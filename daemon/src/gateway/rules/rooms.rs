//! Rooms as agents: they take goals as commands, and answer questions.

use agentspeak::{Performative, Speech, Term};
use hearth_climate::Refusal;
use hearth_config::Id;

use super::{
    Rule, Rules,
    commands::{Outcome, Sender},
    mail::drop_message,
    order::Order,
    percepts,
};
use crate::gateway::{Context, HouseEvent, event_log::Subject, requests, text::one_line, topics};

impl Rules {
    fn rule_of(&mut self, sender: &Sender) -> Option<&mut Rule> {
        self.running.get_mut(sender.rule.as_ref()?)
    }

    /// Reports the commands that were given or released outside a rule's turn.
    pub(super) fn report_commands(&mut self, cx: &mut Context) {
        let outcomes = std::mem::take(&mut self.host.borrow_mut().commands.outcomes);
        for (sender, outcome) in outcomes {
            // No plan hears of these refusals, so no plan can handle them.
            if let Outcome::Refused(_, Refusal(cause)) = &outcome
                && let Some(rule) = self.rule_of(&sender)
            {
                let cause = one_line(&format!("a room refused its command: {cause}"));
                rule.health.note_failure(cx.now, &cause);
            }
            self.report_command(cx, &sender, outcome);
        }
    }

    /// Emits the event of an agent's command, or reports why the command waits or was refused.
    pub(super) fn report_command(&mut self, cx: &mut Context, sender: &Sender, outcome: Outcome) {
        let (name, rule) = (&sender.name, self.rule_of(sender));
        match outcome {
            Outcome::Changed(room, command) => cx.emit(HouseEvent::CommandObeyed(
                room,
                *command,
                Some(name.clone()),
            )),
            Outcome::Deferred(room) => {
                let shown = (cx.config.rooms.get(&room)).map_or(room.as_str(), |it| &it.name);
                let cause =
                    format!("it changes {shown} too often, so its commands wait up to a minute");
                match rule {
                    Some(rule) => rule.health.note_slowing(cx.now, &cause),
                    None => cx.warn(Subject::Agent(room.clone(), "pace"), || {
                        one_line(&format!("agent {name} is slowed down: {cause}"))
                    }),
                }
            }
            Outcome::Refused(room, Refusal(cause)) => {
                let cause = one_line(&format!("refused a command of agent {name}: {cause}"));
                if rule.is_none_or(|it| it.outbox.borrow_mut().take_token(cx.now)) {
                    let room = room.as_ref().map(Id::as_str);
                    cx.publish(topics::error(&cx.config, room, &cause));
                }
                cx.warn(Subject::room_or_house(room), || cause);
            }
        }
    }

    pub(super) fn take_goal(&mut self, cx: &mut Context, room: &Id, sender: Sender, goal: &Term) {
        let commands = &mut self.host.borrow_mut().commands;
        let (Some(key), [value]) = (goal.name(), goal.arguments()) else {
            let goal = Refusal::quote(&goal.to_string());
            let cause = format!("{goal} is not a goal such as target(21) or mode(off)");
            let outcome = Outcome::Refused(Some(room.clone()), Refusal(cause));
            return commands.outcomes.push((sender, outcome));
        };
        let now = cx.now;
        let order = Order::set(room.to_string(), key, value);
        // A refusal is among the outcomes too.
        let _ = commands.submit(&mut cx.climate_mut(), now, sender, &order);
    }
}

/// A room's reply to any message but a goal.
pub(super) fn reply(cx: &mut Context, room: &Id, speech: &Speech) -> Option<Speech> {
    let content = &speech.content;
    let (performative, content) = match speech.performative {
        Performative::AskOne => match answers(cx, room, content).into_iter().next() {
            Some(answer) => (Performative::Tell, answer),
            None => (Performative::Untell, content.clone()),
        },
        Performative::AskAll => (Performative::Tell, Term::list(answers(cx, room, content))),
        other => {
            let cause = format!("a room takes achieve, askOne and askAll, not {other}");
            drop_message(cx, room, &cause);
            return None;
        }
    };
    Some(Speech::new(performative, content))
}

/// The room's percepts that fit. A question may leave out the room's id, and so will its answers.
fn answers(cx: &Context, room: &Id, question: &Term) -> Vec<Term> {
    let known = percepts::of_room(cx, room);
    let asked = question.arguments();
    let answer = |percept: &Term| {
        let name = question.name().filter(|it| percept.name() == Some(it))?;
        let all = percept.arguments();
        let values = &all[all.len().checked_sub(asked.len())?..];
        let fits = |(asked, value): (&Term, &Term)| !asked.is_ground() || asked == value;
        (asked.iter().zip(values).all(fits)).then(|| Term::literal(name, values.to_vec()))
    };
    known.iter().filter_map(answer).collect()
}

/// Whether a room would take the message as a command.
pub(super) fn is_command(speech: &Speech) -> bool {
    let goal = &speech.content;
    speech.performative == Performative::Achieve
        && goal.arguments().len() == 1
        && goal.name().is_some_and(|key| requests::KEYS.contains(&key))
}
