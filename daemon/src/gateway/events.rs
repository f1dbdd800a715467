//! What happens in the house. The log, history, metrics, problems, MQTT, saving and rules all
//! follow this one stream.

use hearth_climate::{Alarm, Cause, Command, Outcome, Owner, ProblemKind};
use hearth_config::Id;

use super::problems::{Change, Part};

#[derive(Debug)]
pub(super) enum HouseEvent {
    /// A relay was sent a command that is more than a repeat.
    Relay {
        relay: Id,
        on: bool,
        cause: Cause,
        owner: Option<Owner>,
        reason: String,
    },
    /// The room's view or its problems have changed.
    RoomChanged(Id),
    OutdoorsChanged,
    /// What the climate keeps across a restart has changed.
    MemoryChanged,
    /// A room's alarm is raised, or with `false` is over.
    Alarm(Id, Alarm, bool),
    /// A sensor is lost, or with `false` is back.
    SensorLost(Id, bool),
    Problem {
        part: Part,
        kind: ProblemKind,
        change: Change,
    },
    /// A command changed a room. It came from the named agent, or else from a user.
    CommandObeyed(Id, Command, Option<String>),
    /// A user's command asked for what the room has already.
    CommandRepeated(Id),
    /// A user's command was refused, by a room if it named one that exists, with this cause.
    CommandRefused(Option<Id>, String),
}

impl HouseEvent {
    pub fn of(outcome: Outcome) -> Option<Self> {
        Some(match outcome {
            Outcome::Relay {
                command,
                owner,
                reason,
            } => Self::Relay {
                reason: match command.cause {
                    Cause::Switching | Cause::Correction => reason,
                    Cause::Dropout => "it reports having stopped by itself".into(),
                    Cause::Reminder => return None,
                },
                relay: command.id,
                on: command.on,
                cause: command.cause,
                owner,
            },
            Outcome::Room(room) => Self::RoomChanged(room),
            Outcome::Remember => Self::MemoryChanged,
            Outcome::Alarm {
                room,
                alarm,
                raised,
            } => Self::Alarm(room, alarm, raised),
            Outcome::Sensor { sensor, lost } => Self::SensorLost(sensor, lost),
        })
    }
}
