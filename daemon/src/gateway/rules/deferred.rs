//! When the commands and messages that a ration held back are carried out.

use hearth_config::Id;

use crate::gateway::Gateway;

impl Gateway {
    /// Those that their rations now allow.
    pub(super) fn release_due(&mut self) {
        let now = self.now;
        let rules = self.rules.running.values();
        let messages = rules.flat_map(|rule| rule.outbox.borrow_mut().take_due(now));
        for message in Vec::from_iter(messages) {
            self.post(message);
        }
        let due = self.rules.desk.borrow().changes.deadline();
        if due.is_some_and(|due| due <= now) {
            (self.rules.desk.borrow_mut().changes).release_due(&mut self.climate, now);
            self.follow_up();
            self.carry_out();
        }
    }

    /// Before a person's command to `room`, which they would otherwise overwrite later.
    pub(in crate::gateway) fn release_deferred_for(&mut self, room: &Id) {
        (self.rules.desk.borrow_mut().changes).release(&mut self.climate, room);
        self.follow_up();
    }

    /// Before a reload or an exit, which would lose them.
    pub(in crate::gateway) fn release_all_deferred(&mut self) {
        for room in Vec::from_iter(self.house().rooms.keys().cloned()) {
            self.release_deferred_for(&room);
        }
        let rules = self.rules.running.values();
        for message in Vec::from_iter(rules.flat_map(|it| it.outbox.borrow_mut().take_all())) {
            self.post(message);
        }
    }
}
