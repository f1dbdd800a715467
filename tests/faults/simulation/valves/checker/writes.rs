//! What a valve's battery has to bear.

use serde_json::Value;

use super::{Checker, refuse};
use crate::simulation::{
    DAY, Ms,
    checker::Checked,
    valves::{Fault, World, plan::FROST},
};

const MOST_IN_A_DAY: usize = 100;

impl Checker {
    /// Each earns the room's valves one more write.
    pub fn note_urgency(&mut self, room: usize, now: Ms) {
        self.rooms[room].urgencies.push_back(now);
    }

    /// The broker or the bridge is back, and any valve may have missed a write.
    pub fn note_return(&mut self, now: Ms) {
        (0..self.rooms.len()).for_each(|room| self.note_urgency(room, now));
    }
}

impl World {
    pub(super) fn note_sensors(&mut self, index: usize) {
        let state = (self.has(Fault::LimitReached, index), self.is_blind(index));
        let room = &mut self.checker.rooms[index];
        if (room.was_at_limit, room.was_blind) != state {
            (room.was_at_limit, room.was_blind) = state;
            self.checker.note_urgency(index, self.now);
        }
    }

    pub(in crate::simulation::valves) fn note_write(
        &mut self,
        valve: usize,
        write: &Value,
    ) -> Checked {
        let (now, room) = (self.now, self.plan.valves[valve].room);
        if self.rooms[room].air < FROST + 1.0 {
            self.checker.note_urgency(room, now);
        }
        let urgencies = &mut self.checker.rooms[room].urgencies;
        urgencies.retain(|at| now < at + DAY);
        let replaced = self.checker.valves[valve].heard.map(|it| it.0.setpoint);
        let writes = &mut self.checker.valves[valve].writes;
        writes.retain(|it| now < it.0 + DAY);
        writes.push_back((now, [self.valves[valve].setpoint_in(write), replaced]));
        let (count, urgent) = (writes.len(), urgencies.len());
        self.coverage.most_writes = self.coverage.most_writes.max(count);
        refuse(
            count > MOST_IN_A_DAY + urgent * self.valves[valve].model.messages,
            || {
                format!(
                    "battery: v{valve} had {count} writes in a day, with cause for {urgent} urgent ones"
                )
            },
        )
    }
}
