//! What a user has set, kept apart from the house file so that either can change.
//!
//! A setpoint is built from the bottom up: the house file, the schedule's step, the targets set by
//! hand, then each [hold](holds::Holds::layers). A hold changes nothing beneath it, so to end one is
//! only to take it off the list.

mod command;
mod end;
mod hold;
mod holds;
mod instruction;
mod manual;
mod obey;
mod outlook;
mod setpoint;
mod stored;

use std::ops::Add;

use hearth_config::{Delta, Mode};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

pub use self::{
    command::{Command, Lasts, Refusal, Targets},
    hold::{HoldKind, HoldSettings},
    instruction::{HoldCommand, Holiday, Instruction},
    outlook::{HoldView, Outlook},
    setpoint::Setpoint,
};
pub(crate) use self::{
    command::{check_bounds, find_preset},
    setpoint::{Programme, above_frost},
};
use self::{
    hold::{Hold, Origin},
    holds::Holds,
    manual::ManualTargets,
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
#[serde(from = "stored::Stored")]
pub(crate) struct UserSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    mode: Option<UserValue<Mode>>,
    #[serde(flatten)]
    manual: ManualTargets,
    fan: bool,
    backup: bool,
    #[serde(skip_serializing_if = "Holds::is_empty")]
    holds: Holds,
}

impl UserSettings {
    /// The setpoint at `at`, now or later, assuming that no further command comes.
    pub fn setpoint(&self, programme: Programme<'_>, at: Timestamp) -> Setpoint {
        let mut setpoint = self.unshifted(programme, at, None);
        let holds = self.holds.layers(at).into_iter();
        if let Some(shift) = holds.filter_map(|it| it.sets.shift).reduce(Delta::add) {
            setpoint.shift(shift, programme.room);
        }
        setpoint
    }

    /// The setpoint without what would end, or be taken back, if Hearth ran on. A holiday stays.
    pub fn lasting(mut self, programme: Programme<'_>, at: Timestamp) -> Setpoint {
        (self.holds.0).retain(|it| it.is_holiday() || (it.until().is_none() && !it.yields));
        self.unshifted(programme, at, None)
    }

    /// In `mode`, or else in the mode that is in force.
    pub fn unshifted(
        &self,
        programme: Programme<'_>,
        at: Timestamp,
        mode: Option<Mode>,
    ) -> Setpoint {
        let mut layers = self.holds.layers(at);
        layers.retain(|it| it.tank_starts_at().is_none_or(|start| at < start));
        let top_down = || layers.iter().rev().map(|it| &it.sets);
        let mode = mode.or_else(|| top_down().find_map(|it| it.mode));
        let lasting = self.mode.map_or(programme.room.mode, |mode| mode.value);
        let mut setpoint = programme.setpoint(mode.unwrap_or(lasting), at);
        setpoint.overlay(self.manual.at(at));
        let hidden = layers.iter().rposition(|it| it.sets.hides_presets());
        for hold in &layers[hidden.unwrap_or_default()..] {
            hold.lay_targets_over(&mut setpoint, programme.room);
        }
        setpoint.fan = top_down().find_map(|it| it.fan).unwrap_or(self.fan);
        setpoint.backup = top_down().find_map(|it| it.backup).unwrap_or(self.backup);
        // A boost beneath a holiday ends unseen, and its end would read as the holiday's.
        let holiday = layers.iter().rposition(|it| it.is_holiday());
        let shown = &layers[holiday.unwrap_or_default()..];
        setpoint.until = shown.iter().filter_map(|it| it.until()).min();
        setpoint
    }

    /// The next moment at which the setpoint may change by itself.
    pub fn next_change(&self, programme: Programme<'_>, after: Timestamp) -> Option<Timestamp> {
        let step = programme.next_step(after);
        self.next_change_of_holds(after)
            .into_iter()
            .chain(step)
            .min()
    }

    fn next_change_of_holds(&self, after: Timestamp) -> Option<Timestamp> {
        let manual = self.manual.next_end(after);
        self.holds
            .next_change(after)
            .into_iter()
            .chain(manual)
            .min()
    }

    /// Drops what has ended, so that a clock set back cannot revive it. True if anything changed.
    pub fn expire(&mut self, now: Timestamp) -> bool {
        let before = self.clone();
        self.holds.0.retain_mut(|it| it.advance(now));
        (self.manual).remove(|it| it.until.is_some_and(|until| until <= now));
        *self != before
    }

    pub fn is_timed(&self, now: Timestamp) -> bool {
        self.holds.0.iter().any(|it| it.until() > Some(now))
    }

    /// Every hold on the list, whether or not it applies at `now`.
    pub fn all_holds(&self, now: Timestamp) -> impl Iterator<Item = HoldView> {
        self.holds.0.iter().map(move |it| HoldView::of(it, now))
    }

    pub fn end_hold(&mut self, id: u64) {
        self.holds.end(|it| it.origin.id == id);
    }

    /// When a tank started again for the end of the holiday that is in force, if it has.
    pub fn returning_since(&self, now: Timestamp) -> Option<Timestamp> {
        (self.holds.holiday_at(now)?.tank_starts_at()).filter(|it| *it <= now)
    }

    pub fn has_holiday(&self, id: u64) -> bool {
        (self.holds.0.iter()).any(|it| it.is_holiday() && it.origin.id == id)
    }

    pub fn has_hold(&self, id: u64) -> bool {
        let origins = self.holds.0.iter().map(|it| &it.origin);
        origins.chain(&self.manual.origin).any(|it| it.id == id)
    }

    /// Numbers the holds that came from an earlier release, or from a schedule new to the room.
    pub fn number_holds(&mut self, last_id: &mut u64) {
        for origin in self.origins().filter(|it| it.id == 0) {
            *last_id += 1;
            origin.id = *last_id;
        }
    }

    /// Whether the two differ only in their holds' ids, as they do when a command is repeated.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|settings| {
            let mut settings = settings.clone();
            settings.origins().for_each(|it| it.id = 0);
            settings
        });
        own == other
    }

    fn origins(&mut self) -> impl Iterator<Item = &mut Origin> {
        let origins = self.holds.0.iter_mut().map(|it| &mut it.origin);
        origins.chain(&mut self.manual.origin)
    }

    /// A copy for the disk, which records the time that each hold has left.
    pub fn to_save(&self, now: Timestamp) -> Self {
        let mut settings = self.clone();
        for hold in &mut settings.holds.0 {
            (hold.end, hold.doubts_clock_until) = (hold.end.map(|it| it.to_save(now)), None);
        }
        settings
    }

    /// At startup, when the clock may be wrong.
    pub fn resume_counting(&mut self, now: Timestamp) {
        self.each_hold(|it| it.resume_counting(now));
    }

    pub fn follow_clock(&mut self, step: SignedDuration, now: Timestamp) {
        self.each_hold(|it| it.follow_clock(step, now));
    }

    fn each_hold(&mut self, change: impl FnMut(&mut Hold)) {
        self.holds.0.iter_mut().for_each(change);
    }

    /// Recomputes which schedule step ends each target set by hand.
    pub fn follow_schedule(&mut self, programme: Programme<'_>, now: Timestamp) {
        let mode = self.setpoint(programme, now).mode;
        self.manual.follow_schedule(mode, programme, now);
    }

    /// Drops the values that a house file edit overrules, and fits the rest to the new bounds.
    pub fn reconcile(&mut self, programme: Programme<'_>, now: Timestamp) {
        let room = programme.room;
        (self.mode).take_if(|mode| mode.file != room.mode || !room.allows(mode.value));
        self.fan &= room.equipment.fan.is_some();
        self.backup &= room.equipment.has_backup();
        self.holds.reconcile(room);
        let mode = self.setpoint(programme, now).mode;
        self.manual.reconcile(mode, programme, now);
    }
}

#[cfg(test)]
mod tests;
