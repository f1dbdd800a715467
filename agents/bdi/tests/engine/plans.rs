//! Plans, skills, sub-goals, failure and introspection.

use crate::{SILENCE, agent, at, run, say, secs};
use bdi::{Agent, Failure, Goal};

beliefs!(Beans, Temperature(i32));
goals!(Serve, Grind, Music, Count(u32));

#[derive(Clone, Debug, PartialEq)]
struct Prepare(&'static str);
impl Goal for Prepare {
    type Output = String;
}

fn barista() -> bdi::Builder {
    agent("barista")
        .goal(Serve)
        .on_goal(async |cx, Serve| say(cx, cx.achieve(Prepare("mocha")).await?))
        .on_goal(async |cx, Prepare(coffee)| {
            cx.achieve(Grind).await?;
            Ok(format!("cup of {coffee}"))
        })
        .on_goal_if(
            |Grind, beliefs| beliefs.contains(&Beans),
            async |cx, Grind| cx.forget(&Beans),
        )
}

#[test]
fn the_first_applicable_plan_runs_and_an_event_with_none_is_nothing() {
    let mut agent = agent("a")
        .on_belief_if(|Temperature(t), _| *t < 5, async |cx, _| say(cx, "frost"))
        .on_belief_if(|Temperature(t), _| *t < 20, async |cx, _| say(cx, "heat"))
        .build();
    for (reading, said) in [(0, &["frost"][..]), (10, &["heat"]), (30, &[])] {
        agent.believe(at(0), Temperature(reading));
        assert_eq!(run(&mut agent, 0), said);
    }
    assert_eq!(agent.losses(), bdi::Losses::default());
}

#[test]
fn a_sub_goal_gives_its_typed_result() {
    assert_eq!(
        run(&mut barista().belief(Beans).build(), 0),
        ["cup of mocha"]
    );
}

#[test]
fn a_failure_plans_result_completes_the_goal_and_the_caller_carries_on() {
    let mut agent = barista()
        .on_failure(async |cx, goal: Prepare| {
            say(cx, cx.failure().unwrap())?;
            cx.believe(Beans)?;
            cx.achieve(goal).await
        })
        .build();
    assert_eq!(
        run(&mut agent, 0),
        ["no plan applies to Grind", "cup of mocha"]
    );
    assert_eq!(agent.losses().failures, 0);
}

#[test]
fn a_failure_climbs_past_failure_plans_that_do_not_apply_or_fail() {
    let mut agent = barista()
        .on_failure_if(|Grind, _| false, async |cx, Grind| say(cx, "never"))
        .on_failure(async |_, Prepare(_)| Err(Failure::because("closed")))
        .on_failure(async |cx, Serve| say(cx, cx.failure().unwrap()))
        .build();
    assert_eq!(run(&mut agent, 0), ["closed"]);
}

#[test]
fn a_failure_that_nothing_handles_ends_the_intention_and_is_counted() {
    let mut agent = barista().build();
    assert_eq!(run(&mut agent, 0), SILENCE);
    assert_eq!((agent.losses().failures, agent.intentions().len()), (1, 0));
}

#[test]
fn also_achieve_returns_at_once_and_the_intentions_run_side_by_side() {
    let mut agent = agent("a")
        .goal(Serve)
        .on_goal(async |cx, Serve| {
            cx.also_achieve(Music)?;
            say(cx, "order")?;
            cx.sleep(secs(5)).await;
            say(cx, "served")
        })
        .on_goal(async |cx, Music| say(cx, "music"))
        .build();
    assert_eq!(run(&mut agent, 0), ["order", "music"]);
    assert_eq!(run(&mut agent, 5), ["served"]);
}

trait Grinder {
    fn grams(&mut self) -> u32;
}

impl Grinder for u32 {
    fn grams(&mut self) -> u32 {
        *self
    }
}

impl Grinder for &str {
    fn grams(&mut self) -> u32 {
        self.parse().expect("a number")
    }
}

#[test]
fn swapping_a_skill_leaves_the_agent_untouched_and_a_missing_one_is_a_failure() {
    let grinding = || {
        agent("a")
            .goal(Grind)
            .on_goal(async |cx, Grind| {
                say(cx, cx.act("grind", |it: &mut Box<dyn Grinder>| it.grams())?)
            })
            .on_failure(async |cx, Grind| {
                say(cx, matches!(cx.failure(), Some(Failure::NoSkill(_))))
            })
    };
    assert_eq!(
        run(
            &mut grinding().skill::<Box<dyn Grinder>>(Box::new(7)).build(),
            0
        ),
        ["7"]
    );
    assert_eq!(
        run(
            &mut grinding().skill::<Box<dyn Grinder>>(Box::new("9")).build(),
            0
        ),
        ["9"]
    );
    assert_eq!(run(&mut grinding().build(), 0), ["true"]);
}

#[test]
fn an_intention_shows_its_goal_stack() {
    let mut agent = Agent::builder("a")
        .goal(Count(2))
        .on_goal_if(
            |Count(n), _| *n > 0,
            async |cx, Count(n)| cx.achieve(Count(n - 1)).await,
        )
        .on_goal(async |cx, Count(_)| cx.wait_until(secs(9), |_| false).await)
        .build();
    agent.run(at(1));
    let intention = &agent.intentions()[0];
    assert_eq!(
        format!("{:?}", intention.goals),
        "[Count(2), Count(1), Count(0)]"
    );
    assert_eq!(intention.goal(), Some(&Count(0)));
    assert_eq!(intention.wakes_at, Some(at(10)));
}

#[test]
fn the_trace_is_off_by_default_and_keeps_the_latest_lines() {
    let traced = |lines| {
        let mut agent = barista().belief(Beans).trace(lines).build();
        agent.run(at(0));
        agent
            .trace()
            .iter()
            .map(|(_, line)| line.to_string())
            .collect::<Vec<_>>()
    };
    let whole = [
        "event +Beans",
        "plan 0 for +!Serve",
        "plan 1 for +!Prepare(\"mocha\")",
        "plan 2 for +!Grind",
        "event -Beans",
        "action say",
    ];
    assert_eq!(traced(100), whole);
    assert_eq!(traced(2), whole[4..]);
    assert_eq!(traced(0), SILENCE);
}

#[test]
fn dropping_an_agent_frees_the_plans_that_it_was_running() {
    let token = std::rc::Rc::new(());
    let mut agent = Agent::builder("a")
        .skill(token.clone())
        .goal(Music)
        .on_goal(async |cx, Music| cx.hold().await)
        .build();
    agent.run(at(0));
    drop(agent);
    assert_eq!(std::rc::Rc::strong_count(&token), 1);
}
