//! Plans: a trigger, a guard and a body.

use std::any::Any;
use std::fmt;
use std::mem;
use std::pin::Pin;
use std::rc::Rc;

use crate::index::{Index, Start};
use crate::{Belief, Beliefs, Builder, Cx, Data, Goal, Result};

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

impl Trigger {
    pub(crate) const COUNT: usize = Self::Event as usize + 1;
}

/// Kept out of line so that a guard which fails pays nothing for it.
#[inline(never)]
fn bind<Bindings: 'static, R: 'static>(
    body: &Rc<impl AsyncFn(&Cx, Bindings) -> Result<R> + 'static>,
    bindings: Bindings,
    cx: &Cx,
) -> Body {
    let (body, cx) = (body.clone(), cx.share());
    Box::pin(async move { Ok(Box::new(body(&cx, bindings).await?) as Output) })
}

/// Enters a plan in an index, given the plan's position in the order written.
type Enter = Box<dyn Fn(&mut Index, usize)>;

struct Plan {
    trigger: Trigger,
    label: Option<Rc<str>>,
    enter: Enter,
}

/// Plans in the order written, for [`Builder::plans`] or [`Cx::add_plans`].
#[derive(Default)]
pub struct Plans {
    all: Vec<Plan>,
    pub(crate) index: Index,
}

impl Plans {
    /// No plans yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Labels the plans written so far that have no label, for [`Cx::remove_plans`].
    #[must_use]
    pub fn labelled(mut self, label: &str) -> Self {
        let label = Rc::<str>::from(label);
        for plan in &mut self.all {
            plan.label.get_or_insert_with(|| label.clone());
        }
        self
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn append(&mut self, more: Self) {
        more.all.into_iter().for_each(|plan| self.add(plan));
    }

    pub(crate) fn remove(&mut self, label: &str) {
        let mut kept = mem::take(self);
        kept.all.retain(|plan| plan.label.as_deref() != Some(label));
        self.append(kept);
    }

    pub(crate) fn push<T: Data, Bindings: 'static, R: 'static>(
        &mut self,
        trigger: Trigger,
        select: impl Fn(&T, &Beliefs) -> Option<Bindings> + 'static,
        body: impl AsyncFn(&Cx, Bindings) -> Result<R> + 'static,
    ) {
        let (select, body) = (Rc::new(select), Rc::new(body));
        let enter: Enter = Box::new(move |index, place| {
            let (select, body) = (select.clone(), body.clone());
            let start: Start<T> = Box::new(move |subject, beliefs, cx| {
                Some(bind(&body, select(subject, beliefs)?, cx))
            });
            index.add(trigger, place, start);
        });
        self.add(Plan {
            trigger,
            label: None,
            enter,
        });
    }

    fn add(&mut self, plan: Plan) {
        (plan.enter)(&mut self.index, self.all.len());
        self.all.push(plan);
    }

    fn library(&mut self) -> &mut Self {
        self
    }
}

impl fmt::Debug for Plans {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.all.iter().map(|plan| (plan.trigger, &plan.label)))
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
