//! What a user can ask of a room, and why it may be refused.

use std::time::Duration;

use hearth_config::{Control, Id, Mode, Room, Temperature, Units, nearest};
use jiff::{Timestamp, civil, tz::TimeZone};
use serde::{Deserialize, Serialize};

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
    /// Every preset and timed command ends, and so does a target set against a schedule.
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
    /// When the command ends; `None` if it never does.
    pub(super) fn end(self, now: Timestamp, zone: &TimeZone) -> Result<Option<Timestamp>, Refusal> {
        let end = match self {
            Self::Forever => return Ok(None),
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
        };
        let local = zone.to_datetime(now).strftime("%Y-%m-%d %H:%M");
        let refusal = || {
            Refusal(format!(
                "the command's end is not in the future; it is now {local}"
            ))
        };
        end.filter(|&end| end > now).map(Some).ok_or_else(refusal)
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
            Lasts::For(span) => format!(
                "for {:#}",
                jiff::SignedDuration::try_from(span).unwrap_or_default()
            ),
            Lasts::UntilTimeOfDay(time) => format!("until {}", time.strftime("%H:%M")),
            Lasts::UntilLocal(local) => format!("until {local}"),
            Lasts::Until(end) => format!("until {end}"),
            Lasts::Forever => "until further notice".into(),
        }));
        parts.join(", ")
    }

    /// The room's own name for the preset asked for: `Some(None)` is `none`.
    pub(super) fn preset_in(&self, room: &Room) -> Result<Option<Option<Id>>, Refusal> {
        let Some(asked) = &self.preset else {
            return Ok(None);
        };
        let name = asked.to_lowercase();
        let is_asked = |known: &&Id| known.as_str().to_lowercase() == name;
        match room.presets.keys().find(is_asked) {
            _ if name == "none" => Ok(Some(None)),
            Some(_) if !self.targets.is_empty() => Err(Refusal(
                "a preset and a target overrule each other; send one".into(),
            )),
            Some(known) => Ok(Some(Some(known.clone()))),
            None => Err(Refusal::unknown(
                "preset",
                asked,
                room.presets.keys().map(Id::as_str).chain(["none"]),
            )),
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
                "this room has no equipment for mode {mode}; its modes are {}",
                modes.join(", ")
            ));
        }
        if self.fan == Some(true) && room.equipment.fan.is_none() {
            return refuse("fan_mode on needs a `fan`, and this room has none".into());
        }
        if self.backup == Some(true) && !room.equipment.has_backup() {
            return refuse(
                "heat_source backup needs a `backup` stage, and this room has none".into(),
            );
        }
        if self.forget && room.control != Control::Adaptive {
            return refuse("this room learns nothing: its `control` is not \"adaptive\"".into());
        }
        let allowed = room.min_target..=room.max_target;
        let mut targets = self.targets.named();
        if let Some((key, value)) = targets.find(|(_, value)| !allowed.contains(value)) {
            let [value, min, max] =
                [value, room.min_target, room.max_target].map(|t| units.show(t));
            return refuse(format!(
                "{key} {value} is outside this room's {min} to {max}"
            ));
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
