//! Why a goal was not achieved.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::{Bound, Data, Value};

/// What a plan returns.
pub type Result<T = ()> = std::result::Result<T, Failure>;

/// Why a goal, or a call in a plan, failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Failure {
    /// No plan applied to this goal.
    NoPlan(Value),
    /// A plan gave up, for this reason.
    Because(Rc<str>),
    /// A plan gave up, with a value of its own for failure plans to read. It prints as its `Debug`.
    With(Value),
    /// A wait ran out of time.
    TimedOut,
    /// One of the agent's [`Bounds`](crate::Bounds) was reached.
    Exceeded(Bound),
    /// The intention was dropped before it ended.
    Dropped,
    /// The agent was not handed a skill of this type.
    NoSkill(&'static str),
    /// The agent was built without the right to change itself.
    SelfUpdateForbidden,
    /// A plan waited on a future that is not its [`Cx`](crate::Cx)'s, or on two at once.
    ForeignFuture,
    /// A plan changed the beliefs while reading them, or used a skill while using it.
    Reentered,
    /// A tail call's goal has another output type than the goal it replaced.
    WrongOutput,
}

impl Failure {
    /// A plan's own reason to give up. `.map_err(Failure::because)?` passes on any error.
    pub fn because(reason: impl Display) -> Self {
        Self::Because(reason.to_string().into())
    }

    /// A plan's own reason to give up, as a value that [`detail`](Self::detail) gives back.
    pub fn with<T: Data>(detail: T) -> Self {
        Self::With(Value::new(detail))
    }

    /// What it was made [`with`](Self::with), if that is a `T`.
    pub fn detail<T: Data>(&self) -> Option<&T> {
        match self {
            Self::With(detail) => detail.downcast_ref(),
            _ => None,
        }
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPlan(goal) => write!(f, "no plan applies to {goal:?}"),
            Self::Because(reason) => f.write_str(reason),
            Self::With(detail) => write!(f, "{detail:?}"),
            Self::TimedOut => f.write_str("the wait timed out"),
            Self::Exceeded(bound) => write!(f, "too many {bound}"),
            Self::Dropped => f.write_str("the intention was dropped"),
            Self::NoSkill(skill) => write!(f, "the agent has no skill of type {skill}"),
            Self::SelfUpdateForbidden => f.write_str("the agent may not change itself"),
            Self::ForeignFuture => {
                f.write_str("a plan may await only its own cx, one call at a time")
            }
            Self::Reentered => f.write_str("the beliefs or the skill are already in use"),
            Self::WrongOutput => f.write_str("a tail call gave an output of the wrong type"),
        }
    }
}

impl std::error::Error for Failure {}
