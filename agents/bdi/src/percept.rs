//! Turning a perception into changes of belief.

use std::any::Any;

use crate::mind::Mind;
use crate::{Belief, Beliefs, Data, Goal, Held, Message, Source, Value};

pub(crate) type Sense = Box<dyn Fn(&dyn Any, &mut Update<'_>)>;
pub(crate) type Interpreter = Box<dyn Fn(&Message, &mut Update<'_>) -> bool>;
type Edit = Box<dyn FnOnce(&Mind, Source)>;

/// The edits of one update. Kept between updates for its capacity.
#[derive(Default)]
pub(crate) struct Edits {
    removals: Vec<Edit>,
    additions: Vec<Edit>,
}

impl Edits {
    /// Collects an update from `write`, then applies it.
    pub fn apply<R>(
        &mut self,
        mind: &Mind,
        source: &Source,
        write: impl FnOnce(&mut Update<'_>) -> R,
    ) -> R {
        let result = write(&mut Update {
            beliefs: &mind.beliefs.borrow(),
            edits: self,
        });
        if !self.removals.is_empty() {
            self.removals
                .drain(..)
                .for_each(|edit| edit(mind, source.clone()));
        }
        self.additions
            .drain(..)
            .for_each(|edit| edit(mind, source.clone()));
        result
    }
}

/// What one perception changes. The removals are made first, and no guard or desire sees the
/// beliefs half changed.
pub struct Update<'a> {
    beliefs: &'a Beliefs,
    edits: &'a mut Edits,
}

impl<'a> Update<'a> {
    /// The beliefs before this update.
    pub fn beliefs(&self) -> &'a Beliefs {
        self.beliefs
    }

    /// Adds a belief, or revises the one with its key.
    pub fn believe<B: Belief>(&mut self, belief: B) {
        self.edits
            .additions
            .push(Box::new(|mind, source| mind.take_in(belief, source)));
    }

    /// Removes exactly this belief.
    pub fn forget<B: Belief>(&mut self, belief: B) {
        self.forget_if(move |held: &B| *held == belief);
    }

    /// Removes the beliefs of this type for which `goes` holds.
    pub fn forget_if<B: Belief>(&mut self, goes: impl Fn(&B) -> bool + 'static) {
        let edit = move |mind: &Mind, _| mind.give_up(|held: &mut Held<B>| goes(&held.value));
        self.edits.removals.push(Box::new(edit));
    }

    /// Makes these the only beliefs of their type. Those already held raise no event.
    pub fn believe_only<B: Belief>(&mut self, beliefs: impl IntoIterator<Item = B>) {
        let beliefs: Vec<B> = beliefs.into_iter().collect();
        beliefs
            .iter()
            .for_each(|belief| self.believe(belief.clone()));
        self.forget_if(move |held: &B| !beliefs.iter().any(|belief| belief.same_key(held)));
    }

    /// Raises an event, which leaves no belief behind.
    pub fn raise<E: Data>(&mut self, event: E) {
        self.edits
            .additions
            .push(Box::new(move |mind, source| mind.notice(&event, &source)));
    }

    /// Starts an intention for a goal.
    pub fn achieve<G: Goal>(&mut self, goal: G) {
        self.edits.additions.push(Box::new(|mind, source| {
            mind.take_on(Value::new(goal), source)
        }));
    }
}
