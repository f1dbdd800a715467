//! The real code under test: the guard alone, or dispatch and the guard.

use std::{
    collections::BTreeMap,
    hash::{Hash, Hasher},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Config, Delta, Direction, Id, Temperature};
use hearth_guard::{self as guard, Approved, Guard, RelayId, ZoneId};

use super::{houses::Shown, world::Scene};
use crate::{
    Sensed,
    dispatch::{Dispatch, Order, Owner, Rank, Run, relays::guard_time, zone::Zone},
    thermometer::Evidence,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    /// Any request for any relay, at any moment, or none at all.
    AnyRequests,
    /// Dispatch, under any orders.
    Dispatch,
}

#[derive(Debug, Clone)]
pub enum Controller {
    Guard(Box<Guard>),
    Dispatch(Box<Dispatch>),
}

pub fn name(prefix: &str, index: usize) -> Id {
    format!("{prefix}{index}").parse().unwrap()
}

fn start(house: &Config, now: Time) -> Dispatch {
    let mut dispatch = Dispatch::new(now);
    dispatch.configure(house);
    dispatch
}

/// Each room's place in the guard, and its limits.
pub fn zones(house: &Config) -> BTreeMap<Id, (ZoneId, Zone)> {
    let Dispatch {
        zones, circuits, ..
    } = start(house, Time::ZERO);
    let with_limits = |(room, id): (Id, ZoneId)| (room, (id, circuits[id.0.0].zones[id.1].clone()));
    zones.into_iter().map(with_limits).collect()
}

impl Controller {
    pub fn new(driver: Driver, house: &Config, now: Time) -> Self {
        Self::of(driver, start(house, now))
    }

    fn of(driver: Driver, dispatch: Dispatch) -> Self {
        match driver {
            Driver::AnyRequests => Self::Guard(Box::new(dispatch.bank.guard)),
            Driver::Dispatch => Self::Dispatch(Box::new(dispatch)),
        }
    }

    /// A crash: only what is stored is left.
    pub fn restart(&mut self, house: &Config, now: Time) {
        let (driver, memory) = match self {
            Self::Dispatch(dispatch) => (Driver::Dispatch, dispatch.memory()),
            Self::Guard(guard) => {
                let mut old = start(house, now);
                old.bank.guard = Guard::clone(guard);
                (Driver::AnyRequests, old.memory())
            }
        };
        let mut dispatch = start(house, now);
        dispatch.recall(Some(&memory));
        dispatch.trust(&memory);
        *self = Self::of(driver, dispatch);
    }

    pub fn set_time(&mut self, now: Time) {
        match self {
            Self::Guard(guard) => guard.set_time(guard_time(now)),
            Self::Dispatch(dispatch) => dispatch.set_time(now),
        }
    }

    pub fn set_connected(&mut self, connected: bool) {
        match self {
            Self::Guard(guard) => guard.set_connected(connected),
            Self::Dispatch(dispatch) => dispatch.set_connected(connected),
        }
    }

    pub fn hear(&mut self, relay: usize, report: guard::Report) {
        match self {
            Self::Guard(guard) => guard.hear(RelayId(relay), report),
            Self::Dispatch(dispatch) => dispatch.hear(&name("r", relay), report),
        }
    }

    pub fn observe(&mut self, scene: &Scene, room: usize, shown: Shown) {
        let known = |celsius| Sensed::Known(Temperature::from_celsius(celsius).unwrap());
        let sensed = match shown {
            Shown::Cold => known(3.0),
            Shown::NearLimit => known(34.5),
            Shown::AtLimit => known(35.0),
            Shown::Lost => Sensed::Lost,
            Shown::NeverRead => Sensed::NeverRead,
        };
        let own = if scene.layout.has_floor_limit {
            known(3.0)
        } else {
            sensed
        };
        let evidence = |_: &Id| Evidence {
            sensed,
            may_be_old: false,
        };
        let room = name("z", room);
        match self {
            Self::Guard(guard) => {
                let (zone, limits) = &scene.zones[&room];
                guard.observe(*zone, own.known().is_some(), |limit| {
                    limits.reading(limit, own, evidence)
                });
            }
            Self::Dispatch(dispatch) => dispatch.observe(&room, own, Default::default(), evidence),
        }
    }

    /// Gives the relays that are commanded off.
    pub fn shut_down(mut self) -> Vec<usize> {
        if let Self::Guard(guard) = &mut self {
            guard.shut_down();
        }
        let commands = self.take_commands().into_iter();
        let offs = commands.filter(|it| it.setting() == guard::Setting::Switch(false));
        offs.map(|it| it.relay().0).collect()
    }

    pub fn request(&mut self, relay: usize, request: guard::Request) {
        if let Self::Guard(guard) = self {
            _ = guard.request(RelayId(relay), request);
        }
    }

    pub fn set_level(&mut self, relay: usize, level: u8) {
        if let Self::Guard(guard) = self {
            guard.set_level(RelayId(relay), level);
        }
    }

    /// Orders what the rooms call for. A room that calls for heat is freezing.
    pub fn order(&mut self, house: &Config, calls: &[Option<Direction>]) {
        let Self::Dispatch(dispatch) = self else {
            return;
        };
        let owners = Vec::from_iter(
            house
                .rooms
                .iter()
                .map(|(id, room)| (id, Owner::of(id, room))),
        );
        for (_, owner) in &owners {
            let own = || {
                owners
                    .iter()
                    .zip(calls)
                    .filter(|(it, call)| it.1 == *owner && call.is_some())
            };
            let run = own().find_map(|(_, call)| *call).map(|direction| Run {
                direction,
                rooms: own().map(|((id, _), _)| Id::clone(id)).collect(),
                gap: Delta::ZERO,
                backup: false,
                rank: Rank {
                    frost: direction == Direction::Heat,
                    ..Rank::default()
                },
            });
            dispatch.order(
                owner.clone(),
                &Order {
                    run,
                    ..Order::default()
                },
            );
        }
    }

    pub fn take_commands(&mut self) -> Vec<Approved> {
        let guard = match self {
            Self::Guard(guard) => guard,
            Self::Dispatch(dispatch) => {
                dispatch.settle();
                dispatch.serve_due();
                dispatch.settle();
                assert!(
                    dispatch.unsettled.is_empty(),
                    "dispatch does not come to rest"
                );
                &mut dispatch.bank.guard
            }
        };
        guard.take_wake();
        guard.take_approved()
    }
}

impl Hash for Controller {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        match self {
            Self::Guard(guard) => guard.hash(hasher),
            Self::Dispatch(dispatch) => {
                (
                    &dispatch.bank.guard,
                    &dispatch.scheduler,
                    &dispatch.timers,
                    &dispatch.health_timers,
                )
                    .hash(hasher);
                for circuit in &dispatch.circuits {
                    let run = circuit
                        .staging
                        .run
                        .map(|(direction, since)| (direction as u8, since));
                    (run, &circuit.staging.joined).hash(hasher);
                }
            }
        }
    }
}

/// Hashes each moment as its distance from now, so that states which differ only by a shift in time
/// are one. No rule looks further back than [`Self::HORIZON`].
pub struct RelativeTime<H> {
    pub inner: H,
    pub now: Time,
}

impl<H> RelativeTime<H> {
    /// Time starts so late that a moment's seconds cannot be taken for any other number.
    pub const EPOCH: Duration = Duration::from_secs(1 << 40);
    const HORIZON: Duration = Duration::from_secs(60 * 60);
}

impl<H: Hasher> Hasher for RelativeTime<H> {
    fn write_u64(&mut self, number: u64) {
        let oldest = (self.now.since_start() - Self::HORIZON).as_secs();
        let is_moment = number >= Self::EPOCH.as_secs();
        self.inner.write_u64(if is_moment {
            !number.saturating_sub(oldest)
        } else {
            number
        });
    }

    fn write(&mut self, bytes: &[u8]) {
        self.inner.write(bytes);
    }

    fn finish(&self) -> u64 {
        self.inner.finish()
    }
}
