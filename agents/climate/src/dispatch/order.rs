//! What agents ask of dispatch, and what it answers.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use bdi::Time;
use hearth_config::{Delta, Direction, Id, PerDirection, Room, Temperature};

/// Whose equipment it is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Owner {
    Room(Id),
    Plant(Id),
}

impl Owner {
    pub(crate) fn of(id: &Id, room: &Room) -> Self {
        room.plant
            .clone()
            .map_or_else(|| Self::Room(id.clone()), Self::Plant)
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Room(id) => write!(f, "{id}"),
            Self::Plant(id) => write!(f, "plant {id}"),
        }
    }
}

/// All that is wanted of one set of equipment.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Order {
    pub run: Option<Run>,
    /// The rooms that want the fan for its own sake.
    pub fans: BTreeSet<Id>,
    /// Valves and a pump to move, if nothing else is wanted.
    pub exercise: Vec<Id>,
    /// Of the rooms of the run that have thermostats or a modulating boiler.
    pub demands: BTreeMap<Id, Demand>,
}

/// How much heat or cold a room needs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Demand {
    /// Of what its emitters give when wide open, at `max_flow` if there is one.
    pub percent: u8,
    /// The temperature that it is to be held at.
    pub air: Temperature,
    /// Its thermostats may throttle. If not, they open fully.
    pub modulates: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Run {
    pub direction: Direction,
    pub rooms: BTreeSet<Id>,
    /// How far the worst of them is from its target.
    pub gap: Delta,
    pub backup: bool,
    pub rank: Rank,
}

/// Who goes first when power is short. Greater is sooner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Rank {
    pub frost: bool,
    /// A tank's legionella cycle is overdue.
    pub overdue: bool,
    pub priority: i32,
}

/// What the equipment is doing for one room.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct HvacStatus {
    /// The equipment has been ordered to run for this room.
    pub is_served: bool,
    pub running: Option<Direction>,
    /// How many stages are running.
    pub stages: usize,
    /// The direction in which the equipment is ordered to run, for this room or another.
    pub ordered: Option<Direction>,
    pub fan: bool,
    pub heat_stopped_at: Option<Time>,
    /// What forbids each direction, whether or not it is wanted.
    pub barred: PerDirection<Option<Veto>>,
    /// The weather leaves this direction no stage, short of emergency heat.
    pub locked_out: PerDirection<bool>,
    pub hold: Option<Hold>,
}

/// Why a room may not be heated, or cooled.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Veto {
    /// No sensor means the room's own temperature.
    Limit {
        sensor: Option<Id>,
        bound: Temperature,
        resumes_at: Temperature,
    },
    LimitLost {
        sensor: Id,
    },
    LimitNotRead {
        sensor: Id,
    },
    NoTemperature,
    /// With no reading, the room has had all the heat that this share of the time allows.
    BlindHeat {
        percent: u8,
    },
}

/// Why the relays are not yet as they were ordered.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Hold {
    Resting {
        relay: Id,
        until: Time,
    },
    MinimumRun {
        relay: Id,
        until: Time,
    },
    Changeover {
        until: Time,
    },
    MayStillRun {
        relay: Id,
    },
    NoBroker {
        relay: Id,
    },
    Unreachable {
        relay: Id,
    },
    /// A valve, fan or pump has been told on, and is not yet known to be.
    Unconfirmed {
        relay: Id,
    },
    /// A valve needs until then to travel.
    Moving {
        valve: Id,
        until: Time,
    },
    /// A room with no valve to close is at a limit.
    NeighbourAtLimit {
        room: Id,
    },
    /// This room's valve is the only flow path for the plant.
    KeepsFlow,
    Power {
        ahead: Vec<Owner>,
    },
    /// The whole house's mean would pass the meter's limit.
    Meter {
        ahead: Vec<Owner>,
    },
}

impl Hold {
    /// When it ends, if that is known.
    pub fn until(&self) -> Option<Time> {
        match self {
            Self::Resting { until, .. }
            | Self::MinimumRun { until, .. }
            | Self::Changeover { until }
            | Self::Moving { until, .. } => Some(*until),
            _ => None,
        }
    }
}
