//! From a rule's action, or a goal sent to a room, to that room's command.

use agentspeak::Term;
use hearth_climate::{HoldCommand, Instruction, Refusal};
use hearth_config::{House, Id};
use serde_json::{Map, Value};

use super::actions::{UNBOUND, text};
use crate::gateway::{
    answers::{find, to_json},
    requests::Request,
    text::trim,
};

pub(super) const HOLD: &str = "hold";
pub(super) const SHIFT: &str = "shift";
pub(super) const RELEASE: &str = "release";
/// As `hold`, but it never asks for more heating or cooling.
pub(super) const SETBACK: &str = "setback";

/// The actions that command the room in their first argument.
pub(super) const ACTIONS: [(&str, usize); 10] = [
    ("set_target", 2),
    ("set_mode", 2),
    ("set_preset", 2),
    (SHIFT, 2),
    (SHIFT, 3),
    (HOLD, 2),
    (HOLD, 3),
    (SETBACK, 2),
    (SETBACK, 3),
    (RELEASE, 1),
];
pub(super) const SETTINGS: [&str; 7] = [
    "target",
    "preset",
    "mode",
    "target_low",
    "target_high",
    "fan_mode",
    "heat_source",
];

#[derive(Debug)]
pub(super) struct Order {
    room: String,
    body: Body,
    is_setback: bool,
}

#[derive(Debug)]
enum Body {
    /// As on the topic `set/KEY`.
    Set {
        key: String,
        value: String,
    },
    /// These two have the keys of a JSON command. A hold with none ends.
    Shift(Map<String, Value>),
    Hold(Map<String, Value>),
}

impl Order {
    pub fn set(room: String, key: &str, value: &Term) -> Self {
        let (key, value) = (key.into(), text(value));
        let body = Body::Set { key, value };
        Self {
            room,
            body,
            is_setback: false,
        }
    }

    /// What one of [`ACTIONS`] asks for.
    pub fn of(action: &str, arguments: &[Term]) -> Result<Vec<Self>, Refusal> {
        let (room, value, time) = (text(&arguments[0]), arguments.get(1), arguments.get(2));
        if let Some((key, value)) = action.strip_prefix("set_").zip(value) {
            return Ok(vec![Self::set(room, key, value)]);
        }
        if !arguments.iter().all(Term::is_ground) {
            return Err(Refusal(UNBOUND.into()));
        }
        let shift = |degrees: String| Map::from_iter([(SHIFT.into(), degrees.into())]);
        let timed = |mut keys: Map<_, _>| {
            keys.extend(time.map(end));
            keys
        };
        let bodies = match value {
            Some(value) if action == SHIFT => vec![Body::Shift(timed(shift(text(value))))],
            Some(value) => vec![Body::Hold(timed(settings(value)?))],
            None => vec![Body::Hold(Map::new()), Body::Shift(shift("0".into()))],
        };
        let order = |body| Self {
            room: room.clone(),
            body,
            is_setback: action == SETBACK,
        };
        Ok(bodies.into_iter().map(order).collect())
    }

    /// A waiting order gives way to a later one with the same key.
    pub fn key(&self) -> &str {
        match &self.body {
            Body::Set { key, .. } => key,
            Body::Shift(_) => SHIFT,
            Body::Hold(_) => HOLD,
        }
    }

    pub fn known_room(&self, house: &House) -> Option<Id> {
        Some(house.rooms.get_key_value(self.room.as_str())?.0.clone())
    }

    /// `is_rule` if it comes from a rule of this house. The instruction names no sender yet.
    pub fn parse(&self, house: &House, is_rule: bool) -> Result<(Id, Instruction), Refusal> {
        let (room, _) = find("room", &self.room, &house.rooms).map_err(Refusal)?;
        let parse = |key, text: &str| {
            let request = Request {
                by: "",
                room: Some(&self.room),
                key,
                text: Ok(text),
            };
            request.parse(house).map(|(_, instruction)| instruction)
        };
        let mut instruction = match &self.body {
            Body::Set { key, .. } if is_rule && ["end", "change"].contains(&key.as_str()) => {
                let cause = format!("a rule has no `{key}`; it takes back its own with `release`");
                return Err(Refusal(cause));
            }
            Body::Set { key, value } => parse(Some(key.as_str()), value)?,
            Body::Hold(keys) if keys.is_empty() => Instruction::default(),
            Body::Hold(keys) | Body::Shift(keys) => parse(None, &to_json(keys))?,
        };
        if matches!(self.body, Body::Hold(_)) {
            instruction.hold = Some(HoldCommand::Own);
        }
        (instruction.yields, instruction.is_setback) = (is_rule, self.is_setback);
        Ok((room.clone(), instruction))
    }
}

/// The items of a list, or else the term alone.
pub(super) fn one_or_more(term: &Term) -> Vec<&Term> {
    match term.items().next() {
        Some(_) => term.items().collect(),
        None => vec![term],
    }
}

/// `target(21)`, or a list of such terms.
fn settings(term: &Term) -> Result<Map<String, Value>, Refusal> {
    let setting = |term: &Term| match (term.name(), term.arguments()) {
        (Some(key), [value]) if SETTINGS.contains(&key) => Ok((key.into(), text(value).into())),
        (Some(key), [_]) => Err(Refusal::unknown("setting", key, SETTINGS)),
        _ => Err(Refusal(format!(
            "{} is not a setting such as target(21) or preset(away)",
            Refusal::quote(&text(term))
        ))),
    };
    one_or_more(term).into_iter().map(setting).collect()
}

/// `"2h"` is a command's `for`. A time of day, a date or a word is its `until`.
fn end(time: &Term) -> (String, Value) {
    let time = text(time);
    let is_word = trim(&time).starts_with(char::is_alphabetic);
    let is_date = trim(&time).matches('-').count() > 1;
    let key = if is_word || is_date || time.contains(':') {
        "until"
    } else {
        "for"
    };
    (key.into(), time.into())
}
