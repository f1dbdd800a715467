//! Runs many lives, on every core, and adds up what they covered.

use std::{
    collections::BTreeMap,
    fmt,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread,
};

use super::{
    DAY, Ms,
    checker::ExcuseCounts,
    trace::moment,
    world::{Fault, World},
};

const REPLAY: &str = "cargo run --profile faults --example faults -- --seed";
const EVENTS_SHOWN: usize = 40;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub houses: u64,
    pub lived: Ms,
    pub events: u64,
    pub switchings: u64,
    pub commands: u64,
    pub faults: BTreeMap<Fault, u64>,
    pub excuses: ExcuseCounts,
    /// Combines the fingerprints of all traces, whatever their order.
    pub fingerprint: u64,
}

pub struct Failure {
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

/// Runs each seed's life, until `is_enough`. A failure keeps its last `events` events.
pub fn run(
    seeds: Range<u64>,
    events: Option<usize>,
    is_enough: impl Fn(&Findings) -> bool + Sync,
) -> Findings {
    let shared = Mutex::new((seeds, Findings::default()));
    let lock = || shared.lock().expect("a life's panic is caught");
    let next = || Some(lock()).filter(|it| !is_enough(&it.1))?.0.next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let (coverage, failure, _) = live(seed, events.unwrap_or(EVENTS_SHOWN));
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
pub fn replay(seed: u64, events: Option<usize>) -> (Findings, String) {
    let (coverage, failure, story) = live(seed, events.unwrap_or(EVENTS_SHOWN));
    let failures = Vec::from_iter(failure);
    (Findings { coverage, failures }, story)
}

fn live(seed: u64, events: usize) -> (Coverage, Option<Failure>, String) {
    let mut world = World::new(seed, events);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| world.live()));
    let breach = outcome.unwrap_or_else(|_| Err("panic: its message is above".into()));
    let story = format!("{}\n{}", world.plan, world.trace);
    let failure = breach.err().map(|breach| Failure {
        seed,
        breach: format!("{breach} (at {})", moment(world.now)),
        story: story.clone(),
    });
    let coverage = Coverage {
        houses: 1,
        lived: world.now,
        fingerprint: world.trace.fingerprint(),
        excuses: world.checker.excuses(),
        ..world.coverage
    };
    (coverage, failure, story)
}

impl Coverage {
    pub fn years(&self) -> f64 {
        self.lived as f64 / (365.25 * DAY as f64)
    }

    /// The kinds of fault that never happened.
    pub fn missed(&self) -> Vec<Fault> {
        let all = Fault::ALL.into_iter();
        all.filter(|it| !self.faults.contains_key(it)).collect()
    }

    fn add(&mut self, other: Self) {
        self.houses += other.houses;
        self.lived += other.lived;
        self.events += other.events;
        self.switchings += other.switchings;
        self.commands += other.commands;
        self.fingerprint ^= other.fingerprint;
        for (excuse, count) in other.excuses {
            *self.excuses.entry(excuse).or_default() += count;
        }
        for (fault, count) in other.faults {
            *self.faults.entry(fault).or_default() += count;
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{:>12.2} house-years, in {} houses",
            self.years(),
            self.houses
        )?;
        writeln!(
            f,
            "{:>12} events, with the fingerprint {:016x}",
            self.events, self.fingerprint
        )?;
        writeln!(f, "{:>12} switchings", self.switchings)?;
        writeln!(f, "{:>12} commands from the owner", self.commands)?;
        writeln!(f, "{:>12} faults:", self.faults.values().sum::<u64>())?;
        for (fault, count) in &self.faults {
            writeln!(f, "{count:>12}   {fault:?}")?;
        }
        (self.missed().iter()).try_for_each(|fault| writeln!(f, "{:>12}   {fault:?}", 0))?;
        writeln!(
            f,
            "{:>12} uses of an excuse:",
            self.excuses.values().sum::<u64>()
        )?;
        (self.excuses.iter())
            .try_for_each(|(excuse, count)| writeln!(f, "{count:>12}   {excuse:?}"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            seed,
            breach,
            story,
        } = self;
        writeln!(f, "{story}\nseed {seed} broke {breach}")?;
        write!(f, "replay it with: {REPLAY} {seed}")
    }
}
