//! Sleeping and waiting on the host's clock.

use std::time::Duration;

use crate::{SILENCE, agent, at, heard, run, say, secs};
use bdi::{Agent, Time};

beliefs!(Temperature(i32), Knock(u8));
goals!(Go, Tick(u64));

#[test]
fn time_saturates() {
    assert_eq!(at(1) - at(2), Duration::ZERO);
    assert_eq!((at(1) + Duration::MAX).since_start(), Duration::MAX);
}

#[test]
fn run_gives_the_next_deadline_and_the_clock_never_goes_back() {
    let mut agent = agent("a")
        .goal(Tick(30))
        .goal(Tick(10))
        .on_goal(async |cx, Tick(seconds)| {
            cx.sleep(secs(seconds)).await;
            say(cx, cx.now().since_start().as_secs())
        })
        .build();
    assert_eq!(agent.run(Time::ZERO), Some(at(10)));
    assert_eq!(agent.run(at(12)), Some(at(30)));
    assert_eq!(agent.run(at(3)), Some(at(30)));
    assert_eq!(agent.beliefs().now(), at(12));
    assert_eq!(agent.run(at(30)), None);
    assert_eq!(heard(&mut agent), ["12", "30"]);
}

fn waiting_for_warmth() -> Agent {
    agent("a")
        .goal(Go)
        .on_goal(async |cx, Go| {
            let warm = cx
                .wait_until(secs(10), |beliefs| beliefs.contains(&Temperature(21)))
                .await;
            say(cx, format!("{warm:?}"))
        })
        .build()
}

#[test]
fn a_wait_on_the_beliefs_ends_when_they_agree_even_at_its_deadline() {
    for second in [5, 10] {
        let mut agent = waiting_for_warmth();
        agent.run(at(0));
        agent.believe(at(second), Temperature(21));
        assert_eq!(agent.run(at(second)), None);
        assert_eq!(heard(&mut agent), ["Ok(())"]);
    }
}

#[test]
fn other_changes_do_not_put_off_a_time_out() {
    let mut agent = waiting_for_warmth();
    agent.run(at(0));
    agent.believe(at(5), Temperature(20));
    assert_eq!(agent.run(at(5)), Some(at(10)));
    assert_eq!(run(&mut agent, 10), ["Err(TimedOut)"]);
}

#[test]
fn a_plan_waits_for_an_event_until_its_time_out() {
    let mut agent = agent("a")
        .goal(Go)
        .on_goal(async |cx, Go| {
            for _ in 0..3 {
                say(
                    cx,
                    format!("{:?}", cx.wait_for(secs(10), |Knock(n)| *n > 1).await),
                )?;
            }
            Ok(())
        })
        .build();
    agent.run(at(0));
    agent.update(at(1), |update| update.raise(Knock(1)));
    assert_eq!(run(&mut agent, 1), SILENCE);
    agent.update(at(2), |update| update.raise(Knock(2)));
    assert_eq!(run(&mut agent, 2), ["Ok(Knock(2))"]);
    agent.believe(at(3), Knock(3));
    assert_eq!(run(&mut agent, 3), ["Ok(Knock(3))"]);
    assert_eq!(run(&mut agent, 13), ["Err(TimedOut)"]);
}

#[test]
fn the_same_inputs_give_the_same_trace() {
    let trace = || {
        let mut agent = agent("a")
            .trace(1000)
            .on_belief(async |cx, Temperature(t)| {
                cx.also_achieve(Tick(u64::from(t.unsigned_abs())))
            })
            .on_goal(async |cx, Tick(seconds)| {
                cx.sleep(secs(seconds)).await;
                say(cx, seconds)
            })
            .build();
        for second in 0..50u8 {
            agent.believe(at(second.into()), Temperature(i32::from(second) * 7 % 5));
            agent.run(at(second.into()));
        }
        agent.trace()
    };
    assert!(trace().len() > 200);
    assert_eq!(trace(), trace());
}
