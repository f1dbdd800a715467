//! The runtime's behaviour, through its public API.

#[macro_use]
extern crate bdi;

mod beliefs;
mod bounds;
mod desires;
mod grid;
mod guards;
mod host;
mod layering;
mod messages;
mod neighbours;
mod node;
mod plans;
mod runner;
mod terms;
mod time;

use bdi::{Agent, Builder, Cx, Time};
use std::time::Duration;

/// A skill that records what plans say.
struct Voice(Vec<String>);

fn agent(name: &str) -> Builder {
    Agent::builder(name).skill(Voice(Vec::new()))
}

fn say(cx: &Cx, text: impl ToString) -> bdi::Result {
    cx.act("say", |voice: &mut Voice| voice.0.push(text.to_string()))
}

/// What the agent has said since this was last asked.
fn heard(agent: &mut Agent) -> Vec<String> {
    let mut voice = agent.skill_mut::<Voice>().expect("a voice");
    std::mem::take(&mut voice.0)
}

/// Runs until nothing is left to do at `second`, and gives what the agent said.
fn run(agent: &mut Agent, second: u64) -> Vec<String> {
    let settled = (0..1000).any(|_| agent.run(at(second)) != Some(at(second)));
    assert!(settled, "the agent never came to rest");
    heard(agent)
}

const SILENCE: [&str; 0] = [];

fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

fn at(second: u64) -> Time {
    Time::from_start(secs(second))
}
