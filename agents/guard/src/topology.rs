//! The equipment, as far as safety depends on it.
//!
//! Each id is an index into the topology's lists, and the guard panics on one that is out of range.
//! A `was` names the same thing in the topology before, so that it runs on through a reload.

use std::{sync::Arc, time::Duration};

use crate::Temperature;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelayId(pub usize);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CircuitId(pub usize);

/// A circuit, and an index into its zones.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ZoneId(pub CircuitId, pub usize);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Direction {
    Heat,
    Cool,
}

#[derive(Debug, Clone, Default, Hash)]
#[non_exhaustive]
pub struct Topology {
    pub relays: Vec<RelaySpec>,
    pub circuits: Vec<CircuitSpec>,
    /// In watts.
    pub power_limit: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RelaySpec {
    pub was: Option<RelayId>,
    pub min_on: Duration,
    pub min_off: Duration,
    pub watts: u64,
    /// `None` unless it modulates.
    pub max_level: Option<u8>,
    /// `None` for a wired relay.
    pub network: Option<NetworkSpec>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct NetworkSpec {
    /// How often the command is repeated.
    pub refresh: Duration,
    /// The device switches its load off this long after the last "on".
    pub lease: Option<Duration>,
    pub reports_state: bool,
}

/// One set of equipment: a room's own, or a plant's.
#[derive(Debug, Clone, Default, Hash)]
#[non_exhaustive]
pub struct CircuitSpec {
    pub was: Option<CircuitId>,
    /// Each relay once. The last is the first to stop.
    pub stages: Vec<StageSpec>,
    pub fan: Option<RelayId>,
    pub pump: Option<RelayId>,
    /// The valve, and the direction for which its relay is on.
    pub reversing: Option<(RelayId, Direction)>,
    pub zones: Vec<ZoneSpec>,
    /// Water can pass with every valve shut.
    pub has_bypass: bool,
    pub changeover: Duration,
    pub overrun: Duration,
    pub valve_time: Duration,
}

#[derive(Debug, Clone, Default, Hash)]
#[non_exhaustive]
pub struct StageSpec {
    pub relay: RelayId,
    /// `None` for a compressor whose direction the reversing valve sets.
    pub direction: Option<Direction>,
    pub is_compressor: bool,
    pub needs_fan: bool,
    /// The stages that may not be on beside it in each direction, besides the opposed ones.
    pub excludes: Vec<(Direction, RelayId)>,
}

/// A room, as its circuit sees it.
#[derive(Debug, Clone, Default, Hash)]
#[non_exhaustive]
pub struct ZoneSpec {
    pub was: Option<ZoneId>,
    /// Side by side. A zone with no valve is always open.
    pub valves: Vec<RelayId>,
    pub limits: Vec<LimitSpec>,
    /// It may be heated while its own temperature is unknown.
    pub has_fallback: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct LimitSpec {
    /// `None` is the zone's own temperature, whose loss does not trip the limit.
    pub sensor: Option<Arc<str>>,
    pub bars: Direction,
    pub at: Temperature,
}

/// What a relay does in its circuit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Stage(Option<Direction>),
    Fan,
    Pump,
    Reversing(Direction),
    Valve(usize),
}

impl Direction {
    pub(crate) const BOTH: [Self; 2] = [Self::Heat, Self::Cool];

    pub fn opposite(self) -> Self {
        match self {
            Self::Heat => Self::Cool,
            Self::Cool => Self::Heat,
        }
    }
}

impl StageSpec {
    pub(crate) fn can(&self, direction: Direction) -> bool {
        self.direction.is_none_or(|own| own == direction)
    }
}

impl CircuitSpec {
    /// Every relay of the circuit, the stages first.
    pub fn relays(&self) -> impl Iterator<Item = RelayId> {
        self.roles().map(|(relay, _)| relay)
    }

    pub(crate) fn roles(&self) -> impl Iterator<Item = (RelayId, Role)> {
        let stages = (self.stages.iter()).map(|it| (it.relay, Role::Stage(it.direction)));
        let reversing = self.reversing.map(|(it, on)| (it, Role::Reversing(on)));
        let fan = self.fan.map(|it| (it, Role::Fan));
        let pump = self.pump.map(|it| (it, Role::Pump));
        let valves = self.valves().map(|(zone, it)| (it, Role::Valve(zone)));
        stages.chain(fan).chain(pump).chain(reversing).chain(valves)
    }

    /// Each valve, after the index of its zone.
    pub fn valves(&self) -> impl Iterator<Item = (usize, RelayId)> {
        let zones = self.zones.iter().enumerate();
        zones.flat_map(|(index, zone)| zone.valves.iter().map(move |&it| (index, it)))
    }

    pub(crate) fn has_both_directions(&self) -> bool {
        let can = |direction| self.stages.iter().any(|it| it.can(direction));
        Direction::BOTH.into_iter().all(can)
    }
}
