//! Commands to rooms.

use hearth_config::{Id, Mode};

use super::Climate;
use crate::{
    Command, HoldView, Instruction, Outlook, Refusal,
    user_settings::{Programme, UserSettings},
};

impl Climate {
    /// What [`obey`](Self::obey) would answer, without changing the room.
    pub fn would_change(&self, room: &Id, command: &Command) -> Result<bool, Refusal> {
        self.would_follow(room, &command.clone().into())
    }

    /// Applies a command, and returns whether it changed anything that must be saved.
    pub fn obey(&mut self, room: &Id, command: &Command) -> Result<bool, Refusal> {
        let rooms = std::slice::from_ref(room);
        (self.follow(rooms, &command.clone().into()).pop()).unwrap_or(Ok(false))
    }

    /// What [`follow`](Self::follow) would answer for this room, without changing it.
    pub fn would_follow(&self, room: &Id, instruction: &Instruction) -> Result<bool, Refusal> {
        self.check_hold(std::slice::from_ref(room), instruction)?;
        Ok(self.settings_after(room, instruction)?.is_some() || instruction.command.forget)
    }

    /// As [`obey`](Self::obey), for each of the rooms. Each accepts or refuses by itself.
    pub fn follow(
        &mut self,
        rooms: &[Id],
        instruction: &Instruction,
    ) -> Vec<Result<bool, Refusal>> {
        let checked = self.check_hold(rooms, instruction);
        let follow = |room| {
            checked
                .clone()
                .and_then(|()| self.follow_in(room, instruction))
        };
        let results = Vec::from_iter(rooms.iter().map(follow));
        if results.contains(&Ok(true)) {
            let is_used = |it: &UserSettings| it.has_hold(self.last_hold + 1);
            self.last_hold += u64::from(self.settings.values().any(is_used));
            self.schedule_time_left_save();
        }
        results
    }

    /// Each room's holds, including those that are planned or suspended.
    pub fn all_holds(&self) -> impl Iterator<Item = (&Id, HoldView)> {
        let now = self.wall_now();
        let rooms = self.settings.iter();
        rooms.flat_map(move |(room, it)| it.all_holds(now).map(move |hold| (room, hold)))
    }

    /// Ends one of [`all_holds`](Self::all_holds) for a sender that no longer can.
    pub fn end_hold(&mut self, room: &Id, id: u64) {
        if let Some(settings) = self.settings.get_mut(room) {
            settings.end_hold(id);
            self.forget_setpoint(room);
            self.save_if(true);
        }
    }

    /// The room's holds and its next change, as of its [view](Self::view).
    pub fn outlook(&self, room: &str) -> Option<&Outlook> {
        Some(&self.rooms.get(room)?.outlook)
    }

    fn follow_in(&mut self, room: &Id, instruction: &Instruction) -> Result<bool, Refusal> {
        let (settings, forgets) = (
            self.settings_after(room, instruction)?,
            instruction.command.forget
                && !(instruction.is_for_house && self.house.tanks.contains_key(room)),
        );
        let is_change = settings.is_some() || forgets;
        self.settings.extend(settings.map(|it| (room.clone(), it)));
        if let Some(state) = self.rooms.get_mut(room).filter(|_| forgets) {
            state.agent.reset_model();
            self.models.remove(room);
            self.curves.remove(room);
        }
        self.forget_setpoint(room);
        Ok(is_change)
    }

    /// A hold that the instruction names must be in one of the rooms.
    fn check_hold(&self, rooms: &[Id], instruction: &Instruction) -> Result<(), Refusal> {
        let mut settings = rooms.iter().filter_map(|it| self.settings.get(it));
        match instruction.named_hold() {
            Some(id) if !settings.any(|it| it.has_hold(id)) => {
                Err(Refusal(format!("there is no hold {id}; it may have ended")))
            }
            _ => Ok(()),
        }
    }

    /// The room's settings with the instruction applied, if that changes them.
    fn settings_after(
        &self,
        room: &Id,
        instruction: &Instruction,
    ) -> Result<Option<UserSettings>, Refusal> {
        let config = self.house.rooms.get(room);
        let config = config.ok_or_else(|| Refusal(format!("there is no room {room}")))?;
        let before = self.settings.get(room).cloned().unwrap_or_default();
        let mut after = before.clone();
        let is_tank = self.house.tanks.contains_key(room);
        let programme = Programme {
            is_tank,
            ..Programme::of(config, &self.house)
        };
        let now = self.wall_now();
        let is_off = || {
            let lasting = before.clone().lasting(programme, now);
            [lasting.mode, before.setpoint(programme, now).mode].contains(&Mode::Off)
        };
        let for_tank = match is_tank {
            true if instruction.is_for_house => {
                Some(instruction.for_tank(|id| before.has_holiday(id)))
            }
            true if is_off() => Some(instruction.switching_on()),
            _ => None,
        };
        let instruction = for_tank.as_ref().unwrap_or(instruction);
        after.obey(instruction, self.last_hold + 1, programme, now)?;
        Ok(Some(after).filter(|it| !it.is_same_as(&before)))
    }
}
