//! Runs many lives, on every core, and adds up what they covered.

use std::{
    collections::BTreeMap,
    fmt,
    ops::Range,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
    thread,
};

use super::{DAY, Ms, checker::Checked, tanks, trace::moment, valves, world};

const REPLAY: &str = "cargo run --profile faults --example faults --";
const EVENTS_SHOWN: usize = 40;

/// What the houses have that a seed draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Houses {
    Relays,
    Valves,
    Tanks,
}

/// One house, from its first start to its end.
pub(super) trait Life {
    fn new(seed: u64, events_kept: usize) -> Self;

    fn live(&mut self) -> Checked;

    /// What it covered, and its house file and last events.
    fn end(self) -> (Coverage, String);
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub houses: u64,
    pub lived: Ms,
    pub events: u64,
    pub switchings: u64,
    pub commands: u64,
    /// To one thermostat in one day, the urgent ones included.
    pub most_writes: usize,
    pub faults: BTreeMap<String, u64>,
    pub excuses: BTreeMap<String, u64>,
    /// Combines the fingerprints of all traces, whatever their order.
    pub fingerprint: u64,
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

/// Runs each seed's life, until `is_enough`. A failure keeps its last `events` events.
pub fn run(
    houses: Houses,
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
                    let (coverage, failure, _) = live(houses, seed, events);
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
pub fn replay(houses: Houses, seed: u64, events: Option<usize>) -> (Findings, String) {
    let (coverage, failure, story) = live(houses, seed, events);
    let failures = Vec::from_iter(failure);
    (Findings { coverage, failures }, story)
}

fn live(houses: Houses, seed: u64, events: Option<usize>) -> (Coverage, Option<Failure>, String) {
    let events = events.unwrap_or(EVENTS_SHOWN);
    let (outcome, (coverage, story)) = match houses {
        Houses::Relays => live_out(world::World::new(seed, events)),
        Houses::Valves => live_out(valves::World::new(seed, events)),
        Houses::Tanks => live_out(tanks::World::new(seed, events)),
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

impl Coverage {
    pub fn years(&self) -> f64 {
        self.lived as f64 / (365.25 * DAY as f64)
    }

    /// Of one house, which has yet to meet any of these faults.
    pub(super) fn of_kinds(faults: &[impl fmt::Debug]) -> Self {
        Self {
            houses: 1,
            faults: faults.iter().map(|it| (format!("{it:?}"), 0)).collect(),
            ..Self::default()
        }
    }

    pub(super) fn count(&mut self, fault: impl fmt::Debug) {
        *self.faults.entry(format!("{fault:?}")).or_default() += 1;
    }

    fn add(&mut self, other: Self) {
        self.houses += other.houses;
        self.lived += other.lived;
        self.events += other.events;
        self.switchings += other.switchings;
        self.commands += other.commands;
        self.most_writes = self.most_writes.max(other.most_writes);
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
        if self.most_writes > 0 {
            writeln!(
                f,
                "{:>12} writes to a valve in a day, at most",
                self.most_writes
            )?;
        }
        writeln!(f, "{:>12} faults:", self.faults.values().sum::<u64>())?;
        for (fault, count) in &self.faults {
            writeln!(f, "{count:>12}   {fault}")?;
        }
        writeln!(
            f,
            "{:>12} uses of an excuse:",
            self.excuses.values().sum::<u64>()
        )?;
        (self.excuses.iter()).try_for_each(|(excuse, count)| writeln!(f, "{count:>12}   {excuse}"))
    }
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
