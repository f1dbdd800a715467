//! The reasoning cycle: what an agent does in one turn, and in which order.

use crate::executor::{self, Next};
use crate::intention::Until;
use crate::mind::Event;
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
        self.cx.mind.advance_to(now);
        let now = self.cx.mind.now();
        self.cx.mind.stacks.borrow_mut().wake(|wait| {
            wait.deadline
                .is_some_and(|deadline| deadline <= now)
                .then(|| Err(Failure::TimedOut))
        });
        let unsent = self.cx.mind.outbox.borrow().len();
        let mut steps = 0;
        while self.has_work() {
            if steps >= self.cx.mind.bounds.steps_per_turn.max(1) || self.must_post(unsent) {
                return Some(now);
            }
            steps += self.cycle(self.cx.mind.bounds.steps_per_turn.saturating_sub(steps));
        }
        self.rest();
        let mind = &self.cx.mind;
        let deadline = mind
            .stacks
            .borrow()
            .waits()
            .filter_map(|wait| wait.deadline)
            .min();
        Time::earlier(deadline, mind.beliefs.borrow().recheck_at.get())
    }

    /// Notes that the agent is not merely chasing its own tail.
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
        let mind = &self.cx.mind;
        let ready = &mind.stacks.borrow().ready;
        mind.unsettled.get()
            || !self.inbox.is_empty()
            || match mind.atomic.get() {
                Some(id) => ready.contains(&id),
                None => !ready.is_empty() || !mind.events.borrow().is_empty(),
            }
    }

    /// Whether this turn has filled half the outbox. Pausing then keeps a busy agent's sends from
    /// failing for no better reason than that the host has had no chance to collect them.
    #[inline]
    fn must_post(&self, unsent_before: usize) -> bool {
        let unsent = self.cx.mind.outbox.borrow().len();
        unsent > unsent_before && unsent >= self.cx.mind.bounds.mailbox / 2
    }

    /// One message, one event and one older intention, so that none of the three starves the
    /// others. Gives the steps taken, at least 1.
    fn cycle(&mut self, budget: usize) -> usize {
        let mut steps = usize::from(self.read_message());
        self.settle();
        if let Some(event) = self.next_event() {
            steps += 1;
            // The body starts at once, while its guard is still true.
            if let Some(id) = executor::react(&self.cx, event) {
                steps += self.run_slice(id, budget.saturating_sub(steps));
                self.settle();
            }
        }
        if let Some(id) = self.next_ready() {
            steps += self.run_slice(id, budget.saturating_sub(steps));
        }
        steps.max(1)
    }

    fn read_message(&mut self) -> bool {
        let mind = &self.cx.mind;
        let Some(message) = self.inbox.pop_front() else {
            return false;
        };
        self.rest();
        let is_interpreted = self.interpreter.as_ref().is_some_and(|interpret| {
            self.edits.apply(mind, &message.source(), |update| {
                interpret(&message, update)
            })
        });
        if !is_interpreted {
            message.take_effect(mind);
        }
        true
    }

    /// Brings the desires and the waits on beliefs up to date.
    #[inline]
    fn settle(&self) {
        let mind = &self.cx.mind;
        if mind.unsettled.take() {
            mind.beliefs.borrow().recheck_at.set(None);
            self.motives.reconsider(mind);
            mind.stacks.borrow_mut().wake(|wait| match wait.until {
                Until::BeliefsChange => Some(Ok(Box::new(()))),
                _ => None,
            });
        }
    }

    #[inline]
    fn next_event(&self) -> Option<Event> {
        let mind = &self.cx.mind;
        // With no room for its intention, an event waits for as long as one may yet finish.
        let must_wait = mind.atomic.get().is_some()
            || !mind.has_room_for_intention() && !mind.stacks.borrow().ready.is_empty();
        if must_wait {
            None
        } else {
            mind.events.borrow_mut().pop_front()
        }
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
