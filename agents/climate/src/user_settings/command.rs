//! What a user can ask of a room, and why it may be refused.

use std::time::Duration;

use hearth_config::{Control, Id, Mode, Room, Temperature, Units, nearest};
use jiff::{SignedDuration, Timestamp, civil, tz::TimeZone};
use serde::{Deserialize, Serialize};

use super::hold::NO_PRESET;
use crate::schedule::moment;

/// A change that a user asks of one room. It is applied entirely or not at all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Command {
    pub mode: Option<Mode>,
    pub targets: Targets,
    /// A preset's name in any case, or `none`.
    pub preset: Option<String>,
    /// Whether the fan runs all the time.
    pub fan: Option<bool>,
    /// Whether only the backup stages heat.
    pub backup: Option<bool>,
    /// An adaptive room is to forget what it has learned.
    pub forget: bool,
    /// Every hold ends, but for a holiday.
    pub resume: bool,
    pub lasts: Option<Lasts>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Targets {
    pub target: Option<Temperature>,
    pub low: Option<Temperature>,
    pub high: Option<Temperature>,
}

/// How long a command stays in force, whatever steps the schedule takes meanwhile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lasts {
    For(Duration),
    /// The next time that local clocks read this.
    UntilTimeOfDay(civil::Time),
    UntilLocal(civil::DateTime),
    Until(Timestamp),
    Forever,
}

/// Why a command was refused, worded for its sender.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(pub String);

impl Refusal {
    /// Refuses an unknown name, and suggests the nearest of `known`, or else lists the first few.
    pub fn unknown<'a>(
        kind: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str> + Clone,
    ) -> Self {
        let help = match nearest(word, known.clone()) {
            Some(meant) => format!("did you mean {meant}?"),
            None => format!(
                "try one of: {}",
                Vec::from_iter(known.into_iter().take(12)).join(", ")
            ),
        };
        Self(format!("there is no {kind} {}; {help}", Self::quote(word)))
    }

    /// Quotes untrusted text, truncated and with invisible characters escaped.
    pub fn quote(text: &str) -> String {
        let start: String = text.chars().take(40).collect();
        let cut = if start.len() < text.len() { "…" } else { "" };
        format!("{start:?}{cut}")
    }
}

impl Targets {
    fn named(self) -> impl Iterator<Item = (&'static str, Temperature)> {
        [
            ("target", self.target),
            ("target_low", self.low),
            ("target_high", self.high),
        ]
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// These targets, and those of `older` that they leave. A new bound pushes an older one along.
    pub(super) fn over(self, older: Self) -> Self {
        let low = older.low.map(|it| it.min(self.high.unwrap_or(it)));
        let high = older.high.map(|it| it.max(self.low.unwrap_or(it)));
        Self {
            target: self.target.or(older.target),
            low: self.low.or(low),
            high: self.high.or(high),
        }
    }

    pub(super) fn within(self, room: &Room) -> Self {
        let [target, low, high] = [self.target, self.low, self.high]
            .map(|it| Some(it?.max(room.min_target).min(room.max_target)));
        Self { target, low, high }
    }

    /// In `heat_cool`, a single target is both bounds.
    pub(super) fn in_mode(self, mode: Mode) -> Self {
        let Some(target) = self.target.filter(|_| mode == Mode::HeatCool) else {
            return self;
        };
        let low = self
            .low
            .unwrap_or(self.high.map_or(target, |high| high.min(target)));
        Self {
            target: None,
            low: Some(low),
            high: self.high.or(Some(low.max(target))),
        }
    }
}

impl Lasts {
    /// The moment that this names at `now`, if it names one.
    pub(super) fn moment(self, now: Timestamp, zone: &TimeZone) -> Option<Timestamp> {
        match self {
            Self::Forever => None,
            Self::For(span) => now.checked_add(span).ok(),
            Self::Until(end) => Some(end),
            Self::UntilLocal(local) => moment(local, zone),
            Self::UntilTimeOfDay(time) => {
                let days = zone
                    .to_datetime(now)
                    .date()
                    .series(jiff::Span::new().days(1));
                days.take(3)
                    .filter_map(|day| moment(day.to_datetime(time), zone))
                    .find(|&end| end > now)
            }
        }
    }

    /// When the command ends; `None` if it never does.
    pub(super) fn end(self, now: Timestamp, zone: &TimeZone) -> Result<Option<Timestamp>, Refusal> {
        if self == Self::Forever {
            return Ok(None);
        }
        let end = self.moment(now, zone);
        let local = zone.to_datetime(now).strftime("%Y-%m-%d %H:%M");
        let refusal = || {
            Refusal(format!(
                "the command's end is not in the future; it is now {local}"
            ))
        };
        end.filter(|&end| end > now).map(Some).ok_or_else(refusal)
    }

    /// What follows the word "for" or "until".
    pub(super) fn describe(self) -> String {
        match self {
            Self::For(span) => format!("{:#}", SignedDuration::try_from(span).unwrap_or_default()),
            Self::UntilTimeOfDay(time) => time.strftime("%H:%M").to_string(),
            Self::UntilLocal(local) => local.to_string(),
            Self::Until(end) => end.to_string(),
            Self::Forever => "further notice".into(),
        }
    }
}

impl Command {
    /// Such as `mode heat, target 21 °C`.
    pub fn describe(&self, units: Units) -> String {
        let mut parts = Vec::from_iter(self.mode.map(|mode| format!("mode {mode}")));
        let targets = self.targets.named();
        parts.extend(targets.map(|(key, value)| format!("{key} {}", units.show(value))));
        parts.extend(self.preset.as_ref().map(|name| format!("preset {name}")));
        let flag = |key, word, on| format!("{key} {}", if on { word } else { "auto" });
        parts.extend(self.fan.map(|on| flag("fan_mode", "on", on)));
        parts.extend(self.backup.map(|on| flag("heat_source", "backup", on)));
        parts.extend(self.forget.then(|| "learning reset".into()));
        parts.extend(self.resume.then(|| "schedule resume".into()));
        parts.extend(self.lasts.map(|lasts| match lasts {
            Lasts::For(_) => format!("for {}", lasts.describe()),
            _ => format!("until {}", lasts.describe()),
        }));
        parts.join(", ")
    }

    /// The room's own name for the preset asked for, or `none`.
    pub(super) fn preset_in(&self, room: &Room) -> Result<Option<Id>, Refusal> {
        match &self.preset {
            None => Ok(None),
            Some(asked) if asked.eq_ignore_ascii_case(NO_PRESET) => Ok(NO_PRESET.parse().ok()),
            Some(asked) => match find_preset(asked, room)? {
                _ if !self.targets.is_empty() => Err(Refusal(
                    "a preset and a target overrule each other; send one".into(),
                )),
                known => Ok(Some(known)),
            },
        }
    }

    pub(super) fn check(&self, room: &Room, units: Units) -> Result<(), Refusal> {
        let refuse = |why: String| Err(Refusal(why));
        if let Some(mode) = self.mode.filter(|&mode| !room.allows(mode)) {
            let modes: Vec<_> = Mode::ALL
                .into_iter()
                .filter(|&m| room.allows(m))
                .map(Mode::name)
                .collect();
            return refuse(format!(
                "{} has no equipment for mode {mode}; its modes are {}",
                room.name,
                modes.join(", ")
            ));
        }
        if self.fan == Some(true) && room.equipment.fan.is_none() {
            return refuse(format!(
                "fan_mode on needs a `fan`, and {} has none",
                room.name
            ));
        }
        if self.backup == Some(true) && !room.equipment.has_backup() {
            return refuse(format!(
                "heat_source backup needs a `backup` stage, and {} has none",
                room.name
            ));
        }
        if self.forget && room.control != Control::Adaptive {
            return refuse(format!(
                "{} learns nothing: its `control` is not \"adaptive\"",
                room.name
            ));
        }
        for (key, value) in self.targets.named() {
            check_bounds(key, value, room, units)?;
        }
        match (self.targets.low, self.targets.high) {
            (None, None) => Ok(()),
            _ if !room.allows(Mode::HeatCool) => refuse(
                "target_low and target_high are for rooms that both heat and cool; set target"
                    .into(),
            ),
            (Some(low), Some(high)) if low > high => refuse(format!(
                "target_low {} is above target_high {}",
                units.show(low),
                units.show(high)
            )),
            _ => Ok(()),
        }
    }
}

/// The room's own name for a preset that is given in any case.
pub(crate) fn find_preset(asked: &str, room: &Room) -> Result<Id, Refusal> {
    let is_asked = |known: &&Id| known.as_str().to_lowercase() == asked.to_lowercase();
    let none = Some(NO_PRESET).filter(|it| !asked.eq_ignore_ascii_case(it));
    let names = room.presets.keys().map(Id::as_str).chain(none);
    let known = room.presets.keys().find(is_asked).cloned();
    known.ok_or_else(|| Refusal::unknown("preset", asked, names))
}

pub(crate) fn check_bounds(
    what: &str,
    value: Temperature,
    room: &Room,
    units: Units,
) -> Result<(), Refusal> {
    if (room.min_target..=room.max_target).contains(&value) {
        return Ok(());
    }
    let [value, min, max] = [value, room.min_target, room.max_target].map(|it| units.show(it));
    Err(Refusal(format!(
        "{what} {value} is outside the range of {}, {min} to {max}",
        room.name
    )))
}
