//! What some lives in one world have covered.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use super::{
    DAY, Ms,
    tally::{Kind, Tally},
};

#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub houses: u64,
    pub lived: Ms,
    pub events: u64,
    pub switchings: u64,
    pub commands: u64,
    /// To one thermostat in one day, the urgent ones included.
    pub most_writes: usize,
    pub faults: BTreeMap<String, u64>,
    /// For how many milliseconds each rule had something to forbid or demand.
    pub armed: BTreeMap<String, u64>,
    pub excuses: BTreeMap<String, u64>,
    /// Combines the fingerprints of all traces, whatever their order.
    pub fingerprint: u64,
}

impl Coverage {
    pub fn years(&self) -> f64 {
        self.lived as f64 / (365.25 * DAY as f64)
    }

    /// Of one house, which has yet to meet any of these faults.
    pub(super) fn of_one_house<Fault: Kind>() -> Self {
        Self {
            houses: 1,
            faults: Tally::<Fault>::default().by_name(),
            ..Self::default()
        }
    }

    pub(super) fn count(&mut self, fault: impl Kind) {
        *self.faults.entry(format!("{fault:?}")).or_default() += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.houses += other.houses;
        self.lived += other.lived;
        self.events += other.events;
        self.switchings += other.switchings;
        self.commands += other.commands;
        self.most_writes = self.most_writes.max(other.most_writes);
        self.fingerprint ^= other.fingerprint;
        for (sums, counts) in [
            (&mut self.faults, other.faults),
            (&mut self.armed, other.armed),
            (&mut self.excuses, other.excuses),
        ] {
            for (name, count) in counts {
                *sums.entry(name).or_default() += count;
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (years, houses) = (self.years(), self.houses);
        writeln!(f, "{years:>12.2} house-years, in {houses} houses")?;
        let (events, fingerprint) = (self.events, self.fingerprint);
        writeln!(
            f,
            "{events:>12} events, with the fingerprint {fingerprint:016x}"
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
        for (title, counts) in [
            ("faults", &self.faults),
            ("uses of an excuse", &self.excuses),
        ] {
            writeln!(f, "{:>12} {title}:", counts.values().sum::<u64>())?;
            for (name, count) in counts {
                writeln!(f, "{count:>12}   {name}")?;
            }
        }
        writeln!(
            f,
            "{:>12} rules, each armed for this share of the time:",
            self.armed.len()
        )?;
        self.armed.iter().try_for_each(|(rule, time)| {
            let percent = 100.0 * *time as f64 / self.lived as f64;
            writeln!(f, "{percent:>11.3}%   {rule}")
        })
    }
}
