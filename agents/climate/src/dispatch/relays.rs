//! The guard, with the names that the house file gives its relays.

use std::{collections::BTreeSet, rc::Rc, sync::Arc};

use bdi::Time;
use foldhash::fast::FixedState;
use hearth_config::{Direction, Id, Relay, Temperature};
use hearth_guard::{self as guard, Approved, Guard, RelayId, Request, Setting};
use indexmap::IndexMap;

use super::Hold;

/// What a relay's device or driver says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelayNews {
    /// The load is on, or off. A retained report is no sign of life.
    On {
        on: bool,
        retained: bool,
    },
    Reachable(bool),
}

/// Why a relay is sent a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It changes state.
    Switching,
    /// It reported on, and should be off.
    Correction,
    /// It reported off unasked. It is told off in case that report was stale.
    Dropout,
    /// The command repeats the last.
    Reminder,
}

/// A command that the guard has approved. It cannot be made without that approval.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct RelayCommand {
    pub id: Id,
    /// The relay as it was at the time; a reload may have removed it since.
    pub relay: Rc<Relay>,
    /// A copy of the [setting](Self::setting): the state of the load, whatever `invert` is.
    pub on: bool,
    pub cause: Cause,
    approved: Approved,
    is_thermostat: bool,
}

impl RelayCommand {
    /// What the guard approved. Unlike the fields, it cannot be changed.
    pub fn setting(&self) -> Setting {
        self.approved.setting()
    }

    /// Whether the relay stands for a thermostat, which gets a
    /// [`ThermostatCommand`](crate::ThermostatCommand) in place of this.
    pub fn is_for_thermostat(&self) -> bool {
        self.is_thermostat
    }
}

#[derive(Debug, Clone)]
pub(super) struct RelayBank {
    pub guard: Guard,
    pub power_limit: Option<u64>,
    /// In the order of the guard's ids. The keys come only from the house file, so a quick hash is safe.
    pub relays: IndexMap<Id, Arc<Relay>, FixedState>,
    /// Commands from before a reload, when the ids were others, and whether each is a thermostat's.
    pub earlier: Vec<(Id, Arc<Relay>, Approved, bool)>,
    /// The relays that stand for thermostats.
    pub thermostats: BTreeSet<RelayId>,
}

impl RelayBank {
    pub fn id(&self, name: &Id) -> Option<RelayId> {
        self.relays.get_index_of(name).map(RelayId)
    }

    pub fn name(&self, relay: RelayId) -> &Id {
        self.relays
            .get_index(relay.0)
            .expect("the guard has these relays")
            .0
    }

    pub fn get(&self, name: &Id) -> Option<&guard::Relay> {
        Some(self.guard.relay(self.id(name)?))
    }

    pub fn is_on(&self, relay: RelayId) -> bool {
        self.guard.relay(relay).is_on()
    }

    pub fn is_surely_on(&self, relay: RelayId) -> bool {
        (self.guard.relay(relay).surely_on_since(self.guard.now())).is_some()
    }

    /// The best guess, for display. A network relay that is out of reach usually carries on, a pin
    /// that cannot be written does not start, and a thermostat may be idle by its own choice.
    pub fn is_running(&self, id: RelayId) -> bool {
        let relay = self.guard.relay(id);
        let is_driven = relay.is_on() && (relay.spec.network.is_some() || !relay.link.is_offline);
        let is_idle = self.thermostats.contains(&id) && !self.is_surely_on(id);
        relay.is_stuck_on() || (is_driven && !is_idle)
    }

    pub fn request(&mut self, relay: RelayId, request: Request) -> Result<(), Hold> {
        let answer = self.guard.request(relay, request);
        answer.map_err(|hold| self.named(hold))
    }

    pub fn named(&self, hold: guard::Hold) -> Hold {
        use guard::Hold::*;
        let name = |relay| self.name(relay).clone();
        match hold {
            Resting(relay, until) => Hold::Resting {
                relay: name(relay),
                until: agent_time(until),
            },
            MinimumRun(relay, until) => Hold::MinimumRun {
                relay: name(relay),
                until: agent_time(until),
            },
            Moving(valve, until) => Hold::Moving {
                valve: name(valve),
                until: agent_time(until),
            },
            Changeover(until) => Hold::Changeover {
                until: agent_time(until),
            },
            MayStillRun(relay) => Hold::MayStillRun { relay: name(relay) },
            NoBroker(relay) => Hold::NoBroker { relay: name(relay) },
            Unreachable(relay) => Hold::Unreachable { relay: name(relay) },
            Unconfirmed(relay) => Hold::Unconfirmed { relay: name(relay) },
            Power => Hold::Power { ahead: Vec::new() },
            NoFlowPath | Barred | Needed | OutOfUse => Hold::KeepsFlow,
        }
    }

    pub fn keep(&mut self, approved: Vec<Approved>) {
        for approved in approved {
            let (name, relay) = (
                self.name(approved.relay()),
                &self.relays[approved.relay().0],
            );
            let is_thermostat = self.thermostats.contains(&approved.relay());
            (self.earlier).push((name.clone(), relay.clone(), approved, is_thermostat));
        }
    }

    pub fn take_commands(&mut self) -> Vec<RelayCommand> {
        let approved = self.guard.take_approved();
        self.keep(approved);
        let command =
            |(id, relay, approved, is_thermostat): (Id, Arc<Relay>, Approved, _)| RelayCommand {
                id,
                relay: Rc::new(Relay::clone(&relay)),
                on: approved.setting() != Setting::Switch(false),
                cause: match approved.cause() {
                    guard::Cause::Switching => Cause::Switching,
                    guard::Cause::Correction => Cause::Correction,
                    guard::Cause::Dropout => Cause::Dropout,
                    guard::Cause::Reminder => Cause::Reminder,
                },
                approved,
                is_thermostat,
            };
        self.earlier.drain(..).map(command).collect()
    }
}

impl From<RelayNews> for guard::Report {
    fn from(news: RelayNews) -> Self {
        match news {
            RelayNews::On { on, retained } if retained => Self::RetainedState(on),
            RelayNews::On { on, .. } => Self::State(on),
            RelayNews::Reachable(online) => Self::Online(online),
        }
    }
}

pub(super) fn guard_time(time: Time) -> guard::Time {
    guard::Time(time.since_start())
}

pub(super) fn agent_time(time: guard::Time) -> Time {
    Time::from_start(time.0)
}

pub(super) fn guard_temperature(temperature: Temperature) -> guard::Temperature {
    guard::Temperature((temperature.celsius() * 1e6).round() as i64)
}

pub(super) fn to_guard(direction: Direction) -> guard::Direction {
    match direction {
        Direction::Heat => guard::Direction::Heat,
        Direction::Cool => guard::Direction::Cool,
    }
}

pub(super) fn from_guard(direction: guard::Direction) -> Direction {
    match direction {
        guard::Direction::Heat => Direction::Heat,
        guard::Direction::Cool => Direction::Cool,
    }
}
