//! A table of timers, at most one for each key.

use std::collections::{BTreeMap, BTreeSet};

use bdi::Time;

#[derive(Debug, Clone, Hash)]
pub(crate) struct Deadlines<K> {
    by_key: BTreeMap<K, Time>,
    by_time: BTreeSet<(Time, K)>,
}

impl<K: Ord + Clone> Deadlines<K> {
    pub fn new() -> Self {
        Self {
            by_key: BTreeMap::new(),
            by_time: BTreeSet::new(),
        }
    }

    /// Replaces the timer of `key`; `None` clears it.
    pub fn set(&mut self, key: K, at: Option<Time>) {
        if self.by_key.get(&key).copied() == at {
            return;
        }
        if let Some(old) = self.by_key.remove(&key) {
            self.by_time.remove(&(old, key.clone()));
        }
        if let Some(at) = at {
            self.by_key.insert(key.clone(), at);
            self.by_time.insert((at, key));
        }
    }

    /// Brings the timer of `key` forward, if `at` is sooner.
    pub fn advance_to(&mut self, key: K, at: Option<Time>) {
        let sooner = self.by_key.get(&key).copied().into_iter().chain(at).min();
        self.set(key, sooner);
    }

    pub fn get(&self, key: &K) -> Option<Time> {
        self.by_key.get(key).copied()
    }

    pub fn next(&self) -> Option<Time> {
        self.by_time.first().map(|(at, _)| *at)
    }

    pub fn pop_due(&mut self, now: Time) -> Option<K> {
        self.next().filter(|&at| at <= now)?;
        let (_, key) = self.by_time.pop_first()?;
        self.by_key.remove(&key);
        Some(key)
    }
}
