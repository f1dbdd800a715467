//! Full queues, endless plans and misused calls.

use std::pin::pin;
use std::task::Poll;

use crate::{SILENCE, Voice, agent, at, heard, run, say, secs};
use bdi::{Belief, Bound, Builder, Cx, Failure, Message, Node, Plans, Pursuit};

beliefs!(Reading(u32), Unwanted(u32), Flag(bool));
goals!(Go, Other, Set(bool), Count(u32));

#[derive(Clone, Debug, PartialEq)]
struct Seen(u32);
impl Belief for Seen {
    fn same_key(&self, other: &Self) -> bool {
        self == other
    }
}

fn impatient() -> Builder {
    agent("a").bounds(|bounds| {
        bounds.steps_per_turn = 100;
        bounds.steps_without_rest = 1000;
        bounds.calls_per_step = 500;
    })
}

/// How a plan with this body fails.
fn failure_of(body: impl AsyncFn(&Cx, Go) -> bdi::Result + 'static) -> Failure {
    let mut agent = impatient()
        .bounds(|bounds| {
            (bounds.events, bounds.intentions, bounds.depth) = (4, 4, 4);
            (bounds.mailbox, bounds.beliefs, bounds.plans) = (4, 4, 4);
        })
        .desire("go", |_| Some(Go))
        .on_goal(body)
        .on_goal(async |_, Other| Ok(()))
        .on_event(async |_, Reading(_)| Ok(()))
        .build();
    run(&mut agent, 0);
    match agent.desires().remove(0).pursuit {
        Pursuit::Failed(failure) => failure,
        other => panic!("it did not fail: {other:?}"),
    }
}

fn endlessly(call: fn(&Cx, u32) -> bdi::Result) -> Failure {
    failure_of(async move |cx, Go| (0..).try_for_each(|n| call(cx, n)))
}

#[test]
fn a_loop_of_calls_fails_at_the_bound_that_it_meets() {
    let exceeded = Failure::Exceeded;
    assert_eq!(
        endlessly(|cx, n| cx.raise(Reading(n))),
        exceeded(Bound::Events)
    );
    assert_eq!(
        endlessly(|cx, _| cx.also_achieve(Other)),
        exceeded(Bound::Intentions)
    );
    assert_eq!(
        endlessly(|cx, _| cx.broadcast(Message::achieve(Go))),
        exceeded(Bound::Mailbox)
    );
    assert_eq!(
        endlessly(|cx, n| cx.believe(Seen(n))),
        exceeded(Bound::Beliefs)
    );
    assert_eq!(
        endlessly(|cx, n| cx.believe(Unwanted(n))),
        exceeded(Bound::CallsPerStep)
    );
    assert_eq!(
        endlessly(|cx, _| cx.add_plans(Plans::new().on_goal(async |_, Other| Ok(())))),
        exceeded(Bound::Plans)
    );
}

#[test]
fn endless_recursion_fails_at_the_depth() {
    assert_eq!(
        failure_of(async |cx, Go| cx.achieve(Go).await),
        Failure::Exceeded(Bound::Depth)
    );
}

#[test]
fn an_endless_loop_that_awaits_is_ended() {
    let failures = [
        failure_of(async |cx, Go| cx.continue_with(Go).await),
        failure_of(async |cx, Go| {
            loop {
                let _ = cx.achieve(Other).await;
            }
        }),
        failure_of(async |cx, Go| {
            loop {
                cx.sleep(secs(0)).await
            }
        }),
        failure_of(async |cx, Go| {
            loop {
                cx.wait_until(None, |_| true).await?
            }
        }),
        failure_of(async |cx, Go| {
            loop {
                let _ = cx.wait_until(secs(0), |_| false).await;
            }
        }),
    ];
    assert_eq!(
        failures.to_vec(),
        vec![Failure::Exceeded(Bound::StepsWithoutRest); 5]
    );
}

#[test]
fn endless_chains_of_intentions_come_to_rest() {
    let chains = [
        impatient()
            .goal(Go)
            .on_goal(async |cx, Go| cx.also_achieve(Go)),
        impatient()
            .belief(Reading(0))
            .on_belief(async |cx, Reading(n)| cx.believe(Reading(n + 1))),
        impatient()
            .goal(Go)
            .on_goal(async |cx, Go| cx.achieve(Go).await)
            .on_failure(async |cx, Go| cx.achieve(Go).await),
        impatient()
            .desire("flip", |beliefs| Some(Set(!beliefs.contains(&Flag(true)))))
            .on_goal(async |cx, Set(flag)| cx.believe(Flag(flag))),
        impatient()
            .goal(Set(true))
            .goal(Set(false))
            .on_goal(async |cx, Set(flag)| {
                loop {
                    cx.wait_until(None, |beliefs| !beliefs.contains(&Flag(flag)))
                        .await?;
                    cx.believe(Flag(flag))?;
                }
            }),
    ];
    // In the last, two intentions wake each other, and both use up their steps.
    for (chain, failures) in chains.into_iter().zip([1, 1, 1, 1, 2]) {
        let mut agent = chain.build();
        run(&mut agent, 0);
        assert_eq!(agent.losses().failures, failures, "{agent:?}");
        assert_eq!(agent.intentions(), []);
    }
}

#[test]
fn a_loop_that_really_waits_may_go_on_for_ever() {
    let mut agent = impatient()
        .goal(Go)
        .goal(Other)
        .on_goal(async |cx, Go| {
            loop {
                cx.sleep(secs(1)).await
            }
        })
        .on_goal(async |cx, Other| {
            loop {
                cx.wait_for(None, |Reading(_)| true).await?;
            }
        })
        .build();
    for second in 0..3000 {
        agent.believe(at(second.into()), Reading(second));
        agent.run(at(second.into()));
    }
    assert_eq!(agent.intentions().len(), 2);
}

#[test]
fn a_busy_intention_starves_no_other_intention_and_no_other_agent() {
    let mut node = Node::new();
    let busy = impatient()
        .goal(Go)
        .goal(Other)
        .on_goal(async |cx, Go| cx.continue_with(Go).await)
        .on_goal(async |cx, Other| say(cx, "me too"));
    node.add(busy.build());
    node.add(
        agent("b")
            .goal(Go)
            .on_goal(async |cx, Go| say(cx, "my turn"))
            .build(),
    );
    assert_eq!(node.run(at(0)), Some(at(0)));
    assert_eq!(heard(node.agent_mut("a").unwrap()), ["me too"]);
    assert_eq!(heard(node.agent_mut("b").unwrap()), ["my turn"]);
}

#[test]
fn a_foreign_future_or_two_awaits_at_once_is_a_failure() {
    assert_eq!(
        failure_of(async |_, Go| std::future::pending().await),
        Failure::ForeignFuture
    );
    let joined = failure_of(async |cx, Go| {
        let (mut one, mut two) = (pin!(cx.sleep(secs(1))), pin!(cx.achieve(Other)));
        std::future::poll_fn(|context| {
            let _ = (one.as_mut().poll(context), two.as_mut().poll(context));
            Poll::Pending
        })
        .await
    });
    assert_eq!(joined, Failure::ForeignFuture);
}

#[test]
fn using_what_is_in_use_is_a_failure() {
    assert_eq!(
        failure_of(async |cx, Go| cx.read(|_| cx.believe(Flag(true)))),
        Failure::Reentered
    );
    assert_eq!(
        failure_of(async |cx, Go| cx.act("outer", |_: &mut Voice| say(cx, "inner"))?),
        Failure::Reentered
    );
}

#[test]
fn overflow_from_outside_is_counted_and_unwanted_events_take_no_room() {
    let mut agent = agent("a")
        .bounds(|bounds| (bounds.events, bounds.mailbox, bounds.beliefs) = (2, 2, 2))
        .on_belief(async |cx, Reading(n)| say(cx, n))
        .build();
    for n in 0..5 {
        agent.believe(at(0), Unwanted(n));
        agent.believe(at(0), Reading(n));
        agent.believe(at(0), Seen(n));
        agent.deliver(Message::tell(Unwanted(n)));
    }
    assert_eq!(run(&mut agent, 0), ["0", "1"]);
    let losses = agent.losses();
    assert_eq!((losses.events, losses.messages, losses.beliefs), (3, 3, 3));
}

#[test]
fn with_every_intention_taken_an_event_is_a_counted_drop() {
    let mut agent = agent("a")
        .bounds(|bounds| bounds.intentions = 1)
        .goal(Go)
        .on_goal(async |cx, Go| cx.hold().await)
        .on_belief(async |cx, Reading(n)| say(cx, n))
        .build();
    agent.believe(at(0), Reading(1));
    assert_eq!(run(&mut agent, 0), SILENCE);
    assert_eq!(agent.losses().events, 1);
}

#[test]
fn a_steady_sender_on_a_node_loses_nothing_to_small_mailboxes() {
    let small = |name| agent(name).bounds(|bounds| bounds.mailbox = 4);
    let mut node = Node::new();
    let talker = small("a").goal(Count(100)).on_goal(async |cx, Count(n)| {
        cx.send("b", Message::tell(Seen(n)))?;
        if n > 1 {
            cx.continue_with(Count(n - 1)).await
        } else {
            Ok(())
        }
    });
    node.add(talker.build());
    node.add(small("b").build());
    while node.run(at(0)).is_some() {}
    assert_eq!(
        node.agent("b").unwrap().beliefs().all::<Seen>().count(),
        100
    );
}

#[test]
fn a_deep_stack_of_goals_uses_no_native_stack() {
    let mut agent = agent("a")
        .bounds(|bounds| bounds.depth = 100_000)
        .goal(Count(50_000))
        .on_goal_if(
            |Count(n), _| *n > 0,
            async |cx, Count(n)| cx.achieve(Count(n - 1)).await,
        )
        .on_goal(async |cx, Count(_)| cx.hold().await)
        .build();
    run(&mut agent, 0);
    assert_eq!(agent.intentions()[0].goals.len(), 50_001);
}
