//! The people in the house.

use super::{World, checker::Wish, plan::FIRST_TARGET};
use crate::simulation::{MINUTE, checker::Checked, message::UserCommand};

impl World {
    pub(super) fn act_as_owner(&mut self) -> Checked {
        if !self.happens(self.storm.owners_mean_gap) {
            return Ok(());
        }
        let (room, target) = (self.rng.below(self.rooms.len()), self.rng.within(15..=24));
        let (mode, minutes) = (
            self.rng.pick(&["off", "heat", "heat", "heat"]),
            self.rng.within(5..=300),
        );
        let wish = self.checker.wish(room);
        match self.rng.below(4) {
            0 => self.move_window(room, !self.rooms[room].has_open_window),
            1 if !wish.is_off && wish.boost.is_none() => {
                self.command(room, UserCommand::Boost { target, minutes })
            }
            _ if self.rooms[room].has_open_window => self.move_window(room, false),
            _ => self.command(room, UserCommand::Set { mode, target }),
        }
    }

    pub(super) fn turn_knob(&mut self, index: usize) {
        let valve = &mut self.valves[index];
        let by = valve.model.step * self.rng.pick(&[-3.0, -2.0, -1.0, 1.0, 2.0, 3.0]);
        if valve.state.is_manual && (5.0..=30.0).contains(&(valve.state.setpoint + by)) {
            valve.state.setpoint += by;
            self.say(format!("v{index} is turned by {by}"));
            self.note_turn(index, by);
        }
    }

    /// After the storm they shut the windows and ask for something sensible.
    pub(super) fn tidy(&mut self) -> Checked {
        let (mode, target) = ("heat", FIRST_TARGET as i64);
        (0..self.rooms.len()).try_for_each(|room| {
            self.move_window(room, false)?;
            self.command(room, UserCommand::Set { mode, target })
        })
    }

    fn move_window(&mut self, room: usize, open: bool) -> Checked {
        self.rooms[room].has_open_window = open;
        self.checker.note_urgency(room, self.now);
        self.publish(
            format!("w{room}"),
            if open { "ON" } else { "OFF" }.into(),
            true,
        )
    }

    fn command(&mut self, room: usize, command: UserCommand) -> Checked {
        if !self.is_carrying() {
            return Ok(());
        }
        // A turn of a knob may have counted since the last look.
        self.check_targets()?;
        let wish = match command {
            UserCommand::Boost { target, minutes } => Wish {
                boost: Some((target as f64, self.now + minutes * MINUTE)),
                ..self.checker.wish(room)
            },
            UserCommand::Set { mode, target } => Wish {
                is_off: mode == "off",
                target: target as f64,
                boost: None,
            },
            _ => unreachable!("these owners send none"),
        };
        self.coverage.commands += 1;
        self.checker.note_wish(room, wish, self.now);
        self.publish(format!("hearth/rooms/z{room}/set"), command.json(), false)
    }
}
