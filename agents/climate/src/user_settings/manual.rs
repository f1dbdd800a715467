//! Targets set by hand, with no end. Against a schedule they are the lowest hold, and each lasts
//! until a step for its direction. With no schedule they are the room's usual targets.

use hearth_config::{Direction, Mode, Room, Temperature};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Programme, Setpoint, Targets, UserValue, hold::Origin, setpoint::direction_of_target};

type Manual = Option<UserValue<Temperature>>;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ManualTargets {
    #[serde(skip_serializing_if = "Option::is_none")]
    target: Manual,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_low: Manual,
    #[serde(skip_serializing_if = "Option::is_none")]
    target_high: Manual,
    /// `Some` while they are a hold.
    #[serde(rename = "target_hold", skip_serializing_if = "Option::is_none")]
    pub origin: Option<Origin>,
}

impl ManualTargets {
    pub fn at(&self, at: Timestamp) -> Targets {
        let in_force = |it: &UserValue<Temperature>| it.until.is_none_or(|until| at < until);
        let [target, low, high] = self.values().map(|it| Some(it.filter(in_force)?.value));
        Targets { target, low, high }
    }

    pub fn next_end(&self, after: Timestamp) -> Option<Timestamp> {
        let ends = self.values().into_iter().filter_map(|it| it?.until);
        ends.filter(|&at| at > after).min()
    }

    pub fn has_forever(&self) -> bool {
        self.values().iter().flatten().any(|it| it.forever)
    }

    /// `before` is what is in force. A bound that is set past the other moves that one too.
    pub fn set(
        &mut self,
        targets: Targets,
        forever: bool,
        before: &Setpoint,
        programme: Programme<'_>,
        now: Timestamp,
    ) {
        let low = targets.low.or(targets.high.filter(|&it| it < before.low));
        let high = targets.high.or(low.filter(|&it| it > before.high));
        let manual = self.each(before.mode, programme.room).into_iter();
        for ((setting, file, direction), value) in manual.zip([targets.target, low, high]) {
            let until = programme.next_step_for(direction, now).filter(|_| !forever);
            let new = value.map(|value| UserValue {
                value,
                file,
                until,
                forever,
            });
            *setting = new.or(*setting);
        }
    }

    pub fn remove(&mut self, is_over: impl Fn(&UserValue<Temperature>) -> bool) {
        for setting in [
            &mut self.target,
            &mut self.target_low,
            &mut self.target_high,
        ] {
            setting.take_if(|it| is_over(it));
        }
        if self.values() == [None; 3] {
            self.origin = None;
        }
    }

    /// Recomputes which schedule step ends each target.
    pub fn follow_schedule(&mut self, mode: Mode, programme: Programme<'_>, now: Timestamp) {
        for (setting, _, direction) in self.each(mode, programme.room) {
            if let Some(setting) = setting.as_mut().filter(|it| it.until > Some(now)) {
                setting.until = programme.next_step_for(direction, now);
            }
        }
    }

    /// Drops the targets that a house file edit overrules, and fits the rest to the new bounds.
    pub fn reconcile(&mut self, mode: Mode, programme: Programme<'_>, now: Timestamp) {
        let room = programme.room;
        for (setting, file, direction) in self.each(mode, room) {
            setting.take_if(|setting| setting.file != file);
            if let Some(setting) = setting {
                setting.value = setting.value.max(room.min_target).min(room.max_target);
                // At boot the clock may be behind, so a saved end time is kept.
                let step = (programme.next_step_for(direction, now)).filter(|_| !setting.forever);
                setting.until = step.map(|step| setting.until.unwrap_or(step));
            }
        }
        // A manual bound must not cross the file's other bound, so it is clamped.
        match (&mut self.target_low, &mut self.target_high) {
            _ if room.schedule.is_some() => {}
            (Some(low), None) => low.value = low.value.min(room.target_high),
            (None, Some(high)) => high.value = high.value.max(room.target_low),
            _ => {}
        }
        let is_hold = room.schedule.is_some() && self.values() != [None; 3];
        self.origin = is_hold.then(|| self.origin.take().unwrap_or_else(Origin::unknown));
    }

    fn values(&self) -> [Manual; 3] {
        [self.target, self.target_low, self.target_high]
    }

    /// Each target, with the house file's value and the direction that it applies to.
    fn each(&mut self, mode: Mode, room: &Room) -> [(&mut Manual, Temperature, Direction); 3] {
        let direction = direction_of_target(mode, room);
        [
            (&mut self.target, room.target, direction),
            (&mut self.target_low, room.target_low, Direction::Heat),
            (&mut self.target_high, room.target_high, Direction::Cool),
        ]
    }
}
