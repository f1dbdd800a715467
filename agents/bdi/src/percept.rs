//! Turning a perception into changes of belief.

use std::any::Any;
use std::mem;

use crate::mind::Mind;
use crate::{Belief, Beliefs, Data, Failure, Goal, Held, Intention, Message, Source, Value};

pub(crate) type Sense = Box<dyn Fn(&dyn Any, &mut Update<'_>)>;
pub(crate) type Interpreter = Box<dyn Fn(&Message, &mut Update<'_>) -> bool>;

/// Storage for one edit, which a later edit of the same type can reuse.
trait Slot: Any {
    fn apply(&mut self, mind: &Mind, source: &Source);
}

impl<F: FnOnce(&Mind, &Source) + 'static> Slot for Option<F> {
    fn apply(&mut self, mind: &Mind, source: &Source) {
        if let Some(edit) = self.take() {
            edit(mind, source);
        }
    }
}

/// Edits in the order written. Most updates have the shape of the last, and so allocate nothing.
#[derive(Default)]
struct Queue {
    slots: Vec<Box<dyn Slot>>,
    filled: usize,
}

impl Queue {
    #[inline]
    fn push<F: FnOnce(&Mind, &Source) + 'static>(&mut self, edit: F) {
        let slot = self.slots.get_mut(self.filled);
        match slot.and_then(|slot| (&mut **slot as &mut dyn Any).downcast_mut::<Option<F>>()) {
            Some(slot) => *slot = Some(edit),
            None => self.replace_the_rest(Box::new(Some(edit))),
        }
        self.filled += 1;
    }

    #[cold]
    fn replace_the_rest(&mut self, slot: Box<dyn Slot>) {
        self.slots.truncate(self.filled);
        self.slots.push(slot);
    }

    #[inline]
    fn apply(&mut self, mind: &Mind, source: &Source) {
        if self.filled == 0 {
            return;
        }
        for slot in &mut self.slots[..mem::take(&mut self.filled)] {
            slot.apply(mind, source);
        }
    }
}

/// The edits of one update.
#[derive(Default)]
pub(crate) struct Edits {
    removals: Queue,
    additions: Queue,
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
        self.removals.apply(mind, source);
        self.additions.apply(mind, source);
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
            .push(|mind, source| mind.take_in(belief, source));
    }

    /// Removes exactly this belief.
    pub fn forget<B: Belief>(&mut self, belief: B) {
        self.forget_if(move |held: &B| *held == belief);
    }

    /// Removes the beliefs of this type for which `goes` holds.
    pub fn forget_if<B: Belief>(&mut self, goes: impl Fn(&B) -> bool + 'static) {
        let edit =
            move |mind: &Mind, _: &Source| mind.give_up(|held: &mut Held<B>| goes(&held.value));
        self.edits.removals.push(edit);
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
            .push(move |mind, source| mind.notice(&event, source));
    }

    /// Drops the intentions for which `goes` holds, without running failure plans.
    pub fn drop_intentions(&mut self, goes: impl FnMut(&Intention) -> bool + 'static) {
        self.edits.removals.push(|mind, _| {
            mind.drop_intentions(None, goes);
        });
    }

    /// Logs, and counts in [`Losses`](crate::Losses), a belief that a store of your own turned away.
    pub fn lose_belief(&mut self, why: Failure) {
        self.edits.additions.push(|mind, _| mind.lose_belief(why));
    }

    /// Counts the work of reading a message as this many steps of the turn.
    pub fn charge(&mut self, steps: usize) {
        self.edits.additions.push(move |mind, _| {
            let charged = &mind.step.charged;
            charged.update(|so_far| so_far.saturating_add(steps));
        });
    }

    /// Starts an intention for a goal.
    pub fn achieve<G: Goal>(&mut self, goal: G) {
        self.edits
            .additions
            .push(|mind, source| mind.take_on(Value::new(goal), source.clone()));
    }
}
