//! One hold: something that overrides the schedule, who set it, and until when.

use hearth_config::{Delta, Direction, Id, Mode, Room};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{
    Setpoint, Targets,
    end::{DAY, End, moved},
    setpoint::direction_of_target,
};

/// The preset that hides those beneath it. The house file allows no preset of this name.
pub(super) const NO_PRESET: &str = "none";
/// For so long after a start or a step forward, the clock may yet be put back.
const CLOCK_DOUBT: SignedDuration = SignedDuration::from_hours(1);
/// Time enough to heat a cold tank and run its legionella cycle before the return.
const TANK_STARTS_BEFORE: SignedDuration = SignedDuration::from_hours(12);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HoldKind {
    /// A target for a day or less.
    Boost,
    Holiday,
    Preset,
    Target,
    Shift,
    Mode,
    /// The fan or the heat source.
    Equipment,
}

/// What a hold sets. All else is left as it is beneath.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct HoldSettings {
    pub mode: Option<Mode>,
    pub preset: Option<Id>,
    /// A holiday has `low` for heating and `high` for cooling, in every mode. Beside its preset, they
    /// count only once the house file no longer has that.
    pub targets: Targets,
    pub fan: Option<bool>,
    pub backup: Option<bool>,
    pub shift: Option<Delta>,
}

/// The command that made a hold.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Origin {
    /// 0 until the house has numbered it.
    pub id: u64,
    pub by: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Hold {
    #[serde(flatten)]
    pub origin: Origin,
    pub kind: HoldKind,
    pub sets: HoldSettings,
    /// Only in a holiday that has yet to begin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<Timestamp>,
    pub end: Option<End>,
    /// The holiday that was in force when this hold was set.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub covers: Option<u64>,
    /// A rule's own. It lies beneath other holds, and as a shift it is suspended by a holiday.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub yields: bool,
    /// It never asks for more heating or cooling than what lies beneath it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_setback: bool,
    /// Only in a holiday: until then, neither its start nor its end is final.
    #[serde(skip)]
    pub doubts_clock_until: Option<Timestamp>,
}

impl Origin {
    pub fn unknown() -> Self {
        Self {
            id: 0,
            by: "unknown".into(),
        }
    }
}

impl HoldSettings {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub(super) fn moves_targets(&self) -> bool {
        self.preset.is_some() || !self.targets.is_empty()
    }

    pub(super) fn hides_presets(&self) -> bool {
        (self.preset.as_ref()).is_some_and(|it| it.as_str() == NO_PRESET)
    }

    /// Without what `newer` sets too. A target ends a preset only if it is `lasting`.
    pub(super) fn replaced_by(&self, newer: &Self, lasting: bool) -> Self {
        let ends_preset = newer.preset.is_some() || (lasting && newer.moves_targets());
        let targets = Some(self.targets).filter(|_| !newer.moves_targets());
        Self {
            mode: self.mode.filter(|_| newer.mode.is_none()),
            preset: self.preset.clone().filter(|_| !ends_preset),
            targets: targets.unwrap_or_default(),
            fan: self.fan.filter(|_| newer.fan.is_none()),
            backup: self.backup.filter(|_| newer.backup.is_none()),
            shift: self.shift,
        }
    }
}

impl Hold {
    pub fn new(origin: Origin, sets: HoldSettings, end: Option<End>) -> Self {
        Self {
            origin,
            kind: match (sets.shift, &sets.preset) {
                (Some(_), _) => HoldKind::Shift,
                (None, Some(_)) => HoldKind::Preset,
                (None, None) => HoldKind::Target,
            },
            sets,
            from: None,
            end,
            covers: None,
            yields: false,
            is_setback: false,
            doubts_clock_until: None,
        }
    }

    /// A hold for which its sender gave an end.
    pub fn timed(origin: Origin, sets: HoldSettings, end: End, now: Timestamp) -> Self {
        let mut hold = Self::new(origin, sets, Some(end));
        if hold.kind == HoldKind::Target && end.due().duration_since(now) <= DAY {
            hold.kind = HoldKind::Boost;
        }
        hold
    }

    pub fn is_holiday(&self) -> bool {
        self.kind == HoldKind::Holiday
    }

    /// Neither a holiday nor a shift, so a later command can replace what it sets.
    pub fn is_ordinary(&self) -> bool {
        !matches!(self.kind, HoldKind::Holiday | HoldKind::Shift)
    }

    /// Later commands may have left it only a mode or a fan.
    pub fn present_kind(&self) -> HoldKind {
        match self.sets.mode {
            _ if !self.is_ordinary() || self.sets.moves_targets() => self.kind,
            Some(_) => HoldKind::Mode,
            None => HoldKind::Equipment,
        }
    }

    pub fn until(&self) -> Option<Timestamp> {
        self.end.map(End::due)
    }

    /// When a tank starts again, if this is a tank's holiday.
    pub fn tank_starts_at(&self) -> Option<Timestamp> {
        let is_tanks = self.is_holiday() && self.sets.mode.is_some();
        Some(moved(
            self.until().filter(|_| is_tanks)?,
            -TANK_STARTS_BEFORE,
        ))
    }

    pub fn has_ended(&self, at: Timestamp) -> bool {
        self.until().is_some_and(|until| until <= at)
    }

    pub fn applies(&self, at: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= at) && !self.has_ended(at)
    }

    pub fn lay_targets_over(&self, setpoint: &mut Setpoint, room: &Room) {
        if !self.is_setback {
            return self.replace_targets(setpoint, room);
        }
        let mut saving = setpoint.clone();
        self.replace_targets(&mut saving, room);
        saving.target = match direction_of_target(setpoint.mode, room) {
            Direction::Heat => saving.target.min(setpoint.target),
            Direction::Cool => saving.target.max(setpoint.target),
        };
        (saving.low, saving.high) = (saving.low.min(setpoint.low), saving.high.max(setpoint.high));
        if Direction::BOTH.map(|it| saving.towards(it))
            != Direction::BOTH.map(|it| setpoint.towards(it))
        {
            *setpoint = saving;
        }
    }

    fn replace_targets(&self, setpoint: &mut Setpoint, room: &Room) {
        let (mut targets, beneath) = (self.sets.targets, setpoint.target);
        let preset = (self.sets.preset.as_ref()).filter(|it| room.presets.contains_key(*it));
        if let Some(name) = preset {
            setpoint.take_preset(name, room);
        }
        match direction_of_target(setpoint.mode, room) {
            _ if !self.is_holiday() => {}
            // A preset of one value may be meant for the rooms that heat.
            Direction::Cool if preset.is_some() => {
                setpoint.target = setpoint.target.max(beneath);
                return;
            }
            _ if preset.is_some() => return,
            Direction::Heat => targets.target = targets.low,
            Direction::Cool => targets.target = targets.high,
        }
        setpoint.overlay(targets);
    }

    /// Makes a start or an end final, so that a clock set back cannot undo it. False once it is over.
    pub fn advance(&mut self, now: Timestamp) -> bool {
        self.doubts_clock_until.take_if(|until| *until <= now);
        if self.doubts_clock_until.is_some() {
            return true;
        }
        self.from.take_if(|from| *from <= now);
        !self.has_ended(now)
    }

    /// The clock has been stepped, and reads `now`.
    pub fn follow_clock(&mut self, step: SignedDuration, now: Timestamp) {
        self.end.iter_mut().for_each(|end| end.follow_clock(step));
        self.doubts_clock_until = self.doubts_clock_until.map(|until| moved(until, step));
        if step.is_positive() {
            self.doubt_clock(now);
        }
    }

    pub fn resume_counting(&mut self, now: Timestamp) {
        self.end.iter_mut().for_each(|end| end.resume_counting(now));
        self.doubt_clock(now);
    }

    fn doubt_clock(&mut self, now: Timestamp) {
        let has_passed = self.has_ended(now) || self.from.is_some_and(|from| from <= now);
        if self.is_holiday() && has_passed {
            self.doubts_clock_until = Some(moved(now, CLOCK_DOUBT));
        }
    }

    /// Drops what the room can no longer do, and fits the targets to its bounds.
    pub fn reconcile(&mut self, room: &Room) {
        let keeps_preset = self.sets.hides_presets();
        let sets = &mut self.sets;
        sets.mode.take_if(|mode| !room.allows(*mode));
        (sets.preset).take_if(|name| !keeps_preset && !room.presets.contains_key(name));
        sets.fan.take_if(|_| room.equipment.fan.is_none());
        sets.backup.take_if(|_| !room.equipment.has_backup());
        sets.targets = sets.targets.within(room);
    }
}
