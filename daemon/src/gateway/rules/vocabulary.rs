//! The names of the percepts, and what their arguments can be.

use agentspeak::{Mention, Role};
use hearth_config::Agent;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Argument {
    /// Or a tank.
    Room,
    Tank,
    Number,
    Hour,
    Minute,
    Day,
    Mode,
    Action,
    Preset,
    Alarm,
    Open,
    Hold,
    Problem,
    Subject,
}

use Argument::*;

pub(super) type Percept = (&'static str, &'static [Argument]);

const ALWAYS: [Percept; 13] = [
    ("temperature", &[Room, Number]),
    ("humidity", &[Room, Number]),
    ("target", &[Room, Number]),
    ("target_low", &[Room, Number]),
    ("target_high", &[Room, Number]),
    ("mode", &[Room, Mode]),
    ("action", &[Room, Action]),
    ("preset", &[Room, Preset]),
    ("window", &[Room, Open]),
    ("alarm", &[Room, Alarm]),
    ("outdoor", &[Number]),
    ("time", &[Hour, Minute]),
    ("day", &[Day]),
];

/// Rules that were written for the first release may have beliefs of their own by these names.
const UNLESS_OWN: [Percept; 9] = [
    ("is_room", &[Room]),
    ("is_tank", &[Tank]),
    ("bottom_temperature", &[Tank, Number]),
    ("has_hold", &[Room, Hold]),
    ("price", &[Number]),
    ("meter_power", &[Number]),
    ("meter_mean", &[Number]),
    ("meter_limit", &[Number]),
    ("problem", &[Problem, Subject]),
];

/// The events that the language raises by itself, with their numbers of arguments.
pub(super) const SIGNALS: [(&str, usize); 3] = [
    ("jag_sleeping", 0),
    ("jag_awaking", 0),
    ("jag_shutting_down", 1),
];

pub(super) fn percepts() -> impl Iterator<Item = Percept> + Clone {
    ALWAYS.into_iter().chain(UNLESS_OWN)
}

/// The percepts that a rule does not get, since it has a topic or a belief that looks the same.
pub(super) fn hidden<'a>(
    rule: &Agent,
    mentions: impl Iterator<Item = &'a Mention> + Clone,
) -> Vec<&'static str> {
    let is_own = |(name, arguments): &Percept| {
        let mut own = (mentions.clone()).filter(|it| matches!(it.role, Role::Fact | Role::Derived));
        (arguments.len() == 1 && rule.topics.contains_key(*name))
            || own.any(|it| {
                it.term.name() == Some(name) && it.term.arguments().len() == arguments.len()
            })
    };
    UNLESS_OWN
        .into_iter()
        .filter(is_own)
        .map(|it| it.0)
        .collect()
}
