//! An agent's mind, laid open in words. None of this runs until someone asks.

use bdi::{Agent, Belief, Beliefs, Time, Traced, Trigger, Value};
use jiff::Timestamp;
use serde::Serialize;

use crate::words::Narrator;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Why {
    pub reason: String,
    pub blocked: Option<Block>,
    /// Most urgent first.
    pub desires: Vec<Wish>,
    pub intentions: Vec<Errand>,
    pub beliefs: Vec<String>,
    /// Oldest first.
    pub trace: Vec<Thought>,
}

/// What keeps the equipment from doing as the agent wants.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub by: String,
    pub until: Option<Timestamp>,
}

impl Block {
    /// A hold's words end with its time, which here has a field of its own.
    pub(crate) fn without_time_in_words(mut self) -> Self {
        if let (Some(_), Some((cause, _))) = (self.until, self.by.rsplit_once(" until ")) {
            self.by = cause.trim_end_matches(',').into();
        }
        self
    }
}

/// A desire as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Wish {
    pub name: &'static str,
    pub goal: Option<String>,
    pub status: Standing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Won,
    Lost,
    Inactive,
}

/// An intention as it stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Errand {
    pub desire: Option<&'static str>,
    /// Outermost first.
    pub goals: Vec<String>,
    pub since: Timestamp,
    pub wakes_at: Option<Timestamp>,
}

/// One line of a trace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Thought {
    pub time: Timestamp,
    pub kind: ThoughtKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ThoughtKind {
    Event,
    Plan,
    Action,
    Message,
    Failure,
    Print,
}

impl Why {
    /// The desires, intentions and trace of any agent. What `tell` has no words for is left out.
    pub fn of(
        agent: &Agent,
        wall: impl Fn(Time) -> Timestamp,
        tell: impl Fn(&Value) -> Option<String>,
    ) -> Self {
        let desires = agent.desires().into_iter().map(|desire| Wish {
            name: desire.name,
            goal: desire.goal.as_ref().and_then(&tell),
            status: match (desire.is_active(), desire.is_chosen()) {
                (false, _) => Standing::Inactive,
                (true, true) => Standing::Won,
                (true, false) => Standing::Lost,
            },
        });
        let intentions = agent.intentions().into_iter().map(|intention| Errand {
            desire: intention.desire,
            goals: intention.goals.iter().filter_map(&tell).collect(),
            since: wall(intention.since),
            wakes_at: intention.wakes_at.map(&wall),
        });
        let trace = agent.trace().into_iter().filter_map(|(at, line)| {
            let ((kind, text), time) = (retell(&line, &tell)?, wall(at));
            Some(Thought { time, kind, text })
        });
        Self {
            desires: desires.collect(),
            intentions: intentions.collect(),
            trace: trace.collect(),
            ..Self::default()
        }
    }
}

fn retell(line: &Traced, tell: impl Fn(&Value) -> Option<String>) -> Option<(ThoughtKind, String)> {
    use ThoughtKind::{Action, Event, Failure, Message, Plan};
    Some(match line {
        Traced::Event(Trigger::Belief, it) => (Event, format!("believes: {}", tell(it)?)),
        Traced::Event(Trigger::Forget, it) => (Event, format!("forgets: {}", tell(it)?)),
        Traced::Event(_, it) => (Event, tell(it)?),
        Traced::Plan(Trigger::Goal, it, _) => (Plan, format!("takes on: {}", tell(it)?)),
        Traced::Plan(Trigger::Failure, it, _) => (Plan, format!("recovers: {}", tell(it)?)),
        Traced::Plan(_, it, _) => (Plan, format!("reacts to: {}", tell(it)?)),
        Traced::Dropped(it) => (Plan, format!("lets go of: {}", tell(it)?)),
        Traced::Action(action) => (Action, action.clone()),
        Traced::Sent(it) => {
            let whom = it.recipient().unwrap_or("all");
            (Message, format!("to {whom}: {}", tell(it.content())?))
        }
        Traced::Failed(it, cause) => (Failure, format!("{} failed: {cause}", tell(it)?)),
        _ => return None,
    })
}

/// A goal or a belief that can be put in words. `None` if it is not worth any.
pub(crate) trait Told: 'static {
    fn tell(&self, words: Narrator<'_>) -> Option<String>;
}

/// One type in an agent's vocabulary.
pub(crate) struct Term {
    one: fn(&Value, Narrator<'_>) -> Option<String>,
    held: fn(&Beliefs, Narrator<'_>) -> Vec<String>,
}

impl Term {
    pub const fn goal<T: Told>() -> Self {
        Self {
            one: |value, words| value.downcast_ref::<T>()?.tell(words),
            held: |_, _| Vec::new(),
        }
    }

    pub const fn belief<T: Told + Belief>() -> Self {
        Self {
            held: |beliefs, words| beliefs.all().filter_map(|it: &T| it.tell(words)).collect(),
            ..Self::goal::<T>()
        }
    }
}

/// All but the reason and the block. Beliefs come in the order of the vocabulary.
pub(crate) fn lay_open(agent: &Agent, vocabulary: &[Term], words: Narrator<'_>) -> Why {
    let tell = |value: &Value| vocabulary.iter().find_map(|term| (term.one)(value, words));
    let held = |term: &Term| (term.held)(&agent.beliefs(), words);
    Why {
        beliefs: vocabulary.iter().flat_map(held).collect(),
        ..Why::of(agent, |at| words.clock.wall(at), tell)
    }
}
