//! One relay: its minimum times, and keeping the device to what it was told.

use std::{rc::Rc, time::Duration};

use bdi::Time;
use hearth_config::{Output, Relay};

/// A report this soon after a switching may have been sent before the command arrived.
const CROSSING: Duration = Duration::from_secs(10);
const DISAGREEMENT_IS_A_FAULT: Duration = Duration::from_secs(10 * 60);

/// What a relay's device or driver says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RelayNews {
    /// The load is on, or off.
    On(bool),
    Reachable(bool),
}

/// Why a relay is being told something.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// It changes state.
    Switching,
    /// It reported on, and should be off.
    Correction,
    /// It is told what it should know already.
    Reminder,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Unreachable,
    Disagrees,
}

#[derive(Debug)]
pub(super) struct Contactor {
    pub relay: Rc<Relay>,
    on: bool,
    switched_at: Time,
    /// How long it is proven to have been off before `switched_at`.
    earlier_rest: Duration,
    remind_at: Option<Time>,
    reported: Option<bool>,
    disagreeing_since: Option<Time>,
    unreachable_since: Option<Time>,
    /// It went off unasked, and is still wanted.
    dropped_out: bool,
    /// It should be off, and there is reason to think that it is not.
    suspect: bool,
    /// Its last switching has yet to reach the broker.
    unsent: bool,
    /// What it must be told next.
    pending: Option<Cause>,
}

impl Contactor {
    /// Nothing is known of a new relay, so it is told off and rests as if it had been running.
    pub fn new(relay: Rc<Relay>, now: Time) -> Self {
        Self {
            relay,
            on: false,
            switched_at: now,
            earlier_rest: Duration::ZERO,
            remind_at: None,
            reported: None,
            disagreeing_since: None,
            unreachable_since: None,
            dropped_out: false,
            suspect: false,
            unsent: true,
            pending: Some(Cause::Reminder),
        }
    }

    pub fn is_on(&self) -> bool {
        self.on
    }

    /// Whether the load is at work, as far as can be told. A network relay that is
    /// out of reach usually carries on; a pin that cannot be written does not start.
    pub fn is_running(&self) -> bool {
        self.on && (self.is_networked() || self.unreachable_since.is_none())
    }

    /// Whether an interlock must take it for on.
    pub fn may_be_on(&self) -> bool {
        self.on || self.suspect
    }

    pub fn is_networked(&self) -> bool {
        matches!(self.relay.output, Output::Network(_))
    }

    /// When its minimum time in the present state is up.
    pub fn free_at(&self) -> Time {
        self.switched_at
            + match self.on {
                true => self.relay.min_on,
                false => self.relay.min_off.saturating_sub(self.earlier_rest),
            }
    }

    /// How long it is sure to have been off. A network relay can be switched behind our back.
    pub fn proven_rest(&self, now: Time) -> Option<Duration> {
        let sure = !self.on && !self.is_networked() && self.unreachable_since.is_none();
        sure.then(|| (now - self.switched_at).saturating_add(self.earlier_rest))
    }

    pub fn credit_rest(&mut self, before_start: Duration) {
        if self.switched_at == Time::ZERO && !self.is_networked() {
            self.earlier_rest = before_start;
        }
    }

    pub fn fault(&self, now: Time) -> Option<Fault> {
        match (self.unreachable_since, self.fault_at()) {
            (Some(_), _) => Some(Fault::Unreachable),
            (None, Some(at)) if at <= now => Some(Fault::Disagrees),
            _ => None,
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let fault_at = self.fault_at().filter(|&at| at > now);
        self.remind_at.into_iter().chain(fault_at).min()
    }

    /// Switches at once. Minimum times are the caller's to check, with [`Self::free_at`].
    pub fn switch(&mut self, on: bool, now: Time) {
        self.dropped_out = false;
        if on != self.on {
            self.enter(on, now);
            self.suspect = false;
            self.pending = Some(Cause::Switching);
        }
    }

    pub fn hear(&mut self, news: RelayNews, now: Time) {
        match news {
            RelayNews::On(on) => self.hear_state(on, now),
            RelayNews::Reachable(false) => {
                self.unreachable_since.get_or_insert(now);
                // A device that has gone can never clear itself, and must not bar the heat for good.
                self.suspect = false;
            }
            RelayNews::Reachable(true) => {
                let Some(since) = self.unreachable_since.take() else {
                    return;
                };
                // It may have lost power, and then its load must rest before it is told on.
                let safe_at = if self.on {
                    since + self.relay.min_off
                } else {
                    now
                };
                if self.is_networked() {
                    self.remind_at = Some(safe_at.max(now));
                }
            }
        }
    }

    fn hear_state(&mut self, on: bool, now: Time) {
        self.reported = Some(on);
        let settled_at = self.switched_at + CROSSING;
        match (self.on, on) {
            (true, true) | (false, false) => self.suspect = false,
            (true, false) if now < settled_at => {}
            (true, false) => {
                self.enter(false, now);
                self.dropped_out = true;
            }
            // Waiting also keeps a welded relay that answers every command from flooding the broker.
            (false, true) if now < settled_at => {
                self.remind_at = Some(self.remind_at.map_or(settled_at, |at| at.min(settled_at)));
            }
            (false, true) => {
                self.enter(false, now);
                self.suspect = true;
                self.pending = Some(Cause::Correction);
            }
        }
    }

    pub fn remind(&mut self) {
        self.pending.get_or_insert(Cause::Reminder);
    }

    /// Brings timers and the record of disagreement up to date, and gives what to send now.
    pub fn review(&mut self, now: Time, connected: bool) -> Option<Cause> {
        let expected = self.on || self.dropped_out;
        self.disagreeing_since =
            (self.reported == Some(!expected)).then(|| self.disagreeing_since.unwrap_or(now));
        if self.remind_at.take_if(|at| *at <= now).is_some() {
            self.remind();
        }
        let cause = self.pending.take()?;
        if let Output::Network(network) = &self.relay.output {
            self.remind_at = connected.then(|| now + network.refresh);
            if !connected && cause == Cause::Switching {
                self.suspect = true;
                self.unsent = true;
            } else if connected && std::mem::take(&mut self.unsent) {
                // Minimum times run from when the device is told.
                self.enter(self.on, now);
                self.suspect = false;
            }
        }
        Some(cause)
    }

    fn enter(&mut self, on: bool, now: Time) {
        (self.on, self.switched_at, self.earlier_rest) = (on, now, Duration::ZERO);
    }

    fn fault_at(&self) -> Option<Time> {
        self.disagreeing_since
            .map(|since| since + DISAGREEMENT_IS_A_FAULT)
    }
}
