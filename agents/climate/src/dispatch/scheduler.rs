//! Sharing out `power_limit` and the meter's budget: by rank, and among equals by turns.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bdi::Time;
use hearth_config::{Config, Id};

use super::{
    Hold, Owner, Rank,
    meter::{Budget, Claim},
};

const LONGEST_TURN: Duration = Duration::from_secs(20 * 60);
/// Turns shrink so that the whole queue passes in this. The rest of the hour is for minimum times.
const WHOLE_QUEUE: Duration = Duration::from_secs(40 * 60);
/// A compressor yields to an equal only once that has waited this long for the meter.
const LONG_WAIT: Duration = Duration::from_secs(10 * 60);

/// The power that one set of equipment needs.
#[derive(Debug, Default)]
pub(super) struct PowerRequest {
    /// For what takes no turns, such as valves.
    pub base_load: u64,
    pub stages: Vec<StageRequest>,
}

/// A stage that runs, or lacks only the power to.
#[derive(Debug, Clone, Hash)]
pub(super) struct StageRequest {
    pub relay: Id,
    pub watts: u64,
    /// Its fan and pump, with their watts. Stages that share them pay once.
    pub supports: Vec<(Id, u64)>,
    /// Whether it is sound, and its rank: a failed stage has only the power that is left over.
    pub rank: (bool, Rank),
    /// When it started, and when its minimum run is over.
    pub running: Option<(Time, Time)>,
}

/// What the meter leaves, and what each stage would take of it.
pub(super) struct Metered<'a> {
    pub budget: Budget,
    pub claim: &'a dyn Fn(&StageRequest) -> Option<Claim>,
}

#[derive(Debug, Clone, Hash)]
struct Entry {
    owner: Owner,
    stage: StageRequest,
    queued_at: Time,
    granted: bool,
    /// Since when `power_limit` has let it run, and the meter has not.
    over_budget: Option<Time>,
}

#[derive(Debug, Clone, Default, Hash)]
pub(super) struct PowerScheduler {
    limit: Option<u32>,
    /// The longest waiting first.
    queue: Vec<Entry>,
    base_load: BTreeMap<Owner, u64>,
    next_turn: Option<Time>,
}

impl PowerScheduler {
    /// After a reload, the owners that remain keep their places.
    pub fn configure(&mut self, house: &Config, remains: impl Fn(&Owner) -> bool) {
        let limit = (house.power_limit).or(house.meter.as_ref().map(|_| u32::MAX));
        self.queue
            .retain(|entry| limit.is_some() && remains(&entry.owner));
        (self.limit, self.next_turn) = (limit, None);
        self.base_load.clear();
    }

    pub fn has_limit(&self) -> bool {
        self.limit.is_some()
    }

    /// Replaces an owner's request. The owner keeps its places, and fills them in stage order.
    pub fn submit(&mut self, owner: &Owner, request: PowerRequest, now: Time) {
        self.base_load.insert(owner.clone(), request.base_load);
        let own = || self.queue.iter().filter(|it| it.owner == *owner);
        let entry = |stage: StageRequest| {
            let old = own().find(|it| it.stage.relay == stage.relay);
            Entry {
                owner: owner.clone(),
                queued_at: old.map_or(now, |it| it.queued_at),
                granted: old.is_some_and(|it| it.granted),
                over_budget: old.and_then(|it| it.over_budget),
                stage,
            }
        };
        let mut entries = Vec::from_iter(request.stages.into_iter().map(entry)).into_iter();
        self.queue.retain_mut(|place| {
            place.owner != *owner || entries.next().map(|entry| *place = entry).is_some()
        });
        self.queue.extend(entries);
    }

    /// Decides who has power now, and says whether that changed.
    pub fn allot(&mut self, now: Time, meter: Option<&Metered>) -> bool {
        let Some(limit) = self.limit else {
            return false;
        };
        let capacity = u64::from(limit).saturating_sub(self.base_load.values().sum());
        let mut changed = self.grant(capacity, meter, now);
        let ends = self.queue.iter().zip(self.ends_of_turns());
        let over = ends.filter(|(_, end)| end.is_some_and(|end| end <= now));
        let mut done = Vec::from_iter(over.map(|(it, _)| (it.stage.running, it.owner.clone())));
        // The owner that has run longest goes last, and so is the first to yield.
        done.sort_by_key(|(running, _)| Reverse(*running));
        for (_, owner) in &done {
            let entries = Vec::from_iter(self.queue.extract_if(.., |it| it.owner == *owner));
            self.queue.extend(entries.into_iter().map(|entry| Entry {
                queued_at: now,
                ..entry
            }));
        }
        // The meter may cut every turn short, so a stage that it stops has had its turn.
        let is_cut = |it: &mut Entry| {
            it.over_budget.is_some() && it.stage.running.is_some_and(|(_, free_at)| free_at <= now)
        };
        let cut = Vec::from_iter(self.queue.extract_if(.., is_cut));
        let has_moved = !done.is_empty() || !cut.is_empty();
        self.queue.extend(cut);
        changed |= has_moved && self.grant(capacity, meter, now);
        self.next_turn = self
            .ends_of_turns()
            .into_iter()
            .flatten()
            .filter(|&end| end > now)
            .min();
        changed
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_turn
    }

    /// Whether the relay has asked for power, and must do without.
    pub fn denies(&self, relay: &Id) -> bool {
        self.queue
            .iter()
            .any(|entry| entry.stage.relay == *relay && !entry.granted)
    }

    pub fn has_claims(&self, meter: &Metered) -> bool {
        (self.queue.iter()).any(|it| (meter.claim)(&it.stage).is_some())
    }

    pub fn waiting_for_meter(&self) -> impl Iterator<Item = &Owner> {
        let waiting = self.queue.iter().filter(|it| it.over_budget.is_some());
        waiting.map(|it| &it.owner)
    }

    /// Names the owners that `relay` waits for.
    pub fn hold(&self, relay: &Id) -> Hold {
        let others = self
            .queue
            .iter()
            .filter(|it| it.stage.running.is_some() && it.stage.relay != *relay);
        let is_metered =
            (self.queue.iter()).any(|it| it.stage.relay == *relay && it.over_budget.is_some());
        let mut ahead: Vec<_> = others.map(|entry| entry.owner.clone()).collect();
        ahead.sort();
        ahead.dedup();
        match is_metered {
            true => Hold::Meter { ahead },
            false => Hold::Power { ahead },
        }
    }

    fn grant(&mut self, capacity: u64, meter: Option<&Metered>, now: Time) -> bool {
        self.queue.sort_by_key(|entry| Reverse(entry.stage.rank));
        let answers = |queue: &[Entry]| {
            Vec::from_iter(
                queue
                    .iter()
                    .map(|it| (it.granted, it.over_budget.is_some())),
            )
        };
        let before = answers(&self.queue);
        self.share_capacity(capacity);
        match meter {
            Some(meter) => self.share_budget(meter, now),
            None => self.queue.iter_mut().for_each(|it| it.over_budget = None),
        }
        answers(&self.queue) != before
    }

    fn share_capacity(&mut self, mut capacity: u64) {
        let mut paid = BTreeSet::new();
        for entry in &mut self.queue {
            let StageRequest {
                watts, supports, ..
            } = &entry.stage;
            let unpaid = supports.iter().filter(|support| !paid.contains(support));
            let left = capacity.checked_sub(watts + unpaid.map(|(_, watts)| watts).sum::<u64>());
            paid.extend(supports.iter().filter(|_| left.is_some()));
            entry.granted = left.is_some();
            capacity = left.unwrap_or(capacity);
        }
    }

    /// Takes the power back from the stages that the meter has no energy for.
    fn share_budget(&mut self, meter: &Metered, now: Time) {
        let has_waited = |it: &&Entry| it.over_budget.is_some_and(|at| at + LONG_WAIT <= now);
        let overdue =
            BTreeSet::from_iter(self.queue.iter().filter(has_waited).map(|it| it.stage.rank));
        let mut claims = Vec::from_iter(
            self.queue
                .iter_mut()
                .map(|it| ((meter.claim)(&it.stage), it)),
        );
        // Among equals, a compressor that runs is the last to stop.
        claims.sort_by_key(|(claim, it)| {
            let keeps_turn = it.stage.running.is_some_and(|(since, _)| {
                now < since + LONGEST_TURN || !overdue.contains(&it.stage.rank)
            });
            let is_spared = claim.is_some_and(|it| it.is_compressor) && it.over_budget.is_none();
            Reverse((it.stage.rank, is_spared && keeps_turn))
        });
        let mut budget = meter.budget.clone();
        for (claim, entry) in claims {
            let is_over = entry.granted && claim.is_some_and(|it| !budget.admits(&it));
            entry.over_budget = is_over.then(|| entry.over_budget.unwrap_or(now));
            entry.granted &= !is_over;
        }
    }

    /// For each entry: when its turn is over, if it runs while an equal of another owner waits.
    fn ends_of_turns(&self) -> Vec<Option<Time>> {
        let mut waiting = BTreeMap::<_, BTreeSet<_>>::new();
        for entry in self.queue.iter().filter(|entry| !entry.granted) {
            waiting
                .entry(entry.stage.rank)
                .or_default()
                .insert(&entry.owner);
        }
        let end = |entry: &Entry| {
            let (since, free_at) = entry.stage.running.filter(|_| entry.granted)?;
            let owners = waiting.get(&entry.stage.rank)?;
            let others = owners.len() - usize::from(owners.contains(&entry.owner));
            let turn = LONGEST_TURN.min(WHOLE_QUEUE.checked_div(others.try_into().ok()?)?);
            Some((since.max(entry.queued_at) + turn).max(free_at))
        };
        self.queue.iter().map(end).collect()
    }
}
