//! What a plan can do without waiting.

use std::any::type_name;
use std::collections::VecDeque;
use std::fmt::{self, Display};
use std::rc::Rc;

use crate::mind::Mind;
use crate::{
    Belief, Beliefs, Bound, Data, Failure, Goal, Held, Intention, IntentionId, Message, Plans,
    Result, Source, Time, Traced, Trigger, Value,
};

/// A plan's handle on its agent. A body may await only this handle's calls, one at a time.
///
/// The engine stops an endless loop when it awaits, or by failing its calls. It cannot stop one that
/// does neither of these: await, or pass on a failure with `?`.
pub struct Cx {
    pub(crate) mind: Rc<Mind>,
}

/// Reading the agent's state.
impl Cx {
    /// The agent's name.
    pub fn name(&self) -> &str {
        &self.mind.name
    }

    /// The time that the host gave to this run.
    pub fn now(&self) -> Time {
        self.mind.now()
    }

    /// A copy of the belief of this type.
    pub fn belief<B: Belief>(&self) -> Option<B> {
        self.read(|beliefs| beliefs.get().cloned())
    }

    /// Reads the beliefs as a guard does.
    pub fn read<R>(&self, read: impl FnOnce(&Beliefs) -> R) -> R {
        read(&self.mind.beliefs.borrow())
    }

    /// Where the goal, belief or event that started this intention came from.
    pub fn source(&self) -> Source {
        let mut stacks = self.mind.stacks.borrow_mut();
        stacks
            .get(self.intention())
            .map_or(Source::Own, |stack| stack.source.clone())
    }

    /// In a failure plan and its sub-goals, what went wrong.
    pub fn failure(&self) -> Option<Failure> {
        let mut stacks = self.mind.stacks.borrow_mut();
        stacks
            .get(self.intention())?
            .frames
            .iter()
            .rev()
            .find_map(|frame| frame.failure.clone())
    }

    /// The intention that this plan runs in.
    pub fn intention(&self) -> IntentionId {
        self.mind.step.intention.get()
    }

    /// The agent's intentions, oldest first.
    pub fn intentions(&self) -> Vec<Intention> {
        self.mind.intentions(Some(self.intention()))
    }
}

/// Acting.
impl Cx {
    /// Uses the skill of type `S`. `action` is what the trace calls this.
    pub fn act<S: 'static, R>(
        &self,
        action: impl Display,
        act: impl FnOnce(&mut S) -> R,
    ) -> Result<R> {
        self.count_call()?;
        let skill = self
            .mind
            .skill::<S>()
            .ok_or(Failure::NoSkill(type_name::<S>()))?;
        let mut skill = skill.try_borrow_mut().map_err(|_| Failure::Reentered)?;
        self.mind.record(|| Traced::Action(action.to_string()));
        Ok(act(&mut skill))
    }

    /// Starts a new intention for `goal`, and returns at once.
    pub fn also_achieve<G: Goal>(&self, goal: G) -> Result {
        self.count_call()?;
        self.mind.adopt(Value::new(goal), Source::Own).map(drop)
    }

    /// Raises an event, which leaves no belief behind. It is queued only if a plan is about its type.
    pub fn raise<E: Data>(&self, event: E) -> Result {
        self.count_call()?;
        self.mind.unsettled.set(true);
        self.mind
            .raise(self.now(), Trigger::Event, &event, &Source::Own)
    }

    /// Drops the intentions for which `goes` holds, without running failure plans, and counts them.
    /// If this one is among them, it stops at its next `await`.
    pub fn drop_intentions(&self, goes: impl FnMut(&Intention) -> bool) -> Result<usize> {
        self.count_call()?;
        Ok(self.mind.drop_intentions(Some(self.intention()), goes))
    }

    /// Takes the waiting events for which `goes` holds out of the queue, and gives them, oldest first.
    pub fn drop_events(&self, mut goes: impl FnMut(&Value) -> bool) -> Result<Vec<Value>> {
        self.count_call()?;
        // `goes` may raise events through this `Cx`, so the queue is not borrowed meanwhile.
        let (dropped, mut kept): (VecDeque<_>, _) =
            (self.mind.events.take().into_iter()).partition(|event| goes(&event.subject));
        let mut events = self.mind.events.borrow_mut();
        kept.append(&mut events);
        *events = kept;
        Ok(dropped.into_iter().map(|event| event.subject).collect())
    }

    /// Ends another intention's sleep or wait now, as if its time had run out.
    pub fn interrupt(&self, id: IntentionId) {
        let stacks = &mut *self.mind.stacks.borrow_mut();
        if let Some(stack) = stacks.get(id)
            && stack.wait.take().is_some()
        {
            stack.reply = Some(Err(Failure::TimedOut));
            stacks.ready.push_back(id);
        }
    }

    /// Counts work that the engine cannot see, such as a search, as this many steps of the turn and
    /// of the intention. See [`Bounds`](crate::Bounds).
    pub fn charge(&self, steps: usize) {
        let step = &self.mind.step;
        for count in [&step.charged, &step.steps_without_rest] {
            count.update(|so_far| so_far.saturating_add(steps));
        }
        // This ends the intention's time slice, so that the turn's budget is checked.
        self.mind.unsettled.set(true);
    }

    /// Sends a message to the agent named `to`.
    pub fn send(&self, to: impl Into<Rc<str>>, message: Message) -> Result {
        self.post(message.sent_to(to))
    }

    /// Sends a message to the agent whose message started this intention.
    pub fn reply(&self, message: Message) -> Result {
        match self.source() {
            Source::Agent(sender) => self.send(sender, message),
            _ => Err(Failure::because(
                "no agent's message started this intention",
            )),
        }
    }

    /// Sends a message to every other agent.
    pub fn broadcast(&self, message: Message) -> Result {
        self.post(message.unaddressed())
    }

    fn post(&self, message: Message) -> Result {
        self.count_call()?;
        let mut outbox = self.mind.outbox.borrow_mut();
        let (bounds, size) = (&self.mind.bounds, self.mind.outbox_size.get());
        if outbox.len() >= bounds.mailbox || message.size() > bounds.mailbox_size - size {
            return Err(Failure::Exceeded(Bound::Mailbox));
        }
        self.mind.outbox_size.set(size + message.size());
        let mut message = message.sent_by(self.mind.name.clone());
        message.steps_without_rest = if message.recipient() == Some(self.name()) {
            self.mind.step.steps_without_rest.get()
        } else {
            0
        };
        self.mind.record(|| Traced::Sent(message.clone()));
        outbox.push_back(message);
        Ok(())
    }
}

/// Self-update. Each of these fails in an agent built
/// [without that right](crate::Builder::without_self_update).
impl Cx {
    /// Adds a belief, or revises the one with its key.
    pub fn believe<B: Belief>(&self, belief: B) -> Result {
        self.count_update()?;
        self.mind.believe(belief, &Source::Own).map(drop)
    }

    /// Removes exactly this belief, if it is held.
    pub fn forget<B: Belief>(&self, belief: &B) -> Result {
        self.count_update()?;
        self.mind
            .forget(|held: &mut Held<B>| held.value == *belief)
            .map(drop)
    }

    /// Removes the beliefs of this type for which `goes` holds.
    pub fn forget_if<B: Belief>(&self, mut goes: impl FnMut(&B) -> bool) -> Result {
        self.count_update()?;
        // `goes` may read through this `Cx`, so it runs before the beliefs are borrowed mutably.
        let verdicts: Vec<bool> = self.read(|beliefs| beliefs.all().map(&mut goes).collect());
        let mut verdicts = verdicts.into_iter();
        self.mind
            .forget(|_: &mut Held<B>| verdicts.next() == Some(true))
            .map(drop)
    }

    /// Adds plans after those that the agent has.
    pub fn add_plans(&self, plans: Plans) -> Result {
        self.count_update()?;
        let mut library = self.mind.plans.borrow_mut();
        if library.len() + plans.len() > self.mind.bounds.plans {
            return Err(Failure::Exceeded(Bound::Plans));
        }
        library.append(plans);
        Ok(())
    }

    /// Removes the plans with this [label](Plans::labelled). Those that are running finish.
    pub fn remove_plans(&self, label: &str) -> Result {
        self.count_update()?;
        self.mind.plans.borrow_mut().remove(label);
        Ok(())
    }

    fn count_update(&self) -> Result {
        if !self.mind.may_update_itself {
            return Err(Failure::SelfUpdateForbidden);
        }
        self.count_call()
    }

    #[inline]
    fn count_call(&self) -> Result {
        let step = &self.mind.step;
        let calls = step.calls.get() + 1;
        if calls <= self.mind.bounds.calls_per_step {
            step.calls.set(calls);
            return Ok(());
        }
        // The count is reset so that the plan's destructors can still act. The calls are charged as
        // steps so that a failure plan cannot repeat them for ever.
        step.calls.set(0);
        step.steps_without_rest
            .update(|steps| steps.saturating_add(calls));
        Err(Failure::Exceeded(Bound::CallsPerStep))
    }

    #[inline]
    pub(crate) fn share(&self) -> Self {
        Self {
            mind: self.mind.clone(),
        }
    }
}

impl fmt::Debug for Cx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Cx")
            .field("agent", &self.name())
            .finish_non_exhaustive()
    }
}
