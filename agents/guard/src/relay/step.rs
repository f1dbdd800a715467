//! How what is known of a relay changes. [`Relay::transition`] is its state diagram.

use std::time::Duration;

use super::{Doubt, Feedback, Known, LINK_TIMEOUT, LONGEST_DOUBT, Link, RACE, Relay, Trips};
use crate::{Cause, RelaySpec, Time};

/// What a relay's device or driver says of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Report {
    /// Whether the load is on.
    State(bool),
    /// The same from the broker's memory, which is no sign of life.
    RetainedState(bool),
    Online(bool),
    /// A valve that regulates by itself is not known to be open. It stays commanded on.
    Idle,
    /// The device has switched its load off to protect itself, and this is its word for why.
    Trip(&'static str),
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Input {
    /// The rules have been checked.
    Switch(bool),
    /// Off now, with a command even if the relay should be off already.
    ForceOff,
    Level(u8),
    Report(Report),
    Broker(bool),
    Reconfigure(RelaySpec),
    /// The last run left the relay on, or could not tell.
    WasLeftOn,
    /// The relay had been off this long at the start.
    HadRested(Duration),
    Tick,
}

/// The labels of the state diagram.
#[derive(Debug, Clone, Copy)]
enum Event {
    Start,
    Stop,
    SaysOn { retained: bool },
    SaysOff,
    SaysIdle,
    Tripped(&'static str),
    LinkLost,
    LinkBack,
    Expires,
}

impl Relay {
    /// Nothing is known of a new relay, so it rests as if it had been running.
    pub(crate) fn new(spec: RelaySpec, has_broker: bool, is_start: bool, now: Time) -> Self {
        let mut link = Link::default();
        (link.has_broker, link.back_at, link.sent_at) = (has_broker, now, now);
        Self {
            spec,
            known: match is_start && spec.network.is_some() && !has_broker {
                true => unknown(Doubt::NotYetCommanded, now),
                false => Known::Off,
            },
            since: now,
            earlier_rest: Duration::ZERO,
            level: 0,
            link,
            feedback: Feedback::default(),
            trips: Trips::default(),
            remind_at: Some(now),
            is_left_on: false,
        }
    }

    /// Takes one input, and gives the cause if a command must go out.
    pub(crate) fn step(&mut self, input: Input, now: Time) -> Option<Cause> {
        let mut cause = self.apply(input, now);
        if self.expires_at().is_some_and(|at| at <= now) {
            cause = cause.or(self.transition(Event::Expires, now));
        }
        self.update_faults(now);
        let cause = cause.or(self.take_reminder(now))?;
        let network = self.spec.network.filter(|_| self.link.has_broker);
        self.remind_at = network.map(|it| now + it.refresh);
        if self.is_reachable() {
            (self.link.sent_at, self.feedback.has_answered) = (now, false);
            self.end_absence(now);
            if self.known == Known::On(false) && self.reports_state() {
                self.feedback.unanswered_on.get_or_insert(now);
            }
            // Until its first command, a network relay may have been in any state.
            if !std::mem::replace(&mut self.link.has_been_sent, true) {
                self.since = now;
            }
        }
        Some(cause)
    }

    fn apply(&mut self, input: Input, now: Time) -> Option<Cause> {
        match input {
            Input::Switch(on) => {
                self.feedback.dropped_out = false;
                return self.transition(if on { Event::Start } else { Event::Stop }, now);
            }
            Input::ForceOff => {
                self.remind_at = Some(now);
                return self.apply(Input::Switch(false), now);
            }
            Input::Level(level) => {
                let is_new = std::mem::replace(&mut self.level, level) != level && self.is_on();
                self.remind_at = is_new.then_some(now).or(self.remind_at);
            }
            Input::Report(Report::Idle) => return self.transition(Event::SaysIdle, now),
            Input::Report(Report::State(on)) => return self.hear_state(on, false, now),
            Input::Report(Report::RetainedState(on)) => return self.hear_state(on, true, now),
            Input::Report(Report::Trip(why)) => return self.transition(Event::Tripped(why), now),
            Input::Report(Report::Online(online)) => self.set_offline(!online, now),
            Input::Broker(has_broker) => {
                self.link.has_broker = has_broker;
                match (self.is_networked(), has_broker) {
                    (true, true) => self.regain_link(now),
                    (true, false) => _ = self.transition(Event::LinkLost, now),
                    (false, _) => {}
                }
            }
            Input::Reconfigure(spec) => {
                // The owner has changed something, so the next try need not wait.
                self.trips = Trips::default();
                if std::mem::replace(&mut self.spec, spec).network != spec.network {
                    self.remind_at = Some(now);
                }
            }
            Input::WasLeftOn => {
                self.known = unknown(Doubt::OffUndelivered, now);
                self.feedback.reported = self.reports_state().then_some(true);
                self.link.has_been_sent = true;
            }
            Input::HadRested(rest) if !self.is_networked() => self.earlier_rest = rest,
            Input::HadRested(_) | Input::Tick => {}
        }
        None
    }

    /// Every change of [`Known`], but for the state at a start.
    fn transition(&mut self, event: Event, now: Time) -> Option<Cause> {
        use {Doubt::*, Event::*, Known::*};
        let may_have_raced = now < self.since + RACE;
        let has_just_dropped = self.feedback.dropped_out && may_have_raced;
        match (self.known, event) {
            (Off | Unknown(..) | PresumedOff, Start) => {
                // A device that is on already may have no change to report.
                self.enter(On(self.is_stuck_on()), now);
                self.feedback.unconfirmed_off = None;
                return Some(Cause::Switching);
            }
            (On(confirmed), Stop) => {
                if confirmed && !may_have_raced {
                    self.trips = Trips::default();
                }
                self.enter(self.after_off(now), now);
                self.feedback.unconfirmed_off = (self.known == Off).then_some(now);
                return Some(Cause::Switching);
            }
            (On(_), Start) | (Off | Unknown(..) | PresumedOff, Stop) => {}

            // The broker may have kept the report from before the relay lost power.
            (On(_), SaysOn { retained: true }) if self.link.vanished_at.is_some() => {}
            (On(confirmed), SaysOn { .. }) => self.confirm(!confirmed && !may_have_raced, now),
            // Waiting also keeps a welded relay that answers every command from flooding the broker.
            (Off | Unknown(..) | PresumedOff, SaysOn { .. }) if may_have_raced => {
                let why = self.doubt().filter(|why| *why == StuckOn);
                self.known = unknown(why.unwrap_or(OffUnconfirmed), now);
                self.remind_at = self.remind_at.into_iter().chain([self.since + RACE]).min();
            }
            (Off | Unknown(..) | PresumedOff, SaysOn { .. }) => {
                self.enter(unknown(StuckOn, now), now);
                return Some(Cause::Correction);
            }

            (On(false), SaysOff) if may_have_raced => {}
            (On(_), SaysOff) => return self.drop_out(None, now),
            (Unknown(..), SaysOff) if may_have_raced => self.known = Off,
            (Unknown(..), SaysOff) => self.enter(Off, now),
            (On(_), SaysIdle) => (self.known, self.feedback.reported) = (On(false), Some(false)),
            (Off | PresumedOff, SaysOff) | (_, SaysIdle) => {}

            (On(_), Tripped(cause)) => {
                (self.feedback.reported, self.feedback.unanswered_on) = (Some(false), None);
                return self.drop_out(Some(cause), now);
            }
            (_, Tripped(cause)) if has_just_dropped => self.trips.explain(cause, now),
            (_, Tripped(_)) => {}

            // The news of a lost link comes late, so the last "off" may have gone into it.
            (Off, LinkLost) => {
                let is_recent = |at: Time| now < at + LINK_TIMEOUT;
                if self.said(true) || self.feedback.unconfirmed_off.is_some_and(is_recent) {
                    self.known = unknown(OffUndelivered, now);
                }
            }
            // It may have lost power, so it must confirm its next "on".
            (On(_), LinkLost) if self.link.vanished_at.is_some() => self.known = On(false),
            (On(_) | Unknown(..) | PresumedOff, LinkLost) => {}

            // The rest begins with the "off" that now goes out.
            (Unknown(NotYetCommanded | OffUndelivered, _), LinkBack) => {
                self.enter(self.after_off(now), now);
                self.feedback.unconfirmed_off = self.link.has_been_sent.then_some(now);
            }
            (Unknown(..), LinkBack) => self.enter(self.known, now),
            (PresumedOff, LinkBack) => {
                self.enter(Off, now);
                self.feedback.unconfirmed_off = None;
            }
            // Only a lease has stopped it, and the device may have missed that lease.
            (Off, LinkBack) if self.link.sent_at < self.since => self.enter(Off, now),
            (Off | On(_), LinkBack) => {}

            (before, Expires) => {
                let lease_is_over = self.lease_ends_at().is_some_and(|at| at <= now);
                self.feedback.reported.take_if(|_| lease_is_over);
                let is_sure = lease_is_over || self.is_reachable();
                self.enter(if is_sure { Off } else { PresumedOff }, now);
                return matches!(before, On(_)).then_some(Cause::Switching);
            }
        }
        None
    }

    /// What is known once an "off" is sent.
    fn after_off(&self, now: Time) -> Known {
        match (self.is_reachable(), self.owes_off_report()) {
            (false, _) => unknown(Doubt::OffUndelivered, now),
            (true, true) => unknown(Doubt::OffUnconfirmed, now),
            (true, false) => Known::Off,
        }
    }

    fn confirm(&mut self, is_late: bool, now: Time) {
        self.known = Known::On(true);
        // The relay did not lose power, so its lease need not run down while it rests.
        if self.may_restart_at() > now {
            self.remind_at = Some(now);
        }
        self.end_absence(now);
        // It may have missed the first command, so a valve has only now begun to open.
        if is_late {
            self.link.back_at = now;
        }
    }

    fn drop_out(&mut self, cause: Option<&'static str>, now: Time) -> Option<Cause> {
        self.trips.note(cause, now.since(self.since), now);
        self.enter(Known::Off, now);
        self.feedback.dropped_out = true;
        Some(Cause::Dropout)
    }

    fn enter(&mut self, known: Known, now: Time) {
        (self.known, self.since, self.earlier_rest) = (known, now, Duration::ZERO);
    }

    fn hear_state(&mut self, on: bool, retained: bool, now: Time) -> Option<Cause> {
        // A last will can arrive after the device is back, and then only its reports tell.
        self.set_offline(self.link.is_offline && retained, now);
        let is_answer = on || !(self.is_on() && now < self.since + RACE);
        (self.feedback.reported, self.feedback.has_answered) = (Some(on), !retained);
        self.feedback.unconfirmed_off.take_if(|_| !on);
        self.feedback.unanswered_on.take_if(|_| is_answer);
        let says_on = Event::SaysOn { retained };
        self.transition(if on { says_on } else { Event::SaysOff }, now)
    }

    fn set_offline(&mut self, is_offline: bool, now: Time) {
        let was_offline = std::mem::replace(&mut self.link.is_offline, is_offline);
        if was_offline && !is_offline {
            self.link.back_at = now;
            self.regain_link(now);
        } else if is_offline && !was_offline {
            let vanishes = self.is_on() && self.is_networked();
            self.link.vanished_at = vanishes.then_some(now).or(self.link.vanished_at);
            self.transition(Event::LinkLost, now);
        }
    }

    fn regain_link(&mut self, now: Time) {
        if self.is_reachable() {
            self.transition(Event::LinkBack, now);
        }
        self.remind_at = Some(now);
    }

    fn end_absence(&mut self, now: Time) {
        self.link.back_at = (self.link.vanished_at.take()).map_or(self.link.back_at, |_| now);
    }

    /// A relay that vanished may have lost power, so its "on" is not repeated within `min_off`.
    fn may_restart_at(&self) -> Time {
        (self.link.vanished_at).map_or(Time::default(), |at| at + self.spec.min_off)
    }

    fn take_reminder(&mut self, now: Time) -> Option<Cause> {
        self.remind_at.take_if(|at| *at <= now)?;
        if self.is_on() && now < self.may_restart_at() {
            self.remind_at = Some(self.may_restart_at());
            return None;
        }
        Some(Cause::Reminder)
    }

    fn update_faults(&mut self, now: Time) {
        if self.trips.forgotten_at().is_some_and(|at| at <= now) {
            self.trips = Trips::default();
        }
        self.link.lost_since = (!self.is_reachable()).then(|| self.link.lost_since.unwrap_or(now));
        // A relay that dropped out no longer disagrees if it is not wanted once it has rested.
        self.feedback.dropped_out &= now <= self.rested_at() && !self.is_stuck_on();
        let disagrees = self.said(!(self.is_on() || self.feedback.dropped_out));
        let since = self.feedback.disagrees_since.unwrap_or(now);
        self.feedback.disagrees_since = disagrees.then_some(since);
        self.is_left_on = match (self.known, self.doubt()) {
            (Known::On(_), _) => !self.is_reachable(),
            (Known::Off, _) => self.said(true),
            (_, Some(Doubt::NotYetCommanded)) => false,
            (_, Some(Doubt::OffUnconfirmed)) => self.is_left_on || now >= self.since + RACE,
            (Known::Unknown(..) | Known::PresumedOff, _) => true,
        };
    }
}

fn unknown(why: Doubt, now: Time) -> Known {
    Known::Unknown(why, now + LONGEST_DOUBT)
}
