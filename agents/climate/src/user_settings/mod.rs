//! What a user has set, kept apart from the house file so that either can change.
//!
//! Each layer overrides those before it: the house file, the schedule's step, a manual target, a
//! manual preset, a timed preset, a timed target.

mod command;
mod setpoint;
mod timed;

use hearth_config::{Direction, Id, Mode, Room, Temperature};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub(crate) use self::setpoint::{Programme, above_frost};
pub use self::{
    command::{Command, Lasts, Refusal, Targets},
    setpoint::Setpoint,
};
use self::{
    setpoint::direction_of_target,
    timed::{End, Overrides},
};

/// A value that a user set, with the house file's value at the time. Editing that key ends it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
struct UserValue<T> {
    value: T,
    file: T,
    /// The time of the schedule step that ends this value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    until: Option<Timestamp>,
    /// No schedule step ends this value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    forever: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct UserSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<UserValue<Mode>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Option<UserValue<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_low: Option<UserValue<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_high: Option<UserValue<Temperature>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<Id>,
    fan: bool,
    backup: bool,
    #[serde(skip_serializing_if = "Overrides::is_empty")]
    timed: Overrides,
}

impl UserSettings {
    /// The setpoint at `at`, now or later, assuming that no further command comes.
    pub fn setpoint(&self, programme: Programme<'_>, at: Timestamp) -> Setpoint {
        let room = programme.room;
        let untimed_mode = self.mode.map_or(room.mode, |mode| mode.value);
        let mode = self.timed.mode.in_force(at).unwrap_or(untimed_mode);
        let mut setpoint = programme.setpoint(mode, at);
        let in_force = |it: &UserValue<Temperature>| it.until.is_none_or(|until| at < until);
        let [target, low, high] = self.targets().map(|it| Some(it.filter(in_force)?.value));
        setpoint.overlay(Targets { target, low, high });
        let timed_preset = self.timed.preset.in_force(at);
        if let Some(preset) = timed_preset.unwrap_or_else(|| self.preset.clone()) {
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
        let manual = self.targets().map(|setting| setting?.until);
        let others = [programme.next_step(after), self.timed.next_end(after)];
        let changes = manual.into_iter().chain(others).flatten();
        changes.filter(|&at| at > after).min()
    }

    /// Drops expired values, so that a clock set back cannot revive them. True if any were dropped.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        let before = self.clone();
        self.timed.expire(now);
        for setting in self.targets_mut() {
            setting.take_if(|setting| setting.until.is_some_and(|until| until <= now));
        }
        *self != before
    }

    pub fn is_timed(&self, now: Timestamp) -> bool {
        self.timed.next_end(now).is_some()
    }

    /// A copy for the disk, which records the time that each timed command has left.
    pub fn to_save(&self, now: Timestamp) -> Self {
        let mut settings = self.clone();
        settings.timed.note_time_left(now);
        settings
    }

    /// At startup, caps each timed command at its saved time left, as the clock may be wrong.
    pub fn resume_counting(&mut self, now: Timestamp) {
        self.timed.resume_counting(now);
    }

    pub fn follow_clock(&mut self, step: SignedDuration) {
        self.timed.follow_clock(step);
    }

    /// Recomputes which schedule step ends each manual target.
    pub fn follow_schedule(&mut self, programme: Programme<'_>, now: Timestamp) {
        let mode = self.setpoint(programme, now).mode;
        for (setting, _, direction) in self.manual_targets(mode, programme.room) {
            if let Some(setting) = setting.as_mut().filter(|it| it.until > Some(now)) {
                setting.until = programme.next_step_for(direction, now);
            }
        }
    }

    /// Drops the values that a house file edit overrules, and clamps the rest to the new bounds.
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
        for (setting, file, direction) in self.manual_targets(mode, room) {
            setting.take_if(|setting| setting.file != file);
            let Some(setting) = setting.as_mut() else {
                continue;
            };
            fit(&mut setting.value);
            // At boot the clock may be behind, so a saved end time is kept.
            let step = programme
                .next_step_for(direction, now)
                .filter(|_| !setting.forever);
            setting.until = step.map(|step| setting.until.unwrap_or(step));
        }
        // A manual bound must not cross the file's other bound, so it is clamped.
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
            .map_or(Ok(None), |it| it.end(now, programme.zone))?;
        let end = end.map(|at| End::new(at, matches!(command.lasts, Some(Lasts::For(_)))));

        if command.resume {
            self.resume(room);
        }
        if let Some(value) = self.timed.mode.apply(command.mode, end, now) {
            self.mode = Some(UserValue {
                value,
                file: room.mode,
                until: None,
                forever: false,
            });
        }
        let fan = self.timed.fan.apply(command.fan, end, now);
        self.fan = fan.unwrap_or(self.fan);
        let backup = self.timed.backup.apply(command.backup, end, now);
        self.backup = backup.unwrap_or(self.backup);
        if let Some(preset) = preset {
            self.choose_preset(preset, end, room, now);
        }
        let targets = Some(command.targets.in_mode(self.setpoint(programme, now).mode));
        let targets = targets.filter(|it| !it.is_empty());
        if let Some(targets) = self.timed.targets.apply(targets, end, now) {
            self.set_manually(targets, command.lasts.is_some(), programme, now);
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
        if let Some(preset) = self.timed.preset.apply(Some(preset), end, now) {
            // With no override to clear, preset `none` ends a target that was set for ever.
            if preset.is_none() && !had_override && room.schedule.is_some() {
                for setting in self.targets_mut() {
                    setting.take_if(|setting| setting.forever);
                }
            }
            self.preset = preset;
        }
    }

    fn set_manually(
        &mut self,
        targets: Targets,
        forever: bool,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        self.preset = None;
        self.timed.preset.clear();
        let before = self.setpoint(programme, now);
        let low = targets.low.or(targets.high.filter(|&it| it < before.low));
        let high = targets.high.or(low.filter(|&it| it > before.high));
        let manual = self.manual_targets(before.mode, programme.room).into_iter();
        for ((setting, file, direction), value) in manual.zip([targets.target, low, high]) {
            let until = programme.next_step_for(direction, now).filter(|_| !forever);
            *setting = value
                .map(|value| UserValue {
                    value,
                    file,
                    until,
                    forever,
                })
                .or(*setting);
        }
    }

    fn targets(&self) -> [Option<UserValue<Temperature>>; 3] {
        [self.target, self.target_low, self.target_high]
    }

    fn targets_mut(&mut self) -> [&mut Option<UserValue<Temperature>>; 3] {
        let (low, high) = (&mut self.target_low, &mut self.target_high);
        [&mut self.target, low, high]
    }

    /// Each manual target, with the house file's value and the direction that it applies to.
    fn manual_targets(
        &mut self,
        mode: Mode,
        room: &Room,
    ) -> [(&mut Option<UserValue<Temperature>>, Temperature, Direction); 3] {
        [
            (
                &mut self.target,
                room.target,
                direction_of_target(mode, room),
            ),
            (&mut self.target_low, room.target_low, Direction::Heat),
            (&mut self.target_high, room.target_high, Direction::Cool),
        ]
    }
}
