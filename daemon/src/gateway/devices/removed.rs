//! The OFF for a network relay that the house file no longer has. The relay is stored, and the OFF
//! is repeated until the relay confirms it.

use std::time::Duration;

use bdi::Time;
use hearth_climate::{Alarm, ProblemKind};
use hearth_config::{House, Id, NetworkRelay, Output, RelayDevice};
use hearth_drivers::network::{self, Report};
use log::Level;
use serde::{Deserialize, Serialize};

use super::{Messages, last_messages};
use crate::gateway::{Context, Inbound, Part, Publication, event_log::Subject, problems};

const RELAY_FAULT: ProblemKind = ProblemKind::Alarm(Alarm::RelayFault);
const MINUTE: Duration = Duration::from_secs(60);
const REPEAT_EVERY: Duration = Duration::from_secs(2 * 60);
/// A relay that has been thrown away never answers.
const GIVE_UP_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// All that it takes to switch a network relay off without the house file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(in crate::gateway) struct StoredRelay {
    pub id: Id,
    device: RelayDevice,
    invert: bool,
    /// If not, the relay's name was probably mistyped, and its silence is no problem.
    has_answered: bool,
    /// For a thermostat or a boiler, what takes the place of the OFF.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    last_messages: Option<Messages>,
}

impl StoredRelay {
    /// `None` for the cooling side of a thermostat, which is no device of its own.
    fn noun(&self) -> Option<&'static str> {
        match self.last_messages.as_deref() {
            None => Some("Relay"),
            Some([]) => None,
            Some(_) => Some("Device"),
        }
    }

    pub fn off(&self) -> Messages {
        (self.last_messages.clone()).unwrap_or_else(|| self.messages(false))
    }

    fn messages(&self, on: bool) -> Messages {
        let relay = NetworkRelay {
            device: self.device.clone(),
            refresh: REPEAT_EVERY,
            lease: None,
        };
        network::command(&relay, self.invert, on)
    }

    /// Whether this relay's OFF is also the other's ON or OFF.
    fn is_output_of(&self, other: &Self) -> bool {
        let gives_off = |on| other.messages(on).pop() == self.messages(false).pop();
        self.device == other.device || [true, false].into_iter().any(gives_off)
    }
}

#[derive(Debug)]
struct PendingOff {
    relay: StoredRelay,
    since: Time,
    given_up_at: Time,
    /// When the OFF was last sent on this connection, if the relay has not come back since.
    sent_at: Option<Time>,
    is_offline: bool,
    /// The retained state is off, so the OFF may give the relay no change to report.
    was_off: bool,
    is_confirmed: bool,
}

impl PendingOff {
    /// If no report is expected, an OFF counts as delivered after a further minute of connection.
    fn presumed_confirmed_at(&self) -> Option<Time> {
        // The named dialects answer every command, but a plain device may report only a change.
        let is_plain = matches!(self.relay.device, RelayDevice::Mqtt(_));
        let is_silent = (self.was_off && is_plain) || !self.relay.device.reports_state();
        Some(self.sent_at.filter(|_| is_silent && !self.is_offline)? + MINUTE)
    }
}

#[derive(Debug, Default)]
pub(in crate::gateway) struct RemovedRelays {
    /// The house's present network relays, which are stored too: the next start may have another file.
    running: Vec<StoredRelay>,
    pending: Vec<PendingOff>,
    unsaved: bool,
}

impl RemovedRelays {
    pub fn restore(stored: Vec<StoredRelay>, house: &House) -> Self {
        let mut removed = Self {
            running: stored,
            ..Self::default()
        };
        removed.follow_house(house, Time::ZERO, None, |_| false);
        removed
    }

    /// The guard is about to send the first OFF to the relays that `house` lacks.
    pub fn before_reload(&mut self, cx: &Context, house: &House) {
        self.note_last_messages(cx);
        let is_surely_off = |id: &Id| cx.climate().is_surely_off(id);
        self.follow_house(house, cx.now, cx.connected.then_some(cx.now), is_surely_off);
    }

    /// A thermostat's release follows its room's target, so it is renewed before each use.
    pub fn note_last_messages(&mut self, cx: &Context) {
        let mut messages = last_messages(&cx.climate());
        for relay in &mut self.running {
            relay.last_messages = messages.remove(&relay.id);
        }
    }

    fn follow_house(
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
                    last_messages: None,
                });
            }
        }
        self.unsaved |= self.running != before;
        let may_be_on =
            (before.into_iter()).filter(|it| it.last_messages.is_some() || !is_surely_off(&it.id));
        self.pending.extend(may_be_on.map(|relay| PendingOff {
            sent_at: sent_at.filter(|_| relay.last_messages.is_none()),
            relay,
            since: now,
            given_up_at: now + GIVE_UP_AFTER,
            is_offline: false,
            was_off: false,
            is_confirmed: false,
        }));
        // An output that the house has, under any name, is the guard's to switch.
        let is_running = |relay: &StoredRelay| self.running.iter().any(|it| relay.is_output_of(it));
        self.pending.retain(|off| !is_running(&off.relay));
    }

    pub fn relays(&self) -> impl Iterator<Item = &StoredRelay> {
        self.pending.iter().map(|off| &off.relay)
    }

    pub fn note_answer(&mut self, id: &Id) {
        if let Some(relay) = self.running.iter_mut().find(|it| it.id == *id) {
            self.unsaved |= !std::mem::replace(&mut relay.has_answered, true);
        }
    }

    pub fn filters(&self) -> impl Iterator<Item = String> {
        (self.pending.iter()).flat_map(|off| network::relay_topics(&off.relay.device))
    }

    pub fn receive(&mut self, now: Time, message: Inbound<'_>) {
        let (topic, Ok(text), retained) = (message.topic, message.text, message.retained) else {
            return;
        };
        for off in &mut self.pending {
            match network::read_relay(&off.relay.device, topic, text) {
                Ok(Some(Report::Value(closed))) => {
                    off.was_off = closed == off.relay.invert;
                    off.is_confirmed |= off.was_off && !retained;
                    off.relay.has_answered = true;
                    if !retained {
                        off.given_up_at = now + GIVE_UP_AFTER;
                    }
                }
                Ok(Some(Report::Online(false) | Report::Bridge(false))) => off.is_offline = true,
                Ok(Some(Report::Online(true))) if off.is_offline || !retained => {
                    (off.is_offline, off.sent_at) = (false, None);
                }
                Ok(Some(Report::Bridge(true))) if !retained => off.sent_at = None,
                _ => {}
            }
        }
    }

    /// An OFF in transit may have been lost with the connection.
    pub fn resend_all(&mut self) {
        self.pending.iter_mut().for_each(|off| off.sent_at = None);
    }

    /// Ends each OFF that is confirmed or given up, repeats the others, and reports the overdue.
    pub fn advance(&mut self, cx: &mut Context) {
        let now = cx.now;
        let is_confirmed = |off: &PendingOff| {
            off.is_confirmed || off.presumed_confirmed_at().is_some_and(|at| at <= now)
        };
        for off in self
            .pending
            .extract_if(.., |it| is_confirmed(it) || now >= it.given_up_at)
        {
            let (level, end) = match is_confirmed(&off) {
                true if off.relay.last_messages.is_some() => (Level::Info, "is left to itself"),
                true => (Level::Info, "is off"),
                false => (Level::Warn, "has not answered for a week, and is forgotten"),
            };
            if let Some(noun) = off.relay.noun() {
                let text = format!("removed {} {} {end}", noun.to_lowercase(), off.relay.id);
                cx.log(Subject::Relay(off.relay.id, None), level, text);
            }
            self.unsaved = true;
        }
        let mut overdue = Vec::new();
        for off in &mut self.pending {
            if cx.connected && off.sent_at.is_none_or(|at| at + REPEAT_EVERY <= now) {
                off.sent_at = Some(now);
                for (topic, payload) in off.relay.off() {
                    cx.publish(Publication::transient(topic, payload));
                }
            }
            let may_exist = off.relay.has_answered || off.is_offline || !cx.connected;
            if may_exist
                && now >= off.since + REPEAT_EVERY
                && let Some(noun) = off.relay.noun()
            {
                let id = &off.relay.id;
                let text = format!(
                    "{noun} {id} was removed from the house file, and may still be on. It is told off until it obeys, or has been silent for a week."
                );
                overdue.push((Part::RemovedRelay(id.clone()), RELAY_FAULT, text));
            }
        }
        problems::replace(cx, |part| matches!(part, Part::RemovedRelay(_)), overdue);
    }

    pub fn take_unsaved(&mut self) -> bool {
        std::mem::take(&mut self.unsaved)
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let timers = self.pending.iter().flat_map(|off| {
            let ends = [off.since + REPEAT_EVERY, off.given_up_at].map(Some);
            let repeat_at = off.sent_at.map(|at| at + REPEAT_EVERY);
            ends.into_iter()
                .chain([repeat_at, off.presumed_confirmed_at()])
        });
        timers.flatten().filter(|&at| at > now).min()
    }

    /// What to store. `stays_off` is true of a relay that nothing will switch on before the next start.
    pub fn to_save(&self, stays_off: impl Fn(&Id) -> bool) -> Vec<StoredRelay> {
        let running =
            (self.running.iter()).filter(|it| it.last_messages.is_some() || !stays_off(&it.id));
        running
            .chain(self.pending.iter().map(|off| &off.relay))
            .cloned()
            .collect()
    }
}
