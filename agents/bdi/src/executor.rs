//! Running one intention for one step.

use std::task::{Context, Poll, Waker};

use crate::bounds::count_loss;
use crate::event::Event;
use crate::intention::{Frame, Stack, Until};
use crate::plan::{Body, Output};
use crate::waiting::Request;
use crate::{Bound, Cx, Failure, IntentionId, Result, Traced, Trigger, Value};

/// What an intention can do after a step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Next {
    Continue,
    /// It can go on, but lets the others run first.
    Yield,
    /// It waits, or has ended.
    Stop,
}

/// Starts an intention for an event, if a plan applies.
#[inline]
pub(crate) fn react(cx: &Cx, event: &Event) -> Option<IntentionId> {
    let body = choose(cx, event.trigger, &event.subject)?;
    if !cx.mind.has_room_for_intention() {
        cx.mind.lose_event(&Failure::Exceeded(Bound::Intentions));
        return None;
    }
    let frame = Frame {
        body: Some(body),
        ..Frame::new(event.trigger, event.subject.clone())
    };
    Some(
        cx.mind
            .start(frame, event.source.clone(), None, event.steps_without_rest),
    )
}

/// Runs an intention's innermost plan up to its next `await` or its end.
pub(crate) fn step(cx: &Cx, id: IntentionId) -> Next {
    let next = advance(cx, id).unwrap_or(Next::Stop);
    // What the host does between steps is no part of any intention's work.
    cx.mind.step.steps_without_rest.set(0);
    cx.mind.step.calls.set(0);
    next
}

/// `None` if the intention turns out to have been dropped.
fn advance(cx: &Cx, id: IntentionId) -> Option<Next> {
    let (mind, step) = (&*cx.mind, &cx.mind.step);
    let mut stacks = mind.stacks.borrow_mut();
    let stack = stacks.get(id)?;
    let frame = stack.frames.last_mut()?;
    if stack.steps_without_rest >= mind.bounds.steps_without_rest {
        let (subject, failure) = (
            frame.subject.clone(),
            Failure::Exceeded(Bound::StepsWithoutRest),
        );
        drop(stacks);
        mind.record(|| Traced::Failed(subject.clone(), failure.clone()));
        return Some(fail(cx, id, &subject, failure));
    }
    stack.steps_without_rest += 1;
    let Some(mut body) = frame
        .body
        .take()
        .or_else(|| choose(cx, frame.trigger, &frame.subject))
    else {
        let outcome = match frame.trigger {
            Trigger::Goal => Err(Failure::NoPlan(frame.subject.clone())),
            _ => Ok(Box::new(()) as Output),
        };
        drop(stacks);
        return conclude(cx, id, outcome);
    };
    step.intention.set(id);
    step.steps_without_rest.set(stack.steps_without_rest);
    step.reply.set(stack.reply.take());
    drop(stacks);

    let poll = body.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    let outcome = match (poll, step.request.take()) {
        (Poll::Ready(outcome), _) => outcome,
        (Poll::Pending, None | Some(Request::Clash)) => Err(Failure::ForeignFuture),
        (Poll::Pending, Some(request)) => {
            let mut body = Some(body);
            let next = suspend(cx, id, &mut body, request);
            // A body that was replaced or cancelled is dropped here, with nothing borrowed.
            drop(body);
            return next;
        }
    };
    drop(body);
    conclude(cx, id, outcome)
}

#[inline(always)]
fn choose(cx: &Cx, trigger: Trigger, subject: &Value) -> Option<Body> {
    let (plans, beliefs) = (cx.mind.plans.borrow(), cx.mind.beliefs.borrow());
    plans.index.choose(trigger, subject, &beliefs, cx)
}

/// Carries out a body's request, and puts the body back on its stack if it will resume.
fn suspend(cx: &Cx, id: IntentionId, body: &mut Option<Body>, request: Request) -> Option<Next> {
    let mind = &cx.mind;
    let mut stacks = mind.stacks.borrow_mut();
    let stack = stacks.get(id)?;
    stack.steps_without_rest = mind.step.steps_without_rest.get();
    let depth = stack.frames.len();
    let frame = stack.frames.last_mut()?;
    if let Request::Replace(goal) = request {
        *frame = Frame::new(Trigger::Goal, goal);
        return Some(Next::Continue);
    }
    frame.body = body.take();
    Some(match request {
        Request::Push(..) if depth >= mind.bounds.depth => {
            resume(stack, Err(Failure::Exceeded(Bound::Depth)), Next::Continue)
        }
        Request::Push(trigger, subject) => {
            stack.frames.push(Frame::new(trigger, subject));
            Next::Continue
        }
        Request::Wait(wait) if wait.deadline.is_some_and(|deadline| deadline <= mind.now()) => {
            resume(stack, Err(Failure::TimedOut), Next::Yield)
        }
        Request::Wait(wait) => {
            // A wait that another intention can end does not reset the count: two could wake each
            // other for ever. The wait costs no step, and the count resets when the whole agent is
            // idle.
            stack.steps_without_rest = match wait.until {
                Until::DeadlineOnly => 0,
                Until::BeliefsChange => stack.steps_without_rest.saturating_sub(1),
                Until::Event(_) => stack.steps_without_rest,
            };
            stack.wait = Some(wait);
            Next::Stop
        }
        _ => resume(stack, Ok(Box::new(())), Next::Yield),
    })
}

fn resume(stack: &mut Stack, reply: Result<Output>, next: Next) -> Next {
    stack.reply = Some(reply);
    next
}

/// Hands the innermost goal's outcome to its failure plan, or else to its caller.
fn conclude(cx: &Cx, id: IntentionId, outcome: Result<Output>) -> Option<Next> {
    let mind = &cx.mind;
    let mut stacks = mind.stacks.borrow_mut();
    let stack = stacks.get(id)?;
    stack.steps_without_rest = stack
        .steps_without_rest
        .max(mind.step.steps_without_rest.get());
    let frame = stack.frames.last_mut()?;
    if let Err(failure) = &outcome {
        mind.record(|| Traced::Failed(frame.subject.clone(), failure.clone()));
        if frame.trigger == Trigger::Goal
            && let Some(body) = choose(cx, Trigger::Failure, &frame.subject)
        {
            frame.trigger = Trigger::Failure;
            frame.body = Some(body);
            frame.failure = Some(failure.clone());
            return Some(Next::Continue);
        }
    }
    let done = stack.frames.pop()?;
    if !stack.frames.is_empty() {
        return Some(resume(stack, outcome, Next::Continue));
    }
    drop(stacks);
    Some(match outcome {
        Ok(_) => {
            mind.end(id, Ok(()));
            Next::Stop
        }
        Err(failure) => fail(cx, id, &done.subject, failure),
    })
}

#[cold]
fn fail(cx: &Cx, id: IntentionId, subject: &Value, failure: Failure) -> Next {
    let what = format_args!("{subject:?} failed: {failure}");
    count_loss(
        &mut cx.mind.losses.borrow_mut().failures,
        &cx.mind.name,
        what,
    );
    cx.mind.end(id, Err(failure));
    Next::Stop
}
