//! A room's setpoint, and the part of it that the house file and its schedule decide.

use hearth_config::{
    Aim, Delta, Direction, House, Id, Mode, Room, Schedule, StepSetting, Temperature, Units,
};
use jiff::{Timestamp, tz::TimeZone};

use super::Targets;
use crate::schedule::{step_at, steps_after};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setpoint {
    pub mode: Mode,
    pub target: Temperature,
    pub low: Temperature,
    pub high: Temperature,
    pub preset: Option<Id>,
    pub fan: bool,
    pub backup: bool,
    /// When the first timed command ends.
    pub until: Option<Timestamp>,
}

impl Setpoint {
    /// The target for `direction`; `None` if the mode does not run in that direction.
    pub fn towards(&self, direction: Direction) -> Option<Temperature> {
        match (self.mode, direction) {
            (Mode::Heat, Direction::Heat) | (Mode::Cool, Direction::Cool) => Some(self.target),
            (Mode::HeatCool, Direction::Heat) => Some(self.low),
            (Mode::HeatCool, Direction::Cool) => Some(self.high),
            _ => None,
        }
    }

    /// Overrides the given targets. A bound that is set past the other bound moves that one too.
    pub(super) fn overlay(&mut self, targets: Targets) {
        let Targets { target, low, high } = targets;
        self.target = target.unwrap_or(self.target);
        self.low = low.unwrap_or(high.map_or(self.low, |high| high.min(self.low)));
        self.high = high.unwrap_or(self.high).max(self.low);
        let is_shown = if self.mode == Mode::HeatCool {
            low.or(high)
        } else {
            target
        };
        self.preset.take_if(|_| is_shown.is_some());
    }

    pub(super) fn aim(&mut self, aim: Aim, room: &Room) {
        let towards = |direction| aim.towards(direction, room.usual_direction());
        let (low, high) = (towards(Direction::Heat), towards(Direction::Cool));
        let target = towards(direction_of_target(self.mode, room));
        // An edited schedule may be older than the room's bounds.
        self.overlay(Targets { target, low, high }.within(room));
    }

    /// Moves the heating target, and the cooling target the opposite way. They may meet, not cross.
    pub(super) fn shift(&mut self, by: Delta, room: &Room) {
        let fit = |target: Temperature| target.max(room.min_target).min(room.max_target);
        self.target = fit(match direction_of_target(self.mode, room) {
            Direction::Heat => self.target + by,
            Direction::Cool => self.target - by,
        });
        let middle = Temperature::mean([self.low, self.high]).unwrap_or(self.low);
        self.low = fit((self.low + by).min(middle));
        self.high = fit((self.high - by).max(middle));
    }

    pub(super) fn take_preset(&mut self, name: &Id, room: &Room) {
        if let Some(&aim) = room.presets.get(name) {
            self.aim(aim, room);
            self.preset = Some(name.clone());
        }
    }
}

/// Raises a target to the frost line, since cooling below that would only start the heater.
pub(crate) fn above_frost(target: Temperature, frost: Option<Temperature>) -> Temperature {
    frost.map_or(target, |frost| frost.max(target))
}

/// The direction that the single `target` applies to in this mode.
pub(super) fn direction_of_target(mode: Mode, room: &Room) -> Direction {
    match mode {
        Mode::Cool => Direction::Cool,
        _ => room.usual_direction(),
    }
}

/// What the house file says of one room's targets.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Programme<'a> {
    pub room: &'a Room,
    pub schedule: Option<&'a Schedule>,
    pub zone: &'a TimeZone,
    pub units: Units,
    pub is_tank: bool,
}

impl<'a> Programme<'a> {
    pub fn of(room: &'a Room, house: &'a House) -> Self {
        let schedule = room.schedule.as_ref();
        Self {
            room,
            schedule: schedule.and_then(|id| house.schedules.get(id)),
            zone: &house.timezone,
            units: house.units,
            is_tank: false,
        }
    }

    pub(super) fn setpoint(self, mode: Mode, at: Timestamp) -> Setpoint {
        let room = self.room;
        let mut setpoint = Setpoint {
            mode,
            target: room.target,
            low: room.target_low,
            high: room.target_high,
            preset: None,
            fan: false,
            backup: false,
            until: None,
        };
        match self
            .schedule
            .and_then(|schedule| step_at(schedule, self.zone, at))
            .map(|step| &step.sets)
        {
            Some(StepSetting::Target(aim)) => setpoint.aim(*aim, room),
            Some(StepSetting::Preset(name)) => setpoint.take_preset(name, room),
            None => {}
        }
        setpoint
    }

    pub(super) fn next_step(self, at: Timestamp) -> Option<Timestamp> {
        Some(steps_after(self.schedule?, self.zone, at).next()?.0)
    }

    /// The next step with a target for `direction`: a heating step must not end a cooling target.
    pub(super) fn next_step_for(self, direction: Direction, at: Timestamp) -> Option<Timestamp> {
        let has_target = |sets: &StepSetting| {
            let aim = match sets {
                StepSetting::Target(aim) => Some(aim),
                StepSetting::Preset(name) => self.room.presets.get(name),
            };
            aim.is_some_and(|aim| {
                aim.towards(direction, self.room.usual_direction())
                    .is_some()
            })
        };
        let mut steps = steps_after(self.schedule?, self.zone, at);
        steps
            .find(|(_, step)| has_target(&step.sets))
            .map(|(start, _)| start)
    }
}
