//! The people in the house.

use super::{Due, World};
use crate::simulation::{
    DAY, SECOND,
    message::{Device, Message, UserCommand},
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
        let pause = self.rng.span(DAY);
        if self.now + pause < self.storm.ends {
            self.after(pause, Due::Owner);
        }
        let room = self.rng.below(self.plan.rooms.len());
        let command = match self.rng.below(10) {
            0 | 1 if self.plan.rooms[room].has_window => {
                let open = self.rng.percent(40);
                self.publish(Message::Window { room, open });
                return;
            }
            2 if self.plan.has_rules => {
                let people = self.rng.within(0..=1);
                self.publish(Message::People(people));
                return;
            }
            3 => UserCommand::Boost {
                target: self.rng.within(5..=32),
                minutes: self.rng.within(1..=300),
            },
            4 | 5 => {
                let (key, value) = self.rng.pick(&BARE);
                UserCommand::Bare { key, value }
            }
            6 | 7 if self.plan.has_holds => self.hold(),
            _ => self.untimed_command(room),
        };
        self.coverage.commands += 1;
        self.publish(Message::Command { room, command });
    }

    /// A holiday is over by the storm's end.
    fn hold(&mut self) -> UserCommand {
        let minutes = self.rng.within(1..=300);
        let from = self.now + self.rng.span(DAY);
        let until = (from + self.rng.span(8 * DAY)).min(self.storm.ends);
        match self.rng.below(6) {
            0 => UserCommand::Pause { minutes },
            1 => UserCommand::Shift {
                by: self.rng.within(-4..=4),
                minutes,
            },
            2 => UserCommand::EndHoliday,
            3 => UserCommand::Bare {
                key: "schedule",
                value: "resume",
            },
            _ => UserCommand::Holiday {
                from,
                until: until / SECOND * SECOND,
            },
        }
    }

    pub(super) fn untimed_command(&mut self, room: usize) -> UserCommand {
        let modes: &[_] = match self.cools(room) {
            true => &["off", "heat", "cool", "heat_cool", "heat_cool"],
            false => &["off", "heat", "heat", "heat"],
        };
        UserCommand::Set {
            mode: self.rng.pick(modes),
            target: self.rng.within(12..=27),
        }
    }

    /// After a storm they come home, shut the windows and ask for something sensible. Hearth is
    /// not restarted, and learns that its devices are back only from what they say.
    pub(super) fn tidy(&mut self) {
        if self.plan.has_rules {
            self.publish(Message::People(1));
        }
        self.publish(Message::Bridge(true));
        for sensor in 0..self.sensors.len() {
            if self.sensors[sensor].has_reported_battery {
                self.report_battery(sensor, 100);
            }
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
                command: UserCommand::Set { mode, target },
            });
        }
    }

    fn cools(&self, room: usize) -> bool {
        self.plan.circuits[self.plan.rooms[room].circuit].cools()
    }
}
