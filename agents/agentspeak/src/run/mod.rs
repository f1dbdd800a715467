//! Running plans. To the engine every goal and event is a [`Call`], with one plan that chooses
//! among the program's, and one failure plan that does the same.

mod call;
mod commands;
mod hearing;
mod mail;
mod orders;
mod steps;
mod waiting;

use std::rc::Rc;

use bdi::{Cx, Failure};

use crate::Term;
use crate::fault::{Fault, Outcome};
use crate::mind::{Mind, Share};
use crate::plan::Plan;
use crate::query::{Bindings, Query};
use crate::step_log::{self, StepKind};
use crate::term::Kind;
pub(crate) use call::Call;
use call::{Aim, Answer};
pub(crate) use mail::Questions;
pub(crate) use orders::Orders;
use orders::Verdict;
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
            move |call: &Call, _| {
                checks.orders.any_given() || call.may_recover(&checks) || is_for_host(&checks, call)
            },
            async move |cx, call| recover(cx, &failures, &call).await,
        )
        .on_goal(async move |cx, question| mail::answer(cx, &questions, question).await)
        .on_goal(async move |cx, timer| waiting::ring(cx, &timers, timer).await)
}

async fn pursue(cx: &Cx, mind: &Mind, call: &Call) -> bdi::Result<Answer> {
    if mind.orders.any_given() {
        Box::pin(mind.obey(cx)).await?;
    }
    let mut run = Run::new(cx, mind, call);
    let Aim { kind, literal, .. } = &call.aim;
    match run.choose(*kind, literal)? {
        Some(plan) => run.follow(plan).await,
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

/// Offers a failure to the goal that failed, and then to those that it replaced by tail calls.
async fn recover(cx: &Cx, mind: &Mind, call: &Call) -> bdi::Result<Answer> {
    let mut failure = cx.failure().unwrap_or(Failure::Dropped);
    let mut next = Some(call.clone());
    while let Some(mut call) = next {
        next = call.caller();
        if let Some(verdict) = failure.detail::<Verdict>() {
            match verdict.on(&call.aim, cx, mind) {
                Some(Ok(())) => return Ok(None),
                Some(Err(fault)) => failure = fault.into(),
                None => continue,
            }
        }
        let Some(kind) = call.aim.kind.failure().filter(|_| !call.aim.is_recovering) else {
            continue;
        };
        call.aim.is_recovering = true;
        let notes = Box::<Fault>::from(failure.clone()).annotations();
        let event = call
            .aim
            .literal
            .annotated(call.aim.literal.annotations().cloned().chain(notes));
        let mut run = Run::new(cx, mind, &call);
        failure = match run.choose(kind, &event) {
            Ok(None) => failure,
            Ok(Some(plan)) => match run.follow(plan).await {
                Ok(answer) => return Ok(answer),
                Err(failure) => failure,
            },
            Err(fault) => fault.into(),
        };
    }
    give_up(mind, call, failure)
}

fn is_for_host(mind: &Mind, call: &Call) -> bool {
    mind.host.failures.is_some() && !call.is_awaited
}

/// Passes a failure to the caller or, at the foot of an intention, to the host if it asked for it.
#[cold]
fn give_up(mind: &Mind, call: &Call, failure: Failure) -> bdi::Result<Answer> {
    match &mind.host.failures {
        Some(report) if !call.is_awaited => {
            (report.borrow_mut())(&format!("{call:?} failed: {failure}"));
            Ok(None)
        }
        _ => Err(failure),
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
    is_outermost_atomic: bool,
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        let mut spare = self.mind.spare_bindings.borrow_mut();
        if spare.len() < SPARE_BINDINGS
            && let Some(bindings) = std::mem::take(&mut self.bindings).recycled()
        {
            spare.push(bindings);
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
            is_outermost_atomic: false,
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
        query.is_choosing = true;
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
                return Ok(Some(plan));
            }
            query.bindings.undo(empty);
        }
        if matches!(kind, Kind::Added | Kind::Removed) {
            mind.step_log.record(StepKind::Ignored, line);
        }
        Ok(None)
    }

    async fn follow(&mut self, plan: &Plan) -> bdi::Result<Answer> {
        if !plan.is_atomic {
            return self.steps(plan).await;
        }
        self.is_outermost_atomic = self.mind.atomic.get() == 0;
        let _atomic = Share::new(&self.mind.atomic, 1);
        Box::pin(self.cx.atomic(self.steps(plan))).await
    }

    fn check_memory(&mut self) -> Outcome {
        self.mind
            .limits
            .admit_memory(self.held.set(CELLS_IN_A_PLAN + self.bindings.cells()))
    }
}
