//! Desires, preferences and goal revision.

use crate::{SILENCE, agent, at, run, say, secs};
use bdi::{Builder, Cx, Desire, Failure, Pursuit};

beliefs!(Setpoint(i32), Window(bool), Fuel);
goals!(WarmTo(i32), Pause, Once);

/// Speaks when its plan is dropped.
struct Farewell<'a>(&'a Cx, &'static str);

impl Drop for Farewell<'_> {
    fn drop(&mut self) {
        say(self.0, self.1).expect("a voice");
    }
}

fn warming() -> Builder {
    agent("room").on_goal(async |cx, WarmTo(target)| {
        let _farewell = Farewell(cx, "stop");
        say(cx, format!("warm to {target}"))?;
        cx.hold().await
    })
}

fn room() -> Builder {
    warming()
        .belief(Setpoint(21))
        .desire("pause", |beliefs| {
            beliefs.contains(&Window(true)).then_some(Pause)
        })
        .desire("comfort", |beliefs| {
            beliefs.get().map(|Setpoint(target)| WarmTo(*target))
        })
        .on_failure(async |cx, WarmTo(_)| say(cx, "a cancellation is no failure"))
        .on_goal(async |cx, Pause| say(cx, "pause"))
}

#[test]
fn by_default_every_active_desire_is_pursued() {
    assert_eq!(
        run(&mut room().belief(Window(true)).build(), 0),
        ["pause", "warm to 21"]
    );
}

#[test]
fn a_desire_that_loses_is_cancelled_before_the_winner_starts_all_in_one_run() {
    let mut room = room().prefer_first().build();
    assert_eq!(run(&mut room, 0), ["warm to 21"]);
    room.believe(at(1), Window(true));
    assert_eq!(room.run(at(1)), None);
    assert_eq!(crate::heard(&mut room), ["stop", "pause"]);
    let standing = |desire: &Desire| (desire.name, desire.is_active(), desire.is_chosen());
    let standings: Vec<_> = room.desires().iter().map(standing).collect();
    assert_eq!(standings, [("pause", true, true), ("comfort", true, false)]);
    room.believe(at(2), Window(false));
    assert_eq!(run(&mut room, 2), ["warm to 21"]);
}

#[test]
fn a_desire_starts_afresh_only_when_its_goal_changes_and_stops_when_it_lapses() {
    let mut room = room().build();
    run(&mut room, 0);
    room.believe(at(1), Window(false));
    assert_eq!(run(&mut room, 1), SILENCE);
    room.believe(at(2), Setpoint(18));
    assert_eq!(run(&mut room, 2), ["stop", "warm to 18"]);
    room.update(at(3), |update| update.forget(Setpoint(18)));
    assert_eq!(run(&mut room, 3), ["stop"]);
    assert_eq!(room.intentions(), []);
}

#[test]
fn a_preference_can_read_the_beliefs() {
    let mut room = room()
        .belief(Window(true))
        .prefer(|active, beliefs| {
            active.retain(|it| (it.name == "comfort") == beliefs.contains(&Fuel))
        })
        .build();
    assert_eq!(run(&mut room, 0), ["pause"]);
    room.believe(at(0), Fuel);
    assert_eq!(run(&mut room, 0), ["warm to 21"]);
}

#[test]
fn an_achieved_desire_rests_until_it_has_lapsed() {
    let mut room = room().belief(Window(true)).prefer_first().build();
    assert_eq!(run(&mut room, 0), ["pause"]);
    room.believe(at(1), Fuel);
    assert_eq!(run(&mut room, 1), SILENCE);
    assert_eq!(room.desires()[0].pursuit, Pursuit::Achieved);
    room.believe(at(2), Window(false));
    run(&mut room, 2);
    room.believe(at(3), Window(true));
    assert_eq!(run(&mut room, 3), ["stop", "pause"]);
}

#[test]
fn a_failed_desire_is_tried_again_on_news_but_not_on_its_own_doings() {
    let mut agent = agent("a")
        .desire("once", |_| Some(Once))
        .on_goal(async |cx, Once| {
            say(cx, "try")?;
            cx.believe(Window(cx.belief() != Some(Window(true))))?;
            Err(Failure::because("no luck"))
        })
        .build();
    assert_eq!(run(&mut agent, 0), ["try"]);
    assert_eq!(run(&mut agent, 1), SILENCE);
    assert_eq!(
        agent.desires()[0].pursuit,
        Pursuit::Failed(Failure::because("no luck"))
    );
    agent.believe(at(2), Fuel);
    assert_eq!(run(&mut agent, 2), ["try"]);
}

#[test]
fn a_desire_that_depends_on_the_time_sets_the_deadline() {
    let mut agent = warming()
        .desire("boost", |beliefs| {
            let began = beliefs.held::<Fuel>().first()?.since;
            (!beliefs.has_passed(began + secs(60))).then_some(WarmTo(25))
        })
        .build();
    agent.believe(at(5), Fuel);
    assert_eq!(agent.run(at(5)), Some(at(65)));
    assert_eq!(agent.run(at(5)), Some(at(65)));
    assert_eq!(agent.run(at(65)), None);
    assert_eq!(crate::heard(&mut agent), ["warm to 25", "stop"]);
}

#[test]
fn a_goal_is_revised_as_the_beliefs_change() {
    let mut agent = warming()
        .belief(Setpoint(30))
        .goal(WarmTo(21))
        .revise_goal(|WarmTo(t), beliefs| beliefs.get().map(|Setpoint(most)| WarmTo(*t.min(most))))
        .build();
    assert_eq!(run(&mut agent, 0), ["warm to 21"]);
    agent.believe(at(1), Setpoint(19));
    assert_eq!(run(&mut agent, 1), ["stop", "warm to 19"]);
    agent.update(at(2), |update| update.forget(Setpoint(19)));
    assert_eq!(run(&mut agent, 2), ["stop"]);
}
