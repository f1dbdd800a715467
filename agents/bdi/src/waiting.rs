//! All that a plan can `await`. Each call hands the executor a request and suspends the body.

use std::task::Poll;
use std::time::Duration;

use crate::intention::{Until, Wait};
use crate::plan::Output;
use crate::{Beliefs, Cx, Data, Failure, Goal, IntentionId, Result, Time, Trigger, Value};

pub(crate) enum Request {
    Push(Trigger, Value),
    Replace(Value),
    Wait(Wait),
    Yield,
    /// Two requests in one step.
    Clash,
}

/// Sub-goals and waiting.
impl Cx {
    /// Achieves a sub-goal within this intention, and gives its plan's result.
    pub async fn achieve<G: Goal>(&self, goal: G) -> Result<G::Output> {
        let output = self
            .ask(Request::Push(Trigger::Goal, Value::new(goal)))
            .await?;
        output
            .downcast()
            .map(|output| *output)
            .map_err(|_| Failure::WrongOutput)
    }

    /// A tail call: `goal` takes the place of this plan's goal, so the stack does not grow. Its
    /// result goes to this plan's caller, and only its own failure plans apply. Nothing after this
    /// call runs; write it as the plan's last expression.
    pub async fn continue_with<G: Goal>(&self, goal: G) -> Result<G::Output> {
        self.ask(Request::Replace(Value::new(goal))).await?;
        Err(Failure::ForeignFuture)
    }

    /// Like [`raise`](Self::raise), but the event's plan, if one applies, runs within this
    /// intention, and its failure is this call's.
    pub async fn handle<E: Data>(&self, event: E) -> Result {
        let event = Value::new(event);
        self.mind.publish(&event);
        self.ask(Request::Push(Trigger::Event, event))
            .await
            .map(drop)
    }

    /// Lets the agent's other intentions run.
    pub async fn yield_now(&self) {
        // The executor turns any error here into this plan's failure, so the result is ignored.
        let _ = self.ask(Request::Yield).await;
    }

    /// Waits for this long.
    pub async fn sleep(&self, duration: Duration) {
        self.sleep_until(self.now() + duration).await;
    }

    /// Waits until this moment.
    pub async fn sleep_until(&self, moment: Time) {
        // The time-out is the only way in which this wait ends.
        let _ = self.wait(Until::DeadlineOnly, Some(moment)).await;
    }

    /// Waits until the intention is dropped, as when its desire lapses. Nothing after this call
    /// runs, except the destructors of the plan's variables.
    pub async fn hold<T>(&self) -> Result<T> {
        self.wait(Until::DeadlineOnly, None).await?;
        Err(Failure::ForeignFuture)
    }

    /// Waits until `condition` holds, or fails with [`Failure::TimedOut`]. `timeout` is a
    /// `Duration` or `None`. The condition is tried now, and after the beliefs or the clock change.
    pub async fn wait_until(
        &self,
        timeout: impl Into<Option<Duration>>,
        mut condition: impl FnMut(&Beliefs) -> bool,
    ) -> Result {
        let deadline = timeout.into().map(|timeout| self.now() + timeout);
        // Even a wait that is over at once is a step, so that a loop of them cannot hang the host.
        self.yield_now().await;
        let mut woken = Ok(());
        while !self.read(&mut condition) {
            woken?;
            woken = self.wait(Until::BeliefsChange, deadline).await.map(drop);
        }
        Ok(())
    }

    /// Waits for the next raised event or added belief that `matches`, or fails with
    /// [`Failure::TimedOut`]. `timeout` is a `Duration` or `None`. Its plans still run.
    pub async fn wait_for<E: Data>(
        &self,
        timeout: impl Into<Option<Duration>>,
        matches: impl Fn(&E) -> bool + 'static,
    ) -> Result<E> {
        let deadline = timeout.into().map(|timeout| self.now() + timeout);
        let matches = Box::new(move |event: &Value| event.downcast_ref().is_some_and(&matches));
        let reply = self.wait(Until::Event(matches), deadline).await?;
        let event = reply.downcast_ref::<Value>().and_then(Value::downcast_ref);
        event.cloned().ok_or(Failure::ForeignFuture)
    }

    /// Runs `work` with no other intention running and no event handled, even while it waits.
    /// Messages are still read, and desires still lapse.
    pub async fn atomic<T>(&self, work: impl Future<Output = T>) -> T {
        let id = self.intention();
        let is_outermost = self.mind.atomic.replace(Some(id)).is_none();
        let _release = is_outermost.then(|| Release(self, id));
        work.await
    }

    fn wait(&self, until: Until, deadline: Option<Time>) -> impl Future<Output = Result<Output>> {
        self.ask(Request::Wait(Wait { until, deadline }))
    }

    fn ask(&self, request: Request) -> impl Future<Output = Result<Output>> {
        let step = &self.mind.step;
        let mut request = Some(request);
        std::future::poll_fn(move |_| match request.take() {
            Some(request) => {
                if step.request.replace(Some(request)).is_some() {
                    step.request.set(Some(Request::Clash));
                }
                Poll::Pending
            }
            None => Poll::Ready(step.reply.take().unwrap_or(Err(Failure::ForeignFuture))),
        })
    }
}

struct Release<'a>(&'a Cx, IntentionId);

impl Drop for Release<'_> {
    fn drop(&mut self) {
        let Self(cx, id) = *self;
        if cx.mind.atomic.get() == Some(id) {
            cx.mind.atomic.set(None);
        }
    }
}
