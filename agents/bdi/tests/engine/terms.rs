//! What an interpreted language needs of the engine: one type for all its goals and events, its own
//! belief store, bindings, and control over intentions.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::{SILENCE, agent, at, run, say, secs};
use bdi::{Failure, Message};

goals!(Term(&'static str, u32));
beliefs!(Added(&'static str, u32));

fn named(name: &'static str) -> impl Fn(&Term, &bdi::Beliefs) -> Option<u32> {
    move |Term(functor, argument), _| (*functor == name).then_some(*argument)
}

#[test]
fn a_guard_can_query_a_store_of_its_own_and_pass_bindings_to_the_body() {
    let store = Rc::new(RefCell::new(BTreeMap::new()));
    let (writer, reader) = (store.clone(), store.clone());
    let mut agent = agent("a")
        .intercept_messages(move |message, update| {
            let Some(Added(name, value)) = message.content().downcast_ref() else {
                return false;
            };
            writer.borrow_mut().insert(*name, *value);
            update.raise(Added(name, *value));
            true
        })
        .on_event(async |cx, Added(name, _)| cx.achieve(Term(name, 2)).await)
        .on_goal_with(
            move |Term(name, times), _| Some(reader.borrow().get(name)? * times),
            async |cx, product| say(cx, product),
        )
        .build();
    agent.deliver(Message::tell(Added("price", 21)));
    assert_eq!(run(&mut agent, 0), ["42"]);
    assert_eq!(format!("{:?}", agent.beliefs()), "[]");
}

#[test]
fn an_events_plan_can_run_in_the_callers_intention() {
    let mut agent = agent("a")
        .goal(Term("main", 0))
        .on_goal(async |cx, Term(..)| {
            cx.handle(Added("no plan", 0)).await?;
            cx.handle(Added("b", 0)).await?;
            say(cx, cx.handle(Added("b", 1)).await.unwrap_err())
        })
        .on_event_if(
            |Added(name, _), _| *name == "b",
            async |cx, Added(_, n)| match n {
                0 => say(cx, format!("{:?}", cx.intentions()[0].goals)),
                _ => Err(Failure::because("refused")),
            },
        )
        .build();
    assert_eq!(
        run(&mut agent, 0),
        ["[Term(\"main\", 0), Added(\"b\", 0)]", "refused"]
    );
}

#[test]
fn tail_calls_run_in_a_stack_of_one() {
    let mut agent = agent("a")
        .bounds(|bounds| bounds.depth = 1)
        .goal(Term("count", 100_000))
        .on_goal_if(|Term(_, n), _| *n == 0, async |cx, _| say(cx, "done"))
        .on_goal_with(named("count"), async |cx, n| {
            cx.continue_with(Term("count", n - 1)).await
        })
        .build();
    assert_eq!(run(&mut agent, 0), ["done"]);
}

#[test]
fn nothing_else_runs_during_an_atomic_plan_even_while_it_waits() {
    let mut agent = agent("a")
        .goal(Term("atomic", 0))
        .goal(Term("other", 0))
        .on_goal_with(named("atomic"), async |cx, _| {
            cx.atomic(async {
                cx.atomic(cx.yield_now()).await;
                cx.sleep(secs(5)).await;
                say(cx, "atomic")
            })
            .await
        })
        .on_goal(async |cx, Term(name, _)| say(cx, name))
        .on_belief(async |cx, Added(name, _)| say(cx, name))
        .build();
    assert_eq!(run(&mut agent, 0), SILENCE);
    agent.believe(at(1), Added("event", 0));
    assert_eq!(run(&mut agent, 1), SILENCE);
    assert_eq!(run(&mut agent, 5), ["atomic", "event", "other"]);
}

#[test]
fn a_plan_can_drop_intentions_by_predicate_its_own_included() {
    let mut agent = agent("a")
        .goal(Term("idle", 1))
        .goal(Term("idle", 2))
        .goal(Term("drop", 1))
        .on_goal_with(named("idle"), async |cx, _| cx.hold().await)
        .on_goal_with(named("drop"), async |cx, n| {
            say(
                cx,
                cx.drop_intentions(|it| it.goal().is_some_and(|Term(_, m)| *m == n))?,
            )?;
            cx.atomic(cx.yield_now()).await;
            say(cx, "never")
        })
        .build();
    assert_eq!(run(&mut agent, 0), ["2"]);
    assert_eq!(agent.intentions().len(), 1);
    assert_eq!(agent.intentions()[0].goal(), Some(&Term("idle", 2)));
}

#[test]
fn work_that_a_plan_charges_uses_up_the_turn() {
    let mut agent = agent("a")
        .bounds(|bounds| bounds.steps_per_turn = 100)
        .goal(Term("search", 1))
        .goal(Term("search", 2))
        .on_goal(async |cx, Term(_, n)| {
            cx.charge(100);
            say(cx, n)
        })
        .build();
    assert_eq!(agent.run(at(0)), Some(at(0)));
    assert_eq!(agent.intentions().len(), 1);
}

#[test]
fn a_plan_can_end_anothers_sleep_and_fail_with_a_value() {
    let mut agent = agent("a")
        .goal(Term("sleep", 7))
        .goal(Term("wake", 0))
        .on_goal_with(named("sleep"), async |cx, n| {
            cx.sleep(secs(60)).await;
            Err(Failure::with(n))
        })
        .on_goal(async |cx, Term(..)| {
            cx.interrupt(cx.intentions()[0].id);
            Ok(())
        })
        .on_failure(async |cx, Term(..)| say(cx, cx.failure().unwrap().detail::<u32>().unwrap()))
        .build();
    assert_eq!(run(&mut agent, 0), ["7"]);
}
