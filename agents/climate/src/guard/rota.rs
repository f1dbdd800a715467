//! Sharing out `power_limit`: by rank, and among equals by turns.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use bdi::Time;
use hearth_config::Id;

use super::{Hold, Owner, Rank};

const LONGEST_TURN: Duration = Duration::from_secs(20 * 60);
/// Turns shrink so that the whole queue passes in this. The rest of the hour is for minimum times.
const WHOLE_QUEUE: Duration = Duration::from_secs(40 * 60);

/// The power that one set of equipment needs.
#[derive(Debug, Default)]
pub(super) struct Claims {
    /// For what takes no turns, such as valves.
    pub standing: u64,
    pub stages: Vec<Claim>,
}

/// A stage that runs, or lacks only the power to.
#[derive(Debug)]
pub(super) struct Claim {
    pub relay: Id,
    pub watts: u64,
    /// Its fan and pump, with their watts. Stages that share them pay once.
    pub supports: Vec<(Id, u64)>,
    /// Whether it is sound, and its rank: a failed stage has only the power that is left over.
    pub rank: (bool, Rank),
    /// When it started, and when its minimum run is over.
    pub running: Option<(Time, Time)>,
}

#[derive(Debug)]
struct Ticket {
    owner: Owner,
    claim: Claim,
    queued_at: Time,
    granted: bool,
}

#[derive(Debug, Default)]
pub(super) struct Rota {
    /// The longest waiting first.
    queue: Vec<Ticket>,
    standing: BTreeMap<Owner, u64>,
    next_turn: Option<Time>,
}

impl Rota {
    /// After a reload, those that are still there keep their places.
    pub fn keeping<T>(mut self, limit: Option<u32>, owners: &BTreeMap<Owner, T>) -> Self {
        self.queue
            .retain(|ticket| limit.is_some() && owners.contains_key(&ticket.owner));
        Self {
            queue: self.queue,
            ..Self::default()
        }
    }

    /// Replaces an owner's claims. The owner keeps its places, and fills them in stage order.
    pub fn file(&mut self, owner: &Owner, claims: Claims, now: Time) {
        self.standing.insert(owner.clone(), claims.standing);
        let own = || self.queue.iter().filter(|it| it.owner == *owner);
        let ticket = |claim: Claim| {
            let old = own().find(|it| it.claim.relay == claim.relay);
            Ticket {
                owner: owner.clone(),
                queued_at: old.map_or(now, |it| it.queued_at),
                granted: old.is_some_and(|it| it.granted),
                claim,
            }
        };
        let mut tickets = Vec::from_iter(claims.stages.into_iter().map(ticket)).into_iter();
        self.queue.retain_mut(|place| {
            place.owner != *owner || tickets.next().map(|ticket| *place = ticket).is_some()
        });
        self.queue.extend(tickets);
    }

    /// Decides who has power now, and says whether that changed.
    pub fn allot(&mut self, limit: Option<u32>, now: Time) -> bool {
        let Some(limit) = limit else { return false };
        let capacity = u64::from(limit).saturating_sub(self.standing.values().sum());
        let mut changed = self.grant(capacity);
        let ends = self.queue.iter().zip(self.ends_of_turns());
        let over = ends.filter(|(_, end)| end.is_some_and(|end| end <= now));
        let mut done = Vec::from_iter(over.map(|(it, _)| (it.claim.running, it.owner.clone())));
        // The owner that has run longest goes last, and so is the first to yield.
        done.sort_by_key(|(running, _)| Reverse(*running));
        for (_, owner) in &done {
            let tickets = Vec::from_iter(self.queue.extract_if(.., |it| it.owner == *owner));
            self.queue.extend(tickets.into_iter().map(|ticket| Ticket {
                queued_at: now,
                ..ticket
            }));
        }
        changed |= !done.is_empty() && self.grant(capacity);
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
            .any(|ticket| ticket.claim.relay == *relay && !ticket.granted)
    }

    /// Names those whom `relay` waits for.
    pub fn hold(&self, relay: &Id) -> Hold {
        let others = self
            .queue
            .iter()
            .filter(|it| it.claim.running.is_some() && it.claim.relay != *relay);
        let mut ahead: Vec<_> = others.map(|ticket| ticket.owner.clone()).collect();
        ahead.sort();
        ahead.dedup();
        Hold::Power { ahead }
    }

    fn grant(&mut self, mut capacity: u64) -> bool {
        self.queue.sort_by_key(|ticket| Reverse(ticket.claim.rank));
        let mut changed = false;
        let mut paid = BTreeSet::new();
        for ticket in &mut self.queue {
            let Claim {
                watts, supports, ..
            } = &ticket.claim;
            let unpaid = supports.iter().filter(|support| !paid.contains(support));
            let left = capacity.checked_sub(watts + unpaid.map(|(_, watts)| watts).sum::<u64>());
            paid.extend(supports.iter().filter(|_| left.is_some()));
            changed |= std::mem::replace(&mut ticket.granted, left.is_some()) != left.is_some();
            capacity = left.unwrap_or(capacity);
        }
        changed
    }

    /// For each ticket: when its turn is over, if it runs while an equal of another owner waits.
    fn ends_of_turns(&self) -> Vec<Option<Time>> {
        let mut waiting = BTreeMap::<_, BTreeSet<_>>::new();
        for ticket in self.queue.iter().filter(|ticket| !ticket.granted) {
            waiting
                .entry(ticket.claim.rank)
                .or_default()
                .insert(&ticket.owner);
        }
        let end = |ticket: &Ticket| {
            let (since, free_at) = ticket.claim.running.filter(|_| ticket.granted)?;
            let owners = waiting.get(&ticket.claim.rank)?;
            let others = owners.len() - usize::from(owners.contains(&ticket.owner));
            let turn = LONGEST_TURN.min(WHOLE_QUEUE.checked_div(others.try_into().ok()?)?);
            Some((since.max(ticket.queued_at) + turn).max(free_at))
        };
        self.queue.iter().map(end).collect()
    }
}
