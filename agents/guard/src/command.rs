//! What is asked of the guard, and its two answers.

use crate::{RelayId, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Request {
    On,
    Off,
    /// Off without waiting for `min_on`, if the guard sees cause for a safety stop.
    Cut,
}

/// What an actuator is set to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Setting {
    /// The state of a relay's load.
    Switch(bool),
    /// On, for an actuator that modulates: a boiler's flow temperature, or a thermostat's share.
    Level(u8),
}

/// Why a command is sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    Switching,
    /// The relay reported on, and should be off.
    Correction,
    /// The relay reported off unasked. It is told off in case that report was stale.
    Dropout,
    /// The command repeats the last.
    Reminder,
}

/// A command that has passed every rule. Only the guard can make one:
///
/// ```compile_fail,E0451
/// use hearth_guard::{Approved, Cause, RelayId, Setting};
/// let forged = Approved { relay: RelayId(0), setting: Setting::Switch(true), cause: Cause::Switching };
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Approved {
    pub(crate) relay: RelayId,
    pub(crate) setting: Setting,
    pub(crate) cause: Cause,
}

impl Approved {
    pub fn relay(&self) -> RelayId {
        self.relay
    }

    pub fn setting(&self) -> Setting {
        self.setting
    }

    pub fn cause(&self) -> Cause {
        self.cause
    }
}

/// Why a request is not permitted now. A time is when the hold ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hold {
    Resting(RelayId, Time),
    MinimumRun(RelayId, Time),
    Changeover(Time),
    /// A rival stage may be on.
    MayStillRun(RelayId),
    NoBroker(RelayId),
    Unreachable(RelayId),
    /// A valve, fan or pump is not known to be in the state that is needed.
    Unconfirmed(RelayId),
    /// A valve is still travelling.
    Moving(RelayId, Time),
    /// No zone is open that may be heated, or cooled.
    NoFlowPath,
    /// A limit or a lost sensor bars the valve's zone.
    Barred,
    /// A stage that runs, or has only just stopped, depends on this relay.
    Needed,
    Power,
    /// No circuit has the relay, or the guard has shut down.
    OutOfUse,
}

pub(crate) fn require(is_permitted: bool, otherwise: Hold) -> Result<(), Hold> {
    is_permitted.then_some(()).ok_or(otherwise)
}
