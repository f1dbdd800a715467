//! The people in the house.

use super::{Due, World};
use crate::simulation::{
    DAY,
    message::{Device, Message, Wish},
};

const BARE: [(&str, &str); 9] = [
    ("target", "21,5"),
    ("target", "warm"),
    ("target_high", "19"),
    ("preset", "away"),
    ("preset", "none"),
    ("fan_mode", "on"),
    ("fan_mode", "auto"),
    ("heat_source", "backup"),
    ("heat_source", "auto"),
];

impl World {
    pub(super) fn act_as_owner(&mut self) {
        // Mostly hours pass, but sometimes they change their mind within the minute.
        let pause = self.dice.span(DAY);
        if self.now + pause < self.storm.ends {
            self.after(pause, Due::Owner);
        }
        let room = self.dice.below(self.plan.rooms.len());
        let wish = match self.dice.below(10) {
            0 | 1 if self.plan.rooms[room].has_window => {
                let open = self.dice.percent(40);
                self.publish(Message::Window { room, open });
                return;
            }
            2 if self.plan.has_rules => {
                let people = self.dice.within(0..=1);
                self.publish(Message::People(people));
                return;
            }
            3 => Wish::Boost {
                target: self.dice.within(5..=32),
                minutes: self.dice.within(1..=300),
            },
            4 | 5 => {
                let (key, value) = self.dice.pick(&BARE);
                Wish::Bare { key, value }
            }
            _ => self.lasting_wish(room),
        };
        self.coverage.commands += 1;
        self.publish(Message::Command { room, wish });
    }

    pub(super) fn lasting_wish(&mut self, room: usize) -> Wish {
        let modes: &[_] = match self.cools(room) {
            true => &["off", "heat", "cool", "heat_cool", "heat_cool"],
            false => &["off", "heat", "heat", "heat"],
        };
        Wish::Set {
            mode: self.dice.pick(modes),
            target: self.dice.within(12..=27),
        }
    }

    /// After a storm they come home, shut the windows and ask for something sensible. Hearth is
    /// not restarted, and learns that its devices are back only from what they say.
    pub(super) fn tidy(&mut self) {
        if self.plan.has_rules {
            self.publish(Message::People(1));
        }
        (0..self.relays.len()).for_each(|relay| self.come_back(Device::Relay(relay)));
        for room in 0..self.plan.rooms.len() {
            if self.plan.rooms[room].has_window {
                self.publish(Message::Window { room, open: false });
            }
            let (mode, target) = match (self.building.is_summer, self.cools(room)) {
                (true, true) => ("cool", 23),
                (false, true) => ("heat_cool", 20),
                (_, false) => ("heat", 20),
            };
            self.checker.expect(room, target, self.building.is_summer);
            self.publish(Message::Command {
                room,
                wish: Wish::Set { mode, target },
            });
        }
    }

    fn cools(&self, room: usize) -> bool {
        self.plan.circuits[self.plan.rooms[room].circuit].cools()
    }
}
