//! Raising events: queueing them for their plans, and waking those who wait for them.

use std::any::TypeId;

use crate::bounds::count_loss;
use crate::intention::Until;
use crate::mind::Mind;
use crate::{Bound, Data, Failure, Result, Source, Time, Traced, Trigger, Value};

pub(crate) struct Event {
    pub trigger: Trigger,
    pub subject: Value,
    pub source: Source,
    /// Inherited from the plan that caused the event, so that an endless chain reaches the bound.
    pub steps_without_rest: usize,
}

impl Event {
    #[inline(never)]
    fn new<T: Data>(trigger: Trigger, subject: &T, source: &Source) -> Box<Self> {
        Box::new(Self {
            trigger,
            subject: Value::new(subject.clone()),
            source: source.clone(),
            steps_without_rest: 0,
        })
    }
}

impl Mind {
    /// Raises an event from outside any plan, so an overflow is counted as a loss.
    #[inline(always)]
    pub fn announce<T: Data>(&self, now: Time, trigger: Trigger, subject: &T, source: &Source) {
        if let Err(failure) = self.raise(now, trigger, subject, source) {
            self.lose_event(&failure);
        }
    }

    /// Hands an event to those who wait for it, and queues it if some plan is about its type.
    #[inline(always)]
    pub fn raise<T: Data>(
        &self,
        now: Time,
        trigger: Trigger,
        subject: &T,
        source: &Source,
    ) -> Result {
        let is_watched = self.trace_length.get() > 0
            || trigger != Trigger::Forget && self.stacks.borrow().has_listeners();
        if is_watched {
            self.show_copy(now, trigger, subject);
        }
        if !self
            .plans
            .borrow()
            .index
            .any_about(trigger, TypeId::of::<T>())
        {
            return Ok(());
        }
        let mut events = self.events.borrow_mut();
        if events.len() >= self.bounds.events {
            return Err(Failure::Exceeded(Bound::Events));
        }
        let mut event = match self.spare_event.take() {
            Some(mut event) => {
                event.trigger = trigger;
                event.subject.set(subject);
                event.source.set(source);
                event
            }
            None => Event::new(trigger, subject, source),
        };
        event.steps_without_rest = self.step.steps_without_rest.get();
        events.push_back(event);
        Ok(())
    }

    /// Does everything that raising an event does, except queueing it.
    pub fn publish(&self, event: &Value) {
        self.unsettled.set(true);
        self.show(self.now(), Trigger::Event, event);
    }

    #[cold]
    fn show_copy<T: Data>(&self, now: Time, trigger: Trigger, event: &T) {
        self.show(now, trigger, &Value::new(event.clone()));
    }

    /// Records an event in the trace, and wakes the intentions that wait for it.
    fn show(&self, now: Time, trigger: Trigger, event: &Value) {
        self.record_at(now, || Traced::Event(trigger, event.clone()));
        if trigger == Trigger::Forget {
            return;
        }
        self.stacks.borrow_mut().wake(|wait| match &wait.until {
            Until::Event(matches) if matches(event) => Some(Ok(Box::new(event.clone()))),
            _ => None,
        });
    }

    #[cold]
    pub fn lose_event(&self, why: &Failure) {
        let what = format_args!("dropped an event: {why}");
        count_loss(&mut self.losses.borrow_mut().events, &self.name, what);
    }
}
