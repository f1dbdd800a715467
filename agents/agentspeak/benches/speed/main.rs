//! AgentSpeak's speed. `agents/BENCHMARKS.md` has the method and the figures.

#[path = "../../../bdi/benches/harness/mod.rs"]
mod harness;
mod workloads;

use std::hint::black_box;
use std::process::ExitCode;

use agentspeak::{Performative, Speech, Term};
use bdi::Time;
use harness::{Outcome, Peer, ROUNDS, Workload, cpu_seconds, verdict};
use workloads::Acts;

const USAGE: &str = "give one of: peers, lookup, instructions, once WORKLOAD SIZE";

const PYTHON: Peer = Peer {
    name: "python",
    interpreter: "python3",
    script: concat!(env!("CARGO_MANIFEST_DIR"), "/benches/python/peer.py"),
    install: "pip install agentspeak",
};

const fn workload(name: &'static str, run: fn(u64) -> u64, expected: u64) -> Workload {
    Workload {
        name,
        size: 20_000,
        run,
        expected,
        target: 20.0,
    }
}

const WORKLOADS: [Workload; 3] = [
    workload("thermostat", workloads::thermostat, 5299),
    workload("subgoals", workloads::subgoals, 20_000),
    workload("ping-pong", workloads::ping_pong, 20_000),
];

const LOOKUPS: u64 = 100_000;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    // Cargo adds this flag.
    let words: Vec<&str> = arguments
        .iter()
        .map(String::as_str)
        .filter(|word| *word != "--bench")
        .collect();
    if let Err(why) = run(&words) {
        eprintln!("error: {why}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(words: &[&str]) -> Outcome {
    match *words {
        [] => run(&["lookup"]).and_then(|()| run(&["peers"]))?,
        ["peers"] => harness::compare(&WORKLOADS, &PYTHON)?,
        ["lookup"] => {
            let (few, many) = (lookup(100)?, lookup(100_000)?);
            let met = verdict(many < 1.5 * few);
            println!(
                "A look-up takes {few:.0} ns among 100 names, and {many:.0} ns among 100,000   target under 1.5 ×: {met}"
            );
        }
        ["instructions"] => {
            for workload in &WORKLOADS {
                println!(
                    "{:12}{:12}",
                    workload.name,
                    harness::instructions_each(workload)?
                );
            }
        }
        ["once", name, size] => {
            let workload = WORKLOADS.iter().find(|workload| workload.name == name);
            black_box((workload.ok_or("no such workload")?.run)(size.parse()?));
        }
        _ => return Err(USAGE.into()),
    }
    Ok(())
}

/// Nanoseconds for a goal that tests one belief among others of different names.
fn lookup(others: usize) -> Outcome<f64> {
    let mut text: String = (0..others)
        .map(|number| format!("other{number}(1). "))
        .collect();
    text += "wanted(1). +!look(0). +!look(N) : wanted(X) <- act(X); !look(N - 1).";
    let acts = Acts::new();
    let mut agent = workloads::agent("reader", &text, &acts)
        .limits(|limits| (limits.beliefs, limits.memory_cells) = (others + 1, 10 * others))
        .build();
    let mut best = f64::INFINITY;
    for _ in 0..3 * ROUNDS {
        let goal = Term::literal("look", [Term::number(LOOKUPS as f64)]);
        agent.deliver(Speech::new(Performative::Achieve, goal).into_message());
        best = best.min(cpu_seconds(|| while agent.run(Time::ZERO).is_some() {}).0);
        if acts.count.take() != LOOKUPS {
            return Err("a look-up failed".into());
        }
    }
    Ok(best * 1e9 / LOOKUPS as f64)
}
