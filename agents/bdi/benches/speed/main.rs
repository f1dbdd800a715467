//! The runtime's speed and memory. `agents/BENCHMARKS.md` has the method and the figures.

#[path = "../harness/mod.rs"]
mod harness;
mod scale;
mod workloads;

use std::hint::black_box;
use std::process::ExitCode;

use harness::{Outcome, Peer, Workload, verdict};

const USAGE: &str = "give one of: peers, idle, memory, instructions, once WORKLOAD SIZE";

/// Embedded-BDI's count for the same thermostat.
const INSTRUCTIONS_TO_BEAT: u64 = 984;

const JS_SON: Peer = Peer {
    name: "JS-son",
    interpreter: "node",
    script: concat!(env!("CARGO_MANIFEST_DIR"), "/benches/js-son/peer.js"),
    install: "npm install --prefix agents/bdi/benches/js-son",
};

const WORKLOADS: [Workload; 4] = [
    Workload {
        name: "thermostat",
        size: 200_000,
        run: workloads::thermostat,
        expected: 52_999,
        target: 15.0,
    },
    Workload {
        name: "perceiving",
        size: 200_000,
        run: workloads::perceiving,
        expected: 52_999,
        target: 15.0,
    },
    Workload {
        name: "ping-pong",
        size: 100_000,
        run: workloads::ping_pong,
        expected: 100_000,
        target: 10.0,
    },
    Workload {
        name: "subgoals",
        size: 200_000,
        run: workloads::subgoals,
        expected: 200_000,
        target: 3.0,
    },
];

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let words = arguments.iter().map(String::as_str);
    // Cargo adds this flag.
    let words: Vec<&str> = words.filter(|word| *word != "--bench").collect();
    if let Err(why) = run(&words) {
        eprintln!("error: {why}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(words: &[&str]) -> Outcome {
    match *words {
        // Memory comes first: what the others have freed would hide a slow leak.
        [] => ["memory", "idle", "peers"]
            .into_iter()
            .try_for_each(|part| {
                println!();
                run(&[part])
            }),
        ["peers"] => harness::compare(&WORKLOADS, &JS_SON),
        ["idle"] => scale::idle_agents(),
        ["memory"] => scale::memory(),
        ["instructions"] => instructions(),
        ["once", name, size] => {
            let workload = WORKLOADS.iter().find(|workload| workload.name == name);
            black_box((workload.ok_or("no such workload")?.run)(size.parse()?));
            Ok(())
        }
        _ => Err(USAGE.into()),
    }
}

fn instructions() -> Outcome {
    println!("Instructions a unit, by callgrind");
    for workload in &WORKLOADS {
        let each = harness::instructions_each(workload)?;
        print!("{:12}{each:12}", workload.name);
        if matches!(workload.name, "thermostat" | "perceiving") {
            let met = verdict(each < INSTRUCTIONS_TO_BEAT);
            print!("   target under {INSTRUCTIONS_TO_BEAT}: {met}");
        }
        println!();
    }
    Ok(())
}
