//! Whatever one agent does wrong is counted, and the agent beside it is served in the same run.

use std::task::Poll;

use crate::{agent, at, heard, say};
use bdi::{Cx, Message, Node};

beliefs!(Noise(u32));
goals!(Go);

/// The failures, dropped messages and undelivered messages that a plan with this body causes.
fn harm_of(body: impl AsyncFn(&Cx, Go) -> bdi::Result + 'static) -> (u64, u64, u64) {
    let culprit = agent("culprit")
        .bounds(|bounds| (bounds.steps_per_turn, bounds.steps_without_rest) = (100, 1000))
        .goal(Go)
        .on_goal(body)
        .on_event(async |_, Noise(_)| Ok(()));
    let neighbour = agent("neighbour")
        .bounds(|bounds| bounds.mailbox = 4)
        .goal(Go)
        .on_goal(async |cx, Go| say(cx, "served"));
    let mut node = Node::new();
    node.add(culprit.build());
    node.add(neighbour.build());
    node.run(at(0));
    let neighbour = node.agent_mut("neighbour").expect("the neighbour");
    assert_eq!(heard(neighbour), ["served"]);
    assert!((0..1000).any(|_| node.run(at(0)).is_none()), "no rest");
    (
        node.agents().map(|it| it.losses().failures).sum(),
        node.agents().map(|it| it.losses().messages).sum(),
        node.undelivered(),
    )
}

const ONE_FAILURE: (u64, u64, u64) = (1, 0, 0);

#[test]
fn filling_its_own_event_queue_fails_the_plan() {
    let harm = harm_of(async |cx, Go| (0..).try_for_each(|n| cx.raise(Noise(n))));
    assert_eq!(harm, ONE_FAILURE);
}

#[test]
fn filling_the_neighbours_mailbox_drops_only_the_excess() {
    let tell = |cx: &Cx, n| cx.send("neighbour", Message::tell(Noise(n)));
    let harm = harm_of(async move |cx, Go| (0..10).try_for_each(|n| tell(cx, n)));
    assert_eq!(harm, (0, 6, 0));
}

#[test]
fn recursing_for_ever_fails_the_plan() {
    assert_eq!(harm_of(async |cx, Go| cx.achieve(Go).await), ONE_FAILURE);
}

#[test]
fn looping_for_ever_fails_the_plan() {
    let yielding = harm_of(async |cx, Go| {
        loop {
            cx.yield_now().await;
        }
    });
    let calling = harm_of(async |cx, Go| {
        loop {
            cx.believe(Noise(0))?;
        }
    });
    assert_eq!([yielding, calling], [ONE_FAILURE; 2]);
}

#[test]
fn writing_to_nobody_is_a_counted_drop() {
    let harm = harm_of(async |cx, Go| cx.send("nobody", Message::achieve(Go)));
    assert_eq!(harm, (0, 0, 1));
}

#[test]
fn awaiting_a_foreign_future_fails_the_plan_even_if_it_wakes_itself() {
    let silent = harm_of(async |_, Go| std::future::pending().await);
    let eager = harm_of(async |_, Go| {
        std::future::poll_fn(|context| {
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await
    });
    assert_eq!([silent, eager], [ONE_FAILURE; 2]);
}
