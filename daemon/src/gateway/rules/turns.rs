//! Giving the rules their turns, after the rooms have had theirs.

use hearth_config::Id;
use log::Level;

use super::{
    actions::Deed,
    rule::{Remark, Rule},
};
use crate::gateway::{Gateway, story::Subject};

/// After this many turns, and the end of the round, the shell has the gateway back.
const TURNS_IN_A_ROW: usize = 32;

impl Gateway {
    pub(in crate::gateway) fn run_rules(&mut self) {
        self.release_due();
        self.give_turns();
        self.report_rules();
    }

    /// Rules perceive and act, and rooms answer, until all is quiet or it is the shell's turn.
    fn give_turns(&mut self) {
        let mut turns = 0;
        while !self.rules.running.is_empty() {
            self.rules.observe(&self.climate, self.now);
            let is_due = |rule: &&Rule| rule.due().is_some_and(|due| due <= self.now);
            let due = self.rules.running.values().filter(is_due);
            let due: Vec<_> = due.map(|rule| rule.id.clone()).collect();
            if due.is_empty() || turns >= TURNS_IN_A_ROW {
                return;
            }
            turns += due.len();
            due.iter().for_each(|id| self.give_turn(id));
            self.carry_out();
        }
    }

    fn give_turn(&mut self, id: &Id) {
        let (now, desk) = (self.now, self.rules.desk.clone());
        let rule = &mut self.rules.running[id];
        (desk.borrow_mut()).swap(&mut self.climate, &mut self.routes, now);
        let (messages, losses) = rule.take_turn(now, &self.rules.world);
        (desk.borrow_mut()).swap(&mut self.climate, &mut self.routes, now);

        if rule.is_slowed(now) {
            let cause = "it has used up its steps, perhaps in a loop";
            rule.health.note_slowing(now, cause);
            self.complain(Subject::agent(id, "pace"), || {
                format!("agent {id} is slowed down: {cause}")
            });
        }
        let deeds = std::mem::take(&mut desk.borrow_mut().deeds);
        for deed in deeds {
            match deed {
                Deed::Command(sender, verdict) => self.report_verdict(&sender, verdict),
                Deed::Defer => self.rules.running[id].note_deferral(now),
                Deed::Publish(publication) => self.post(publication),
                Deed::Print(text) => self.remark(id, text, false),
                Deed::Fail(text) => self.remark(id, text, true),
            }
        }
        for text in losses {
            self.keep_remark(id, text, true);
        }
        for message in messages {
            self.carry(id, message);
        }
    }

    fn keep_remark(&mut self, id: &Id, text: String, is_failure: bool) {
        if is_failure {
            self.rules.running[id].health.note_failure(self.now, &text);
        }
        let remark = Remark {
            at: (self.rules.desk.borrow().calendar.local(self.now)).timestamp(),
            is_failure,
            text,
        };
        self.rules.running[id].keep(remark);
    }

    fn remark(&mut self, id: &Id, text: String, is_failure: bool) {
        let line = format!("agent {id}: {text}");
        self.keep_remark(id, text, is_failure);
        if self.rules.running[id].may_log(self.now, is_failure) {
            let level = if is_failure { Level::Warn } else { Level::Info };
            self.log(Subject::default(), level, line);
        } else {
            self.complain(Subject::agent(id, "log"), || {
                format!("agent {id} says too much, so lines of it are left out")
            });
        }
    }
}
