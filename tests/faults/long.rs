//! The fault simulation's long run. See `tests/faults/README.md`.

mod simulation;

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::atomic::{AtomicU64, Ordering},
    time::Instant,
};

use clap::Parser;
use simulation::{
    campaign::{self, EVENTS_SHOWN, Findings, Houses, Setup},
    coverage::Coverage,
};

/// Simulates a house for each seed, on every core, until a rule is broken or a limit is reached.
#[derive(Parser)]
struct Options {
    /// Stop after this many house-years.
    #[arg(long, default_value_t = 1000.0, value_parser = above_zero)]
    years: f64,
    /// Stop after this many minutes.
    #[arg(long, default_value_t = 60.0, value_parser = above_zero)]
    minutes: f64,
    /// The first seed.
    #[arg(long, default_value_t = 0, value_parser = clap::value_parser!(u64).range(..u64::MAX))]
    from: u64,
    /// Stop after this many seeds.
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: Option<u64>,
    /// Only this seed, with its house and its last events.
    #[arg(long, conflicts_with_all = ["from", "seeds"])]
    seed: Option<u64>,
    /// How many events to show before a failure, or at the end of a `--seed`.
    #[arg(long, default_value_t = EVENTS_SHOWN)]
    events: usize,
    /// Draw houses with radiator valves and a modulating boiler.
    #[arg(long)]
    valves: bool,
    /// Draw houses with a tank, a tariff and a meter.
    #[arg(long, conflicts_with = "valves")]
    tanks: bool,
    /// Go on after a failure, and give each only a line.
    #[arg(long)]
    keep_going: bool,
    /// Refuse the excuses with these names, to see whether any life needs them.
    #[arg(long, value_name = "EXCUSE,...", value_delimiter = ',')]
    without: Vec<String>,
    /// Add this run's counts to those in the file, and print the sums. Keep a file to one world.
    #[arg(long, value_name = "FILE")]
    add_to: Option<PathBuf>,
}

/// Refuses zero, since a run that simulates nothing must not pass.
fn above_zero(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it| *it > 0.0);
    number.ok_or("it must be a number above zero")
}

fn show_progress(minute: u64, so_far: &Findings) {
    let (years, houses) = (so_far.coverage.years(), so_far.coverage.houses);
    let seeds: Vec<_> = so_far.failures.iter().map(|it| it.seed).collect();
    eprintln!(
        "minute {minute}: {years:.0} house-years, in {houses} houses; failing seeds: {seeds:?}"
    );
}

fn add_to(file: &Path, coverage: &mut Coverage) -> Result<(), Box<dyn Error>> {
    if file.exists() {
        coverage.add(serde_json::from_slice(&fs::read(file)?)?);
    }
    Ok(fs::write(file, serde_json::to_vec(coverage)?)?)
}

fn main() -> ExitCode {
    let (options, began) = (Options::parse(), Instant::now());
    let minutes = || began.elapsed().as_secs_f64() / 60.0;
    let houses = match (options.valves, options.tanks) {
        (true, _) => Houses::Valves,
        (_, true) => Houses::Tanks,
        _ => Houses::Relays,
    };
    let setup = Setup {
        houses,
        events: options.events,
        without: &options.without,
    };
    let mut findings = if let Some(seed) = options.seed {
        let (findings, story) = campaign::replay(setup, seed);
        // A failure prints its own events.
        if findings.failures.is_empty() {
            println!("{story}");
        }
        findings
    } else {
        let end = (options.from).saturating_add(options.seeds.unwrap_or(u64::MAX));
        let shown = AtomicU64::new(0);
        campaign::run(setup, options.from..end, |so_far| {
            let minute = began.elapsed().as_secs() / 60;
            if shown.swap(minute, Ordering::Relaxed) < minute {
                show_progress(minute, so_far);
            }
            let is_spent = so_far.coverage.years() >= options.years || minutes() >= options.minutes;
            (is_spent && so_far.coverage.houses > 0)
                || !(options.keep_going || so_far.failures.is_empty())
        })
    };
    if let Some(name) =
        (setup.without.iter()).find(|it| !findings.coverage.excuses.contains_key(*it))
    {
        eprintln!("this world has no excuse `{name}`");
        return ExitCode::from(2);
    }
    let first = options.seed.unwrap_or(options.from);
    println!(
        "seeds {first} to {}",
        first + (findings.coverage.houses - 1)
    );
    if let Some(file) = &options.add_to
        && let Err(error) = add_to(file, &mut findings.coverage)
    {
        eprintln!("{}: {error}", file.display());
        return ExitCode::from(2);
    }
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
