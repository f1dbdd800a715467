//! What each relay has done since Hearth started.

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_config::{House, Id};

/// For each relay, and in each answer.
const KEPT: usize = 20;

#[derive(Debug)]
pub(super) struct Switching {
    /// Its place among all switchings, since many share a time.
    number: u64,
    pub at: Time,
    pub on: bool,
    pub reason: Box<str>,
}

#[derive(Debug, Default)]
struct Page {
    starts: u64,
    finished_runs: Duration,
    on_since: Option<Time>,
    recent: VecDeque<Switching>,
}

#[derive(Debug, Default)]
pub(super) struct Logbook {
    pages: BTreeMap<Id, Page>,
    count: u64,
}

impl Logbook {
    pub fn note(&mut self, at: Time, relay: &Id, on: bool, reason: &str) {
        let page = self.pages.entry(relay.clone()).or_default();
        page.starts += u64::from(on && page.on_since.is_none());
        page.finished_runs += page.present_run(at);
        page.on_since = on.then_some(at);
        if page.recent.len() == KEPT {
            page.recent.pop_front();
        }
        self.count += 1;
        page.recent.push_back(Switching {
            number: self.count,
            at,
            on,
            reason: reason.into(),
        });
    }

    pub fn keep_only(&mut self, house: &House) {
        self.pages.retain(|id, _| house.relays.contains_key(id));
    }

    pub fn starts(&self, relay: &Id) -> u64 {
        self.pages.get(relay).map_or(0, |page| page.starts)
    }

    pub fn run_time(&self, relay: &Id, now: Time) -> Duration {
        let total = |page: &Page| page.finished_runs + page.present_run(now);
        self.pages.get(relay).map(total).unwrap_or_default()
    }

    /// The latest of these relays together, oldest first.
    pub fn recent<'a>(&self, relays: impl Iterator<Item = &'a Id>) -> Vec<(&Id, &Switching)> {
        let pages = relays.filter_map(|id| self.pages.get_key_value(id));
        let all = pages.flat_map(|(id, page)| page.recent.iter().map(move |it| (id, it)));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(_, it)| it.number);
        all.split_off(all.len().saturating_sub(KEPT))
    }
}

impl Page {
    fn present_run(&self, now: Time) -> Duration {
        self.on_since.map_or(Duration::ZERO, |since| now - since)
    }
}
