//! Counts since Hearth started: what each relay has done, and the commands that were refused.

mod prometheus;

use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

use bdi::Time;
use hearth_climate::{Cause, Outcome};
use hearth_config::{House, Id};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Context, HouseEvent, event_log::DROPOUT};

/// Switchings kept for each relay, and given in each answer.
const KEPT: usize = 20;
/// Each save writes them all, which in a large house is more than the state. The log has them too.
const SAVE_EVERY: Duration = Duration::from_hours(3);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Switching {
    /// Its place among all switchings, since many share a time.
    number: u64,
    pub at: Timestamp,
    pub on: bool,
    pub reason: Box<str>,
}

/// The latest switchings of each relay, oldest first.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct RecentSwitchings(BTreeMap<Id, VecDeque<Switching>>);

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
    /// The value of `switchings` at the last save, and its time.
    saved: (u64, Time),
    refusals: u64,
}

impl Metrics {
    pub fn on_event(&mut self, cx: &Context, event: &HouseEvent) {
        match event {
            HouseEvent::Climate(Outcome::Relay {
                command, reason, ..
            }) => match command.cause {
                Cause::Switching => self.note(cx, &command.id, command.on, reason),
                Cause::Dropout => self.note(cx, &command.id, command.on, DROPOUT),
                Cause::Correction | Cause::Reminder => {}
            },
            HouseEvent::CommandRefused(..) => self.refusals += 1,
            _ => {}
        }
    }

    fn note(&mut self, cx: &Context, relay: &Id, on: bool, reason: &str) {
        let at = cx.now;
        let statistics = self.relays.entry(relay.clone()).or_default();
        statistics.starts += u64::from(on && statistics.on_since.is_none());
        statistics.finished_runs += statistics.present_run(at);
        statistics.on_since = on.then_some(at);
        if statistics.recent.len() >= KEPT {
            statistics.recent.pop_front();
        }
        self.switchings += 1;
        statistics.recent.push_back(Switching {
            number: self.switchings,
            at: cx.wall(),
            on,
            reason: reason.into(),
        });
    }

    /// Those of the last run go before those of this one.
    pub fn recall(&mut self, mut saved: RecentSwitchings, house: &House) {
        saved.0.retain(|id, _| house.relays.contains_key(id));
        let last = saved.0.values().flatten().map(|it| it.number).max();
        let last = last.unwrap_or_default().min(u64::MAX / 2);
        let own = self.relays.values_mut().flat_map(|it| &mut it.recent);
        own.for_each(|it| it.number += last);
        (self.switchings, self.saved.0) = (self.switchings + last, last);
        for (id, mut recent) in saved.0 {
            let statistics = self.relays.entry(id).or_default();
            recent.append(&mut statistics.recent);
            statistics.recent = recent.split_off(recent.len().saturating_sub(KEPT));
        }
    }

    /// The switchings, if some are new and [`SAVE_EVERY`] has passed or Hearth `is_stopped`.
    pub fn take_unsaved(&mut self, now: Time, is_stopped: bool) -> Option<RecentSwitchings> {
        let (count, at) = self.saved;
        (count != self.switchings && (is_stopped || at + SAVE_EVERY <= now)).then(|| {
            self.saved = (self.switchings, now);
            let recent = self
                .relays
                .iter()
                .map(|(id, it)| (id.clone(), it.recent.clone()));
            RecentSwitchings(recent.collect())
        })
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
