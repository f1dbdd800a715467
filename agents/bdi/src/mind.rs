//! The state that an agent shares with its running plans, and the changes both can make to it.
//!
//! No cell here is borrowed while a plan's body runs or is dropped, except where a clash is
//! reported as [`Failure::Reentered`].

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use crate::beliefs::Shelf;
use crate::bounds::count_loss;
use crate::desire::Desire;
use crate::event::Event;
use crate::intention::{Frame, Stacks};
use crate::plan::Output;
use crate::waiting::Request;
use crate::{
    Belief, Beliefs, Bound, Bounds, Data, Failure, Held, Intention, IntentionId, Losses, Message,
    Plans, Result, Source, Time, TraceEntry, Traced, Trigger, Value,
};

/// What passes between the executor and the body it is running.
#[derive(Default)]
pub(crate) struct Step {
    pub intention: Cell<IntentionId>,
    pub steps_without_rest: Cell<usize>,
    pub calls: Cell<usize>,
    /// Steps that plans have [charged](crate::Cx::charge), not yet counted against a turn.
    pub charged: Cell<usize>,
    pub request: Cell<Option<Request>>,
    pub reply: Cell<Option<Result<Output>>>,
}

pub(crate) struct Mind {
    pub name: Rc<str>,
    pub bounds: Bounds,
    pub may_update_itself: bool,
    pub skills: Vec<Box<dyn Any>>,
    pub beliefs: RefCell<Beliefs>,
    pub plans: RefCell<Plans>,
    pub desires: RefCell<Vec<Desire>>,
    pub events: RefCell<VecDeque<Box<Event>>>,
    /// An event that has been handled, for the next to use without allocating.
    pub spare_event: Cell<Option<Box<Event>>>,
    pub stacks: RefCell<Stacks>,
    pub outbox: RefCell<VecDeque<Message>>,
    /// The sum of the sizes of the messages in the outbox.
    pub outbox_size: Cell<usize>,
    pub step: Step,
    /// The intention that alone may run.
    pub atomic: Cell<Option<IntentionId>>,
    /// The desires and the waits on beliefs must be evaluated again.
    pub unsettled: Cell<bool>,
    /// A perception or a message has changed something since they were last evaluated.
    pub has_news: Cell<bool>,
    pub losses: RefCell<Losses>,
    pub trace: RefCell<VecDeque<TraceEntry>>,
    pub trace_length: Cell<usize>,
}

impl Mind {
    pub fn new(name: Rc<str>) -> Self {
        Self {
            name,
            bounds: Bounds::default(),
            may_update_itself: true,
            skills: Vec::new(),
            beliefs: RefCell::new(Beliefs::new()),
            plans: RefCell::default(),
            desires: RefCell::default(),
            events: RefCell::default(),
            spare_event: Cell::new(None),
            stacks: RefCell::default(),
            outbox: RefCell::default(),
            outbox_size: Cell::new(0),
            step: Step::default(),
            atomic: Cell::new(None),
            unsettled: Cell::new(true),
            has_news: Cell::new(false),
            losses: RefCell::default(),
            trace: RefCell::default(),
            trace_length: Cell::new(0),
        }
    }

    #[inline]
    pub fn now(&self) -> Time {
        self.beliefs.borrow().now
    }

    /// Moves the clock, never backwards.
    #[inline]
    pub fn advance_to(&self, now: Time) {
        let mut beliefs = self.beliefs.borrow_mut();
        if now > beliefs.now {
            beliefs.now = now;
            self.unsettled.set(true);
        }
    }

    pub fn skill<S: 'static>(&self) -> Option<&RefCell<S>> {
        self.skills.iter().find_map(|skill| skill.downcast_ref())
    }

    /// True if the belief is new or has a new value.
    #[inline]
    pub fn believe<B: Belief>(&self, belief: B, source: &Source) -> Result<bool> {
        let mut beliefs = self
            .beliefs
            .try_borrow_mut()
            .map_err(|_| Failure::Reentered)?;
        let now = beliefs.now;
        let shelf = beliefs.shelf();
        let Some(held) = shelf.outdated_by(&belief) else {
            return self.revise(shelf, belief, source, now);
        };
        self.unsettled.set(true);
        self.announce(now, Trigger::Forget, &held.value, &held.source);
        held.renew(belief, source, now);
        self.announce(now, Trigger::Belief, &held.value, source);
        Ok(true)
    }

    #[inline(never)]
    fn revise<B: Belief>(
        &self,
        shelf: &mut Shelf<B>,
        belief: B,
        source: &Source,
        now: Time,
    ) -> Result<bool> {
        let change = shelf.add(Held::new(belief, source.clone(), now), self.bounds.beliefs)?;
        // Even an unchanged belief has a new age.
        self.unsettled.set(true);
        let Some(change) = change else {
            return Ok(false);
        };
        if let Some(old) = &change.old {
            self.announce(now, Trigger::Forget, &old.value, &old.source);
        }
        self.announce(now, Trigger::Belief, &change.new.value, &change.new.source);
        Ok(true)
    }

    pub fn forget<B: Belief>(&self, goes: impl FnMut(&mut Held<B>) -> bool) -> Result<bool> {
        let mut beliefs = self
            .beliefs
            .try_borrow_mut()
            .map_err(|_| Failure::Reentered)?;
        let (now, mut any) = (beliefs.now, false);
        self.unsettled.set(true);
        for old in beliefs.remove(goes) {
            self.announce(now, Trigger::Forget, &old.value, &old.source);
            any = true;
        }
        Ok(any)
    }

    /// Adds a belief from outside, where there is no plan to fail.
    #[inline]
    pub fn take_in<B: Belief>(&self, belief: B, source: &Source) {
        match self.believe(belief, source) {
            Ok(changed) => self.has_news.set(self.has_news.get() | changed),
            Err(failure) => self.lose_belief(failure),
        }
    }

    #[cold]
    pub fn lose_belief(&self, why: Failure) {
        let what = format_args!("dropped a belief: {why}");
        count_loss(&mut self.losses.borrow_mut().beliefs, &self.name, what);
    }

    /// Removes beliefs from outside.
    pub fn give_up<B: Belief>(&self, goes: impl FnMut(&mut Held<B>) -> bool) {
        if matches!(self.forget(goes), Ok(true)) {
            self.has_news.set(true);
        }
    }

    /// Raises an event from outside.
    pub fn notice<E: Data>(&self, event: &E, source: &Source) {
        self.unsettled.set(true);
        self.has_news.set(true);
        self.announce(self.now(), Trigger::Event, event, source);
    }

    /// Starts a goal from outside.
    pub fn take_on(&self, goal: Value, source: Source) {
        if let Err(failure) = self.adopt(goal, source) {
            self.lose_event(&failure);
        }
    }

    pub fn adopt(&self, goal: Value, source: Source) -> Result<IntentionId> {
        if !self.has_room_for_intention() {
            return Err(Failure::Exceeded(Bound::Intentions));
        }
        let frame = Frame::new(Trigger::Goal, goal);
        let id = self.start(frame, source, None, self.step.steps_without_rest.get());
        self.stacks.borrow_mut().ready.push_back(id);
        // The goal revisers must run on the new goal.
        self.unsettled.set(true);
        Ok(id)
    }

    /// Whether some intention can run.
    #[inline]
    pub fn has_ready(&self) -> bool {
        !self.stacks.borrow().ready.is_empty()
    }

    #[inline]
    pub fn has_room_for_intention(&self) -> bool {
        self.stacks.borrow().all.len() < self.bounds.intentions
    }

    /// Makes an intention, which the caller runs or queues.
    #[inline(always)]
    pub fn start(
        &self,
        frame: Frame,
        source: Source,
        desire: Option<&'static str>,
        steps_without_rest: usize,
    ) -> IntentionId {
        let mut stacks = self.stacks.borrow_mut();
        let stack = stacks.add();
        stack.desire = desire;
        stack.source = source;
        stack.since = self.now();
        stack.steps_without_rest = steps_without_rest;
        stack.frames.push(frame);
        stack.id
    }

    /// Ends an intention, and tells the desire that it served how it went.
    #[inline]
    pub fn end(&self, id: IntentionId, outcome: Result) {
        let Some(stack) = self.stacks.borrow_mut().remove(id) else {
            return;
        };
        if self.atomic.get() == Some(id) {
            self.atomic.set(None);
        }
        if stack.desire.is_some() {
            for desire in self.desires.borrow_mut().iter_mut() {
                desire.intention_ended(id, &outcome);
            }
        }
        if let (Err(Failure::Dropped), Some(frame)) = (&outcome, stack.frames.first()) {
            self.record(|| Traced::Dropped(frame.subject.clone()));
        }
        if stack.is_empty() {
            self.stacks.borrow_mut().spare = Some(stack);
        }
    }

    pub fn intentions(&self, running: Option<IntentionId>) -> Vec<Intention> {
        self.stacks
            .borrow()
            .all
            .iter()
            .map(|stack| stack.snapshot(running == Some(stack.id)))
            .collect()
    }

    pub fn drop_intentions(
        &self,
        running: Option<IntentionId>,
        mut goes: impl FnMut(&Intention) -> bool,
    ) -> usize {
        let mut doomed = self.intentions(running);
        doomed.retain(&mut goes);
        for intention in &doomed {
            self.end(intention.id, Err(Failure::Dropped));
        }
        doomed.len()
    }

    #[inline]
    pub fn record(&self, line: impl FnOnce() -> Traced) {
        if self.trace_length.get() > 0 {
            self.record_at(self.now(), line);
        }
    }

    #[inline]
    pub fn record_at(&self, now: Time, line: impl FnOnce() -> Traced) {
        if self.trace_length.get() > 0 {
            self.append_to_trace(now, line());
        }
    }

    fn append_to_trace(&self, now: Time, line: Traced) {
        let mut trace = self.trace.borrow_mut();
        while trace.len() >= self.trace_length.get() {
            trace.pop_front();
        }
        trace.push_back((now, line));
    }
}
