//! One relay: its minimum times, and keeping the device to what it was told.
//!
//! ```text
//!        start, after min_off                  told off, out of reach
//!   Off ─────────────────────▶ On ──────────────────────────────────────▶ Doubtful
//!    ▲ ◀───────────────────────                                            │  ▲
//!    │   told off; reports off; its lease ends                             │  │ reports on,
//!    └─────────────────────────────────────────────────────────────────────┘  │ from Off
//!        reports off; is reached and told again; its lease ends; an hour of silence
//! ```

use std::{rc::Rc, time::Duration};

use bdi::Time;
use hearth_config::{NetworkRelay, Output, Relay};

use super::{
    Cause, RelayNews,
    health::{Fault, Health},
    trips::{HELD, Trips},
};

/// A report this soon after a switching may have been sent before the command arrived.
const CROSSING: Duration = Duration::from_secs(10);
/// A dead link is noticed within this, so a command sent earlier has arrived.
const UNNOTICED: Duration = Duration::from_secs(2 * 60);
const DISAGREEMENT_IS_A_FAULT: Duration = Duration::from_secs(10 * 60);
/// A cooler that was unplugged while running must not bar the heat for good.
const LONGEST_DOUBT: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum State {
    Off,
    On {
        confirmed: bool,
    },
    /// Told off, but it may be on.
    Doubtful {
        why: Doubt,
        until: Time,
    },
}

impl State {
    fn doubtful(why: Doubt, now: Time) -> Self {
        let until = now + LONGEST_DOUBT;
        Self::Doubtful { why, until }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Doubt {
    /// There has been no broker since the start, so it is as the last run left it.
    Untold,
    CouldNotHear,
    /// Its last word was "on", perhaps from before it heard.
    Crossed,
    Insists,
}

#[derive(Debug)]
pub(super) struct Contactor {
    pub relay: Rc<Relay>,
    state: State,
    /// Minimum times run from here.
    switched_at: Time,
    /// How long it is proven to have been off before `switched_at`.
    earlier_rest: Duration,
    /// A network relay may be in any state until its first command goes out.
    ever_told: bool,
    /// When it was told off, if nothing has shown since that it heard.
    unconfirmed_off: Option<Time>,
    /// It counts as off only because it has been out of reach for so long.
    is_given_up: bool,
    has_broker: bool,
    offline: bool,
    /// When it went offline while on, if it has not been told anything since.
    vanished_at: Option<Time>,
    /// When it last came back and was told its state again, or obeyed late.
    back_at: Time,
    last_heard_us: Time,
    remind_at: Option<Time>,
    reported: Option<bool>,
    /// It went off unasked, and has not been on since.
    dropped_out: bool,
    disagreeing_since: Option<Time>,
    /// When it was told on, if it reports its state and has not since.
    unanswered_since: Option<Time>,
    unreachable_since: Option<Time>,
    trips: Trips,
    /// It may be on with no way to stop it, which the next start must know.
    pub is_left_on: bool,
    pending: Option<Cause>,
}

/// What is known of it.
impl Contactor {
    /// Whether it has been told on.
    pub fn is_on(&self) -> bool {
        matches!(self.state, State::On { .. })
    }

    /// Whether an interlock must take it for on.
    pub fn may_be_on(&self) -> bool {
        self.state != State::Off
    }

    pub fn is_untold(&self) -> bool {
        self.doubt() == Some(Doubt::Untold)
    }

    /// Whether the load is at work, as far as can be told. A network relay that is
    /// out of reach usually carries on; a pin that cannot be written does not start.
    pub fn is_running(&self) -> bool {
        match self.state {
            State::On { .. } => self.is_networked() || !self.offline,
            State::Doubtful { why, .. } => why == Doubt::Insists,
            State::Off => false,
        }
    }

    /// Since when it is surely on, so that a burner may depend on it.
    pub fn dependable_since(&self, now: Time) -> Option<Time> {
        let is_unconfirmed = self.reports_state() && self.state != State::On { confirmed: true };
        let lease_is_short = self.lease_runs_low_at().is_some_and(|at| at <= now);
        let is_away = self.offline || self.vanished_at.is_some();
        (self.is_on() && !is_away && !is_unconfirmed && !lease_is_short)
            .then(|| self.switched_at.max(self.back_at))
    }

    pub fn is_given_up(&self) -> bool {
        self.is_given_up
    }

    pub fn off_since(&self) -> Option<Time> {
        (self.state == State::Off && self.reported != Some(true)).then_some(self.switched_at)
    }

    /// When it was told on, and when its minimum run is over.
    pub fn run(&self) -> Option<(Time, Time)> {
        self.is_on().then(|| (self.switched_at, self.free_at()))
    }

    /// The watts that it may be drawing.
    pub fn draw(&self) -> u64 {
        if self.may_be_on() {
            self.relay.power.into()
        } else {
            0
        }
    }

    pub fn is_networked(&self) -> bool {
        self.network().is_some()
    }

    pub fn lacks_broker(&self) -> bool {
        self.is_networked() && !self.has_broker
    }

    pub fn is_reachable(&self) -> bool {
        !self.offline && !self.lacks_broker()
    }

    /// When its minimum time in the present state is up.
    pub fn free_at(&self) -> Time {
        if self.is_on() {
            return self.switched_at + self.relay.min_on;
        }
        let rested = self.switched_at + self.relay.min_off.saturating_sub(self.earlier_rest);
        rested.max(self.trips.retry_at().unwrap_or_default())
    }

    /// How long it is sure to have been off. A network relay can be switched behind our back.
    pub fn proven_rest(&self, now: Time) -> Option<Duration> {
        let sure = self.state == State::Off && !self.is_networked() && !self.offline;
        sure.then(|| (now - self.switched_at).saturating_add(self.earlier_rest))
    }

    /// Told off, and known not to have heard or obeyed.
    pub fn may_ignore_off(&self) -> bool {
        self.is_left_on && !self.is_on()
    }

    /// It has said on for so long since it was told off that it will not obey.
    pub fn is_stuck_on(&self, now: Time) -> bool {
        self.reported == Some(true) && self.fault_at().is_some_and(|at| at <= now)
    }

    /// Off by its own word or, if it has none, by a command that has had time to arrive.
    pub fn is_surely_off(&self, now: Time) -> bool {
        let has_arrived = |at: Time| !self.reports_state() && now >= at + UNNOTICED;
        let is_off = self.state == State::Off && !self.is_given_up && self.reported != Some(true);
        is_off && self.ever_told && self.unconfirmed_off.is_none_or(has_arrived)
    }

    pub fn fault(&self, now: Time) -> Option<Fault> {
        let has_passed = |at: Option<Time>| at.is_some_and(|at| at <= now);
        let has_tripped = self.trips.retry_at().is_some() && !has_passed(self.held_at());
        let faults = [
            (
                self.may_ignore_off() && !self.is_reachable(),
                Fault::MayBeOn,
            ),
            (self.offline, Fault::Unreachable),
            (has_tripped, Fault::Tripped(self.trips.cause)),
            (self.is_stuck_on(now), Fault::StuckOn),
            (has_passed(self.fault_at()), Fault::StuckOff),
            (
                has_passed(self.mute_at()),
                match self.reported {
                    None => Fault::NeverAnswered,
                    Some(_) => Fault::Unanswered,
                },
            ),
        ];
        faults
            .into_iter()
            .find_map(|(is_so, fault)| is_so.then_some(fault))
    }

    /// Whether it would switch its load on. A welded relay would.
    pub fn health(&self, now: Time) -> Health {
        let denies_at = self.fault_at().filter(|_| self.reported == Some(false));
        let failures = [self.lost_at(), self.mute_at(), denies_at];
        let backs_off = self.trips.retry_at().is_some_and(|at| now < at);
        if backs_off || failures.into_iter().flatten().any(|at| at <= now) {
            Health::Failed
        } else if self.is_on() || self.is_reachable() {
            Health::Sound
        } else {
            Health::Absent
        }
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        let timers = [
            self.remind_at,
            self.fault_at(),
            self.mute_at(),
            self.lost_at(),
            self.doubt().map(|_| self.settled_at()),
            self.held_at(),
            self.trips.retry_at(),
            self.trips.forgotten_at(),
            self.surely_off_at(),
            self.lease_runs_low_at(),
        ];
        timers.into_iter().flatten().filter(|&at| at > now).min()
    }

    fn reports_state(&self) -> bool {
        self.network().is_some_and(|it| it.device.reports_state())
    }

    fn mute_at(&self) -> Option<Time> {
        Some(self.unanswered_since? + DISAGREEMENT_IS_A_FAULT)
    }

    fn lost_at(&self) -> Option<Time> {
        Some(self.unreachable_since? + UNNOTICED)
    }

    /// When a relay that had tripped has run long enough to count as recovered.
    fn held_at(&self) -> Option<Time> {
        let is_retried = self.trips.retry_at().is_some() && self.is_on();
        is_retried.then(|| self.switched_at + HELD)
    }

    fn network(&self) -> Option<&NetworkRelay> {
        match &self.relay.output {
            Output::Network(network) => Some(network),
            Output::Wired(_) => None,
        }
    }

    fn doubt(&self) -> Option<Doubt> {
        match self.state {
            State::Doubtful { why, .. } => Some(why),
            State::Off | State::On { .. } => None,
        }
    }

    /// It may have lost power when it vanished, so it is not told on again before this.
    fn rested_at(&self) -> Time {
        self.vanished_at
            .map_or(Time::ZERO, |at| at + self.relay.min_off)
    }

    fn settled_at(&self) -> Time {
        self.switched_at + CROSSING
    }

    fn fault_at(&self) -> Option<Time> {
        self.disagreeing_since
            .map(|since| since + DISAGREEMENT_IS_A_FAULT)
    }

    /// The lease that the device is running down, out of reach.
    fn unrenewed_lease(&self) -> Option<Duration> {
        self.network()?.lease.filter(|_| !self.is_reachable())
    }

    /// Half of the lease is left for what depends on this relay to stop and run on.
    fn lease_runs_low_at(&self) -> Option<Time> {
        self.unrenewed_lease()
            .filter(|_| self.is_on())
            .map(|lease| self.last_heard_us + lease / 2)
    }

    fn lease_ends_at(&self) -> Option<Time> {
        self.unrenewed_lease()
            .map(|lease| self.last_heard_us + lease)
    }

    fn surely_off_at(&self) -> Option<Time> {
        let lease_end = self.lease_ends_at();
        match self.state {
            State::Off => None,
            State::On { .. } => lease_end,
            State::Doubtful {
                why: Doubt::CouldNotHear | Doubt::Untold | Doubt::Crossed,
                until,
            } => lease_end.into_iter().chain([until]).min(),
            State::Doubtful { until, .. } => Some(until),
        }
    }
}

/// What happens to it. Each of these must be followed by [`Self::review`].
impl Contactor {
    /// Nothing is known of a new relay, so it is told off and rests as if it had been running.
    pub fn new(relay: Rc<Relay>, has_broker: bool, now: Time) -> Self {
        let is_untold = matches!(relay.output, Output::Network(_)) && !has_broker;
        Self {
            relay,
            state: match is_untold && now == Time::ZERO {
                true => State::doubtful(Doubt::Untold, now),
                false => State::Off,
            },
            switched_at: now,
            earlier_rest: Duration::ZERO,
            ever_told: false,
            unconfirmed_off: None,
            is_given_up: false,
            has_broker,
            offline: false,
            vanished_at: None,
            back_at: now,
            last_heard_us: now,
            remind_at: None,
            reported: None,
            dropped_out: false,
            disagreeing_since: None,
            unanswered_since: None,
            unreachable_since: None,
            trips: Trips::default(),
            is_left_on: false,
            pending: Some(Cause::Reminder),
        }
    }

    /// The last run left it on, or could not tell.
    pub fn recall_left_on(&mut self, now: Time) {
        self.state = State::doubtful(Doubt::CouldNotHear, now);
        self.reported = self.reports_state().then_some(true);
        self.ever_told = true;
    }

    pub fn credit_rest(&mut self, before_start: Duration) {
        if self.switched_at == Time::ZERO && !self.is_networked() {
            self.earlier_rest = before_start;
        }
    }

    /// Switches at once. Minimum times are the caller's to check, with [`Self::free_at`].
    pub fn switch(&mut self, on: bool, now: Time) {
        self.dropped_out = false;
        if on != self.is_on() {
            if self.state == (State::On { confirmed: true }) && now >= self.settled_at() {
                self.trips = Trips::default();
            }
            // A device that is on already may have no change to report.
            let confirmed = self.doubt() == Some(Doubt::Insists);
            if on && !confirmed && self.reports_state() {
                self.unanswered_since.get_or_insert(now);
            }
            let state = match (on, self.is_reachable()) {
                (true, _) => State::On { confirmed },
                (false, true) => self.told_off(now),
                (false, false) => State::doubtful(Doubt::CouldNotHear, now),
            };
            self.enter(state, now);
            self.unconfirmed_off = (state == State::Off).then_some(now);
            self.pending = Some(Cause::Switching);
        }
    }

    pub fn remind(&mut self, now: Time) {
        self.remind_at = Some(now);
    }

    pub fn set_broker(&mut self, has_broker: bool, now: Time) {
        self.has_broker = has_broker;
        match (self.is_networked(), has_broker) {
            (true, true) => self.tell_again(now),
            (true, false) => self.doubt_last_off(now),
            (false, _) => {}
        }
    }

    pub fn hear(&mut self, news: RelayNews, now: Time) {
        match news {
            RelayNews::Reachable(reachable) => self.set_offline(!reachable, now),
            RelayNews::On { on, retained } => {
                // A last will can arrive after the device is back, and then only its reports tell.
                self.set_offline(self.offline && retained, now);
                self.hear_state(on, retained, now);
            }
        }
    }

    /// The device says that it has switched its load off to protect itself.
    pub fn hear_trip(&mut self, cause: &'static str, now: Time) {
        if self.is_on() {
            (self.reported, self.unanswered_since) = (Some(false), None);
            self.drop_out(Some(cause), now);
        } else if self.dropped_out && now < self.settled_at() {
            self.trips.explain(cause, now);
        }
    }

    /// The owner has changed something, so the next try need not wait.
    pub fn forget_trips(&mut self) {
        self.trips = Trips::default();
    }

    /// Brings timers and the record of disagreement up to date, and gives what to send now.
    pub fn review(&mut self, now: Time) -> Option<Cause> {
        if self.surely_off_at().is_some_and(|at| at <= now) {
            self.pending = self.pending.or(self.is_on().then_some(Cause::Switching));
            // No lease runs on a relay that was switched on by others.
            let is_leased = !matches!(self.doubt(), Some(Doubt::Insists));
            let lease_is_over = is_leased && self.lease_ends_at().is_some_and(|at| at <= now);
            self.is_given_up = !self.is_reachable() && !lease_is_over;
            self.reported.take_if(|_| lease_is_over);
            self.enter(State::Off, now);
        }
        if self.trips.forgotten_at().is_some_and(|at| at <= now) {
            self.forget_trips();
        }
        self.unreachable_since =
            (!self.is_reachable()).then(|| self.unreachable_since.unwrap_or(now));
        // One that dropped out and was not wanted again when it had rested no longer disagrees.
        self.dropped_out &= now <= self.free_at();
        let expected = self.is_on() || self.dropped_out;
        self.disagreeing_since =
            (self.reported == Some(!expected)).then(|| self.disagreeing_since.unwrap_or(now));
        self.is_left_on = match self.state {
            State::On { .. } => !self.is_reachable(),
            State::Off => self.is_given_up || self.reported == Some(true),
            State::Doubtful {
                why: Doubt::Untold, ..
            } => false,
            State::Doubtful {
                why: Doubt::Crossed,
                ..
            } => self.is_left_on || now >= self.settled_at(),
            State::Doubtful { .. } => true,
        };
        if self.remind_at.take_if(|at| *at <= now).is_some() {
            match self.is_on() && now < self.rested_at() {
                true => self.remind_at = Some(self.rested_at()),
                false => self.pending = self.pending.or(Some(Cause::Reminder)),
            }
        }
        let cause = self.pending.take()?;
        self.remind_at = self
            .network()
            .filter(|_| self.has_broker)
            .map(|network| now + network.refresh);
        if self.is_reachable() {
            self.last_heard_us = now;
            self.end_absence(now);
            if !std::mem::replace(&mut self.ever_told, true) {
                self.switched_at = now;
            }
        }
        Some(cause)
    }

    fn set_offline(&mut self, offline: bool, now: Time) {
        match (std::mem::replace(&mut self.offline, offline), offline) {
            (false, true) if self.is_on() && self.is_networked() => self.vanished_at = Some(now),
            (false, true) => self.doubt_last_off(now),
            (true, false) => {
                self.back_at = now;
                self.tell_again(now);
            }
            _ => {}
        }
    }

    fn end_absence(&mut self, now: Time) {
        if self.vanished_at.take().is_some() {
            self.back_at = now;
        }
    }

    /// A relay that last said on is off only once it says so.
    fn told_off(&self, now: Time) -> State {
        match self.reported {
            Some(true) => State::doubtful(Doubt::Crossed, now),
            _ => State::Off,
        }
    }

    fn tell_again(&mut self, now: Time) {
        let could_not_hear = matches!(self.doubt(), Some(Doubt::CouldNotHear | Doubt::Untold));
        if self.is_reachable() && (std::mem::take(&mut self.is_given_up) || could_not_hear) {
            self.enter(
                if could_not_hear {
                    self.told_off(now)
                } else {
                    State::Off
                },
                now,
            );
            self.unconfirmed_off = could_not_hear.then_some(now).filter(|_| self.ever_told);
        } else if self.is_reachable() && self.doubt().is_some() {
            // It last said on, so its rest cannot have begun before this "off".
            self.enter(self.state, now);
        }
        self.remind(now);
    }

    /// The news that a relay is out of reach comes late, so its last "off" may have been lost.
    fn doubt_last_off(&mut self, now: Time) {
        let says_on = self.reported == Some(true);
        let is_recent = self.unconfirmed_off.is_some_and(|at| now < at + UNNOTICED);
        let is_told_off = self.state == State::Off && !self.is_given_up;
        if is_told_off && (says_on || is_recent) {
            self.state = State::doubtful(Doubt::CouldNotHear, now);
        }
    }

    fn hear_state(&mut self, on: bool, retained: bool, now: Time) {
        self.reported = Some(on);
        let may_have_crossed = now < self.settled_at();
        let doubtful = |why| State::doubtful(why, now);
        self.unconfirmed_off.take_if(|_| !on);
        let is_answer = on || !(self.is_on() && may_have_crossed);
        self.unanswered_since.take_if(|_| is_answer);
        match (self.state, on) {
            (State::Off, false) => {}
            // The broker may have kept it from before the relay lost power.
            (State::On { .. }, true) if retained && self.vanished_at.is_some() => {}
            (State::On { confirmed }, true) => {
                self.state = State::On { confirmed: true };
                // It did not lose power, so its lease need not run down while it rests.
                if self.rested_at() > now {
                    self.remind(now);
                }
                self.end_absence(now);
                // It may have missed the first command, so a valve has only now begun to open.
                if !confirmed && !may_have_crossed {
                    self.back_at = now;
                }
            }
            (State::On { confirmed: false }, false) if may_have_crossed => {}
            (State::On { .. }, false) => self.drop_out(None, now),
            (State::Doubtful { .. }, false) if may_have_crossed => self.state = State::Off,
            (State::Doubtful { .. }, false) => self.enter(State::Off, now),
            // Waiting also keeps a welded relay that answers every command from flooding the broker.
            (_, true) if may_have_crossed => {
                self.state = doubtful(if self.is_running() {
                    Doubt::Insists
                } else {
                    Doubt::Crossed
                });
                self.remind_at = self.remind_at.into_iter().chain([self.settled_at()]).min();
            }
            (_, true) => {
                self.enter(doubtful(Doubt::Insists), now);
                self.pending = Some(Cause::Correction);
            }
        }
    }

    fn drop_out(&mut self, cause: Option<&'static str>, now: Time) {
        self.trips.note(cause, now - self.switched_at, now);
        self.enter(State::Off, now);
        self.dropped_out = true;
        self.pending = Some(Cause::Dropout);
    }

    fn enter(&mut self, state: State, now: Time) {
        (self.state, self.switched_at, self.earlier_rest) = (state, now, Duration::ZERO);
    }
}
