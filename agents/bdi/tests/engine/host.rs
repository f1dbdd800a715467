//! What a host can make an agent do.

use crate::{SILENCE, agent, at, run, say};
use bdi::{Agent, Plans};

beliefs!(Alarm);
goals!(WaitUntil(u64));

fn sleeper() -> Agent {
    let plans = Plans::new()
        .on_goal(async |cx, WaitUntil(second)| {
            cx.sleep_until(at(second)).await;
            say(cx, format!("{second} for {:?}", cx.source()))
        })
        .on_failure(async |cx, WaitUntil(_)| say(cx, "failed"));
    agent("a")
        .plans(plans)
        .on_percept(|Alarm, update| update.achieve(WaitUntil(5)))
        .build()
}

#[test]
fn a_goal_from_the_host_or_a_perception_gets_its_own_intention() {
    let mut agent = sleeper();
    agent.achieve(WaitUntil(3));
    agent.perceive(at(0), &Alarm);
    assert_eq!(agent.run(at(0)), Some(at(3)));
    assert_eq!(agent.intentions().len(), 2);
    assert_eq!(run(&mut agent, 5), ["3 for Own", "5 for Percept"]);
}

#[test]
fn an_intention_that_the_host_drops_takes_its_deadline_along_and_runs_no_failure_plan() {
    let mut agent = sleeper();
    agent.achieve(WaitUntil(3));
    agent.achieve(WaitUntil(7));
    agent.run(at(0));
    let dropped = agent.drop_intentions(|it| it.goal() == Some(&WaitUntil(3)));
    assert_eq!((dropped, agent.run(at(0))), (1, Some(at(7))));
    assert_eq!(run(&mut agent, 3), SILENCE);
}
