//! `!goal[hard_deadline(Milliseconds)]`, which fails the goal if it is not achieved in time.

use std::iter;
use std::rc::Rc;

use bdi::Time;

use super::orders::{Ending, Verdict};
use super::waiting::milliseconds;
use super::{Call, Run};
use crate::Term;
use crate::fault::Outcome;

/// A call shares that of its caller, unless it has an earlier one of its own.
#[derive(PartialEq)]
pub(super) struct Deadline {
    until: Time,
    /// The level of its goal.
    level: u32,
    /// A later one, of a goal further out.
    outer: Option<Rc<Deadline>>,
}

impl Call {
    pub(super) fn end_by(&mut self, until: Time) {
        let (level, outer) = (self.level(), self.deadline.take());
        self.deadline = Some(Rc::new(Deadline {
            until,
            level,
            outer,
        }));
    }

    /// When a wait that would last until `wanted` must end. `None` is never.
    pub(super) fn cut_short(&self, wanted: Option<Time>) -> Option<Time> {
        let until = self.deadline.as_ref().map(|it| it.until);
        until.into_iter().chain(wanted).min()
    }

    /// For the outermost goal whose time is up.
    pub(super) fn expiry(&self, now: Time) -> Option<Verdict> {
        let deadlines = iter::successors(self.deadline.as_deref(), |it| it.outer.as_deref());
        let level = deadlines.take_while(|it| it.until <= now).last()?.level;
        Some(Verdict {
            level,
            ending: Ending::Expiry,
        })
    }

    /// Its own goal has been ended, so the failure plan is under the callers' deadlines alone.
    pub(super) fn lift_deadline(&mut self) {
        let level = self.level();
        if let Some(deadline) = self.deadline.take_if(|it| it.level >= level) {
            self.deadline.clone_from(&deadline.outer);
        }
    }
}

impl Run<'_> {
    /// The deadline of a step's goal, which is given as `written` and as resolved.
    #[inline]
    pub(super) fn deadline_of(&self, written: &Term, goal: &Term) -> Outcome<Option<Time>> {
        if written
            .as_literal()
            .is_some_and(|it| it.annotations.is_nil())
        {
            return Ok(None);
        }
        deadline(goal, self.cx.now())
    }
}

pub(super) fn deadline(goal: &Term, now: Time) -> Outcome<Option<Time>> {
    let mut notes = goal.annotations();
    let note = notes.find(|it| it.name() == Some("hard_deadline"));
    let time = note.and_then(|it| it.arguments().first()).map(milliseconds);
    Ok(time.transpose()?.map(|time| now + time))
}
