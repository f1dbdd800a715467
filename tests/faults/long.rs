//! The fault simulation's long run. See `docs/faults.md`.

mod simulation;

use std::{process::ExitCode, time::Instant};

use clap::Parser;
use simulation::campaign;

/// Lives the lives of simulated houses on every core, until one breaks a rule or a limit is reached.
#[derive(Parser)]
struct Options {
    /// Stop after this many house-years.
    #[arg(long, default_value_t = 1000.0)]
    years: f64,
    /// Stop after this many minutes.
    #[arg(long, default_value_t = 60.0)]
    minutes: f64,
    /// The first seed.
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// Stop after this many seeds.
    #[arg(long)]
    seeds: Option<u64>,
    /// Only this seed.
    #[arg(long, conflicts_with_all = ["from", "seeds"])]
    seed: Option<u64>,
    /// How many events to show before a failure [default: 40].
    #[arg(long)]
    events: Option<usize>,
    /// Go on after a failure, and give each only a line.
    #[arg(long)]
    keep_going: bool,
}

fn main() -> ExitCode {
    let (options, began) = (Options::parse(), Instant::now());
    let (first, count) = match options.seed {
        Some(seed) => (seed, 1),
        None => (options.from, options.seeds.unwrap_or(u64::MAX)),
    };
    let minutes = || began.elapsed().as_secs_f64() / 60.0;
    let findings = campaign::run(
        first..first.saturating_add(count),
        options.events,
        |so_far| {
            so_far.coverage.years() >= options.years
                || minutes() >= options.minutes
                || !(options.keep_going || so_far.failures.is_empty())
        },
    );
    print!("{}", findings.coverage);
    println!(
        "{:>12} failures, in {:.1} minutes",
        findings.failures.len(),
        minutes()
    );
    if options.keep_going {
        for failure in &findings.failures {
            println!("seed {} broke {}", failure.seed, failure.breach);
        }
    } else if let Some(failure) = findings.failures.first() {
        println!("\n{failure}");
    }
    ExitCode::from(u8::from(!findings.failures.is_empty()))
}
