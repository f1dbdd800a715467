//! Plans: a trigger, a guard and a body.

use std::any::{Any, TypeId};
use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::rc::Rc;

use crate::{Belief, Beliefs, Builder, Cx, Data, Goal, Result, Value};

/// What happened to a goal, belief or event, for a plan to be about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    /// A goal is to be achieved.
    Goal,
    /// A goal failed.
    Failure,
    /// A belief was added, or took a new value.
    Belief,
    /// A belief was removed, or replaced by a new value.
    Forget,
    /// An event was raised.
    Event,
}

pub(crate) type Output = Box<dyn Any>;
pub(crate) type Body = Pin<Box<dyn Future<Output = Result<Output>>>>;

trait Recipe {
    fn start(self: Rc<Self>, subject: &Value, beliefs: &Beliefs, cx: &Cx) -> Option<Body>;
}

struct Typed<T, S, F> {
    select: S,
    body: F,
    subject: PhantomData<T>,
}

impl<T, S, F, Bindings, R> Recipe for Typed<T, S, F>
where
    T: Data,
    S: Fn(&T, &Beliefs) -> Option<Bindings> + 'static,
    F: AsyncFn(&Cx, Bindings) -> Result<R> + 'static,
    Bindings: 'static,
    R: 'static,
{
    fn start(self: Rc<Self>, subject: &Value, beliefs: &Beliefs, cx: &Cx) -> Option<Body> {
        let bindings = (self.select)(subject.downcast_ref()?, beliefs)?;
        let cx = cx.share();
        Some(Box::pin(async move {
            Ok(Box::new((self.body)(&cx, bindings).await?) as Output)
        }))
    }
}

struct Plan {
    trigger: Trigger,
    subject: TypeId,
    label: Option<Rc<str>>,
    recipe: Rc<dyn Recipe>,
}

/// Plans in the order written, for [`Builder::plans`] or [`Cx::add_plans`].
#[derive(Default)]
pub struct Plans(Vec<Plan>);

impl Plans {
    /// No plans yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Labels the plans written so far that have no label, for [`Cx::remove_plans`].
    #[must_use]
    pub fn labelled(mut self, label: &str) -> Self {
        let label = Rc::<str>::from(label);
        for plan in &mut self.0 {
            plan.label.get_or_insert_with(|| label.clone());
        }
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn append(&mut self, more: Self) {
        self.0.extend(more.0);
    }

    pub(crate) fn remove(&mut self, label: &str) {
        self.0.retain(|plan| plan.label.as_deref() != Some(label));
    }

    #[inline]
    pub(crate) fn any_about(&self, trigger: Trigger, subject: TypeId) -> bool {
        self.0
            .iter()
            .any(|plan| plan.trigger == trigger && plan.subject == subject)
    }

    /// The first applicable plan's place, and its body, ready to run.
    pub(crate) fn choose(
        &self,
        trigger: Trigger,
        subject: &Value,
        beliefs: &Beliefs,
        cx: &Cx,
    ) -> Option<(usize, Body)> {
        let subject_type = subject.original_type();
        self.0
            .iter()
            .enumerate()
            .filter(|(_, plan)| plan.trigger == trigger && plan.subject == subject_type)
            .find_map(|(place, plan)| {
                Some((place, plan.recipe.clone().start(subject, beliefs, cx)?))
            })
    }

    pub(crate) fn push<T: Data, Bindings: 'static, R: 'static>(
        &mut self,
        trigger: Trigger,
        select: impl Fn(&T, &Beliefs) -> Option<Bindings> + 'static,
        body: impl AsyncFn(&Cx, Bindings) -> Result<R> + 'static,
    ) {
        let recipe = Rc::new(Typed {
            select,
            body,
            subject: PhantomData,
        });
        self.0.push(Plan {
            trigger,
            subject: TypeId::of::<T>(),
            label: None,
            recipe,
        });
    }

    fn library(&mut self) -> &mut Self {
        self
    }
}

impl fmt::Debug for Plans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.0.iter().map(|plan| (plan.trigger, &plan.label)))
            .finish()
    }
}

/// The three ways to write a plan for one trigger: always, with a guard, and with bindings.
macro_rules! plans_for {
    ($about:literal, $trigger:ident, $T:ident: $Kind:ident -> $Output:ty, $always:ident, $guarded:ident, $binding:ident) => {
        #[doc = concat!("Adds a plan for ", $about)]
        #[must_use]
        pub fn $always<$T: $Kind>(
            self,
            body: impl AsyncFn(&Cx, $T) -> Result<$Output> + 'static,
        ) -> Self {
            self.$guarded(|_, _| true, body)
        }

        #[doc = concat!("Like [`", stringify!($always), "`](Self::", stringify!($always), "), ")]
        #[doc = "but the plan applies only if `guard` holds."]
        #[must_use]
        pub fn $guarded<$T: $Kind>(
            self,
            guard: impl Fn(&$T, &Beliefs) -> bool + 'static,
            body: impl AsyncFn(&Cx, $T) -> Result<$Output> + 'static,
        ) -> Self {
            self.$binding(
                move |it: &$T, beliefs| guard(it, beliefs).then(|| it.clone()),
                body,
            )
        }

        #[doc = concat!("Like [`", stringify!($always), "`](Self::", stringify!($always), "), ")]
        #[doc = "but the plan applies only if `select` finds something, which the body is given."]
        #[must_use]
        pub fn $binding<$T: $Kind, Bindings: 'static>(
            mut self,
            select: impl Fn(&$T, &Beliefs) -> Option<Bindings> + 'static,
            body: impl AsyncFn(&Cx, Bindings) -> Result<$Output> + 'static,
        ) -> Self {
            self.library().push(Trigger::$trigger, select, body);
            self
        }
    };
}

macro_rules! plan_methods {
    ($owner:ty) => {
        /// Writing plans. Of those about the same thing, the first that applies runs.
        impl $owner {
            plans_for!("a goal. With none that applies, the goal fails.",
                Goal, G: Goal -> G::Output, on_goal, on_goal_if, on_goal_with);
            plans_for!("a goal that failed. Its result completes the goal; its failure climbs.",
                Failure, G: Goal -> G::Output, on_failure, on_failure_if, on_failure_with);
            plans_for!("a belief that is new or has a new value. It gets its own intention.",
                Belief, B: Belief -> (), on_belief, on_belief_if, on_belief_with);
            plans_for!("a belief that was removed or replaced. It gets its own intention.",
                Forget, B: Belief -> (), on_forget, on_forget_if, on_forget_with);
            plans_for!("an event that was [raised](Cx::raise). It gets its own intention.",
                Event, E: Data -> (), on_event, on_event_if, on_event_with);
        }
    };
}

plan_methods!(Plans);
plan_methods!(Builder);
