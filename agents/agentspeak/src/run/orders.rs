//! What one intention has ordered another to do: to pause, or to end a goal early. The other obeys
//! between its steps.

use std::cell::RefCell;
use std::collections::BTreeMap;

use bdi::{Cx, Failure, IntentionId};

use super::{Call, Signal};
use crate::Term;
use crate::fault::Outcome;
use crate::mind::Mind;

#[derive(Clone, Copy)]
pub(super) enum Order {
    Suspend,
    End(Verdict),
}

/// An order to end a goal. It unwinds the stack as a failure that no plan sees, up to that goal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Verdict {
    /// The goal's [level](Call::level).
    pub level: u32,
    pub ending: Ending,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Success,
    Failure,
    Expiry,
}

/// Where an intention stands still.
#[derive(Clone)]
pub(super) enum Pause {
    /// It was suspended before its innermost goal had a plan.
    BeforePlan,
    /// In a step, for the reason that `.suspended` gives.
    Waiting(Term),
}

#[derive(Default)]
pub(crate) struct Orders {
    given: RefCell<BTreeMap<IntentionId, Order>>,
    pauses: RefCell<BTreeMap<IntentionId, Pause>>,
}

/// Ends a [`Pause`] when its plan goes on, or is dropped.
pub(super) struct Pausing<'a>(&'a Orders, IntentionId);

impl Drop for Pausing<'_> {
    fn drop(&mut self) {
        self.0.pauses.borrow_mut().remove(&self.1);
    }
}

impl Orders {
    pub(super) fn is_suspended(&self, id: IntentionId) -> bool {
        matches!(self.given.borrow().get(&id), Some(Order::Suspend))
    }

    pub(super) fn pause(&self, id: IntentionId, pause: Pause) -> Pausing<'_> {
        self.pauses.borrow_mut().insert(id, pause);
        Pausing(self, id)
    }

    pub(super) fn pause_of(&self, id: IntentionId) -> Option<Pause> {
        self.pauses.borrow().get(&id).cloned()
    }

    pub(super) fn verdict(&self, id: IntentionId) -> Option<Verdict> {
        match self.given.borrow().get(&id) {
            Some(Order::End(verdict)) => Some(*verdict),
            _ => None,
        }
    }

    pub(super) fn clear(&self, id: IntentionId) {
        self.given.borrow_mut().remove(&id);
    }

    /// Gives intentions their orders. `None` resumes one. Of two goals to end, the outer one counts.
    pub(super) fn give(
        &self,
        cx: &Cx,
        orders: impl Iterator<Item = (IntentionId, Option<Order>)>,
    ) -> Outcome {
        let (alive, mut given) = (cx.intentions(), self.given.borrow_mut());
        given.retain(|id, _| alive.binary_search_by_key(id, |it| it.id).is_ok());
        for (id, order) in orders {
            match (order, given.get(&id)) {
                (Some(Order::End(new)), Some(Order::End(old))) if old.level <= new.level => {}
                (Some(order @ Order::End(_)), _) => {
                    given.insert(id, order);
                    cx.interrupt(id);
                }
                (_, Some(Order::End(_))) => {}
                (Some(order), _) => drop(given.insert(id, order)),
                (None, _) => drop(given.remove(&id)),
            }
        }
        Ok(cx.raise(Signal::GoalsChanged)?)
    }
}

impl Mind {
    /// A quick test of whether `obey` could have anything to do.
    #[inline]
    pub(super) fn must_obey(&self, call: &Call) -> bool {
        call.deadline.is_some() || !self.orders.given.borrow().is_empty()
    }

    pub(super) fn verdict(&self, cx: &Cx, call: &Call) -> Option<Verdict> {
        (self.orders.verdict(cx.intention())).or_else(|| call.expiry(cx.now()))
    }

    pub(super) async fn obey(&self, cx: &Cx, call: &Call) -> bdi::Result {
        loop {
            if let Some(verdict) = self.verdict(cx, call) {
                return Err(Failure::with(verdict));
            }
            if !self.orders.is_suspended(cx.intention()) {
                return Ok(());
            }
            let timeout = call.cut_short(None).map(|until| until - cx.now());
            // However the wait ends, the orders say what to do.
            let _ = cx
                .wait_for(timeout, |it| matches!(it, Signal::GoalsChanged))
                .await;
        }
    }
}
