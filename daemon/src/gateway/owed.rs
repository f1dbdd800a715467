//! The "off" that is owed to a network relay which the house file no longer has. It is stored, and
//! sent again until the relay has heard it.

use std::time::Duration;

use bdi::Time;
use hearth_config::{House, Id, NetworkRelay, Output, RelayDevice};
use hearth_drivers::network::{self, Report};
use serde::{Deserialize, Serialize};

use super::Publication;

const MINUTE: Duration = Duration::from_secs(60);
const REPEAT_EVERY: Duration = Duration::from_secs(2 * 60);
/// A relay that has been thrown away never answers.
const GIVE_UP_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// All that it takes to switch a network relay off without the house file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredRelay {
    pub id: Id,
    device: RelayDevice,
    invert: bool,
    /// If not, its name was probably mistyped, and its silence is no problem.
    has_answered: bool,
}

impl StoredRelay {
    pub fn messages(&self, on: bool) -> Vec<(String, String)> {
        let relay = NetworkRelay {
            device: self.device.clone(),
            refresh: REPEAT_EVERY,
            lease: None,
        };
        network::command(&relay, self.invert, on)
    }

    /// Whether the same command switches both, whichever way.
    fn is_output_of(&self, other: &Self) -> bool {
        let gives_off = |on| other.messages(on).pop() == self.messages(false).pop();
        self.device == other.device || [true, false].into_iter().any(gives_off)
    }

    fn off(&self) -> impl Iterator<Item = Publication> + use<> {
        let messages = self.messages(false).into_iter();
        messages.map(|(topic, payload)| Publication {
            topic,
            payload,
            retain: false,
        })
    }
}

#[derive(Debug)]
struct Debt {
    relay: StoredRelay,
    since: Time,
    given_up_at: Time,
    /// When the "off" was last sent on this connection, if the relay has not come back since.
    sent_at: Option<Time>,
    is_offline: bool,
    /// The broker remembers it as off, so the command may give it nothing to report.
    was_off: bool,
    is_heard: bool,
}

impl Debt {
    /// With no answer to wait for, an "off" has arrived once the link has outlived it by a minute.
    fn presumed_heard_at(&self) -> Option<Time> {
        // The named dialects answer every command, but a plain device may report only a change.
        let is_plain = matches!(self.relay.device, RelayDevice::Mqtt(_));
        let is_mute = (self.was_off && is_plain) || !self.relay.device.reports_state();
        Some(self.sent_at.filter(|_| is_mute && !self.is_offline)? + MINUTE)
    }
}

#[derive(Debug, Default)]
pub(super) struct OwedOffs {
    /// The house's own, which are stored too: the next start may have another file.
    running: Vec<StoredRelay>,
    debts: Vec<Debt>,
    pub must_save: bool,
}

impl OwedOffs {
    pub fn recall(stored: Vec<StoredRelay>, house: &House) -> Self {
        let mut owed = Self {
            running: stored,
            ..Self::default()
        };
        owed.take_house(house, Time::ZERO, None, |_| false);
        owed
    }

    /// `sent_at` is when the guard tells the removed relays off, if it can.
    pub fn take_house(
        &mut self,
        house: &House,
        now: Time,
        sent_at: Option<Time>,
        is_surely_off: impl Fn(&Id) -> bool,
    ) {
        let before = std::mem::take(&mut self.running);
        for (id, relay) in &house.relays {
            if let Output::Network(NetworkRelay { device, .. }) = &relay.output {
                self.running.push(StoredRelay {
                    id: id.clone(),
                    device: device.clone(),
                    invert: relay.invert,
                    has_answered: before
                        .iter()
                        .any(|it| it.device == *device && it.has_answered),
                });
            }
        }
        self.must_save |= self.running != before;
        let may_be_on = before.into_iter().filter(|it| !is_surely_off(&it.id));
        self.debts.extend(may_be_on.map(|relay| Debt {
            relay,
            since: now,
            given_up_at: now + GIVE_UP_AFTER,
            sent_at,
            is_offline: false,
            was_off: false,
            is_heard: false,
        }));
        // An output that the house has, under any name, is the guard's to switch.
        let is_running = |relay: &StoredRelay| self.running.iter().any(|it| relay.is_output_of(it));
        self.debts.retain(|debt| !is_running(&debt.relay));
    }

    pub fn relays(&self) -> impl Iterator<Item = &StoredRelay> {
        self.debts.iter().map(|debt| &debt.relay)
    }

    pub fn note_answer(&mut self, id: &Id) {
        if let Some(relay) = self.running.iter_mut().find(|it| it.id == *id) {
            self.must_save |= !std::mem::replace(&mut relay.has_answered, true);
        }
    }

    pub fn filters(&self) -> impl Iterator<Item = String> {
        (self.debts.iter()).flat_map(|debt| network::relay_topics(&debt.relay.device))
    }

    pub fn hear(&mut self, now: Time, topic: &str, text: &str, retained: bool) {
        for debt in &mut self.debts {
            match network::read_relay(&debt.relay.device, topic, text) {
                Ok(Some(Report::Value(closed))) => {
                    debt.was_off = closed == debt.relay.invert;
                    debt.is_heard |= debt.was_off && !retained;
                    debt.relay.has_answered = true;
                    if !retained {
                        debt.given_up_at = now + GIVE_UP_AFTER;
                    }
                }
                Ok(Some(Report::Online(false) | Report::Bridge(false))) => debt.is_offline = true,
                Ok(Some(Report::Online(true))) if debt.is_offline || !retained => {
                    (debt.is_offline, debt.sent_at) = (false, None);
                }
                Ok(Some(Report::Bridge(true))) if !retained => debt.sent_at = None,
                _ => {}
            }
        }
    }

    /// An "off" that was on its way may have been lost with the link.
    pub fn forget_what_was_sent(&mut self) {
        self.debts.iter_mut().for_each(|debt| debt.sent_at = None);
    }

    /// Takes out the debts that are over, and gives each relay with whether it heard.
    pub fn settle(&mut self, now: Time) -> Vec<(Id, bool)> {
        let is_heard =
            |debt: &Debt| debt.is_heard || debt.presumed_heard_at().is_some_and(|at| at <= now);
        let is_over = |debt: &mut Debt| is_heard(debt) || now >= debt.given_up_at;
        let over = self.debts.extract_if(.., is_over);
        let over = Vec::from_iter(over.map(|debt| (debt.relay.id.clone(), is_heard(&debt))));
        self.must_save |= !over.is_empty();
        over
    }

    /// Call it only while connected.
    pub fn take_due(&mut self, now: Time) -> Vec<Publication> {
        let is_due = |debt: &&mut Debt| debt.sent_at.is_none_or(|at| at + REPEAT_EVERY <= now);
        let due = self.debts.iter_mut().filter(is_due);
        let send = |debt: &mut Debt| {
            debt.sent_at = Some(now);
            debt.relay.off()
        };
        due.flat_map(send).collect()
    }

    /// The relays that the owner must hear of.
    pub fn overdue(&self, now: Time, connected: bool) -> impl Iterator<Item = &Id> {
        let is_overdue = move |debt: &&Debt| {
            let is_real = debt.relay.has_answered || debt.is_offline || !connected;
            is_real && now >= debt.since + REPEAT_EVERY
        };
        self.debts
            .iter()
            .filter(is_overdue)
            .map(|debt| &debt.relay.id)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let timers = self.debts.iter().flat_map(|debt| {
            let ends = [debt.since + REPEAT_EVERY, debt.given_up_at].map(Some);
            let repeat_at = debt.sent_at.map(|at| at + REPEAT_EVERY);
            ends.into_iter()
                .chain([repeat_at, debt.presumed_heard_at()])
        });
        timers.flatten().filter(|&at| at > now).min()
    }

    /// What to store. `stays_off` is true of a relay that nothing will switch on before the next start.
    pub fn to_save(&self, stays_off: impl Fn(&Id) -> bool) -> Vec<StoredRelay> {
        let running = self.running.iter().filter(|it| !stays_off(&it.id));
        running
            .chain(self.debts.iter().map(|debt| &debt.relay))
            .cloned()
            .collect()
    }
}
