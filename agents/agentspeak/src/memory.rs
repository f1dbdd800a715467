//! Counting the cells that are kept alive outside the beliefs.
//!
//! There are two totals. Running plans count what they have built or been handed. Whatever can
//! outlive the plan that made it, such as a goal, an event or a reply, carries a [`Charge`].

use std::cell::Cell;
use std::rc::Rc;

use crate::beliefs::Adder;
use crate::fault::{Fault, Outcome};
use crate::mind::Mind;

/// A term this small carries no charge: the engine's bounds limit how many there can be.
pub(crate) const SMALL_TERM: usize = 32;

/// A number of cells that [`Charge`]s add to.
pub(crate) type Total = Rc<Cell<usize>>;

/// Adds to a total until its last owner drops it.
pub(crate) struct Charge {
    total: Total,
    cells: Cell<usize>,
}

impl Charge {
    pub fn new(total: &Total, cells: usize) -> Rc<Self> {
        total.update(|it| it + cells);
        Rc::new(Self {
            total: total.clone(),
            cells: Cell::new(cells),
        })
    }

    pub fn cells(&self) -> usize {
        self.cells.get()
    }

    pub fn set(&self, cells: usize) {
        (self.total).update(|it| it - self.cells.replace(cells) + cells);
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.set(0);
    }
}

/// A charge is no part of the value that carries it.
impl PartialEq for Charge {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Mind {
    /// The charge for a goal, event or reply of this size, if there is room for it.
    #[inline]
    pub fn charge(&self, cells: usize, adder: Adder) -> Outcome<Option<Rc<Charge>>> {
        if cells <= SMALL_TERM {
            return Ok(None);
        }
        self.charge_in_full(cells, adder).map(Some)
    }

    #[cold]
    pub fn charge_in_full(&self, cells: usize, adder: Adder) -> Outcome<Rc<Charge>> {
        let most = adder.share_of(self.limits.memory_cells);
        if self.posted.get() + cells > most {
            return Err(Fault::limit(
                "goals and events hold more than",
                most,
                "cells",
            ));
        }
        Ok(Charge::new(&self.posted, cells))
    }
}

/// Adds to a count until it is dropped. A guard is needed, as a plan may be dropped at any `await`.
pub(crate) struct Share<'a> {
    total: &'a Cell<usize>,
    amount: usize,
}

impl<'a> Share<'a> {
    pub fn new(total: &'a Cell<usize>, amount: usize) -> Self {
        total.set(total.get() + amount);
        Self { total, amount }
    }

    /// Gives the new total.
    pub fn set(&mut self, amount: usize) -> usize {
        self.total.set(self.total.get() - self.amount + amount);
        self.amount = amount;
        self.total.get()
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.set(0);
    }
}
