//! Times workloads beside a peer. It knows no engine, so another crate's benchmark can include it
//! with `#[path]` and bring its own rows and peer.

mod callgrind;
mod peer;

use std::error::Error;
use std::hint::black_box;

use cpu_time::ThreadTime;

pub use callgrind::instructions_each;
pub use peer::Peer;

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Rounds in a row. The fastest counts, so a peer has time to warm up.
pub const ROUNDS: u32 = 5;

/// The two sides take turns this often, so that a change in the machine's load meets both.
const TURNS: u32 = 3;

/// One row of a comparison.
pub struct Workload {
    /// What the peer's script calls it.
    pub name: &'static str,
    /// Units of work in a round.
    pub size: u64,
    /// Builds the agents, does that many units, and gives a count of what the plans did.
    pub run: fn(u64) -> u64,
    /// What both sides must count in a round.
    pub expected: u64,
    /// How many times the peer's rate it should reach.
    pub target: f64,
}

impl Workload {
    fn check(&self, who: &str, count: u64) -> Outcome {
        let Self { name, expected, .. } = self;
        if count != *expected {
            return Err(format!("{name}: {who} counted {count}, not {expected}").into());
        }
        Ok(())
    }

    /// Units a second.
    fn rate(&self) -> Outcome<f64> {
        let mut best = f64::INFINITY;
        for _ in 0..ROUNDS {
            let (seconds, count) = cpu_seconds(|| (self.run)(black_box(self.size)));
            self.check("Hearth", count)?;
            best = best.min(seconds);
        }
        Ok(self.size as f64 / best)
    }
}

/// Prints a row for each workload. A wrong count is an error; a missed target is only marked,
/// since it may be the machine's doing.
pub fn compare(workloads: &[Workload], peer: &Peer) -> Outcome {
    let version = peer.version();
    match &version {
        Ok(version) => println!("Units a second, beside {} {version}", peer.name),
        Err(why) => println!(
            "{} is NOT INSTALLED ({why}), so there are no ratios. To install it:\n    {}\n\
             Units a second",
            peer.name, peer.install
        ),
    }
    println!("{:12}{:>12}{:>12}{:>9}", "", "Hearth", peer.name, "ratio");
    for workload in workloads {
        let (mut ours, mut theirs) = (0.0, 0.0);
        for _ in 0..TURNS {
            ours = workload.rate()?.max(ours);
            if version.is_ok() {
                theirs = peer.rate(workload)?.max(theirs);
            }
        }
        print!("{:12}{ours:12.0}", workload.name);
        if version.is_ok() {
            let (ratio, target) = (ours / theirs, workload.target);
            let met = verdict(ratio >= target);
            print!("{theirs:12.0}{ratio:7.1} ×   target {target} ×: {met}");
        }
        println!();
    }
    Ok(())
}

/// The processor time that `work` takes, which leaves out the time given to other programs.
pub fn cpu_seconds<R>(work: impl FnOnce() -> R) -> (f64, R) {
    let start = ThreadTime::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}
