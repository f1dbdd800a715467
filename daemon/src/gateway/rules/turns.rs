//! Running the rules, and releasing the commands and messages that a rate limit has deferred.

use hearth_config::Id;
use log::Level;

use super::{Rules, actions::Effect};
use crate::gateway::{Context, HouseEvent, event_log::Subject};

impl Rules {
    /// Gives a turn to each rule that is due, and counts them.
    pub fn run_round(&mut self, cx: &mut Context) -> usize {
        let due = self.running.values().filter(|rule| rule.is_due(cx.now));
        let due: Vec<_> = due.map(|rule| rule.id.clone()).collect();
        due.iter().for_each(|id| self.run_turn(cx, id));
        due.len()
    }

    fn run_turn(&mut self, cx: &mut Context, id: &Id) {
        let (now, rule) = (cx.now, &mut self.running[id]);
        self.host.borrow_mut().now = now;
        let (messages, losses) = rule.take_turn(now, &self.world);
        if let Some(cause) = self.store.update(id, &rule.agent, &rule.persistent) {
            self.log_output(cx, id, cause, true);
        }
        let rule = &mut self.running[id];
        if rule.is_slowed(now) {
            let cause = "it has used up its steps, perhaps in a loop";
            rule.health.note_slowing(now, cause);
            cx.warn(Subject::Agent(id.clone(), "pace"), || {
                format!("agent {id} is slowed down: {cause}")
            });
        }
        let effects = std::mem::take(&mut self.host.borrow_mut().effects);
        let mut has_failed = !losses.is_empty();
        for effect in effects {
            match effect {
                Effect::Command(sender, outcome) => self.report_command(cx, &sender, outcome),
                Effect::Defer => self.running[id].note_deferral(now),
                Effect::Publish(publication) => self.publish(cx, publication),
                Effect::Notify(text) => self.notify(cx, id, text),
                Effect::Print(text) => self.log_output(cx, id, text, false),
                Effect::Fail(text) => {
                    self.log_output(cx, id, text, true);
                    has_failed = true;
                }
            }
        }
        for text in losses {
            self.running[id].keep_output(cx, text, true);
        }
        for message in messages {
            self.route(cx, id, message);
        }
        if has_failed {
            (self.host.borrow_mut().commands.doubts).raise(cx, id);
        }
    }

    fn notify(&mut self, cx: &mut Context, id: &Id, text: String) {
        let rule = &mut self.running[id];
        rule.keep_output(cx, text.clone(), false);
        if rule.may_notify(cx.now) {
            let (rule, at) = (id.clone(), cx.wall());
            return cx.emit(HouseEvent::RuleNotice { rule, text, at });
        }
        let cause = "it sends too many notices, so some are dropped";
        rule.health.note_slowing(cx.now, cause);
        cx.warn(Subject::Agent(id.clone(), "notice"), || {
            format!("agent {id} sends too many notices, so this one is dropped: {text}")
        });
    }

    fn log_output(&mut self, cx: &mut Context, id: &Id, text: String, is_failure: bool) {
        let (line, rule) = (format!("agent {id}: {text}"), &mut self.running[id]);
        rule.keep_output(cx, text, is_failure);
        if rule.may_log(cx.now, is_failure) {
            let level = if is_failure { Level::Warn } else { Level::Info };
            cx.log(Subject::House, level, line);
        } else {
            cx.warn(Subject::Agent(id.clone(), "log"), || {
                format!("agent {id} says too much, so lines of it are left out")
            });
        }
    }

    /// Releases what the rate limits now allow. True if a room may have changed.
    pub fn release_due(&mut self, cx: &mut Context) -> bool {
        let (now, rules) = (cx.now, self.running.values());
        for message in Vec::from_iter(rules.flat_map(|it| it.outbox.borrow_mut().take_due(now))) {
            self.publish(cx, message);
        }
        let any = (self.host.borrow_mut().commands).release_due(&mut cx.climate_mut(), now);
        self.report_commands(cx);
        any | (self.host.borrow_mut().commands.doubts).end_due(cx)
    }

    /// Before a user's command to `room`, which deferred commands would otherwise overwrite later.
    pub fn release_room(&mut self, cx: &mut Context, room: &Id) {
        (self.host.borrow_mut().commands).release(&mut cx.climate_mut(), room);
        self.report_commands(cx);
    }

    /// Before a reload or an exit, which would lose what is deferred.
    pub fn release_all(&mut self, cx: &mut Context) {
        (cx.config.clone().rooms.keys()).for_each(|room| self.release_room(cx, room));
        let rules = self.running.values();
        for message in Vec::from_iter(rules.flat_map(|it| it.outbox.borrow_mut().take_all())) {
            self.publish(cx, message);
        }
    }
}
