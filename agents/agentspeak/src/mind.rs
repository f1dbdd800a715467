//! What an agent's plans share, and changes to its beliefs.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::{Rc, Weak};

use bdi::{Cx, Failure, Time, Update};
use jiff::Zoned;

use crate::beliefs::{Adder, Beliefs};
use crate::fault::Outcome;
use crate::memory::Total;
use crate::query::{Bindings, Query};
use crate::run::{Orders, Questions, Signal};
use crate::step_log::StepLog;
use crate::term::Kind;
use crate::{Limits, Program, Term};

pub(crate) type Print = Box<dyn FnMut(&str)>;
pub(crate) type Sensor = Box<dyn FnMut() -> Vec<Term>>;

/// The functions that the host provides.
pub(crate) struct Host {
    pub print: RefCell<Print>,
    pub clock: Box<dyn Fn(Time) -> Zoned>,
    pub stop: Option<RefCell<Box<dyn FnMut()>>>,
    /// Takes the failures that no plan handles, in the engine's place.
    pub failures: Option<RefCell<Print>>,
    pub sensors: RefCell<Vec<Sensor>>,
    pub names: Term,
}

pub(crate) struct Mind {
    /// A weak reference to this `Mind`, for closures that the engine keeps.
    pub this: Weak<Self>,
    pub name: Term,
    pub program: Program,
    pub limits: Limits,
    pub host: Host,
    pub dice: RefCell<fastrand::Rng>,
    pub beliefs: RefCell<Beliefs>,
    /// What the sensors gave when they were last polled.
    pub sensed: RefCell<BTreeSet<Term>>,
    /// `[source(self)]`.
    pub own: Term,
    /// `[source(percept)]`.
    pub perceived: Term,
    /// The last sender, and its `[source(...)]`.
    pub last_sender: RefCell<(String, Term)>,
    /// The last recipient's name, for the next message to share.
    pub last_recipient: RefCell<Rc<str>>,
    /// Left by plans that ended, for the next to use without allocating.
    pub spare_bindings: RefCell<Vec<Bindings>>,
    /// Engine steps used by queries outside any plan, and not yet charged.
    pub unpaid: Cell<usize>,
    /// For [`steps_taken`](crate::steps_taken).
    pub steps: Cell<u64>,
    pub step_log: StepLog,
    /// The cells that running plans hold.
    pub held: Total,
    /// The cells in goals, events and replies.
    pub posted: Total,
    pub exit_status: Cell<Option<u8>>,
    /// The plans that wait for a [`Signal`].
    pub listeners: Cell<usize>,
    /// Of those, the plans that wait for a condition about goals.
    pub goal_watchers: Cell<usize>,
    /// The atomic plans that are running.
    pub atomic: Cell<usize>,
    pub orders: Orders,
    pub questions: Questions,
}

/// Where events are raised: through a plan's `Cx`, or through an `Update` outside any plan.
pub(crate) trait Events {
    fn raise(&mut self, event: impl bdi::Data) -> Outcome;
}

impl Events for &Cx {
    fn raise(&mut self, event: impl bdi::Data) -> Outcome {
        Ok(Cx::raise(self, event)?)
    }
}

impl Events for Update<'_> {
    fn raise(&mut self, event: impl bdi::Data) -> Outcome {
        Update::raise(self, event);
        Ok(())
    }
}

impl Mind {
    #[inline]
    pub fn count_steps(&self, steps: usize) {
        self.steps.update(|it| it.wrapping_add(steps as u64));
    }

    /// Shows an event to the plans that wait.
    #[inline]
    pub fn signal(
        &self,
        kind: Kind,
        subject: &Term,
        adder: Adder,
        events: &mut impl Events,
    ) -> Outcome {
        if self.listeners.get() == 0 {
            return Ok(());
        }
        events.raise(Signal::Event(self.call(kind, subject.clone(), adder)?))
    }

    /// As `signal`, and also queues the event for an intention of its own if some plan is about it.
    pub fn announce(
        &self,
        kind: Kind,
        subject: Term,
        adder: Adder,
        events: &mut impl Events,
    ) -> Outcome {
        self.signal(kind, &subject, adder, events)?;
        if !self.program.0.plans.any_about(kind, &subject) {
            return Ok(());
        }
        events.raise(self.call(kind, subject, adder)?)
    }

    pub fn believe(&self, fact: Term, adder: Adder, events: &mut impl Events) -> Outcome {
        let news = self.beliefs.borrow_mut().add(fact, adder, &self.limits)?;
        news.map_or(Ok(()), |news| {
            self.announce(Kind::Added, news, adder, events)
        })
    }

    pub fn forget(&self, fact: Term, adder: Adder, events: &mut impl Events) -> Outcome {
        self.beliefs.borrow_mut().withdraw(&fact);
        self.announce(Kind::Removed, fact, adder, events)
    }

    /// Runs a query that belongs to no plan's bindings.
    pub fn ask<T>(
        &self,
        cx: Option<&Cx>,
        work: impl FnOnce(&mut Query<'_>) -> Outcome<T>,
    ) -> Outcome<T> {
        work(&mut Query::new(self, cx, &mut Bindings::default()))
    }

    /// The facts that match a pattern with variables of its own, each with the annotations asked for.
    pub fn matching(&self, pattern: &Term) -> Outcome<Vec<Term>> {
        self.limits.admit(pattern)?;
        self.ask(None, |query| {
            query.fresh(pattern.variables())?;
            query.facts(pattern, Pick::AllAsAsked)
        })
    }
}

/// Counts what went wrong where there is no plan to fail.
pub(crate) fn count_loss(outcome: Outcome, update: &mut Update<'_>) {
    if let Err(fault) = outcome {
        update.lose_belief(Failure::from(fault));
    }
}

/// Which facts a removal is about.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pick {
    /// The first, with the annotations asked for. Its bindings stay.
    First,
    AllAsAsked,
    /// With all their annotations.
    AllWhole,
}

impl Query<'_> {
    /// The facts that match a resolved pattern.
    pub fn facts(&mut self, pattern: &Term, pick: Pick) -> Outcome<Vec<Term>> {
        let (beliefs, mut found) = (self.mind.beliefs.borrow(), Vec::new());
        let asked = pattern
            .as_literal()
            .map_or(Term::NIL, |it| it.annotations.clone());
        for fact in beliefs
            .candidates(pattern, || Some(pattern.clone()))
            .filter(|it| it.body.is_none())
        {
            let mark = self.bindings.mark();
            if self.unify_apart(pattern, &fact.head)? {
                found.push(match pick {
                    Pick::AllWhole => fact.head.clone(),
                    _ if asked.is_fixed() && fact.head.annotations().eq(asked.items()) => {
                        fact.head.clone()
                    }
                    _ => fact.head.annotated(self.export(&asked, 0)?.into_items()),
                });
                if pick == Pick::First {
                    self.hold(fact.head.cells());
                    break;
                }
            }
            self.bindings.undo(mark);
        }
        Ok(found)
    }
}
