//! Agents and a world, stepped in turn.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{agent, at, heard, say, secs};
use bdi::{Agent, Environment, Message, Runner, Time};

beliefs!(Tick(u32));
goals!(Go);

/// Counts ticks, hides them from the agent named "blind", and notes all that happens.
#[derive(Default)]
struct Diary {
    ticks: u32,
    notes: Vec<String>,
}

impl Environment for Diary {
    type Percept = Tick;

    fn update(&mut self, now: Time) {
        self.ticks += 1;
        self.notes.push(format!("update {:?}", now.since_start()));
    }

    fn percept(&self, agent: &Agent) -> Option<Tick> {
        (agent.name() != "blind").then_some(Tick(self.ticks))
    }

    fn react(&mut self, agent: &mut Agent) {
        self.notes.extend(heard(agent));
    }
}

fn watcher(name: &str) -> Agent {
    agent(name)
        .on_percept(|tick: &Tick, update| update.believe(tick.clone()))
        .on_belief(async |cx, Tick(n)| say(cx, format!("{} sees {n}", cx.name())))
        .build()
}

fn chimer(every: Duration) -> Agent {
    agent("chimer")
        .goal(Go)
        .on_goal(async move |cx, Go| {
            loop {
                cx.sleep(every).await;
                say(cx, format!("chime {:?}", cx.now().since_start()))?;
            }
        })
        .build()
}

#[test]
fn a_tick_updates_the_world_runs_the_agents_and_renders_what_they_did() {
    let (screen, frames) = mpsc::channel();
    let mut runner = Runner::new(Diary::default(), [watcher("a")])
        .on_render(move |diary, now| screen.send((now, diary.notes.join(", "))).unwrap());
    runner.run_ticks(2);
    assert_eq!(
        frames.try_iter().collect::<Vec<_>>(),
        [
            (at(0), "update 0ns, a sees 1".into()),
            (at(1), "update 0ns, a sees 1, update 1s, a sees 2".into())
        ]
    );
}

#[test]
fn the_world_decides_what_each_agent_perceives() {
    let mut runner = Runner::new(Diary::default(), ["blind", "a"].map(watcher));
    runner.run_ticks(1);
    assert_eq!(runner.world().notes, ["update 0ns", "a sees 1"]);
}

#[test]
fn the_host_can_change_the_world_and_the_agents_between_ticks() {
    let mut runner = Runner::new(Diary::default(), []);
    runner.run_ticks(1);
    runner.world_mut().ticks = 40;
    runner.node_mut().add(watcher("late"));
    runner.run_ticks(1);
    assert_eq!(runner.world().notes[2..], ["late sees 41"]);
}

#[test]
fn virtual_time_passes_in_whole_ticks_and_meets_the_deadlines_between_them() {
    let mut runner = Runner::new(Diary::default(), [chimer(secs(40))]).tick_every(secs(60));
    runner.run_for(secs(121));
    assert_eq!(runner.now(), at(180));
    assert_eq!(
        runner.world().notes.join(", "),
        "update 0ns, chime 40s, update 60s, chime 80s, update 120s, chime 120s, chime 160s"
    );
}

#[test]
fn real_time_gives_the_results_of_virtual_time_and_never_runs_ahead() {
    let millis = Duration::from_millis;
    let runner = || Runner::new(Diary::default(), [chimer(millis(7))]).tick_every(millis(10));
    let (mut real, mut simulated) = (runner(), runner());
    let start = Instant::now();
    real.run_in_real_time(millis(40));
    assert!(start.elapsed() >= millis(40));
    simulated.run_for(millis(40));
    assert_eq!(real.world().ticks, 4);
    assert_eq!(real.world().notes, simulated.world().notes);
}

#[test]
fn a_tick_of_no_length_still_moves_the_clock() {
    let mut runner = Runner::new(Diary::default(), []).tick_every(Duration::ZERO);
    runner.run_for(Duration::from_millis(5));
    assert_eq!(runner.world().ticks, 5);
}

#[test]
fn an_agent_that_never_rests_stops_neither_the_world_nor_another_agent() {
    let echo = agent("echo")
        .goal(Go)
        .on_goal(async |cx, Go| cx.send("echo", Message::achieve(Go)));
    for restless in [echo.build(), chimer(Duration::from_nanos(1))] {
        let mut runner = Runner::new(Diary::default(), [restless, watcher("a")]);
        runner.run_ticks(2);
        assert!(runner.world().notes.contains(&"a sees 2".into()));
    }
}
