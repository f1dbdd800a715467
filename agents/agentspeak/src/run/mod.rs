//! Running plans. To the engine every goal and event is a [`Call`], with one plan that chooses
//! among the program's, and one failure plan that does the same.

mod call;
mod commands;
mod deadline;
mod goals;
mod hearing;
mod lifecycle;
mod mail;
mod orders;
mod recovery;
mod revision;
mod steps;
mod waiting;

use std::rc::Rc;

use bdi::{Cx, Failure};

use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::memory::Share;
use crate::mind::Mind;
use crate::plan::Plan;
use crate::query::{Bindings, Query};
use crate::step_log::{self, StepKind};
use crate::term::Kind;
pub(crate) use call::Call;
use call::{Aim, Answer, Start};
pub(crate) use goals::{Goal, Stage};
pub(crate) use lifecycle::with_idleness_signals;
pub(crate) use mail::Questions;
pub(crate) use orders::Orders;
use orders::{Pause, Verdict};
use recovery::{Offered, give_up, recover};
pub(crate) use steps::Actions;
pub(crate) use waiting::Signal;

/// What a running plan is reckoned to hold before it binds anything.
const CELLS_IN_A_PLAN: usize = 16;

const SPARE_BINDINGS: usize = 64;

pub(crate) fn plans(mind: &Rc<Mind>) -> bdi::Plans {
    let [goals, events, checks, failures, questions, timers] =
        std::array::from_fn(|_| mind.clone());
    bdi::Plans::new()
        .on_goal(async move |cx, call: Call| pursue(cx, &goals, &call).await)
        .on_event(async move |cx, call: Call| match call.aim.kind {
            // The call continues as a goal, since only a goal can have a failure plan.
            Kind::Achieve => cx.continue_with(call).await.map(drop),
            _ => match pursue(cx, &events, &call).await {
                Ok(_) => Ok(()),
                Err(failure) => give_up(&events, &call, failure).map(drop),
            },
        })
        .on_failure_if(
            move |call: &Call, _| recovery::is_needed(&checks, call),
            async move |cx, call| recovery::handle(cx, &failures, &call).await,
        )
        .on_goal(async move |cx, question| mail::answer(cx, &questions, question).await)
        .on_goal(async move |cx, timer| waiting::ring(cx, &timers, timer).await)
}

async fn pursue(cx: &Cx, mind: &Mind, call: &Call) -> bdi::Result<Answer> {
    if mind.must_obey(call) {
        Box::pin(async {
            let _pausing = mind.orders.pause(cx.intention(), Pause::BeforePlan);
            mind.obey(cx, call).await
        })
        .await?;
    }
    let mut run = Run::new(cx, mind, call);
    let Aim { kind, literal, .. } = &call.aim;
    match run.choose(*kind, literal)? {
        Some(plan) if plan.is_atomic => Box::pin(run.follow_and_recover(plan)).await,
        Some(plan) => {
            if matches!(
                call.start,
                Start::Posted {
                    takes_turn: true,
                    ..
                }
            ) {
                Box::pin(run.take_turn()).await?;
            }
            run.steps(plan).await
        }
        None if kind.failure().is_none() => Ok(call.aim.answer.clone()),
        None => Err(no_plan(mind, *kind, literal).into()),
    }
}

#[cold]
fn no_plan(mind: &Mind, kind: Kind, goal: &Term) -> Box<Fault> {
    let shown = goal.bare().brief();
    match kind {
        Kind::Test => Fault::new(
            "test_goal_failed",
            format_args!("no belief or plan answers ?{shown}"),
        ),
        _ if mind.program.0.plans.any_about(kind, goal) => Fault::new(
            "no_applicable",
            format_args!("no plan applies to +!{shown}"),
        ),
        _ => Fault::new(
            "no_relevant",
            format_args!("there is no plan for +!{shown}"),
        ),
    }
}

/// One plan, running. Its own variables have a base of 0.
struct Run<'a> {
    cx: &'a Cx,
    mind: &'a Mind,
    call: &'a Call,
    bindings: Bindings,
    /// The base of the call's variables.
    call_base: usize,
    held: Share<'a>,
    /// This plan holds the atomic lock, so a tail call must not replace its stack frame.
    holds_lock: bool,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.mind.note_change_of_goals(self.cx);
        let mut spare = self.mind.spare_bindings.borrow_mut();
        if spare.len() < SPARE_BINDINGS && self.bindings.recycle() {
            spare.push(std::mem::take(&mut self.bindings));
        }
    }
}

impl<'a> Run<'a> {
    fn new(cx: &'a Cx, mind: &'a Mind, call: &'a Call) -> Self {
        let held = Share::new(&mind.held, 0);
        Self {
            cx,
            mind,
            call,
            bindings: mind.spare_bindings.borrow_mut().pop().unwrap_or_default(),
            call_base: 0,
            held,
            holds_lock: false,
        }
    }

    fn query(&mut self) -> Query<'_> {
        Query::new(self.mind, Some(self.cx), &mut self.bindings)
    }

    fn log_command(&self, kind: StepKind, name: &str, arguments: &[Term]) {
        let line = || (self.cx.now(), step_log::command(name, arguments));
        self.mind.step_log.record(kind, line);
    }

    /// The first plan that applies, with its bindings made.
    fn choose(&mut self, kind: Kind, event: &Term) -> Outcome<Option<&'a Plan>> {
        let (mind, cx) = (self.mind, self.cx);
        let line = || (cx.now(), step_log::trigger(kind, event));
        mind.count_steps(1);
        let variables = self.call.aim.variables();
        let mut query = Query::new(mind, Some(self.cx), &mut self.bindings);
        query.is_choosing = !self.call.aim.is_recovering;
        let empty = query.bindings.mark();
        for plan in mind.program.0.plans.about(kind, event) {
            self.call_base = plan.variables;
            query.fresh(plan.variables + variables)?;
            let is_relevant = query.unify(&plan.head, 0, event, self.call_base);
            if query.false_if_wrong(is_relevant)?
                && plan
                    .guard
                    .as_ref()
                    .map_or(Ok(true), |guard| query.holds(guard, 0))?
            {
                mind.step_log.record(StepKind::Plan, line);
                mind.note_change_of_goals(cx);
                return Ok(Some(plan));
            }
            query.bindings.undo(empty);
        }
        if matches!(kind, Kind::Added | Kind::Removed) {
            mind.step_log.record(StepKind::Ignored, line);
        }
        Ok(None)
    }

    /// Lets the other intentions run before the plan's first step.
    async fn take_turn(&mut self) -> bdi::Result {
        self.check_memory()?;
        self.cx.yield_now().await;
        self.mind.obey(self.cx, self.call).await
    }

    async fn follow(&mut self, plan: &Plan) -> bdi::Result<Answer> {
        if !plan.is_atomic {
            return self.steps(plan).await;
        }
        let _atomic = self.count_as_atomic();
        self.cx.atomic(self.steps(plan)).await
    }

    /// For an atomic plan: as in Jason, nothing else runs until its goal's failure plan has ended.
    async fn follow_and_recover(mut self, plan: &Plan) -> bdi::Result<Answer> {
        let _atomic = self.count_as_atomic();
        let (cx, mind, call, holds_lock) = (self.cx, self.mind, self.call, self.holds_lock);
        cx.atomic(async move {
            match self.steps(plan).await {
                Err(failure) if failure.detail::<Verdict>().is_none() && call.may_recover(mind) => {
                    drop(self);
                    let outcome = recover(cx, mind, call, failure, holds_lock).await;
                    outcome.map_err(|failure| Failure::with(Offered(failure)))
                }
                outcome => outcome,
            }
        })
        .await
    }

    fn count_as_atomic(&mut self) -> Share<'a> {
        self.holds_lock |= self.mind.atomic.get() == 0;
        Share::new(&self.mind.atomic, 1)
    }

    fn check_memory(&mut self) -> Outcome {
        self.mind
            .limits
            .admit_memory(self.held.set(CELLS_IN_A_PLAN + self.bindings.cells()))
    }
}
