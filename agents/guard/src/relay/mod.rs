//! What is known of one relay.

mod step;
mod trips;

use std::time::Duration;

pub(crate) use self::step::Input;
pub use self::{step::Report, trips::Trips};
use crate::{RelaySpec, Setting, Time};

/// A report this soon after a switching may have been sent before the command arrived.
const RACE: Duration = Duration::from_secs(10);
/// A dead link is noticed within this, so a command that was sent earlier has arrived.
pub const LINK_TIMEOUT: Duration = Duration::from_secs(2 * 60);
/// A cooler that was unplugged while running must not bar the heat for good.
const LONGEST_DOUBT: Duration = Duration::from_secs(60 * 60);

/// One relay: the state of its load as far as the guard can know it, its link, and its reports.
///
/// ```text
///   ┌───────────────┐ ──────── 1 ───────▶ ┌──────┐
///   │      Off      │ ◀─────── 2 ──────── │  On  │
///   └───────────────┘                     └──────┘
///     ▲       ▲   │                         ▲  │
///     │       4   5                         1  3
///     │       │   ▼                         │  ▼
///     │     ┌────────────────────────────────────┐
///     7     │              Unknown               │
///     │     └────────────────────────────────────┘
///     │       │   ▲
///     │       6   5
///     │       ▼   │
///   ┌───────────────┐
///   │  PresumedOff  │
///   └───────────────┘
/// ```
///
/// 1. It is started. That is permitted only within reach, so never from `PresumedOff`.
/// 2. It says off, trips, or outlives its lease; or it is stopped within reach, and owes no report.
/// 3. It is stopped out of reach, or owes a report: it last said on, or has not answered an "on".
/// 4. It says off; its lease ends; an hour passes within reach; or its link is back to deliver the
///    "off", and it owes no report.
/// 5. It says on. From `Off` also: its link is lost while it last said on, or soon after a stop.
/// 6. An hour passes out of reach.
/// 7. Its link is back.
///
/// At a start a network relay is `Unknown`, and so is one that the last run left on. Any other new
/// relay is `Off`. Only `On` is commanded on. `On` and `Unknown` may be on.
#[derive(Debug, Clone, Hash)]
pub struct Relay {
    pub spec: RelaySpec,
    known: Known,
    /// Minimum times run from here.
    pub(crate) since: Time,
    /// How long it is proven to have been off before `since`.
    earlier_rest: Duration,
    level: u8,
    pub link: Link,
    pub feedback: Feedback,
    pub trips: Trips,
    remind_at: Option<Time>,
    /// It may be on with no means to stop it. The next start must be told of this.
    pub is_left_on: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Known {
    Off,
    /// True once a report has confirmed it.
    On(bool),
    /// Why, and when it is given up.
    Unknown(Doubt, Time),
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
pub struct Link {
    has_broker: bool,
    pub is_offline: bool,
    pub lost_since: Option<Time>,
    /// When the relay went offline while on, if it has been sent nothing since.
    vanished_at: Option<Time>,
    /// When it last came back, or confirmed late. A valve's travel counts from here.
    back_at: Time,
    /// When a command last went out that could arrive. A lease counts from here.
    sent_at: Time,
    pub has_been_sent: bool,
}

#[derive(Debug, Clone, Default, Hash)]
pub struct Feedback {
    pub reported: Option<bool>,
    /// It has reported since its last command.
    has_answered: bool,
    /// When an "off" went out, if nothing has shown since that it arrived.
    pub unconfirmed_off: Option<Time>,
    /// When an "on" went out, if a report is due and has not come.
    pub unanswered_on: Option<Time>,
    /// The relay went off unasked, and is still resting.
    dropped_out: bool,
    pub disagrees_since: Option<Time>,
}

/// The state of the load.
impl Relay {
    /// Whether it is commanded on.
    pub fn is_on(&self) -> bool {
        matches!(self.known, Known::On(_))
    }

    pub fn setting(&self) -> Setting {
        let level = self.spec.max_level.map(|most| most.min(self.level));
        (level.filter(|_| self.is_on())).map_or(Setting::Switch(self.is_on()), Setting::Level)
    }

    /// Whether an interlock must take it for on.
    pub fn may_be_on(&self) -> bool {
        matches!(self.known, Known::On(_) | Known::Unknown(..))
    }

    /// It was commanded off, and still reports on.
    pub fn is_stuck_on(&self) -> bool {
        self.doubt() == Some(Doubt::StuckOn)
    }

    /// Since when a stage may depend on its being on.
    pub fn surely_on_since(&self, now: Time) -> Option<Time> {
        let is_unconfirmed = self.reports_state() && self.known != Known::On(true);
        let lease_is_low = self.lease_runs_low_at().is_some_and(|at| at <= now);
        let is_away = self.link.is_offline || self.link.vanished_at.is_some();
        let is_sure = self.is_on() && !is_away && !is_unconfirmed && !lease_is_low;
        is_sure.then(|| self.since.max(self.link.back_at))
    }

    /// Since when a stage may depend on its being off.
    pub fn surely_off_since(&self) -> Option<Time> {
        (self.known == Known::Off && !self.owes_off_report()).then_some(self.since)
    }

    pub fn is_presumed_off(&self) -> bool {
        self.known == Known::PresumedOff
    }

    pub(crate) fn is_uncommanded(&self) -> bool {
        self.doubt() == Some(Doubt::NotYetCommanded)
    }

    /// When it was commanded on, and when its minimum run is over.
    pub fn run(&self) -> Option<(Time, Time)> {
        Some((self.since, self.since + self.spec.min_on)).filter(|_| self.is_on())
    }

    /// When it may next start.
    pub(crate) fn rested_at(&self) -> Time {
        let rest = self.spec.min_off.saturating_sub(self.earlier_rest);
        let rested = match (self.doubt(), self.feedback.disagrees_since) {
            // A weld must not keep a fan from its stage for good, and an "on" moves no contact.
            (Some(Doubt::StuckOn), Some(at)) if self.feedback.has_answered => at + rest,
            // A repeated "off" may be the first to arrive, and then the rest begins with its answer.
            (Some(Doubt::OffUnconfirmed | Doubt::StuckOn), _) if !rest.is_zero() => {
                (self.since + rest).max(self.link.sent_at + RACE)
            }
            _ => self.since + rest,
        };
        rested.max(self.trips.retry_at.unwrap_or_default())
    }

    /// How long it is sure to have been off. Others can switch a network relay, so it has none.
    pub fn proven_rest(&self, now: Time) -> Option<Duration> {
        let is_sure = self.known == Known::Off && !self.is_networked() && !self.link.is_offline;
        is_sure.then(|| now.since(self.since).saturating_add(self.earlier_rest))
    }

    /// What it may be drawing now.
    pub(crate) fn draw(&self) -> u64 {
        u64::from(self.may_be_on()) * self.spec.watts
    }

    fn doubt(&self) -> Option<Doubt> {
        match self.known {
            Known::Unknown(why, _) => Some(why),
            _ => None,
        }
    }

    /// It has reported before, and its last word was "on" or came before an "on".
    fn owes_off_report(&self) -> bool {
        self.said(true) || (self.said(false) && self.feedback.unanswered_on.is_some())
    }

    fn said(&self, on: bool) -> bool {
        self.feedback.reported == Some(on)
    }
}

/// The link, and its timers.
impl Relay {
    pub(crate) fn is_networked(&self) -> bool {
        self.spec.network.is_some()
    }

    pub(crate) fn lacks_broker(&self) -> bool {
        self.is_networked() && !self.link.has_broker
    }

    pub fn is_reachable(&self) -> bool {
        !self.link.is_offline && !self.lacks_broker()
    }

    pub fn reports_state(&self) -> bool {
        self.spec.network.is_some_and(|it| it.reports_state)
    }

    pub(crate) fn deadline(&self, now: Time) -> Option<Time> {
        let timers = [
            self.remind_at,
            self.doubt().map(|_| self.since + RACE),
            self.feedback.dropped_out.then(|| self.rested_at() + RACE),
            self.trips.forgotten_at(),
            self.expires_at(),
            self.lease_runs_low_at(),
        ];
        timers.into_iter().flatten().filter(|&at| at > now).min()
    }

    /// The lease that the device is running down. None runs on a relay that others switched on.
    fn unrenewed_lease(&self) -> Option<Duration> {
        let runs = !self.is_reachable() && !self.is_stuck_on();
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
            Known::On(_) => self.lease_ends_at(),
            Known::Unknown(_, at) => self.lease_ends_at().into_iter().chain([at]).min(),
        }
    }
}
