//! Putting a program on the engine.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::rc::{Rc, Weak};

use bdi::{Agent, Bounds, Time, Update};
use jiff::{Timestamp, Zoned, tz::TimeZone};

use crate::beliefs::{Adder, Belief, Beliefs};
use crate::fault::Outcome;
use crate::memory::Total;
use crate::mind::{Host, Mind, count_loss};
use crate::run::{self, Actions};
use crate::step_log::StepLog;
use crate::term::Kind;
use crate::{Limits, Percepts, Program, Term};

/// An agent being set up, from [`Program::agent`]. It has no I/O, clock or randomness but what is
/// given here.
pub struct Builder {
    engine: bdi::Builder,
    mind: Mind,
    actions: Actions,
}

impl Builder {
    pub(crate) fn new(program: Program, name: &str) -> Self {
        let host = Host {
            print: RefCell::new(Box::new(|_| {})),
            clock: Box::new(|now| {
                Timestamp::UNIX_EPOCH
                    .to_zoned(TimeZone::UTC)
                    .saturating_add(now.since_start())
            }),
            stop: None,
            failures: None,
            sensors: RefCell::default(),
            names: Term::list([Term::atom(name)]),
        };
        let held = Total::default();
        let mind = Mind {
            this: Weak::new(),
            name: Term::atom(name),
            program,
            limits: Limits::default(),
            host,
            dice: RefCell::new(fastrand::Rng::with_seed(0)),
            beliefs: RefCell::new(Beliefs::new(held.clone())),
            sensed: RefCell::default(),
            own: Term::sources("self"),
            perceived: Term::sources("percept"),
            last_sender: RefCell::new((String::new(), Term::sources(""))),
            last_recipient: RefCell::default(),
            spare_bindings: RefCell::default(),
            unpaid: Cell::new(0),
            steps: Cell::new(0),
            step_log: StepLog::default(),
            held,
            posted: Total::default(),
            exit_status: Cell::new(None),
            goal_watchers: Cell::new(0),
            listeners: Cell::new(0),
            atomic: Cell::new(0),
            orders: run::Orders::default(),
            questions: run::Questions::default(),
        };
        Self {
            engine: Agent::builder(name),
            mind,
            actions: Actions::default(),
        }
    }

    /// What an action does. It is given exactly `arity` arguments, and an error fails the plan with
    /// `error(action_failed)` and that `error_msg`. So does an action that is given no function.
    #[must_use]
    pub fn action<E: Display>(
        mut self,
        name: &str,
        arity: usize,
        mut act: impl FnMut(&[Term]) -> Result<(), E> + 'static,
    ) -> Self {
        self.actions.add(
            name,
            arity,
            Box::new(move |arguments| act(arguments).map_err(|why| why.to_string())),
        );
        self
    }

    /// A function that gives percepts. It is polled at the start, after each action, at `.perceive`
    /// and with each [`Percepts`]. What it no longer gives is removed.
    #[must_use]
    pub fn sensor<P: IntoIterator<Item = Term>>(
        mut self,
        mut sense: impl FnMut() -> P + 'static,
    ) -> Self {
        self.mind
            .host
            .sensors
            .get_mut()
            .push(Box::new(move || sense().into_iter().collect()));
        self
    }

    /// Takes the text of each `.print`, which may have line breaks in it. By default it is discarded.
    #[must_use]
    pub fn on_print(mut self, print: impl FnMut(&str) + 'static) -> Self {
        self.mind.host.print = RefCell::new(Box::new(print));
        self
    }

    /// Takes each failure that no plan handles, as `+!goal failed: file:line: why`, which the engine
    /// then neither logs nor counts. The end of an endless loop is still the engine's to report.
    #[must_use]
    pub fn on_failure(mut self, report: impl FnMut(&str) + 'static) -> Self {
        self.mind.host.failures = Some(RefCell::new(Box::new(report)));
        self
    }

    /// Is called at `.stopMAS`, which by itself only drops this agent's intentions. With it the other
    /// agents are taken to stop too, so `.stopMAS(Delay)` sends them `jag_shutting_down(Delay)`.
    #[must_use]
    pub fn on_stop(mut self, stop: impl FnMut() + 'static) -> Self {
        self.mind.host.stop = Some(RefCell::new(Box::new(stop)));
        self
    }

    /// The date, time and zone at a moment of the engine's, for `.date` and `.time`. By default the
    /// engine starts at the start of 1970, in UTC.
    #[must_use]
    pub fn clock(mut self, clock: impl Fn(Time) -> Zoned + 'static) -> Self {
        self.mind.host.clock = Box::new(clock);
        self
    }

    /// The seed for `.random`, `math.random` and `.shuffle`. By default 0.
    #[must_use]
    pub fn seed(mut self, seed: u64) -> Self {
        self.mind.dice.get_mut().seed(seed);
        self
    }

    /// What `.all_names` gives. By default, only this agent's name.
    #[must_use]
    pub fn all_names<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.mind.host.names = Term::list(names.into_iter().map(Term::atom));
        self
    }

    /// Changes the engine's bounds. `steps_per_turn` is the budget of one `run`: queries count
    /// towards it, and it is overshot by no more than the step under way.
    #[must_use]
    pub fn bounds(mut self, change: impl FnOnce(&mut Bounds)) -> Self {
        self.engine = self.engine.bounds(change);
        self
    }

    /// Changes the language's limits.
    #[must_use]
    pub fn limits(mut self, change: impl FnOnce(&mut Limits)) -> Self {
        change(&mut self.mind.limits);
        self
    }

    /// Keeps the last `lines` of its [trace](Agent::trace).
    #[must_use]
    pub fn trace(mut self, lines: usize) -> Self {
        self.engine = self.engine.trace(lines);
        self
    }

    /// Keeps its last `lines` steps, for [`recent_steps`](crate::recent_steps). Unlike a line of
    /// the trace, each takes under a kilobyte, however large the terms.
    #[must_use]
    pub fn log_steps(mut self, lines: usize) -> Self {
        self.mind.step_log.capacity = lines;
        self
    }

    /// An agent like any other of the engine's: it can join a [`bdi::Node`]. It perceives
    /// [`Percepts`], and reads messages that hold a [`Speech`](crate::Speech).
    pub fn build(self) -> Agent {
        let mind = Rc::new_cyclic(|this| Mind {
            this: this.clone(),
            ..self.mind
        });
        let (senses, reader) = (mind.clone(), mind.clone());
        let cells = mind.limits.memory_cells;
        let mut agent = run::with_idleness_signals(self.engine, &mind)
            .bounds(|bounds| bounds.mailbox_size = bounds.mailbox_size.min(cells))
            .skill(self.actions)
            .skill(mind.clone())
            .plans(run::plans(&mind))
            .on_percept(move |percepts: &Percepts, update| {
                count_loss(senses.perceive(percepts, update), update)
            })
            .intercept_messages(move |message, update| reader.read(message, update))
            .build();
        agent.update(Time::ZERO, |update| start(&mind, update));
        agent
    }
}

fn start(mind: &Mind, update: &mut Update<'_>) {
    let clauses = &mind.program.0;
    let worked_out = |term: &Term| -> Outcome<Term> {
        let term = mind.ask(None, |query| {
            query
                .fresh(term.variables())
                .and_then(|base| query.export(term, base))
        })?;
        Ok(term.or_from(&mind.own))
    };
    for Belief { head, body } in &clauses.beliefs {
        if body.is_some() {
            let rule = Belief {
                head: head.clone().or_from(&mind.own),
                body: body.clone(),
            };
            mind.beliefs.borrow_mut().add_rule(rule);
        } else {
            count_loss(
                worked_out(head).and_then(|fact| mind.believe(fact, Adder::Program, update)),
                update,
            );
        }
    }
    count_loss(mind.perceive(&Percepts::new(), update), update);
    let has_events = clauses
        .beliefs
        .iter()
        .any(|it| clauses.plans.any_about(Kind::Added, &it.head));
    for goal in &clauses.goals {
        match worked_out(goal).and_then(|goal| mind.call(Kind::Achieve, goal, Adder::Program)) {
            // The goal queues behind the initial beliefs' events, as in Jason.
            Ok(call) if has_events => update.raise(call),
            Ok(call) => update.achieve(call),
            Err(fault) => count_loss(Err(fault), update),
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
