//! Intentions: each a stack of goals, of which only the innermost runs.

use std::collections::VecDeque;

use crate::plan::{Body, Output};
use crate::{Failure, Result, Source, Time, Trigger, Value};

/// Tells one agent's intentions apart. Later intentions have greater ids.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct IntentionId(u64);

/// An intention as it stood when it was asked for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intention {
    /// Which one it is.
    pub id: IntentionId,
    /// The name of the desire that it serves, if any.
    pub desire: Option<&'static str>,
    /// Who started it.
    pub source: Source,
    /// When it started.
    pub since: Time,
    /// Its goal stack, outermost first. One that began with a belief or an event has that first.
    pub goals: Vec<Value>,
    /// When its sleep or its time-out ends.
    pub wakes_at: Option<Time>,
}

impl Intention {
    /// The innermost goal of this type on the stack.
    pub fn goal<G: 'static>(&self) -> Option<&G> {
        self.goals.iter().rev().find_map(Value::downcast_ref)
    }
}

/// One goal on a stack. Bodies do not nest, so depth costs no native stack and no time to resume.
pub(crate) struct Frame {
    pub trigger: Trigger,
    pub subject: Value,
    /// `None` before a plan is chosen, and while the executor is running it.
    pub body: Option<Body>,
    /// What a failure plan is recovering from.
    pub failure: Option<Failure>,
}

impl Frame {
    pub fn new(trigger: Trigger, subject: Value) -> Self {
        Self {
            trigger,
            subject,
            body: None,
            failure: None,
        }
    }
}

/// What ends a wait, besides its deadline.
pub(crate) enum Until {
    DeadlineOnly,
    BeliefsChange,
    Event(Box<dyn Fn(&Value) -> bool>),
}

pub(crate) struct Wait {
    pub until: Until,
    pub deadline: Option<Time>,
}

pub(crate) struct Stack {
    pub id: IntentionId,
    pub desire: Option<&'static str>,
    pub source: Source,
    pub since: Time,
    pub frames: Vec<Frame>,
    pub wait: Option<Wait>,
    /// What the innermost body's pending `await` will give.
    pub reply: Option<Result<Output>>,
    pub steps_without_rest: usize,
}

impl Stack {
    pub fn snapshot(&self) -> Intention {
        Intention {
            id: self.id,
            desire: self.desire,
            source: self.source.clone(),
            since: self.since,
            goals: self
                .frames
                .iter()
                .map(|frame| frame.subject.clone())
                .collect(),
            wakes_at: self.wait.as_ref().and_then(|wait| wait.deadline),
        }
    }
}

impl Drop for Stack {
    /// Innermost first, as a call stack unwinds.
    fn drop(&mut self) {
        while self.frames.pop().is_some() {}
    }
}

/// An agent's intentions, oldest first, and the order in which those that can run will.
#[derive(Default)]
pub(crate) struct Stacks {
    pub all: Vec<Stack>,
    pub ready: VecDeque<IntentionId>,
    started: u64,
}

impl Stacks {
    pub fn next_id(&mut self) -> IntentionId {
        self.started += 1;
        IntentionId(self.started)
    }

    pub fn get(&mut self, id: IntentionId) -> Option<&mut Stack> {
        let place = self.place_of(id)?;
        self.all.get_mut(place)
    }

    /// The caller drops the stack once nothing is borrowed: a body's destructors may call its `Cx`.
    pub fn remove(&mut self, id: IntentionId) -> Option<Stack> {
        self.ready.retain(|ready| *ready != id);
        Some(self.all.remove(self.place_of(id)?))
    }

    /// Ends each wait for which `reply_to` has a reply.
    pub fn wake(&mut self, mut reply_to: impl FnMut(&Wait) -> Option<Result<Output>>) {
        for stack in &mut self.all {
            if let Some(reply) = stack.wait.as_ref().and_then(&mut reply_to) {
                stack.wait = None;
                stack.reply = Some(reply);
                self.ready.push_back(stack.id);
            }
        }
    }

    pub fn waits(&self) -> impl Iterator<Item = &Wait> {
        self.all.iter().filter_map(|stack| stack.wait.as_ref())
    }

    fn place_of(&self, id: IntentionId) -> Option<usize> {
        self.all.binary_search_by_key(&id, |stack| stack.id).ok()
    }
}
