//! What must not grow: a step's cost with the idle agents, and memory with the events.

use std::fs;
use std::time::Duration;

use bdi::{Agent, Belief, Failure, Goal, Message, Node, Time};

use crate::harness::{Outcome, ROUNDS, cpu_seconds, verdict};
use crate::workloads::Tally;

const STEP: Duration = Duration::from_secs(1);
const YEAR: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Debug, PartialEq)]
struct Reading(u64);
impl Belief for Reading {}

#[derive(Clone, Debug, PartialEq)]
struct Report(u64);
impl Goal for Report {
    type Output = ();
}

#[derive(Clone, Debug, PartialEq)]
struct Doze;
impl Goal for Doze {
    type Output = ();
}

/// Two agents at work among others that are idle, half of them asleep with a deadline.
struct Crowd {
    node: Node,
    now: Time,
    steps: u64,
}

impl Crowd {
    fn new(idle: u32) -> Self {
        let mut node = Node::new();
        for n in 0..idle {
            let agent = Agent::builder(format!("room {n}")).on_goal(async |cx, Doze| {
                cx.sleep(YEAR).await;
                Ok(())
            });
            node.add(if n % 2 == 0 { agent.goal(Doze) } else { agent }.build());
        }
        let sensor = Agent::builder("sensor")
            .trace(100)
            .on_belief(async |cx, Reading(n)| cx.achieve(Report(n)).await)
            .on_goal(async |_, Report(_)| Err(Failure::because("busy")))
            .on_failure(async |cx, Report(n)| {
                cx.send("logger", Message::tell(Reading(n)))?;
                cx.sleep(STEP).await;
                Ok(())
            });
        let logger = Agent::builder("logger")
            .skill(Tally(0))
            .on_belief(async |cx, Reading(_)| Tally::add_one(cx));
        node.add(sensor.build());
        node.add(logger.build());
        node.run(Time::ZERO);
        Self {
            node,
            now: Time::ZERO,
            steps: 0,
        }
    }

    /// Each step is a perception, a sub-goal that fails, its failure plan, a message and a sleep.
    fn step(&mut self, times: u64) -> Outcome {
        for _ in 0..times {
            self.steps += 1;
            self.now += STEP;
            let sensor = self.node.agent_mut("sensor").ok_or("the sensor is gone")?;
            sensor.believe(self.now, Reading(self.steps));
            self.node.run(self.now);
        }
        let logged = Tally::of(self.node.agent("logger"));
        if logged != self.steps {
            return Err(format!("{logged} of {} readings were logged", self.steps).into());
        }
        Ok(())
    }
}

pub fn idle_agents() -> Outcome {
    const STEPS: u64 = 50_000;
    const IDLE: [u32; 2] = [10, 10_000];
    let mut crowds = IDLE.map(Crowd::new);
    let mut nanoseconds = [f64::INFINITY; 2];
    // By turns, so that a change in the machine's load meets both.
    for _ in 0..3 * ROUNDS {
        for (crowd, best) in crowds.iter_mut().zip(&mut nanoseconds) {
            let (seconds, outcome) = cpu_seconds(|| crowd.step(STEPS));
            outcome?;
            *best = best.min(seconds * 1e9 / STEPS as f64);
        }
    }
    println!("Nanoseconds a step");
    for (idle, each) in IDLE.iter().zip(nanoseconds) {
        println!("{idle:>10} idle agents{each:8.0}");
    }
    let growth = nanoseconds[1] / nanoseconds[0];
    println!(
        "{growth:.2} ×, target under 1.1 ×: {}",
        verdict(growth < 1.1)
    );
    Ok(())
}

pub fn memory() -> Outcome {
    let mut crowd = Crowd::new(10);
    let mut sizes = Vec::new();
    println!("Resident heap and stack, KiB");
    for events in [100_000, 1_000_000, 10_000_000] {
        crowd.step(events - crowd.steps)?;
        let size = resident_kib()?;
        println!("{events:>10} events{size:13}");
        sizes.push(size);
    }
    println!("target flat: {}", verdict(sizes.last() <= sizes.first()));
    Ok(())
}

fn resident_kib() -> Outcome<u64> {
    let status = fs::read_to_string("/proc/self/status")
        .map_err(|why| format!("measuring memory needs Linux's /proc: {why}"))?;
    let line = status.lines().find_map(|it| it.strip_prefix("RssAnon:"));
    let number = line.and_then(|line| line.split_whitespace().next());
    Ok(number.ok_or("the kernel gives no RssAnon")?.parse()?)
}
