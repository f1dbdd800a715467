//! What is known of one relay.

mod step;
mod trips;

use std::time::Duration;

pub(crate) use self::step::Input;
pub use self::step::Report;
use self::trips::{HELD, Trips};
use crate::{RelaySpec, Time};

/// A report this soon after a switching may have been sent before the command arrived.
const RACE: Duration = Duration::from_secs(10);
/// A dead link is noticed within this, so a command that was sent earlier has arrived.
const LINK_TIMEOUT: Duration = Duration::from_secs(2 * 60);
/// How long a relay may deny its command, or leave it unanswered, before that is a fault.
const PATIENCE: Duration = Duration::from_secs(10 * 60);
/// A cooler that was unplugged while running must not bar the heat for good.
const LONGEST_DOUBT: Duration = Duration::from_secs(60 * 60);

/// One relay: the state of its load as far as the guard can know it, its link, and its reports.
///
/// ```text
///                              start
///   ┌────────────────────────────────────────────────────────┐
///   │                                                        ▼
/// ┌─────┐  stop, if it had not said on; says off; lease ends ┌────┐◀─┐ says on:
/// │ Off │◀───────────────────────────────────────────────────│ On │──┘ confirmed
/// └─────┘                                                    └────┘
///  ▲ ▲ │ says on; link lost soon after a stop                 ▲  │ stop, if it last said on
///  │ │ └───────────────────────────────────┐            start │  │ or is out of reach
///  │ │                                     ▼                  │  ▼
///  │ │ says off; link back, if it had not  ┌─────────────────────────┐◀─┐ says on;
///  │ └─ said on; lease ends; an hour, ─────│         Unknown         │──┘ link back
///  │    within reach                       └─────────────────────────┘
///  │                                         ▲        │ an hour, out of reach
///  │                                 says on │        ▼
///  │                link back              ┌─────────────────────────┐
///  └───────────────────────────────────────│       PresumedOff       │
///                                          └─────────────────────────┘
/// ```
///
/// A network relay begins as `Unknown`, and a wired one as `Off`. Only `On` is commanded on. `On` and
/// `Unknown` may be on.
#[derive(Debug, Clone, Hash)]
pub struct Relay {
    pub(crate) spec: RelaySpec,
    known: Known,
    /// Minimum times run from here.
    since: Time,
    /// How long it is proven to have been off before `since`.
    earlier_rest: Duration,
    link: Link,
    feedback: Feedback,
    trips: Trips,
    remind_at: Option<Time>,
    is_left_on: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Known {
    Off,
    On { confirmed: bool },
    Unknown { why: Doubt, give_up_at: Time },
    PresumedOff,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Doubt {
    /// There has been no broker since the start, so the relay is as the last run left it.
    NotYetCommanded,
    OffUndelivered,
    /// It has not reported off since it was last on.
    OffUnconfirmed,
    StuckOn,
}

#[derive(Debug, Clone, Default, Hash)]
struct Link {
    has_broker: bool,
    is_offline: bool,
    lost_since: Option<Time>,
    /// When the relay went offline while on, if it has been sent nothing since.
    vanished_at: Option<Time>,
    /// When it last came back, or confirmed late. A valve's travel counts from here.
    back_at: Time,
    /// When a command last went out that could arrive. A lease counts from here.
    sent_at: Time,
    has_been_sent: bool,
}

#[derive(Debug, Clone, Default, Hash)]
struct Feedback {
    reported: Option<bool>,
    /// When an "off" went out, if nothing has shown since that it arrived.
    unconfirmed_off: Option<Time>,
    /// When an "on" went out, if a report is due and has not come.
    unanswered_on: Option<Time>,
    /// The relay went off unasked, and is still resting.
    dropped_out: bool,
    disagrees_since: Option<Time>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fault {
    /// Out of reach, and not known to have heard "off".
    MayBeOn,
    Unreachable,
    /// Switches itself off, for the device's own reason if it gives one.
    Tripped(Option<&'static str>),
    StuckOn,
    StuckOff,
    /// Has left an "on" unconfirmed, and has not reported at all.
    NeverAnswered,
    /// Has left an "on" unconfirmed.
    Unanswered,
}

/// Whether a relay would switch its load on, as a welded one would. Greater is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    Sound,
    /// Off, and out of reach for so short a time that it may be restarting.
    Absent,
    Failed,
}

/// The state of the load.
impl Relay {
    /// Whether it is commanded on.
    pub fn is_on(&self) -> bool {
        matches!(self.known, Known::On { .. })
    }

    /// Whether an interlock must take it for on.
    pub fn may_be_on(&self) -> bool {
        matches!(self.known, Known::On { .. } | Known::Unknown { .. })
    }

    /// The best guess, for display. A network relay that is out of reach usually carries on, and a
    /// pin that cannot be written does not start.
    pub fn is_running(&self) -> bool {
        let is_driven = self.is_on() && (self.is_networked() || !self.link.is_offline);
        is_driven || self.doubt() == Some(Doubt::StuckOn)
    }

    /// Since when a stage may depend on its being on.
    pub fn surely_on_since(&self, now: Time) -> Option<Time> {
        let is_unconfirmed = self.reports_state() && self.known != Known::On { confirmed: true };
        let lease_is_low = self.lease_runs_low_at().is_some_and(|at| at <= now);
        let is_away = self.link.is_offline || self.link.vanished_at.is_some();
        let is_sure = self.is_on() && !is_away && !is_unconfirmed && !lease_is_low;
        is_sure.then(|| self.since.max(self.link.back_at))
    }

    /// Since when a stage may depend on its being off.
    pub(crate) fn surely_off_since(&self) -> Option<Time> {
        (self.known == Known::Off && !self.said(true)).then_some(self.since)
    }

    /// Off by its own report or, if it has none, by a command that has had time to arrive.
    pub fn has_heard_off(&self, now: Time) -> bool {
        let has_arrived = |at: Time| !self.reports_state() && now >= at + LINK_TIMEOUT;
        let is_told =
            self.link.has_been_sent && self.feedback.unconfirmed_off.is_none_or(has_arrived);
        is_told && self.surely_off_since().is_some()
    }

    /// Whether it may be on with no means to stop it. The next start must be told of this.
    pub fn is_left_on(&self) -> bool {
        self.is_left_on
    }

    pub fn is_presumed_off(&self) -> bool {
        self.known == Known::PresumedOff
    }

    pub(crate) fn is_uncommanded(&self) -> bool {
        self.doubt() == Some(Doubt::NotYetCommanded)
    }

    /// When it was commanded on, and when its minimum run is over.
    pub fn run(&self) -> Option<(Time, Time)> {
        self.is_on()
            .then(|| (self.since, self.since + self.spec.min_on))
    }

    /// When it may next start.
    pub(crate) fn rested_at(&self) -> Time {
        let rested = self.since + self.spec.min_off.saturating_sub(self.earlier_rest);
        // A repeated "off" may be the first to arrive, and then the rest begins with its answer.
        let answered = matches!(self.doubt(), Some(Doubt::OffUnconfirmed | Doubt::StuckOn))
            .then(|| self.link.sent_at + RACE);
        let waits = [
            Some(rested),
            answered.filter(|_| !self.spec.min_off.is_zero()),
            self.trips.retry_at(),
        ];
        waits.into_iter().flatten().max().unwrap_or(rested)
    }

    /// How long it is sure to have been off. Others can switch a network relay, so it has none.
    pub fn proven_rest(&self, now: Time) -> Option<Duration> {
        let is_sure = self.known == Known::Off && !self.is_networked() && !self.link.is_offline;
        is_sure.then(|| (now - self.since).saturating_add(self.earlier_rest))
    }

    /// What it draws while on.
    pub fn watts(&self) -> u64 {
        self.spec.watts
    }

    /// What it may be drawing now.
    pub(crate) fn draw(&self) -> u64 {
        u64::from(self.may_be_on()) * self.spec.watts
    }

    fn doubt(&self) -> Option<Doubt> {
        match self.known {
            Known::Unknown { why, .. } => Some(why),
            Known::Off | Known::On { .. } | Known::PresumedOff => None,
        }
    }

    fn said(&self, on: bool) -> bool {
        self.feedback.reported == Some(on)
    }
}

/// The link, and faults.
impl Relay {
    pub fn is_networked(&self) -> bool {
        self.spec.network.is_some()
    }

    pub(crate) fn lacks_broker(&self) -> bool {
        self.is_networked() && !self.link.has_broker
    }

    pub(crate) fn is_reachable(&self) -> bool {
        !self.link.is_offline && !self.lacks_broker()
    }

    /// Whether it has reported on for so long after an "off" that it will not obey.
    pub fn is_stuck_on(&self, now: Time) -> bool {
        self.said(true) && self.denies_at().is_some_and(|at| at <= now)
    }

    pub fn fault(&self, now: Time) -> Option<Fault> {
        let has_passed = |at: Option<Time>| at.is_some_and(|at| at <= now);
        let has_tripped = self.trips.retry_at().is_some() && !has_passed(self.recovered_at());
        let has_answered = self.feedback.reported.is_some();
        let faults = [
            (
                self.is_left_on && !self.is_on() && !self.is_reachable(),
                Fault::MayBeOn,
            ),
            (self.link.is_offline, Fault::Unreachable),
            (has_tripped, Fault::Tripped(self.trips.cause)),
            (self.is_stuck_on(now), Fault::StuckOn),
            (has_passed(self.denies_at()), Fault::StuckOff),
            (
                has_passed(self.silent_at()) && has_answered,
                Fault::Unanswered,
            ),
            (has_passed(self.silent_at()), Fault::NeverAnswered),
        ];
        faults
            .into_iter()
            .find_map(|(is_so, fault)| is_so.then_some(fault))
    }

    pub fn health(&self, now: Time) -> Health {
        let failures = [
            self.lost_at(),
            self.silent_at(),
            self.denies_at().filter(|_| self.said(false)),
        ];
        let backs_off = self.trips.retry_at().is_some_and(|at| now < at);
        if backs_off || failures.into_iter().flatten().any(|at| at <= now) {
            Health::Failed
        } else if self.is_on() || self.is_reachable() {
            Health::Sound
        } else {
            Health::Absent
        }
    }

    fn reports_state(&self) -> bool {
        self.spec.network.is_some_and(|it| it.reports_state)
    }
}

/// Timers.
impl Relay {
    pub(crate) fn deadline(&self, now: Time) -> Option<Time> {
        let timers = [
            self.remind_at,
            self.denies_at(),
            self.silent_at(),
            self.lost_at(),
            self.doubt().map(|_| self.since + RACE),
            self.recovered_at(),
            self.trips.retry_at(),
            self.trips.forgotten_at(),
            self.expires_at(),
            self.lease_runs_low_at(),
        ];
        timers.into_iter().flatten().filter(|&at| at > now).min()
    }

    fn denies_at(&self) -> Option<Time> {
        Some(self.feedback.disagrees_since? + PATIENCE)
    }

    fn silent_at(&self) -> Option<Time> {
        Some(self.feedback.unanswered_on? + PATIENCE)
    }

    fn lost_at(&self) -> Option<Time> {
        Some(self.link.lost_since? + LINK_TIMEOUT)
    }

    /// When a relay that had tripped has run long enough to count as recovered.
    fn recovered_at(&self) -> Option<Time> {
        (self.trips.retry_at().is_some() && self.is_on()).then(|| self.since + HELD)
    }

    /// The lease that the device is running down. None runs on a relay that others switched on.
    fn unrenewed_lease(&self) -> Option<Duration> {
        let runs = !self.is_reachable() && self.doubt() != Some(Doubt::StuckOn);
        self.spec.network?.lease.filter(|_| runs)
    }

    /// Half of the lease is left for what depends on this relay to stop and run on.
    fn lease_runs_low_at(&self) -> Option<Time> {
        let lease = self.unrenewed_lease().filter(|_| self.is_on())?;
        Some(self.link.sent_at + lease / 2)
    }

    fn lease_ends_at(&self) -> Option<Time> {
        Some(self.link.sent_at + self.unrenewed_lease()?)
    }

    /// When the load ceases to count as on, if nothing is heard.
    fn expires_at(&self) -> Option<Time> {
        match self.known {
            Known::Off | Known::PresumedOff => None,
            Known::On { .. } => self.lease_ends_at(),
            Known::Unknown { give_up_at, .. } => {
                self.lease_ends_at().into_iter().chain([give_up_at]).min()
            }
        }
    }
}
