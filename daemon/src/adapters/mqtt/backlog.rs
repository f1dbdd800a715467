//! A queue that keeps everything while it is short, and coalesces its items once it is long.

use std::{
    borrow::Cow,
    collections::{HashSet, VecDeque},
};

/// The weight at which coalescing starts: about two thousand readings.
const COALESCE_FROM: usize = 512 << 10;
/// Added to each item's bytes.
const OVERHEAD: usize = 256;
/// Enough for one refusal from each of a thousand rooms, twice.
const MOST_RECENT: usize = 2048;

/// Whether an item survives coalescing.
pub enum Keep<'a> {
    Always,
    /// Only the latest item with this topic and key is kept.
    Latest(&'a str, Cow<'a, [u8]>),
    /// Only the newest [`MOST_RECENT`] such items are kept.
    IfRecent,
}

pub struct Backlog<T> {
    items: VecDeque<(T, usize)>,
    weight: usize,
    coalesce_at: usize,
}

impl<T> Default for Backlog<T> {
    fn default() -> Self {
        Self {
            items: VecDeque::new(),
            weight: 0,
            coalesce_at: COALESCE_FROM,
        }
    }
}

impl<T> Backlog<T> {
    /// The items that survive coalescing keep their order.
    pub fn push(&mut self, item: T, bytes: usize, policy: impl Fn(&T) -> Keep<'_>) {
        self.items.push_back((item, bytes + OVERHEAD));
        self.weight += bytes + OVERHEAD;
        if self.weight > self.coalesce_at {
            let (mut seen, mut recent) = (HashSet::new(), 0);
            let newest_first = self.items.iter().rev();
            let mut keeps: Vec<bool> = newest_first
                .map(|(item, _)| match policy(item) {
                    Keep::Always => true,
                    Keep::Latest(topic, kind) => seen.insert((topic, kind)),
                    Keep::IfRecent => {
                        recent += 1;
                        recent <= MOST_RECENT
                    }
                })
                .collect();
            self.retain(|_| keeps.pop() == Some(true));
            // Doubling the threshold keeps the amortised cost of a push constant.
            self.coalesce_at = COALESCE_FROM.max(self.weight * 2);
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
            self.coalesce_at = COALESCE_FROM;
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
