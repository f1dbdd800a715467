//! Working with terms under bindings, on a budget.
//!
//! A rule or plan is never copied to rename its variables. Each use gets a run of slots, and a term
//! goes about with the first of them, its `base`.

mod arithmetic;
mod resolve;
mod solve;
mod unify;

use std::borrow::Cow;
use std::rc::Rc;

use bdi::Cx;

use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::limits::{NESTING, QUERY_STEPS_IN_A_STEP, too_deep};
use crate::memory::Charge;
use crate::mind::Mind;
use crate::term::Node;
pub(crate) use arithmetic::number;
pub(crate) use resolve::Renaming;

const SLOTS_WORTH_KEEPING: usize = 32;

#[derive(Default)]
pub(crate) struct Bindings {
    slots: Vec<Option<(Term, usize)>>,
    /// The slots that were bound, in order.
    trail: Vec<usize>,
    /// The cells made under these bindings or handed to them, which they may be keeping alive.
    built: usize,
    /// On the large facts that were read, oldest first.
    leases: Vec<Lease>,
}

struct Lease {
    /// A slot that was made with it, and lasts as long.
    slot: usize,
    cells: usize,
    _charge: Rc<Charge>,
}

/// A state of the bindings to go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    slots: usize,
    trail: usize,
    built: usize,
}

impl Bindings {
    pub fn mark(&self) -> Mark {
        Mark {
            slots: self.slots.len(),
            trail: self.trail.len(),
            built: self.built,
        }
    }

    pub fn undo(&mut self, mark: Mark) {
        self.slots.truncate(mark.slots);
        for &slot in &self.trail[mark.trail..] {
            if let Some(slot) = self.slots.get_mut(slot) {
                *slot = None;
            }
        }
        self.trail.truncate(mark.trail);
        self.built = mark.built;
        if !self.leases.is_empty() {
            self.end_leases();
        }
    }

    #[cold]
    fn end_leases(&mut self) {
        while self
            .leases
            .pop_if(|it| it.slot >= self.slots.len())
            .is_some()
        {}
    }

    /// Gives back the room that a large search took, as a plan may now wait for long.
    fn shrink(&mut self) {
        if self.slots.capacity() > 4 * (self.slots.len() + SLOTS_WORTH_KEEPING) {
            self.slots.shrink_to_fit();
            self.trail.shrink_to_fit();
            self.leases.shrink_to_fit();
        }
    }

    /// Empties the bindings for another plan. False if they have grown too large to keep.
    pub fn recycle(&mut self) -> bool {
        self.slots.clear();
        self.trail.clear();
        self.built = 0;
        if !self.leases.is_empty() {
            self.end_leases();
        }
        self.slots.capacity() <= SLOTS_WORTH_KEEPING
    }

    /// The cells of the large facts that were read.
    pub fn leased_cells(&self) -> usize {
        self.leases.iter().map(|it| it.cells).sum()
    }

    pub fn cells(&self) -> usize {
        self.slots.len() + self.built
    }

    #[inline(always)]
    fn bind(&mut self, slot: usize, value: Term, base: usize) {
        self.slots[slot] = Some((value, base));
        self.trail.push(slot);
    }
}

/// One budget of [`query_steps`](crate::Limits::query_steps). What it uses is charged to the engine.
pub(crate) struct Query<'a> {
    pub mind: &'a Mind,
    /// `None` while a message or a percept is being read.
    pub cx: Option<&'a Cx>,
    pub bindings: &'a mut Bindings,
    /// The innermost goal has no plan yet, so it is not intended.
    pub is_choosing: bool,
    /// The answer may change when a goal starts or ends.
    pub is_about_goals: bool,
    /// The error that made a formula false, if there was an error.
    pub complaint: Option<Box<Fault>>,
    steps: usize,
    depth: usize,
    refuses_cycles: bool,
}

impl<'a> Query<'a> {
    pub fn new(mind: &'a Mind, cx: Option<&'a Cx>, bindings: &'a mut Bindings) -> Self {
        Self {
            mind,
            cx,
            bindings,
            is_choosing: false,
            is_about_goals: false,
            complaint: None,
            steps: 0,
            depth: 0,
            refuses_cycles: false,
        }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Outcome {
        self.steps = self.steps.saturating_add(steps);
        let limit = self.mind.limits.query_steps;
        if self.steps > limit {
            return Err(Fault::limit("a query took more than", limit, "steps"));
        }
        Ok(())
    }

    /// Makes room for more variables, and gives their base.
    #[inline]
    pub fn fresh(&mut self, count: usize) -> Outcome<usize> {
        let base = self.bindings.slots.len();
        if count > 0 {
            self.spend(count / 4)?;
            self.mind
                .limits
                .admit_memory(self.bindings.cells() + count)?;
            (self.bindings.slots).extend((0..count).map(|_| None));
        }
        Ok(base)
    }

    /// Accounts for cells that have been made.
    pub fn keep(&mut self, cells: usize) -> Outcome {
        self.bindings.built += cells;
        self.mind.limits.admit_memory(self.bindings.cells())?;
        self.spend(cells)
    }

    /// Accounts for cells that were made elsewhere, and that these bindings may come to hold alone.
    #[inline]
    pub fn hold(&mut self, cells: usize) {
        self.bindings.built += cells;
    }

    /// The same for a large fact, which counts only once it has been removed from the beliefs.
    #[cold]
    fn lease(&mut self, fact: &Term) -> Outcome {
        if let Some(charge) = self.mind.beliefs.borrow().lease(fact) {
            let slot = self.fresh(1)?;
            self.bindings.leases.push(Lease {
                slot,
                cells: fact.cells(),
                _charge: charge,
            });
        }
        Ok(())
    }

    /// Unifies a resolved term with one that has just been made.
    pub fn give(&mut self, pattern: &Term, made: &Term) -> Outcome<bool> {
        self.mind.limits.admit(made)?;
        self.keep(made.cells())?;
        self.unify(pattern, 0, made, 0)
    }

    /// Unifies a term with one whose variables are its own.
    pub fn unify_apart(&mut self, pattern: &Term, other: &Term) -> Outcome<bool> {
        let base = self.fresh(other.variables())?;
        self.unify(pattern, 0, other, base)
    }

    /// Whether two terms unify, each with variables of its own. Nothing stays bound.
    pub fn matches(&mut self, pattern: &Term, other: &Term) -> Outcome<bool> {
        let mark = self.bindings.mark();
        let (first, second) = (
            self.fresh(pattern.variables())?,
            self.fresh(other.variables())?,
        );
        let matches = self.unify(pattern, first, other, second);
        self.bindings.undo(mark);
        matches
    }

    /// Follows a variable to its value, or to the last variable on the way.
    #[inline]
    fn follow<'t>(&mut self, term: &'t Term, base: usize) -> (Cow<'t, Term>, usize) {
        let (mut found, mut at) = (None, base);
        while let Node::Variable(slot) = found.unwrap_or(term).0
            && let Some((value, base)) = &self.bindings.slots[at + slot]
        {
            (found, at) = (Some(value), *base);
            self.steps += 1;
        }
        (
            found.map_or(Cow::Borrowed(term), |it| Cow::Owned(it.clone())),
            at,
        )
    }

    /// Runs work that may recurse. Bindings can nest a term more deeply than any that is built.
    #[inline]
    fn deeper<T>(
        &mut self,
        levels: usize,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.depth > 2 * NESTING {
            return Err(too_deep());
        }
        self.depth += levels;
        let outcome = work(self);
        self.depth -= levels;
        outcome
    }
}

impl Drop for Query<'_> {
    fn drop(&mut self) {
        let steps = self.steps / QUERY_STEPS_IN_A_STEP;
        if steps == 0 {
            return;
        }
        self.bindings.shrink();
        self.mind.count_steps(steps);
        match self.cx {
            Some(cx) => cx.charge(steps),
            None => self.mind.unpaid.update(|it| it.saturating_add(steps)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Program;

    #[test]
    fn a_large_search_leaves_no_room_allocated() {
        let agent = Program::parse("a", "", &[]).unwrap().agent("a").build();
        let (mind, mut bindings) = (agent.skill::<Rc<Mind>>().unwrap(), Bindings::default());
        let mut query = Query::new(&mind, None, &mut bindings);
        let empty = query.bindings.mark();
        query.fresh(100_000).unwrap();
        query.bindings.undo(empty);
        drop(query);
        assert!(bindings.slots.capacity() <= SLOTS_WORTH_KEEPING);
    }
}
