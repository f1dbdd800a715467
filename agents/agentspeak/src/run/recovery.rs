//! Offering a failure to the failure plans.

use bdi::{Cx, Failure};

use super::orders::{Ending, Verdict};
use super::{Answer, Call, Run};
use crate::beliefs::Adder;
use crate::fault::Fault;
use crate::mind::Mind;

/// A failure that its goal's failure plans have seen already, within an atomic plan.
#[derive(Clone, PartialEq)]
pub(super) struct Offered(pub Failure);

impl std::fmt::Debug for Offered {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}", self.0)
    }
}

/// Whether the engine need start its failure plan for this call.
pub(super) fn is_needed(mind: &Mind, call: &Call) -> bool {
    let is_for_host = mind.host.failures.is_some() && !call.is_awaited;
    is_for_host || mind.must_obey(call) || call.may_recover(mind)
}

/// The engine's failure plan.
pub(super) async fn handle(cx: &Cx, mind: &Mind, call: &Call) -> bdi::Result<Answer> {
    let failure = cx.failure().unwrap_or(Failure::Dropped);
    match failure.detail::<Offered>() {
        Some(Offered(failure)) if mind.orders.verdict(cx.intention()).is_none() => {
            Err(failure.clone())
        }
        _ => recover(cx, mind, call, failure, false).await,
    }
}

/// Offers a failure to the goal that failed, and then to those that it replaced by tail calls.
pub(super) async fn recover(
    cx: &Cx,
    mind: &Mind,
    call: &Call,
    mut failure: Failure,
    holds_lock: bool,
) -> bdi::Result<Answer> {
    let mut next = Some(call.clone());
    while let Some(mut call) = next {
        if let Some(verdict) =
            (mind.orders.verdict(cx.intention())).or(failure.detail::<Verdict>().copied())
        {
            if verdict.level < call.level() {
                (failure, next) = (Failure::with(verdict), call.caller());
                continue;
            }
            mind.orders.clear(cx.intention());
            call.lift_deadline();
            let goal = call.aim.literal.bare().brief();
            failure = Failure::from(match verdict.ending {
                Ending::Success => return Ok(None),
                Ending::Failure => {
                    Fault::new("fail_goal", format_args!("a plan ended the goal {goal}"))
                }
                Ending::Expiry => Fault::new(
                    "deadline_reached",
                    format_args!("{goal} missed its deadline"),
                ),
            });
        }
        let Some(kind) = call.aim.kind.failure().filter(|_| !call.aim.is_recovering) else {
            next = call.caller();
            continue;
        };
        call.aim.is_recovering = true;
        let notes = Box::<Fault>::from(failure.clone()).annotations();
        let cells = notes.iter().map(|it| it.cells()).sum();
        let goal = &call.aim.literal;
        let event = goal.annotated(goal.annotations().cloned().chain(notes));
        let mut run = Run::new(cx, mind, &call);
        run.holds_lock = holds_lock;
        let shown = match mind.program.0.plans.any_about(kind, &event) {
            true => mind.signal(kind, &event, Adder::Plan, &mut &*cx),
            false => Ok(()),
        };
        failure = match shown.and_then(|()| run.choose(kind, &event)) {
            Ok(None) => failure,
            Ok(Some(plan)) => {
                run.query().hold(cells);
                match run.follow(plan).await {
                    Ok(answer) => return Ok(answer),
                    Err(failure) => failure,
                }
            }
            Err(fault) => fault.into(),
        };
        drop(run);
        // The goal is looked at once more, as it may have been ended while its failure plan ran.
        next = Some(call);
    }
    give_up(mind, call, failure)
}

/// Passes a failure to the caller or, at the foot of an intention, to the host if it asked for it.
#[cold]
pub(super) fn give_up(mind: &Mind, call: &Call, failure: Failure) -> bdi::Result<Answer> {
    match &mind.host.failures {
        Some(report) if !call.is_awaited => {
            (report.borrow_mut())(&format!("{call:?} failed: {failure}"));
            Ok(None)
        }
        _ => Err(failure),
    }
}
