//! A record of what an agent did.

use std::fmt::{self, Display};

use crate::{Failure, Message, Time, Trigger, Value};

/// One line of the trace that [`Builder::trace`](crate::Builder::trace) turns on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Traced {
    /// A belief changed, or an event was raised.
    Event(Trigger, Value),
    /// A plan was chosen. The number is its place among the agent's plans, from 0.
    Plan(Trigger, Value, usize),
    /// A plan used a skill.
    Action(String),
    /// A plan sent a message.
    Sent(Message),
    /// A goal, or the plan for an event, failed.
    Failed(Value, Failure),
    /// The intention with this outermost goal was dropped.
    Dropped(Value),
}

/// A line of the trace, and when it happened.
pub type TraceEntry = (Time, Traced);

fn sign(trigger: Trigger) -> &'static str {
    match trigger {
        Trigger::Goal => "+!",
        Trigger::Failure => "-!",
        Trigger::Belief => "+",
        Trigger::Forget => "-",
        Trigger::Event => "",
    }
}

impl Display for Traced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Event(trigger, it) => write!(f, "event {}{it:?}", sign(*trigger)),
            Self::Plan(trigger, it, place) => {
                write!(f, "plan {place} for {}{it:?}", sign(*trigger))
            }
            Self::Action(action) => write!(f, "action {action}"),
            Self::Sent(message) => write!(f, "sent {message}"),
            Self::Failed(goal, failure) => write!(f, "failed {goal:?}: {failure}"),
            Self::Dropped(goal) => write!(f, "dropped {goal:?}"),
        }
    }
}
