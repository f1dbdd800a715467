//! Decides which notices and heartbeats to send, and when.
//!
//! There is no queue of messages. An [incident](incidents) records what each notifier has heard,
//! and the next message is derived from how that differs from the truth. So a notifier that is down
//! for a month is owed one notice for each problem, and a restart has only that record to restore.

mod channel;
mod incidents;
mod message;
mod recheck;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, mem};

use bdi::Time;
use hearth_climate::ProblemKind;
use hearth_config::{Id, Notifier};
use log::Level;

pub(super) use self::incidents::SavedIncident;
pub(crate) use self::message::{Message, Tone};
use self::{
    channel::Channel,
    incidents::{Incidents, Stage},
};
use super::{Context, Gateway, HouseEvent, Part, event_log::Subject};

/// A request for the shell to make. It must be answered with one [`Receipt`].
#[derive(Debug)]
pub(crate) struct Delivery {
    pub ticket: u64,
    pub notifier: Notifier,
    pub message: Message,
}

#[derive(Debug)]
pub(crate) struct Receipt {
    pub ticket: u64,
    /// The cause of a failure is shown to the user, so it holds no part of the address.
    pub result: Result<(), String>,
}

#[derive(Debug, Default)]
pub(super) struct Notices {
    /// Only a shell that can send turns this on. Any other saves the incidents as it found them.
    is_enabled: bool,
    /// The problems or the notifiers have changed since the last review.
    is_stale: bool,
    incidents: Incidents,
    channels: BTreeMap<Id, Channel>,
    last_ticket: u64,
}

impl Gateway {
    /// From now on the shell [takes deliveries](Self::take_delivery) after each turn.
    pub(crate) fn enable_notices(&mut self) {
        self.notices.is_enabled = true;
        self.notices.reload(&self.cx);
        self.flush();
    }

    /// Each notifier has at most one delivery under way.
    pub(crate) fn take_delivery(&mut self) -> Option<Delivery> {
        self.notices.take_delivery(&self.cx)
    }

    /// Whether a notice is under way, which a restart would repeat without its receipt.
    pub(crate) fn awaits_receipt(&self) -> bool {
        self.notices.channels.values().any(Channel::awaits_receipt)
    }

    /// May also be called after [`stop`](Self::stop).
    pub(crate) fn note_receipt(&mut self, now: Time, receipt: Receipt) {
        if !self.saves.is_stopped() {
            self.advance(now);
        }
        self.notices.note_receipt(&mut self.cx, receipt);
        self.flush();
    }
}

impl Notices {
    pub fn new(saved: Vec<SavedIncident>) -> Self {
        Self {
            incidents: Incidents::restore(saved),
            ..Self::default()
        }
    }

    pub fn reload(&mut self, cx: &Context) {
        if !self.is_enabled {
            return;
        }
        let mut before = mem::take(&mut self.channels);
        for (id, notifier) in &cx.config.notifiers {
            let mut channel = (before.remove(id))
                .filter(|it| it.is_of_kind(notifier.kind))
                .unwrap_or_else(|| Channel::new(cx.now, notifier.kind));
            channel.retry_now(cx.now);
            self.channels.insert(id.clone(), channel);
        }
        self.incidents.set_audience(&cx.config);
        self.is_stale = true;
    }

    pub fn on_event(&mut self, event: &HouseEvent) {
        self.is_stale |= matches!(event, HouseEvent::Problem { .. }) && !self.channels.is_empty();
        if let HouseEvent::RuleNotice { rule, text, at } = event {
            self.is_stale |= self.incidents.add_notice(rule, text, *at);
        }
    }

    pub fn review(&mut self, cx: &mut Context) {
        if self.deadline(cx.now).is_none_or(|at| at > cx.now) {
            return;
        }
        self.is_stale = false;
        self.incidents.review(cx);
        for (id, channel) in &mut self.channels {
            channel.review(cx.now, self.incidents.owed_to(id).next().is_some());
            let problem = channel.problem(id);
            let part = Part::Notifier(id.clone());
            cx.set_problem(part, ProblemKind::Notify, problem.as_deref());
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        if self.is_stale {
            return Some(now);
        }
        let channels = self.channels.values().filter_map(Channel::deadline);
        channels.chain(self.incidents.deadline()).min()
    }

    /// Whether there is something new to save.
    pub fn take_unsaved(&mut self) -> bool {
        self.incidents.take_unsaved()
    }

    pub fn to_save(&self) -> Vec<SavedIncident> {
        self.incidents.to_save()
    }

    fn take_delivery(&mut self, cx: &Context) -> Option<Delivery> {
        self.channels.iter_mut().find_map(|(id, channel)| {
            let notifier = cx.config.notifiers.get(id)?;
            let ticket = self.last_ticket + 1;
            let message = channel.begin(cx, ticket, self.incidents.owed_to(id))?;
            self.last_ticket = ticket;
            Some(Delivery {
                ticket,
                notifier: notifier.clone(),
                message,
            })
        })
    }

    fn note_receipt(&mut self, cx: &mut Context, Receipt { ticket, result }: Receipt) {
        // A reload may have removed the notifier.
        let Some((id, channel)) = (self.channels.iter_mut()).find(|it| it.1.has_ticket(ticket))
        else {
            return;
        };
        self.is_stale = true;
        let mut log = |level, text| cx.log(Subject::House, level, format!("notify {id}: {text}"));
        match &result {
            Err(cause) if channel.cause() != Some(cause) => {
                log(Level::Warn, format!("{cause}; Hearth keeps trying"));
            }
            Ok(()) if channel.cause().is_some() => log(Level::Info, "it works again".into()),
            _ => {}
        }
        for (key, stage) in channel.finish(cx.now, result) {
            let text = match stage {
                Stage::Notice => format!("notify {id}: sent a {key}"),
                _ => format!("notify {id}: told that {key} is {}", stage.word()),
            };
            cx.log(Subject::House, Level::Info, text);
            self.incidents.note_told(id, &key, stage);
        }
    }
}
