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
    /// Whether a plan has been chosen for its innermost goal.
    pub has_plan: bool,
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
    #[cold]
    fn empty() -> Box<Self> {
        Box::new(Self {
            id: IntentionId::default(),
            desire: None,
            source: Source::Own,
            since: Time::ZERO,
            frames: Vec::with_capacity(1),
            wait: None,
            reply: None,
            steps_without_rest: 0,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty() && self.wait.is_none() && self.reply.is_none()
    }

    /// The body of the intention that `is_running` is not on its stack.
    pub fn snapshot(&self, is_running: bool) -> Intention {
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
            has_plan: is_running || self.frames.last().is_some_and(|it| it.body.is_some()),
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
    #[expect(
        clippy::vec_box,
        reason = "a stack is large, and moves as it starts and ends"
    )]
    pub all: Vec<Box<Stack>>,
    pub ready: VecDeque<IntentionId>,
    /// An empty stack that a finished intention left, for the next to use without allocating.
    pub spare: Option<Box<Stack>>,
    started: u64,
}

impl Stacks {
    /// Adds an intention with nothing on its stack, for the caller to fill in.
    #[inline]
    pub fn add(&mut self) -> &mut Stack {
        self.started += 1;
        let mut stack = self.spare.take().unwrap_or_else(Stack::empty);
        stack.id = IntentionId(self.started);
        let place = self.all.len();
        self.all.push(stack);
        &mut self.all[place]
    }

    #[inline]
    pub fn get(&mut self, id: IntentionId) -> Option<&mut Stack> {
        let place = self.place_of(id)?;
        Some(&mut self.all[place])
    }

    /// The caller drops the stack once nothing is borrowed: a body's destructors may call its `Cx`.
    #[inline]
    pub fn remove(&mut self, id: IntentionId) -> Option<Box<Stack>> {
        if !self.ready.is_empty() {
            self.ready.retain(|ready| *ready != id);
        }
        let newest = self.all.pop_if(|stack| stack.id == id);
        newest.or_else(|| Some(self.all.remove(self.place_of(id)?)))
    }

    /// Whether any intention waits for an event.
    #[inline]
    pub fn has_listeners(&self) -> bool {
        !self.all.is_empty()
            && self
                .waits()
                .any(|wait| matches!(wait.until, Until::Event(_)))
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

    #[inline]
    fn place_of(&self, id: IntentionId) -> Option<usize> {
        // The newest intention is looked up by far the most often.
        if self.all.last()?.id == id {
            return Some(self.all.len() - 1);
        }
        self.all.binary_search_by_key(&id, |stack| stack.id).ok()
    }
}
