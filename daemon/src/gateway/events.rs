//! What happens in the house. The log, history, metrics, problems, MQTT, saving and rules all
//! follow this one stream.

use hearth_climate::{Instruction, Outcome, ProblemKind};
use hearth_config::Id;
use jiff::Timestamp;

use super::problems::{Change, Part};

#[derive(Debug)]
pub(super) enum HouseEvent {
    /// A decision of the agents or the guard, or a change in a room or a sensor.
    Climate(Outcome),
    OutdoorsChanged,
    /// What is shown of this boiler has changed.
    BoilerChanged(Id),
    Problem {
        part: Part,
        kind: ProblemKind,
        change: Change,
    },
    /// A command changed a room. It came from the named agent, or else from a user.
    CommandObeyed(Id, Instruction, Option<String>),
    /// A rule has this to tell the owner.
    RuleNotice {
        rule: Id,
        text: String,
        at: Timestamp,
    },
    ScheduleEdited(Id),
    /// A user's command asked for what the room has already.
    CommandRepeated(Id),
    /// A user's command was refused, by a room if it named one that exists, with this cause.
    CommandRefused(Option<Id>, String),
}
