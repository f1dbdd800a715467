//! Counts since Hearth started: what each relay has done, and the commands that were refused.

mod prometheus;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_climate::{Cause, Outcome};
use hearth_config::{House, Id};

use super::{HouseEvent, event_log::DROPOUT};

/// Switchings kept for each relay, and given in each answer.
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
struct RelayStatistics {
    starts: u64,
    finished_runs: Duration,
    on_since: Option<Time>,
    recent: VecDeque<Switching>,
}

#[derive(Debug, Default)]
pub(super) struct Metrics {
    relays: BTreeMap<Id, RelayStatistics>,
    switchings: u64,
    refusals: u64,
}

impl Metrics {
    pub fn on_event(&mut self, now: Time, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Relay {
                command, reason, ..
            }) => match command.cause {
                Cause::Switching => self.note(now, &command.id, command.on, reason),
                Cause::Dropout => self.note(now, &command.id, command.on, DROPOUT),
                Cause::Correction | Cause::Reminder => {}
            },
            HouseEvent::CommandRefused(..) => self.refusals += 1,
            _ => {}
        }
    }

    fn note(&mut self, at: Time, relay: &Id, on: bool, reason: &str) {
        let statistics = self.relays.entry(relay.clone()).or_default();
        statistics.starts += u64::from(on && statistics.on_since.is_none());
        statistics.finished_runs += statistics.present_run(at);
        statistics.on_since = on.then_some(at);
        if statistics.recent.len() == KEPT {
            statistics.recent.pop_front();
        }
        self.switchings += 1;
        statistics.recent.push_back(Switching {
            number: self.switchings,
            at,
            on,
            reason: reason.into(),
        });
    }

    pub fn reload(&mut self, house: &House) {
        self.relays.retain(|id, _| house.relays.contains_key(id));
    }

    /// The latest switchings of these relays together, oldest first.
    pub fn recent<'a>(&self, relays: impl Iterator<Item = &'a Id>) -> Vec<(&Id, &Switching)> {
        let known = relays.filter_map(|id| self.relays.get_key_value(id));
        let all = known.flat_map(|(id, relay)| relay.recent.iter().map(move |it| (id, it)));
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(_, it)| it.number);
        all.split_off(all.len().saturating_sub(KEPT))
    }
}

impl RelayStatistics {
    fn present_run(&self, now: Time) -> Duration {
        self.on_since.map_or(Duration::ZERO, |since| now - since)
    }
}
