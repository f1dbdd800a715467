//! The one list of what is wrong in the house.

mod clock;
mod monitor;

use std::{collections::BTreeMap, fmt};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{Config, Direction, Id, Room};

pub(super) use self::monitor::Monitor;
use super::Context;

/// The part of the house that a problem is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    House,
    Room(Id),
    Tank(Id),
    Sensor(Id),
    Contact(Id),
    Thermostat {
        id: Id,
        room: Id,
    },
    Boiler(Id),
    Meter,
    /// A relay that the house file had.
    RemovedRelay(Id),
    Rule(Id),
    Notifier(Id),
    Tariff,
    Forecast,
}

impl Part {
    fn of_room(id: &Id, house: &Config) -> Self {
        match house.tanks.contains_key(id) {
            true => Self::Tank(id.clone()),
            false => Self::Room(id.clone()),
        }
    }

    fn is_in(&self, house: &Config) -> bool {
        match self {
            Self::House | Self::RemovedRelay(_) => true,
            Self::Room(id) | Self::Tank(id) => {
                house.rooms.contains_key(id) && *self == Self::of_room(id, house)
            }
            Self::Sensor(id) => house.sensors.contains_key(id),
            Self::Contact(id) => house.contacts.contains_key(id),
            Self::Thermostat { id, room } => {
                (house.thermostats.get(id)).is_some_and(|it| it.room.as_ref() == Some(room))
            }
            Self::Boiler(id) => house.boilers.contains_key(id),
            Self::Meter => house.meter.is_some(),
            Self::Rule(id) => house.agents.contains_key(id),
            Self::Notifier(id) => house.notifiers.contains_key(id),
            Self::Tariff => house.tariff.is_some(),
            Self::Forecast => house.forecast.is_some(),
        }
    }

    /// Whether this part is the room `id`, or one of that room's own devices.
    pub fn belongs_to(&self, id: &Id, room: &Room) -> bool {
        match self {
            Self::Room(own) | Self::Tank(own) => own == id,
            Self::Sensor(sensor) => {
                room.sensors.contains(sensor) || room.limits.iter().any(|it| it.sensor == *sensor)
            }
            Self::Contact(contact) => room.windows.contains(contact),
            Self::Thermostat { room, .. } => room == id,
            Self::Boiler(boiler) => room.equipment.has_stage(Direction::Heat, boiler),
            Self::House | Self::RemovedRelay(_) | Self::Rule(_) | Self::Notifier(_) => false,
            Self::Meter | Self::Tariff | Self::Forecast => false,
        }
    }
}

/// The heading of the part's table in the house file.
impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::House => write!(f, "house"),
            Self::Room(id) => write!(f, "rooms.{id}"),
            Self::Tank(id) => write!(f, "tanks.{id}"),
            Self::Sensor(id) => write!(f, "sensors.{id}"),
            Self::Contact(id) => write!(f, "contacts.{id}"),
            Self::Thermostat { id, .. } => write!(f, "thermostats.{id}"),
            Self::Boiler(id) => write!(f, "boilers.{id}"),
            Self::Meter => write!(f, "meter"),
            Self::RemovedRelay(id) => write!(f, "relays.{id}"),
            Self::Rule(id) => write!(f, "agents.{id}"),
            Self::Notifier(id) => write!(f, "notify.{id}"),
            Self::Tariff => write!(f, "tariff"),
            Self::Forecast => write!(f, "forecast"),
        }
    }
}

#[derive(Debug)]
pub(super) struct Problem {
    pub since: Time,
    pub text: String,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Change {
    /// With its text.
    Raised(String),
    Reworded,
    Ended,
}

#[derive(Debug, Default)]
pub(super) struct Problems {
    list: BTreeMap<(Part, ProblemKind), Problem>,
}

impl Problems {
    /// `None` ends the problem. A problem that goes on keeps its start.
    pub fn set(
        &mut self,
        now: Time,
        key: (Part, ProblemKind),
        text: Option<&str>,
    ) -> Option<Change> {
        Some(match (self.list.get_mut(&key), text) {
            (Some(problem), Some(text)) if problem.text != text => {
                problem.text = text.into();
                Change::Reworded
            }
            (None, Some(text)) => {
                let (since, text) = (now, text.to_owned());
                let change = Change::Raised(text.clone());
                self.list.insert(key, Problem { since, text });
                change
            }
            (_, None) => self.list.remove(&key).map(|_| Change::Ended)?,
            (Some(_), Some(_)) => return None,
        })
    }

    /// Ends the problems of whatever a reload has removed.
    pub fn reload(&mut self, house: &Config) {
        self.list.retain(|(part, _), _| part.is_in(house));
    }

    /// The most severe kind first.
    pub fn iter(&self) -> impl Iterator<Item = (&Part, ProblemKind, &Problem)> {
        let mut all = Vec::from_iter(self.list.iter().map(|((part, kind), it)| (part, *kind, it)));
        all.sort_by_key(|(_, kind, _)| *kind);
        all.into_iter()
    }
}

/// Raises the problems that were `found`, after ending all others of the parts that are `in_scope`.
pub(super) fn replace(
    cx: &mut Context,
    in_scope: impl Fn(&Part) -> bool,
    found: Vec<(Part, ProblemKind, String)>,
) {
    let is_found = |key: &(Part, _)| found.iter().any(|it| it.0 == key.0 && it.1 == key.1);
    let ended = (cx.problems.list.keys()).filter(|key| in_scope(&key.0) && !is_found(key));
    for (part, kind) in Vec::from_iter(ended.cloned()) {
        cx.set_problem(part, kind, None);
    }
    for (part, kind, text) in found {
        cx.set_problem(part, kind, Some(&text));
    }
}
