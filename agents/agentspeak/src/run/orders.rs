//! What one intention has ordered another to do: to pause, or to end a goal early. The other obeys
//! between its steps.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use bdi::{Cx, Failure, IntentionId};

use super::{Aim, Signal};
use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::mind::Mind;
use crate::term::Kind;

#[derive(Clone)]
pub(super) enum Order {
    Suspend,
    End(Verdict),
}

/// An order to end a goal. It unwinds the stack as a failure that no plan sees, up to that goal.
#[derive(Clone, PartialEq)]
pub(super) struct Verdict {
    pub goal: Term,
    pub succeeds: bool,
}

impl Verdict {
    /// How this goal ends, if it is the goal that the order names.
    pub fn on(&self, aim: &Aim, cx: &Cx, mind: &Mind) -> Option<Outcome> {
        let matches = mind.ask(Some(cx), |query| query.matches(&self.goal, &aim.literal));
        if aim.kind != Kind::Achieve || !matches.unwrap_or(false) {
            return None;
        }
        mind.orders.0.borrow_mut().remove(&cx.intention());
        Some(if self.succeeds {
            Ok(())
        } else {
            Err(Fault::new("fail_goal", format_args!("{self:?}")))
        })
    }
}

impl fmt::Debug for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a plan ended the goal {}", self.goal.brief())
    }
}

#[derive(Default)]
pub(crate) struct Orders(RefCell<BTreeMap<IntentionId, Order>>);

impl Orders {
    pub fn any_given(&self) -> bool {
        !self.0.borrow().is_empty()
    }

    pub fn is_suspended(&self, id: IntentionId) -> bool {
        matches!(self.0.borrow().get(&id), Some(Order::Suspend))
    }

    pub(super) fn verdict(&self, id: IntentionId) -> Option<Verdict> {
        match self.0.borrow().get(&id) {
            Some(Order::End(verdict)) => Some(verdict.clone()),
            _ => None,
        }
    }

    /// Gives `order` to the `chosen` intentions. `None` resumes them.
    pub(super) fn give(&self, cx: &Cx, chosen: &[IntentionId], order: Option<Order>) -> Outcome {
        let (alive, mut orders) = (cx.intentions(), self.0.borrow_mut());
        orders.retain(|id, _| alive.binary_search_by_key(id, |it| it.id).is_ok());
        for id in chosen {
            match (&order, orders.get(id)) {
                (_, Some(Order::End(_))) => {}
                (Some(order), _) => drop(orders.insert(*id, order.clone())),
                (None, _) => drop(orders.remove(id)),
            }
            if matches!(order, Some(Order::End(_))) {
                cx.interrupt(*id);
            }
        }
        Ok(cx.raise(Signal::Resumed)?)
    }
}

impl Mind {
    pub(super) async fn obey(&self, cx: &Cx) -> bdi::Result {
        while self.orders.is_suspended(cx.intention()) {
            // However the wait ends, the orders say what to do.
            let _ = cx
                .wait_for(None, |signal| matches!(signal, Signal::Resumed))
                .await;
        }
        self.orders
            .verdict(cx.intention())
            .map_or(Ok(()), |verdict| Err(Failure::with(verdict)))
    }
}
