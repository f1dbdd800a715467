//! Hearth's own topics, and what it says on them.

use hearth_climate::{Activity, Learned, RoomView};
use hearth_config::{Direction, House, Id, Mode, Units};
use serde::Serialize;
use serde_json::{Number, json};

use super::{Publication, problems::ProblemCard};

/// A command's topic, taken apart.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Addressed<'a> {
    /// `None` for the whole house.
    pub room: Option<&'a str>,
    /// `None` on the topic for JSON.
    pub key: Option<&'a str>,
}

pub(super) fn command_filters(house: &House) -> [String; 4] {
    ["set", "set/+", "rooms/+/set", "rooms/+/set/+"]
        .map(|leaf| format!("{}/{leaf}", house.broker.base_topic))
}

pub(super) fn addressed<'a>(house: &House, topic: &'a str) -> Option<Addressed<'a>> {
    let rest = topic
        .strip_prefix(&house.broker.base_topic)?
        .strip_prefix('/')?;
    let (room, rest) = match rest.strip_prefix("rooms/") {
        Some(rest) => rest
            .split_once('/')
            .map(|(room, rest)| (Some(room), rest))?,
        None => (None, rest),
    };
    let mut levels = rest.split('/');
    let (set, key) = (levels.next()?, levels.next());
    (set == "set" && levels.next().is_none()).then_some(Addressed { room, key })
}

pub fn last_will(house: &House) -> Publication {
    status(house, "offline")
}

pub(super) fn status(house: &House, word: &str) -> Publication {
    Publication {
        topic: format!("{}/status", house.broker.base_topic),
        payload: word.into(),
        retain: true,
    }
}

pub(super) fn error(house: &House, room: Option<&str>, cause: &str) -> Publication {
    let whose = room
        .map(|room| format!("/rooms/{room}"))
        .unwrap_or_default();
    Publication {
        topic: format!("{}{whose}/error", house.broker.base_topic),
        payload: json!({ "error": cause }).to_string(),
        retain: false,
    }
}

pub(super) fn problems_topic(house: &House) -> String {
    format!("{}/problems", house.broker.base_topic)
}

pub(super) fn problems(house: &House, problems: &[ProblemCard<'_>]) -> Publication {
    Publication {
        topic: problems_topic(house),
        payload: serde_json::to_string(problems).unwrap_or_default(),
        retain: true,
    }
}

pub(super) fn set_topic(house: &House, room: &str) -> String {
    format!("{}/rooms/{room}/set", house.broker.base_topic)
}

pub(super) fn state_topic(house: &House, room: &str) -> String {
    format!("{}/rooms/{room}/state", house.broker.base_topic)
}

pub(super) fn state(house: &House, room: &str, state: &RoomState<'_>) -> Publication {
    let payload = serde_json::to_string(state);
    Publication {
        topic: state_topic(house, room),
        payload: payload.unwrap_or_default(),
        retain: true,
    }
}

#[derive(Serialize)]
pub(super) struct RoomState<'a> {
    mode: Mode,
    action: Activity,
    temperature: Option<Number>,
    humidity: Option<Number>,
    target: Option<Number>,
    target_low: Option<Number>,
    target_high: Option<Number>,
    preset: &'a str,
    fan_mode: &'static str,
    heat_source: &'static str,
    /// When the first timed command ends.
    until: Option<String>,
    pub alarms: Vec<&'static str>,
    reason: &'a str,
    learned: Option<Character>,
}

/// What an adaptive room has learned.
#[derive(Serialize)]
struct Character {
    hours: u32,
    predictions_hold: bool,
    heat_lift: Option<Number>,
    heat_lag_minutes: Option<u64>,
    cool_lift: Option<Number>,
    cool_lag_minutes: Option<u64>,
    half_life_hours: u64,
}

impl Character {
    fn of(learned: &Learned, units: Units) -> Self {
        let lift = |way| number(units.degrees(learned.lift[way]?).round());
        let lag = |way| Some(learned.lag[way]?.as_secs() / 60);
        Self {
            hours: learned.hours,
            predictions_hold: learned.predictions_hold,
            heat_lift: lift(Direction::Heat),
            heat_lag_minutes: lag(Direction::Heat),
            cool_lift: lift(Direction::Cool),
            cool_lag_minutes: lag(Direction::Cool),
            half_life_hours: learned.half_life.as_secs() / 3600,
        }
    }
}

impl<'a> RoomState<'a> {
    pub fn of(view: &'a RoomView, house: &House) -> Self {
        let degrees = |temperature| number(house.units.number(temperature));
        let setpoint = &view.setpoint;
        let ranged = setpoint.mode == Mode::HeatCool;
        Self {
            mode: setpoint.mode,
            action: view.activity,
            temperature: view.temperature.and_then(degrees),
            humidity: view
                .humidity
                .and_then(|percent| number((percent * 10.0).round() / 10.0)),
            target: degrees(setpoint.target).filter(|_| !ranged),
            target_low: degrees(setpoint.low).filter(|_| ranged),
            target_high: degrees(setpoint.high).filter(|_| ranged),
            preset: setpoint.preset.as_ref().map_or("none", Id::as_str),
            fan_mode: if setpoint.fan { "on" } else { "auto" },
            heat_source: if setpoint.backup { "backup" } else { "auto" },
            until: setpoint.until.map(|end| {
                format!(
                    "{:.0}",
                    end.display_with_offset(house.timezone.to_offset(end))
                )
            }),
            alarms: view.alarms.iter().map(|alarm| alarm.code()).collect(),
            reason: &view.reason,
            learned: view
                .learned
                .as_ref()
                .map(|learned| Character::of(learned, house.units)),
        }
    }
}

/// Written `21`, not `21.0`.
pub(super) fn number(value: f64) -> Option<Number> {
    match value.fract() == 0.0 {
        true => Some((value as i64).into()),
        false => Number::from_f64(value),
    }
}
