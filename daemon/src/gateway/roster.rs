//! What Hearth has left on the broker, so that it can take back what the house no longer has.

use std::{collections::BTreeSet, mem, time::Duration};

use bdi::Time;
use hearth_config::{House, Id};
use serde::{Deserialize, Serialize};

use super::{Publication, discovery, topics};

/// A connection that lasts this long after a removal has delivered it: the keep-alive would have
/// ended a dead one. Removals are not repeated without need, since Home Assistant warns of that.
const DELIVERED_AFTER: Duration = Duration::from_secs(60);
/// The least time between two answers to Home Assistant's `online`.
const BETWEEN_ANSWERS: Duration = Duration::from_secs(5);

/// The part that outlasts a restart.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Announced {
    /// The retained states, configs and list of problems.
    topics: BTreeSet<String>,
    /// Rooms that have had a backup stage at some time.
    backups: BTreeSet<Id>,
}

#[derive(Debug, Default)]
pub(super) struct Roster {
    announced: Announced,
    unsaved: bool,
    /// Topics emptied on this connection, which are forgotten at `delivered_at`.
    emptied: BTreeSet<String>,
    delivered_at: Option<Time>,
    /// Rooms whose config goes before their next state.
    undescribed: BTreeSet<Id>,
    asked: bool,
    quiet_until: Option<Time>,
}

impl Roster {
    pub fn new(announced: Announced) -> Self {
        Self {
            announced,
            ..Self::default()
        }
    }

    pub fn announced(&self) -> &Announced {
        &self.announced
    }

    /// Whether there has ever been a broker.
    pub fn has_announced(&self) -> bool {
        !self.announced.topics.is_empty()
    }

    /// Lists the house's topics, and returns the messages that remove all else, followed by the
    /// house's own config. Only while connected.
    pub fn renew(&mut self, house: &House, now: Time) -> Vec<Publication> {
        let before = self.announced.clone();
        let config = (house.broker.discovery).then(|| discovery::house_config(house));
        let mut wanted = BTreeSet::from([topics::problems_topic(house)]);
        wanted.extend(config.as_ref().map(|it| it.topic.clone()));
        self.undescribed.clear();
        for (id, room) in &house.rooms {
            wanted.insert(topics::state_topic(house, id.as_str()));
            if house.broker.discovery {
                wanted.insert(discovery::topic(house, id));
                self.undescribed.insert(id.clone());
                if room.equipment.has_backup() {
                    self.announced.backups.insert(id.clone());
                }
            }
        }
        let described = &self.undescribed;
        self.announced.backups.retain(|id| described.contains(id));

        let stale = &self.announced.topics - &wanted;
        let mut to_empty = Vec::from_iter(&stale - &self.emptied);
        // A device goes before its state does.
        to_empty.sort_by_key(|topic| !discovery::is_config(topic));
        if !to_empty.is_empty() {
            self.delivered_at = Some(now + DELIVERED_AFTER);
        }
        self.emptied = stale;
        self.announced.topics.append(&mut wanted);
        self.unsaved |= self.announced != before;
        let empty = |topic| Publication {
            topic,
            payload: String::new(),
            retain: true,
        };
        to_empty.into_iter().map(empty).chain(config).collect()
    }

    /// The room's config, if it is owed.
    pub fn take_config(&mut self, house: &House, id: &Id) -> Option<Publication> {
        let room = house.rooms.get(&self.undescribed.take(id)?)?;
        let had_backup = self.announced.backups.contains(id);
        Some(discovery::config(house, id, room, had_backup))
    }

    /// Home Assistant has started.
    pub fn ask(&mut self) {
        self.asked = true;
    }

    /// Whether Home Assistant is to be answered now.
    pub fn take_question(&mut self, now: Time) -> bool {
        let due = self.asked && self.quiet_until.is_none_or(|at| at <= now);
        if due {
            (self.asked, self.quiet_until) = (false, Some(now + BETWEEN_ANSWERS));
        }
        due
    }

    /// Whether there is something new to save by `now`.
    pub fn take_change(&mut self, now: Time) -> bool {
        if self.delivered_at.is_some_and(|at| at <= now) {
            self.forget_emptied();
        }
        mem::take(&mut self.unsaved)
    }

    /// The removals count as delivered.
    pub fn forget_emptied(&mut self) {
        self.delivered_at = None;
        for topic in mem::take(&mut self.emptied) {
            self.unsaved |= self.announced.topics.remove(&topic);
        }
    }

    /// What was sent lately may be lost, and the next connection says it again.
    pub fn disconnect(&mut self) {
        self.emptied.clear();
        (self.delivered_at, self.asked) = (None, false);
    }

    pub fn deadline(&self) -> Option<Time> {
        let answer_at = self.quiet_until.filter(|_| self.asked);
        answer_at.into_iter().chain(self.delivered_at).min()
    }
}
