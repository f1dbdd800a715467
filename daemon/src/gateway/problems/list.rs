//! The one list of what is wrong in the house.

use std::{collections::BTreeMap, fmt};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{House, Id, Room};

/// The part of the house that a problem is about.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::gateway) enum Part {
    House,
    Room(Id),
    Sensor(Id),
    Contact(Id),
    /// A relay that the house file had.
    RemovedRelay(Id),
    Rule(Id),
}

impl Part {
    fn is_in(&self, house: &House) -> bool {
        match self {
            Self::House | Self::RemovedRelay(_) => true,
            Self::Room(id) => house.rooms.contains_key(id),
            Self::Sensor(id) => house.sensors.contains_key(id),
            Self::Contact(id) => house.contacts.contains_key(id),
            Self::Rule(id) => house.agents.contains_key(id),
        }
    }

    /// Whether it is the room `id`, or one of that room's own devices.
    pub(super) fn belongs_to(&self, id: &Id, room: &Room) -> bool {
        match self {
            Self::Room(own) => own == id,
            Self::Sensor(sensor) => {
                room.sensors.contains(sensor) || room.limits.iter().any(|it| it.sensor == *sensor)
            }
            Self::Contact(contact) => room.windows.contains(contact),
            Self::House | Self::RemovedRelay(_) | Self::Rule(_) => false,
        }
    }
}

/// As the house file heads its table.
impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::House => write!(f, "house"),
            Self::Room(id) => write!(f, "rooms.{id}"),
            Self::Sensor(id) => write!(f, "sensors.{id}"),
            Self::Contact(id) => write!(f, "contacts.{id}"),
            Self::RemovedRelay(id) => write!(f, "relays.{id}"),
            Self::Rule(id) => write!(f, "agents.{id}"),
        }
    }
}

#[derive(Debug)]
pub(in crate::gateway) struct Problem {
    pub since: Time,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Raised,
    Reworded,
    Ended,
}

#[derive(Debug, Default)]
pub(in crate::gateway) struct Problems {
    list: BTreeMap<(Part, ProblemKind), Problem>,
    /// The list on the broker is out of date.
    pub unpublished: bool,
}

impl Problems {
    /// `None` ends the problem. A problem that goes on keeps its start.
    pub(super) fn set(
        &mut self,
        now: Time,
        key: (Part, ProblemKind),
        text: Option<&str>,
    ) -> Option<Change> {
        let change = match (self.list.get_mut(&key), text) {
            (Some(problem), Some(text)) if problem.text != text => {
                problem.text = text.into();
                Change::Reworded
            }
            (None, Some(text)) => {
                let text = text.into();
                self.list.insert(key, Problem { since: now, text });
                Change::Raised
            }
            (_, None) => self.list.remove(&key).map(|_| Change::Ended)?,
            (Some(_), Some(_)) => return None,
        };
        self.unpublished = true;
        Some(change)
    }

    /// Ends the problems of whatever a reload has removed.
    pub fn keep_only(&mut self, house: &House) {
        self.list.retain(|(part, _), _| part.is_in(house));
        self.unpublished = true;
    }

    pub(super) fn kinds_of(&self, part: &Part) -> impl Iterator<Item = ProblemKind> {
        (self.list.keys()).filter_map(move |(own, kind)| (own == part).then_some(*kind))
    }

    pub(super) fn removed_relays(&self) -> impl Iterator<Item = &Id> {
        self.list.keys().filter_map(|(part, _)| match part {
            Part::RemovedRelay(id) => Some(id),
            _ => None,
        })
    }

    /// The gravest kind first.
    pub fn iter(&self) -> impl Iterator<Item = (&Part, ProblemKind, &Problem)> {
        let mut all = Vec::from_iter(self.list.iter().map(|((part, kind), it)| (part, *kind, it)));
        all.sort_by_key(|(_, kind, _)| *kind);
        all.into_iter()
    }
}
