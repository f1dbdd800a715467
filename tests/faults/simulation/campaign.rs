//! Runs many lives, on every core, and adds up what they covered.

use std::{
    fmt,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread,
};

use super::{checker::Checked, coverage::Coverage, tanks, trace::moment, valves, world};

const REPLAY: &str = "cargo run --profile faults --example faults --";
pub const EVENTS_SHOWN: usize = 40;

/// What the houses have that a seed draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Houses {
    Relays,
    Valves,
    Tanks,
}

/// How each life is run.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    pub houses: Houses,
    /// How many of its last events a life keeps.
    pub events: usize,
    /// The names of the excuses that are refused.
    pub without: &'a [String],
}

impl From<Houses> for Setup<'_> {
    fn from(houses: Houses) -> Self {
        Self {
            houses,
            events: EVENTS_SHOWN,
            without: &[],
        }
    }
}

/// One house, from its first start to its end.
pub(super) trait Life {
    fn new(seed: u64, setup: Setup<'_>) -> Self;

    fn live(&mut self) -> Checked;

    /// What it covered, and its house file and last events.
    fn end(self) -> (Coverage, String);
}

pub struct Failure {
    houses: Houses,
    pub seed: u64,
    /// The rule that was broken, and how.
    pub breach: String,
    /// The house file at that moment, and the last events.
    pub story: String,
}

#[derive(Default)]
pub struct Findings {
    pub coverage: Coverage,
    pub failures: Vec<Failure>,
}

/// Runs each seed's life, until `is_enough`. No seed before the last that it runs is left out.
pub fn run(
    setup: Setup<'_>,
    seeds: Range<u64>,
    is_enough: impl Fn(&Findings) -> bool + Sync,
) -> Findings {
    let shared = Mutex::new((seeds, Findings::default()));
    let lock = || shared.lock().expect("a life's panic is caught");
    let next = || Some(lock()).filter(|it| !is_enough(&it.1))?.0.next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let (coverage, failure, _) = live(setup, seed);
                    let findings = &mut lock().1;
                    findings.coverage.add(coverage);
                    findings.failures.extend(failure);
                }
            });
        }
    });
    let mut findings = std::mem::take(&mut lock().1);
    findings.failures.sort_by_key(|failure| failure.seed);
    findings
}

/// Runs one life, and returns its house file and last events whether it fails or not.
pub fn replay(setup: Setup<'_>, seed: u64) -> (Findings, String) {
    let (coverage, failure, story) = live(setup, seed);
    let failures = Vec::from_iter(failure);
    (Findings { coverage, failures }, story)
}

fn live(setup: Setup<'_>, seed: u64) -> (Coverage, Option<Failure>, String) {
    let houses = setup.houses;
    let (outcome, (coverage, story)) = match houses {
        Houses::Relays => live_out(world::World::new(seed, setup)),
        Houses::Valves => live_out(valves::World::new(seed, setup)),
        Houses::Tanks => live_out(tanks::World::new(seed, setup)),
    };
    let failure = outcome.err().map(|breach| Failure {
        houses,
        seed,
        breach: format!("{breach} (at {})", moment(coverage.lived)),
        story: story.clone(),
    });
    (coverage, failure, story)
}

fn live_out(mut life: impl Life) -> (Checked, (Coverage, String)) {
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| life.live()));
    let outcome = outcome.unwrap_or_else(|_| Err("panic: its message is above".into()));
    (outcome, life.end())
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            houses,
            seed,
            breach,
            story,
        } = self;
        writeln!(f, "{story}\nseed {seed} broke {breach}")?;
        let flag = match houses {
            Houses::Relays => "",
            Houses::Valves => " --valves",
            Houses::Tanks => " --tanks",
        };
        write!(f, "replay it with: {REPLAY}{flag} --seed {seed}")
    }
}
