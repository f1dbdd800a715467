//! A queue that keeps everything while it is short, and only what matters once it is long.

use std::{
    borrow::Cow,
    collections::{HashSet, VecDeque},
};

/// The weight at which thinning starts: about two thousand readings.
const LIGHT: usize = 512 << 10;
/// Added to each item's bytes.
const OVERHEAD: usize = 256;
/// Enough for one refusal from each of a thousand rooms, twice.
const MOST_SPARES: usize = 2048;

/// What becomes of an item in a long queue.
pub enum Worth<'a> {
    Essential,
    /// A later item with the same key replaces it.
    Latest(&'a str, Cow<'a, [u8]>),
    /// Only the newest of these are kept.
    Spare,
}

pub struct Backlog<T> {
    items: VecDeque<(T, usize)>,
    weight: usize,
    thin_at: usize,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self {
            items: VecDeque::new(),
            weight: 0,
            thin_at: LIGHT,
        }
    }
}

impl<T> Backlog<T> {
    /// What survives thinning keeps its order.
    pub fn push(&mut self, item: T, bytes: usize, worth: impl Fn(&T) -> Worth<'_>) {
        self.items.push_back((item, bytes + OVERHEAD));
        self.weight += bytes + OVERHEAD;
        if self.weight > self.thin_at {
            let (mut seen, mut spares) = (HashSet::new(), 0);
            let newest_first = self.items.iter().rev();
            let mut verdicts: Vec<bool> = newest_first
                .map(|(item, _)| match worth(item) {
                    Worth::Essential => true,
                    Worth::Latest(topic, kind) => seen.insert((topic, kind)),
                    Worth::Spare => {
                        spares += 1;
                        spares <= MOST_SPARES
                    }
                })
                .collect();
            self.retain(|_| verdicts.pop() == Some(true));
            // Doubling keeps the cost of thinning constant for each item.
            self.thin_at = LIGHT.max(self.weight * 2);
        }
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.items.retain(|(item, _)| keep(item));
        self.weight = self.items.iter().map(|(_, weight)| weight).sum();
    }

    pub fn front(&self) -> Option<&T> {
        self.items.front().map(|(item, _)| item)
    }

    pub fn pop(&mut self) -> Option<T> {
        let (item, weight) = self.items.pop_front()?;
        self.weight -= weight;
        if self.items.is_empty() {
            self.thin_at = LIGHT;
        }
        Some(item)
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        self.weight
    }
}
