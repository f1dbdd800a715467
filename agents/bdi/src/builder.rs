//! Writing an agent.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::rc::Rc;

use crate::desire::Motives;
use crate::idleness::Idleness;
use crate::mind::Mind;
use crate::percept::{Edits, Interpreter, Sense};
use crate::{
    Agent, Belief, Beliefs, Bounds, Cx, Desire, Goal, Held, Message, Plans, Pursuit, Source,
    Update, Value,
};

type Initial = Box<dyn FnOnce(&Mind)>;

/// An agent being written, from [`Agent::builder`].
pub struct Builder {
    mind: Mind,
    motives: Motives,
    senses: Vec<Sense>,
    interpreter: Option<Interpreter>,
    idleness: Option<Idleness>,
    /// Initial beliefs and goals. They are applied last, when it is known which events have plans.
    initial: Vec<Initial>,
}

impl Builder {
    pub(crate) fn new(name: Rc<str>) -> Self {
        Self {
            mind: Mind::new(name),
            motives: Motives::default(),
            senses: Vec::new(),
            interpreter: None,
            idleness: None,
            initial: Vec::new(),
        }
    }

    pub(crate) fn library(&mut self) -> &mut Plans {
        self.mind.plans.get_mut()
    }

    /// A belief that it starts with, at [`Time::ZERO`](crate::Time::ZERO). This raises an event.
    #[must_use]
    pub fn belief<B: Belief>(mut self, belief: B) -> Self {
        self.initial
            .push(Box::new(|mind| mind.take_in(belief, &Source::Own)));
        self
    }

    /// A goal that it starts with, in an intention of its own.
    #[must_use]
    pub fn goal<G: Goal>(mut self, goal: G) -> Self {
        self.initial
            .push(Box::new(|mind| mind.take_on(Value::new(goal), Source::Own)));
        self
    }

    /// A value for plans to use through [`Cx::act`], which finds it by its type. It replaces an
    /// earlier one of that type. Hand over a `Box<dyn Trait>` to swap real and simulated skills.
    #[must_use]
    pub fn skill<S: 'static>(mut self, skill: S) -> Self {
        self.mind.skills.retain(|old| !old.is::<RefCell<S>>());
        self.mind.skills.push(Box::new(RefCell::new(skill)));
        self
    }

    /// Adds plans that were written apart.
    #[must_use]
    pub fn plans(mut self, plans: Plans) -> Self {
        self.library().append(plans);
        self
    }

    /// Says what a perception of type `P` does to the beliefs.
    #[must_use]
    pub fn on_percept<P: Any>(mut self, sense: impl Fn(&P, &mut Update<'_>) + 'static) -> Self {
        self.senses.push(Box::new(move |percept, update| {
            if let Some(percept) = percept.downcast_ref() {
                sense(percept, update);
            }
        }));
        self
    }

    /// Lets `intercept` see each message first. If it returns true, the message has only the effect
    /// written to the update. Use it to refuse a sender, or to keep beliefs in a store of your own.
    #[must_use]
    pub fn intercept_messages(
        mut self,
        intercept: impl Fn(&Message, &mut Update<'_>) -> bool + 'static,
    ) -> Self {
        self.interpreter = Some(Box::new(intercept));
        self
    }

    /// Calls `observe` with true when the agent runs out of work, and with false when it next has a
    /// message, an event or a plan that can go on. Work that the first call causes does not wake it.
    #[must_use]
    pub fn on_idleness(mut self, observe: impl Fn(bool, &mut Update<'_>) + 'static) -> Self {
        self.idleness = Some(Idleness::new(Box::new(observe)));
        self
    }

    /// Sets the rule for beliefs of type `B`: one from [`revision`](crate::revision), or your own.
    #[must_use]
    pub fn revise<B: Belief>(
        mut self,
        rule: impl Fn(&Held<B>, Held<B>) -> Option<Held<B>> + 'static,
    ) -> Self {
        self.mind.beliefs.get_mut().set_rule(Box::new(rule));
        self
    }

    /// A desire, which is active while `want` gives a goal. It is asked again whenever the beliefs
    /// or the clock change.
    ///
    /// A chosen desire gets an intention. That is dropped, with no failure plan, when the desire
    /// lapses, loses or gives a different goal. If it ends first, see [`Pursuit`]; the desire stays
    /// active, and goes on winning over those that it won over.
    #[must_use]
    pub fn desire<G: Goal>(
        mut self,
        name: &'static str,
        want: impl Fn(&Beliefs) -> Option<G> + 'static,
    ) -> Self {
        self.mind.desires.get_mut().push(Desire {
            name,
            goal: None,
            pursuit: Pursuit::NotChosen,
        });
        self.motives.add_want(want);
        self
    }

    /// Sets the preference. It is given the active desires in the order written, and removes those
    /// that are not to be pursued. By default all are.
    #[must_use]
    pub fn prefer(mut self, preference: impl Fn(&mut Vec<&Desire>, &Beliefs) + 'static) -> Self {
        self.motives.preference = Some(Box::new(preference));
        self
    }

    /// Pursues only the first active desire, in the order written.
    #[must_use]
    pub fn prefer_first(self) -> Self {
        self.prefer(|active, _| active.truncate(1))
    }

    /// Revises goals of type `G` as the beliefs change, where they are outermost in an intention
    /// that no desire started. An equal goal carries on, another starts afresh, and `None` drops it.
    #[must_use]
    pub fn revise_goal<G: Goal>(
        mut self,
        revise: impl Fn(&G, &Beliefs) -> Option<G> + 'static,
    ) -> Self {
        self.motives.add_reviser(revise);
        self
    }

    /// Takes away its plans' right to change its beliefs and plans.
    #[must_use]
    pub fn without_self_update(mut self) -> Self {
        self.mind.may_update_itself = false;
        self
    }

    /// Changes its bounds: `.bounds(|bounds| bounds.events = 4)`.
    #[must_use]
    pub fn bounds(mut self, change: impl FnOnce(&mut Bounds)) -> Self {
        change(&mut self.mind.bounds);
        self
    }

    /// Keeps the last `lines` of its [trace](Agent::trace).
    #[must_use]
    pub fn trace(self, lines: usize) -> Self {
        self.mind.trace_length.set(lines);
        self
    }

    /// The agent, which does nothing until it is run.
    pub fn build(self) -> Agent {
        for initial in self.initial {
            initial(&self.mind);
        }
        Agent {
            cx: Cx {
                mind: Rc::new(self.mind),
            },
            motives: self.motives,
            senses: self.senses,
            interpreter: self.interpreter,
            edits: Edits::default(),
            inbox: VecDeque::new(),
            inbox_size: 0,
            idleness: self.idleness,
        }
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("name", &self.mind.name)
            .finish_non_exhaustive()
    }
}
