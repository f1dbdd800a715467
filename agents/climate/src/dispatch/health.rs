//! What is wrong with a relay, and whether a stage can be counted on.

use std::time::Duration;

use hearth_config::{Direction, Id};
use hearth_guard::{CircuitView, LINK_TIMEOUT, Relay, RelayId, Time};

use super::relays::{RelayBank, to_guard};

/// How long a relay may deny its command, or leave it unanswered, before that is a fault. One that
/// stays on this long after a trip has recovered.
const PATIENCE: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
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
pub(super) enum Health {
    Sound,
    /// Off, and out of reach for so short a time that it may be restarting.
    Absent,
    Failed,
}

/// When each symptom of a relay becomes a fault, or ceases to be one.
struct Timers {
    lost: Option<Time>,
    silent: Option<Time>,
    denies: Option<Time>,
    recovers: Option<Time>,
}

impl Timers {
    fn of(relay: &Relay) -> Self {
        let retried = relay.trips.retry_at.and(relay.run());
        Self {
            lost: relay.link.lost_since.map(|at| at + LINK_TIMEOUT),
            silent: relay.feedback.unanswered_on.map(|at| at + PATIENCE),
            denies: relay.feedback.disagrees_since.map(|at| at + PATIENCE),
            recovers: retried.map(|(since, _)| since + PATIENCE),
        }
    }
}

/// When the relay's fault or health may next change by itself.
pub(super) fn next_change(relay: &Relay, now: Time) -> Option<Time> {
    let timers = Timers::of(relay);
    let all = [
        timers.lost,
        timers.silent,
        timers.denies,
        timers.recovers,
        relay.trips.retry_at,
    ];
    all.into_iter().flatten().filter(|&at| at > now).min()
}

pub(super) fn fault(relay: &Relay, now: Time) -> Option<Fault> {
    let (timers, reported) = (Timers::of(relay), relay.feedback.reported);
    let has_passed = |at: Option<Time>| at.is_some_and(|at| at <= now);
    let may_be_on = relay.is_left_on && !relay.is_on() && !relay.is_reachable();
    let has_tripped = relay.trips.retry_at.is_some() && !has_passed(timers.recovers);
    let (denies, is_silent) = (has_passed(timers.denies), has_passed(timers.silent));
    let faults = [
        (may_be_on, Fault::MayBeOn),
        (relay.link.is_offline, Fault::Unreachable),
        (has_tripped, Fault::Tripped(relay.trips.cause)),
        (denies && reported == Some(true), Fault::StuckOn),
        (denies, Fault::StuckOff),
        (is_silent && reported.is_some(), Fault::Unanswered),
        (is_silent, Fault::NeverAnswered),
    ];
    faults.into_iter().find(|it| it.0).map(|it| it.1)
}

/// Off by its own report or, if it has none, by a command that has had time to arrive.
pub(super) fn has_heard_off(relay: &Relay, now: Time) -> bool {
    let has_arrived = |at: Time| !relay.reports_state() && now >= at + LINK_TIMEOUT;
    let is_heard = relay.feedback.unconfirmed_off.is_none_or(has_arrived);
    relay.link.has_been_sent && is_heard && relay.surely_off_since().is_some()
}

/// Whether the relay has reported `on` against its command for too long.
fn insists(relay: &Relay, on: bool, now: Time) -> bool {
    relay.feedback.reported == Some(on) && Timers::of(relay).denies.is_some_and(|at| at <= now)
}

fn health(relay: &Relay, now: Time) -> Health {
    let Timers { lost, silent, .. } = Timers::of(relay);
    let backs_off = relay.trips.retry_at.is_some_and(|at| now < at);
    if backs_off || insists(relay, false, now) || lost.into_iter().chain(silent).any(|at| at <= now)
    {
        Health::Failed
    } else if relay.is_on() || relay.is_reachable() {
        Health::Sound
    } else {
        Health::Absent
    }
}

/// Whether loads that are stuck on leave too little of the power limit for the `needed` relays.
fn is_crowded_out<I: Iterator<Item = RelayId>>(needed: impl Fn() -> I, bank: &RelayBank) -> bool {
    bank.power_limit.is_some_and(|limit| {
        let guard = &bank.guard;
        let counts = |&id: &RelayId| {
            // One that has been silent for an hour counts as off, whatever it last said.
            let relay = guard.relay(id);
            (relay.may_be_on() && insists(relay, true, guard.now())) || needed().any(|it| it == id)
        };
        let counted = (0..bank.relays.len()).map(RelayId).filter(counts);
        counted.map(|id| guard.relay(id).spec.watts).sum::<u64>() > limit
    })
}

/// The worst of a stage's own relay and of all that it needs.
pub(super) fn health_of(
    stage: &Id,
    direction: Direction,
    view: CircuitView<'_>,
    bank: &RelayBank,
) -> Health {
    let (relay, now) = (bank.id(stage), bank.guard.now());
    let Some(stage) = view.spec.stages.iter().find(|it| Some(it.relay) == relay) else {
        return Health::Failed;
    };
    let reversing = view.spec.reversing.filter(|_| stage.is_compressor);
    let valve =
        reversing.map(
            |(valve, on)| match (bank.guard.relay(valve), on == to_guard(direction)) {
                (valve, false) if insists(valve, true, now) => Health::Failed,
                (valve, false) if valve.surely_off_since().is_some() => Health::Sound,
                (valve, _) => health(valve, now),
            },
        );
    let needed = || view.supports(stage).chain([stage.relay]);
    if is_crowded_out(needed, bank) {
        return Health::Failed;
    }
    let healths = needed()
        .map(|it| health(bank.guard.relay(it), now))
        .chain(valve);
    healths.max().unwrap_or(Health::Sound)
}
