//! What a user has set, kept apart from the house file so that either can change.
//!
//! Each of these lies over the one before: the file, the schedule's step, a target set by hand,
//! a preset chosen by hand, a timed preset, a timed target.

mod command;
mod setpoint;
mod timed;

use hearth_config::{Direction, Id, Mode, Room, Temperature};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use self::setpoint::Programme;
pub use self::{
    command::{Command, Lasts, Refusal, Targets},
    setpoint::Setpoint,
};
use self::{
    setpoint::way_of_target,
    timed::{End, Overrides},
};

/// A user's value, and what the file said then: an edit of the file ends the choice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct Choice<T> {
    value: T,
    file: T,
    /// The schedule's step that ends it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
    /// No step ends it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forever: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Choices {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<Choice<Mode>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<Choice<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_low: Option<Choice<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_high: Option<Choice<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<Id>,
    fan: bool,
    backup: bool,
    #[serde(skip_serializing_if = "Overrides::is_empty")]
    timed: Overrides,
}

impl Choices {
    /// What is in force at any moment from now on, if nobody sets anything.
    pub fn setpoint(&self, programme: Programme<'_>, at: Timestamp) -> Setpoint {
        let room = programme.room;
        let mode = self
            .timed
            .mode
            .in_force(at)
            .or(self.mode.map(|mode| mode.value))
            .unwrap_or(room.mode);
        let mut setpoint = programme.setpoint(mode, at);
        let [target, low, high] = [self.target, self.target_low, self.target_high].map(|choice| {
            choice
                .filter(|it| it.until.is_none_or(|until| at < until))
                .map(|it| it.value)
        });
        setpoint.overlay(Targets { target, low, high });
        if let Some(preset) = self
            .timed
            .preset
            .in_force(at)
            .unwrap_or_else(|| self.preset.clone())
        {
            setpoint.take_preset(&preset, room);
        }
        setpoint.overlay(self.timed.targets.in_force(at).unwrap_or_default());
        setpoint.fan = self.timed.fan.in_force(at).unwrap_or(self.fan);
        setpoint.backup = self.timed.backup.in_force(at).unwrap_or(self.backup);
        setpoint.until = self.timed.next_end(at);
        setpoint
    }

    /// The next moment at which the setpoint may change by itself.
    pub fn next_change(&self, programme: Programme<'_>, after: Timestamp) -> Option<Timestamp> {
        let by_hand = [self.target, self.target_low, self.target_high].map(|choice| choice?.until);
        let others = [programme.next_step(after), self.timed.next_end(after)];
        by_hand
            .into_iter()
            .chain(others)
            .flatten()
            .filter(|&at| at > after)
            .min()
    }

    /// Forgets what has ended, so that a clock set back does not revive it. True if anything had.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        let before = self.clone();
        self.timed.expire(now);
        for choice in [
            &mut self.target,
            &mut self.target_low,
            &mut self.target_high,
        ] {
            choice.take_if(|choice| choice.until.is_some_and(|until| until <= now));
        }
        *self != before
    }

    pub fn is_timed(&self, now: Timestamp) -> bool {
        self.timed.next_end(now).is_some()
    }

    /// With the time that each timed command has left.
    pub fn to_save(&self, now: Timestamp) -> Self {
        let mut choices = self.clone();
        choices.timed.note_time_left(now);
        choices
    }

    /// At a start: no timed command outlasts the time that it had left, whatever the clock says.
    pub fn resume_counting(&mut self, now: Timestamp) {
        self.timed.resume_counting(now);
    }

    pub fn follow_clock(&mut self, step: SignedDuration) {
        self.timed.follow_clock(step);
    }

    /// Looks up afresh the step that ends each target set by hand.
    pub fn follow_schedule(&mut self, programme: Programme<'_>, now: Timestamp) {
        let mode = self.setpoint(programme, now).mode;
        for (choice, _, direction) in self.by_hand(mode, programme.room) {
            if let Some(choice) = choice.as_mut().filter(|it| it.until > Some(now)) {
                choice.until = programme.next_step_for(direction, now);
            }
        }
    }

    /// Drops what an edit of the file has overruled, and fits the rest to what it now allows.
    pub fn reconcile(&mut self, programme: Programme<'_>, now: Timestamp) {
        let room = programme.room;
        let fit =
            |value: &mut Temperature| *value = (*value).max(room.min_target).min(room.max_target);
        self.mode
            .take_if(|mode| mode.file != room.mode || !room.allows(mode.value));
        self.timed.mode.retain(|mode| room.allows(*mode));
        self.preset.take_if(|name| !room.presets.contains_key(name));
        (self.timed.preset).retain(|name| {
            name.as_ref()
                .is_none_or(|name| room.presets.contains_key(name))
        });
        if room.equipment.fan.is_none() {
            self.fan = false;
            self.timed.fan.clear();
        }
        if !room.equipment.has_backup() {
            self.backup = false;
            self.timed.backup.clear();
        }
        self.timed.targets.retain(|Targets { target, low, high }| {
            [target, low, high].into_iter().flatten().for_each(fit);
            true
        });
        let mode = self.setpoint(programme, now).mode;
        for (choice, file, direction) in self.by_hand(mode, room) {
            choice.take_if(|choice| choice.file != file);
            let Some(choice) = choice.as_mut() else {
                continue;
            };
            fit(&mut choice.value);
            // At boot the clock may be behind, so an end that was saved stands.
            let step = programme
                .next_step_for(direction, now)
                .filter(|_| !choice.forever);
            choice.until = step.map(|step| choice.until.unwrap_or(step));
        }
        // A bound from the file pushes a chosen one along, as a command would.
        match (&mut self.target_low, &mut self.target_high) {
            (Some(low), None) if room.schedule.is_none() => {
                low.value = low.value.min(room.target_high)
            }
            (None, Some(high)) if room.schedule.is_none() => {
                high.value = high.value.max(room.target_low)
            }
            _ => {}
        }
    }

    pub fn obey(
        &mut self,
        command: &Command,
        programme: Programme<'_>,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        let room = programme.room;
        command.check(room, programme.units)?;
        let preset = command.preset_in(room)?;
        let end = command
            .lasts
            .map(|lasts| lasts.end(now, programme.zone))
            .transpose()?
            .flatten();
        let end = end.map(|at| End::new(at, matches!(command.lasts, Some(Lasts::For(_)))));

        if command.resume {
            self.resume(room);
        }
        if let Some(value) = self.timed.mode.lay(command.mode, end, now) {
            self.mode = Some(Choice {
                value,
                file: room.mode,
                until: None,
                forever: false,
            });
        }
        self.fan = self
            .timed
            .fan
            .lay(command.fan, end, now)
            .unwrap_or(self.fan);
        self.backup = self
            .timed
            .backup
            .lay(command.backup, end, now)
            .unwrap_or(self.backup);
        if let Some(preset) = preset {
            self.choose_preset(preset, end, room, now);
        }
        let targets = Some(command.targets.in_mode(self.setpoint(programme, now).mode));
        if let Some(targets) = self
            .timed
            .targets
            .lay(targets.filter(|it| !it.is_empty()), end, now)
        {
            self.set_by_hand(targets, command.lasts.is_some(), programme, now);
        }
        Ok(())
    }

    fn resume(&mut self, room: &Room) {
        (self.preset, self.timed) = (None, Overrides::default());
        if room.schedule.is_some() {
            (self.target, self.target_low, self.target_high) = (None, None, None);
        }
    }

    fn choose_preset(&mut self, preset: Option<Id>, end: Option<End>, room: &Room, now: Timestamp) {
        let had_override = !self.timed.targets.is_empty()
            || !self.timed.preset.is_empty()
            || self.preset.is_some();
        self.timed.targets.hide(end, now);
        if let Some(preset) = self.timed.preset.lay(Some(preset), end, now) {
            // With nothing else to clear, `none` ends a target that was held against the schedule.
            if preset.is_none() && !had_override && room.schedule.is_some() {
                for choice in [
                    &mut self.target,
                    &mut self.target_low,
                    &mut self.target_high,
                ] {
                    choice.take_if(|choice| choice.forever);
                }
            }
            self.preset = preset;
        }
    }

    fn set_by_hand(
        &mut self,
        mut targets: Targets,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        self.preset = None;
        self.timed.preset.clear();
        let before = self.setpoint(programme, now);
        targets.low = targets
            .low
            .or(targets.high.filter(|&high| high < before.low));
        targets.high = targets
            .high
            .or(targets.low.filter(|&low| low > before.high));
        let values = [targets.target, targets.low, targets.high];
        for ((choice, file, direction), value) in self
            .by_hand(before.mode, programme.room)
            .into_iter()
            .zip(values)
        {
            let until = programme.next_step_for(direction, now).filter(|_| !forever);
            *choice = value
                .map(|value| Choice {
                    value,
                    file,
                    until,
                    forever,
                })
                .or(*choice);
        }
    }

    /// Each target set by hand, with the file's value and the way that it is for.
    fn by_hand(
        &mut self,
        mode: Mode,
        room: &Room,
    ) -> [(&mut Option<Choice<Temperature>>, Temperature, Direction); 3] {
        [
            (&mut self.target, room.target, way_of_target(mode, room)),
            (&mut self.target_low, room.target_low, Direction::Heat),
            (&mut self.target_high, room.target_high, Direction::Cool),
        ]
    }
}
