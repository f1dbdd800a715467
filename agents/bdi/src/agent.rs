//! An agent as its host sees it.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use crate::bounds::count_loss;
use crate::desire::Motives;
use crate::idleness::Idleness;
use crate::percept::{Edits, Interpreter, Sense};
use crate::{
    Belief, Beliefs, Builder, Cx, Desire, Goal, Intention, Losses, Message, Source, Time,
    TraceEntry, Update, Value,
};

/// An agent. Tell it what happened, then [`run`](Self::run) it: no plan runs at any other time.
pub struct Agent {
    pub(crate) cx: Cx,
    pub(crate) motives: Motives,
    pub(crate) senses: Vec<Sense>,
    pub(crate) interpreter: Option<Interpreter>,
    pub(crate) edits: Edits,
    pub(crate) inbox: VecDeque<Message>,
    /// The sum of the sizes of the messages in the inbox.
    pub(crate) inbox_size: usize,
    pub(crate) idleness: Option<Idleness>,
}

/// Giving it input, and taking its output.
impl Agent {
    /// Starts building an agent that others reach by this name.
    pub fn builder(name: impl Into<Rc<str>>) -> Builder {
        Builder::new(name.into())
    }

    /// Shows it a perception, for its [`on_percept`](Builder::on_percept) functions to turn into
    /// beliefs. It ignores a type that it has none for.
    pub fn perceive<P: Any>(&mut self, now: Time, percept: &P) {
        self.cx.mind.advance_to(now);
        self.edits.apply(&self.cx.mind, &Source::Percept, |update| {
            self.senses.iter().for_each(|sense| sense(percept, update));
        });
    }

    /// Perceives something that is already a belief.
    pub fn believe<B: Belief>(&mut self, now: Time, belief: B) {
        self.cx.mind.advance_to(now);
        self.cx.mind.take_in(belief, &Source::Percept);
    }

    /// Perceives the additions, removals and events that `write` lists.
    pub fn update(&mut self, now: Time, write: impl FnOnce(&mut Update<'_>)) {
        self.cx.mind.advance_to(now);
        self.edits.apply(&self.cx.mind, &Source::Percept, write);
    }

    /// Gives it a goal, in a new intention.
    pub fn achieve<G: Goal>(&mut self, goal: G) {
        self.cx.mind.take_on(Value::new(goal), Source::Own);
    }

    /// Drops the intentions for which `goes` holds, without running failure plans, and counts them.
    pub fn drop_intentions(&mut self, goes: impl FnMut(&Intention) -> bool) -> usize {
        self.cx.mind.drop_intentions(None, goes)
    }

    /// Puts a message in its mailbox, to be read in the next run.
    pub fn deliver(&mut self, message: Message) {
        let mind = &self.cx.mind;
        if self.inbox.len() < mind.bounds.mailbox
            && message.size() <= mind.bounds.mailbox_size - self.inbox_size
        {
            self.inbox_size += message.size();
            self.inbox.push_back(message);
        } else {
            let what = format_args!("dropped a message: the mailbox is full");
            count_loss(&mut mind.losses.borrow_mut().messages, &mind.name, what);
        }
    }

    /// Takes the messages that it has sent, oldest first.
    pub fn outgoing(&mut self) -> impl Iterator<Item = Message> {
        std::iter::from_fn(|| self.next_outgoing())
    }

    pub(crate) fn next_outgoing(&mut self) -> Option<Message> {
        let mind = &self.cx.mind;
        let message = mind.outbox.borrow_mut().pop_front()?;
        mind.outbox_size.update(|size| size - message.size());
        Some(message)
    }

    /// Its skill of this type.
    pub fn skill<S: 'static>(&self) -> Option<impl Deref<Target = S>> {
        self.cx.mind.skill::<S>().map(RefCell::borrow)
    }

    /// Its skill of this type, to change.
    pub fn skill_mut<S: 'static>(&mut self) -> Option<impl DerefMut<Target = S>> {
        self.cx.mind.skill::<S>().map(RefCell::borrow_mut)
    }
}

/// Introspection.
impl Agent {
    /// The name that others reach it by.
    pub fn name(&self) -> &str {
        self.cx.name()
    }

    /// What it believes.
    pub fn beliefs(&self) -> impl Deref<Target = Beliefs> + fmt::Debug {
        self.cx.mind.beliefs.borrow()
    }

    /// A copy of its belief of this type.
    pub fn belief<B: Belief>(&self) -> Option<B> {
        self.cx.belief()
    }

    /// Its desires in the order written, as the last run left them.
    pub fn desires(&self) -> Vec<Desire> {
        self.cx.mind.desires.borrow().clone()
    }

    /// Its intentions, oldest first.
    pub fn intentions(&self) -> Vec<Intention> {
        self.cx.mind.intentions(None)
    }

    /// The latest lines of its trace, oldest first. Empty unless [`Builder::trace`] turned it on.
    pub fn trace(&self) -> Vec<TraceEntry> {
        self.cx.mind.trace.borrow().iter().cloned().collect()
    }

    /// From now on keeps the last `lines` of its trace. With 0 it stops, and keeps what it has.
    pub fn set_trace(&mut self, lines: usize) {
        self.cx.mind.trace_length.set(lines);
    }

    /// What it has dropped or failed at.
    pub fn losses(&self) -> Losses {
        *self.cx.mind.losses.borrow()
    }
}

impl Drop for Agent {
    /// Running plan bodies hold references to the `Mind`, so they are dropped first.
    fn drop(&mut self) {
        loop {
            let stacks = std::mem::take(&mut self.cx.mind.stacks.borrow_mut().all);
            if stacks.is_empty() {
                break;
            }
        }
    }
}

impl fmt::Debug for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Agent")
            .field("name", &self.name())
            .field("beliefs", &self.beliefs())
            .field("desires", &self.desires())
            .field("intentions", &self.intentions())
            .finish_non_exhaustive()
    }
}
