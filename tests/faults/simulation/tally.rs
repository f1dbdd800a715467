//! A count for each of a world's rules or excuses.

use std::{cell::Cell, collections::BTreeMap, fmt::Debug, marker::PhantomData};

pub trait Kind: Copy + Debug + PartialEq + 'static {
    const ALL: &[Self];

    fn index(self) -> usize;
}

/// Rules only read their checker, so the counts are in cells.
pub struct Tally<K>(Vec<Cell<u64>>, PhantomData<K>);

impl<K: Kind> Default for Tally<K> {
    fn default() -> Self {
        Self(vec![Cell::new(0); K::ALL.len()], PhantomData)
    }
}

impl<K: Kind> Tally<K> {
    pub fn add(&self, kind: K, count: u64) {
        self.0[kind.index()].update(|sum| sum + count);
    }

    pub fn by_name(&self) -> BTreeMap<String, u64> {
        let named = |it: &K| (format!("{it:?}"), self.0[it.index()].get());
        K::ALL.iter().map(named).collect()
    }
}

/// The breaches that a checker lets pass, and how often.
pub struct Excuses<K> {
    pub uses: Tally<K>,
    refused: Vec<K>,
}

impl<K: Kind> Excuses<K> {
    pub fn without(names: &[String]) -> Self {
        let is_named = |it: &K| names.contains(&format!("{it:?}"));
        Self {
            uses: Tally::default(),
            refused: K::ALL.iter().copied().filter(is_named).collect(),
        }
    }

    pub fn allows(&self, excuse: K) -> bool {
        !self.refused.contains(&excuse)
    }

    /// Whether the excuse `applies` and is allowed. If so, that is one use.
    pub fn grant(&self, excuse: K, applies: bool) -> bool {
        let is_granted = applies && self.allows(excuse);
        self.uses.add(excuse, u64::from(is_granted));
        is_granted
    }
}
