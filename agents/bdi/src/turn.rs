//! The reasoning cycle: what an agent does in one turn, and in which order.

use crate::event::Event;
use crate::executor::{self, Next};
use crate::intention::Until;
use crate::{Agent, Failure, IntentionId, Time};

/// The steps that one intention may take in a row.
const SLICE: usize = 64;

impl Agent {
    /// Does all that can be done at `now`, and gives the next moment at which there will be more.
    /// `None` means that only a perception or a message can bring more.
    ///
    /// The deadline is `now` itself when the turn was cut short: after
    /// [`steps_per_turn`](crate::Bounds::steps_per_turn), or for the outbox to be emptied. A `now`
    /// earlier than the last counts as the last.
    pub fn run(&mut self, now: Time) -> Option<Time> {
        let mind = &*self.cx.mind;
        mind.advance_to(now);
        if !mind.stacks.borrow().all.is_empty() {
            self.end_waits_that_are_due();
        }
        if self.idleness.is_some() {
            self.note_waking();
        }
        let mind = &*self.cx.mind;
        let unsent = mind.outbox.borrow().len();
        let mut budget = mind.bounds.steps_per_turn.max(1);
        loop {
            budget = budget.saturating_sub(self.cycle(budget));
            if !(self.has_work() || self.idleness.is_some() && self.note_idling()) {
                break;
            }
            budget = budget.saturating_sub(self.cx.mind.step.charged.take());
            if budget == 0 || self.must_post(unsent) {
                return Some(self.cx.now());
            }
        }
        self.motives.starts_without_rest.set(0);
        let mind = &*self.cx.mind;
        let recheck_at = mind.beliefs.borrow().recheck_at.get();
        if mind.stacks.borrow().all.is_empty() {
            return recheck_at;
        }
        self.rest();
        let stacks = mind.stacks.borrow();
        let deadlines = stacks.waits().filter_map(|wait| wait.deadline);
        deadlines.chain(recheck_at).min()
    }

    #[inline(never)]
    fn end_waits_that_are_due(&self) {
        let now = self.cx.now();
        self.cx.mind.stacks.borrow_mut().wake(|wait| {
            wait.deadline
                .is_some_and(|deadline| deadline <= now)
                .then(|| Err(Failure::TimedOut))
        });
    }

    /// Resets the counts of steps without rest: the agent is idle, so it is in no endless loop.
    #[inline]
    fn rest(&self) {
        self.motives.starts_without_rest.set(0);
        for stack in &mut self.cx.mind.stacks.borrow_mut().all {
            if stack.wait.is_some() {
                stack.steps_without_rest = 0;
            }
        }
    }

    #[inline]
    fn has_work(&self) -> bool {
        self.cx.mind.unsettled.get() || self.has_tasks()
    }

    /// Whether there is a message to read, an event to handle or an intention to run.
    #[inline]
    pub(crate) fn has_tasks(&self) -> bool {
        let mind = &*self.cx.mind;
        !self.inbox.is_empty()
            || match mind.atomic.get() {
                Some(id) => mind.stacks.borrow().ready.contains(&id),
                None => mind.has_ready() || !mind.events.borrow().is_empty(),
            }
    }

    /// Whether this turn has filled half the outbox. Pausing then keeps a busy agent's sends from
    /// failing for no better reason than that the host has had no chance to collect them.
    #[inline]
    fn must_post(&self, unsent_before: usize) -> bool {
        let mind = &self.cx.mind;
        let unsent = mind.outbox.borrow().len();
        unsent > unsent_before
            && (unsent >= mind.bounds.mailbox / 2
                || mind.outbox_size.get() > mind.bounds.mailbox_size / 2)
    }

    /// One message, one event and one older intention, so that none of the three starves the
    /// others. Gives the steps taken, at least 1.
    fn cycle(&mut self, budget: usize) -> usize {
        let mut steps = 0;
        if !self.inbox.is_empty() {
            steps += 1;
            self.read_message();
        }
        self.settle();
        if self.may_take_event()
            && let Some(event) = self.next_event()
        {
            steps += 1;
            let started = executor::react(&self.cx, &event);
            self.cx.mind.spare_event.set(Some(event));
            // The body starts at once, while its guard is still true.
            if let Some(id) = started {
                steps += self.run_slice(id, budget.saturating_sub(steps));
                self.settle();
            }
        }
        if self.cx.mind.has_ready()
            && let Some(id) = self.next_ready()
        {
            steps += self.run_slice(id, budget.saturating_sub(steps));
        }
        steps.max(1)
    }

    #[inline(never)]
    fn read_message(&mut self) {
        let mind = &self.cx.mind;
        let Some(message) = self.inbox.pop_front() else {
            return;
        };
        self.inbox_size -= message.size();
        if message.steps_without_rest == 0 {
            self.rest();
        }
        mind.step.steps_without_rest.set(message.steps_without_rest);
        let is_interpreted = self.interpreter.as_ref().is_some_and(|interpret| {
            self.edits.apply(mind, &message.source(), |update| {
                interpret(&message, update)
            })
        });
        if !is_interpreted {
            message.take_effect(mind);
        }
        mind.step.steps_without_rest.set(0);
    }

    /// Brings the desires and the waits on beliefs up to date.
    #[inline(always)]
    fn settle(&self) {
        let mind = &self.cx.mind;
        if mind.unsettled.take() {
            mind.beliefs.borrow().recheck_at.set(None);
            self.motives.reconsider(mind);
            if !mind.stacks.borrow().all.is_empty() {
                self.end_waits_on_beliefs();
            }
        }
    }

    #[inline(never)]
    fn end_waits_on_beliefs(&self) {
        self.cx
            .mind
            .stacks
            .borrow_mut()
            .wake(|wait| match wait.until {
                Until::BeliefsChange => Some(Ok(Box::new(()))),
                _ => None,
            });
    }

    /// With no room for its intention, an event waits while some intention may yet finish.
    #[inline]
    fn may_take_event(&self) -> bool {
        let mind = &self.cx.mind;
        mind.atomic.get().is_none() && (!mind.has_ready() || mind.has_room_for_intention())
    }

    #[inline]
    fn next_event(&self) -> Option<Box<Event>> {
        self.cx.mind.events.borrow_mut().pop_front()
    }

    #[inline]
    fn next_ready(&self) -> Option<IntentionId> {
        let ready = &mut self.cx.mind.stacks.borrow_mut().ready;
        match self.cx.mind.atomic.get() {
            Some(atomic) => ready.remove(ready.iter().position(|id| *id == atomic)?),
            None => ready.pop_front(),
        }
    }

    /// Runs an intention until it stops, or should let something else run. Gives the steps taken.
    fn run_slice(&self, id: IntentionId, budget: usize) -> usize {
        let mind = &self.cx.mind;
        let unsent = mind.outbox.borrow().len();
        let mut steps = 0;
        loop {
            steps += 1;
            match executor::step(&self.cx, id) {
                Next::Stop => return steps,
                Next::Continue
                    if steps < budget.min(SLICE)
                        && !mind.unsettled.get()
                        && !self.must_post(unsent) => {}
                _ => {
                    mind.stacks.borrow_mut().ready.push_back(id);
                    return steps;
                }
            }
        }
    }
}
