//! Two accounts of each relay: its true contact, and the evidence of all that Hearth has sent and
//! received. They differ only while a fault is hidden from Hearth.

use crate::simulation::{
    DAY, HOUR, MINUTE, Ms, SECOND,
    plan::{Link, Relay},
};

/// A report this soon after a command may have been sent before the command arrived.
pub const RACE_WINDOW: Ms = 10 * SECOND;
const LONGEST_DOUBT: Ms = HOUR;
const SHORTEST_BACK_OFF: Ms = 5 * MINUTE;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Account {
    Contact,
    Evidence,
}

/// The times that a stop need not wait for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waiver {
    None,
    MinOn,
    MinOnAndOverrun,
}

/// Since when a relay is surely on, and since when it counts as off. In doubt, it is neither.
#[derive(Debug, Clone, Copy)]
pub struct Position {
    pub on: Option<Ms>,
    pub off: Option<Ms>,
}

impl Position {
    const DOUBT: Self = Self {
        on: None,
        off: None,
    };

    fn of(on: bool, since: Ms) -> Self {
        Self {
            on: on.then_some(since),
            off: (!on).then_some(since),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Watch {
    contact: Position,
    evidence: Position,
    pub commanded: bool,
    /// When `commanded` last changed, or the relay's run began anew.
    pub commanded_at: Ms,
    /// When the relay was last sent any command.
    pub last_sent_at: Ms,
    /// The state that the log last gave a reason for.
    pub explained: bool,
    /// When the relay went offline while on, perhaps because it lost power.
    pub vanished_at: Option<Ms>,
    /// When the relay could at last receive an "off", after it was presumed off.
    pub overdue_off_at: Ms,
    /// When the relay last switched without a command.
    pub moved_unasked_at: Ms,
    /// When it last reported off while commanded on.
    pub dropped_at: Ms,
    /// The relay should report, and has not since it was commanded on.
    pub is_unanswered: bool,
    /// When it was last commanded off while it denied being on.
    pub abandoned_at: Ms,
    /// What excused a stop that was logged while the relay was unreachable.
    pub waiver: Waiver,
    /// It has tripped on an overload, and may not be closed before this.
    pub backs_off_until: Ms,
    is_wired: bool,
    device_is_offline: bool,
    bridge_is_offline: bool,
    /// By either of those two.
    is_offline: bool,
    has_broker: bool,
    reported: Option<bool>,
    is_confirmed: bool,
    doubted_since: Option<Ms>,
    /// The relay counts as off only because it has been unreachable for an hour.
    is_given_up: bool,
    lease_ends: Option<Ms>,
}

impl Watch {
    pub fn new(relay: &Relay) -> Self {
        Self {
            contact: Position::of(false, -DAY),
            evidence: Position::of(false, -DAY),
            commanded: false,
            commanded_at: -DAY,
            last_sent_at: 0,
            explained: false,
            vanished_at: None,
            overdue_off_at: -DAY,
            moved_unasked_at: -DAY,
            dropped_at: -DAY,
            is_unanswered: false,
            abandoned_at: -DAY,
            waiver: Waiver::None,
            is_wired: relay.link == Link::Wired,
            backs_off_until: 0,
            device_is_offline: false,
            bridge_is_offline: false,
            is_offline: false,
            has_broker: false,
            reported: None,
            is_confirmed: false,
            doubted_since: None,
            is_given_up: false,
            lease_ends: None,
        }
    }

    pub fn by(&self, account: Account) -> Position {
        match account {
            Account::Contact => self.contact,
            Account::Evidence => self.evidence,
        }
    }

    pub fn is_closed(&self) -> bool {
        self.contact.on.is_some()
    }

    pub fn is_reachable(&self) -> bool {
        !self.is_offline && (self.is_wired || self.has_broker)
    }

    /// Hearth holds the contact closed, and could open it.
    pub fn is_driven(&self) -> bool {
        self.commanded && self.is_reachable() && self.is_closed()
    }

    /// Hearth has cause to think that the relay is not as commanded.
    pub fn is_suspect(&self) -> bool {
        !self.is_reachable() || self.reported == Some(!self.commanded) || self.vanished_at.is_some()
    }

    /// The relay is suspect, or has just switched by itself or received an overdue "off".
    pub fn is_failing(&self, now: Ms) -> bool {
        self.is_suspect() || self.moved_unasked_at == now || self.overdue_off_at == now
    }

    pub fn move_contact(&mut self, now: Ms, closed: bool) {
        self.contact = Position::of(closed, now);
    }

    pub fn command(&mut self, now: Ms, on: bool, relay: &Relay) {
        let is_news = std::mem::replace(&mut self.commanded, on) != on;
        (self.last_sent_at, self.waiver) = (now, Waiver::None);
        if is_news && !on && self.reported == Some(false) {
            self.abandoned_at = now;
        }
        // A relay that turned itself off, and has no `min_off`, restarts without an "off".
        if is_news || (on && self.moved_unasked_at == now) {
            (self.commanded_at, self.is_confirmed) = (now, false);
            self.is_unanswered |= on && relay.link.reports();
        }
        if !self.is_reachable() {
            self.evidence.on = None;
            return;
        }
        if std::mem::take(&mut self.is_given_up) && !on {
            self.overdue_off_at = now;
        }
        self.vanished_at = None;
        self.lease_ends = relay.lease.filter(|_| on).map(|lease| now + lease);
        if on {
            let since = (self.evidence.on).filter(|_| self.evidence.off.is_none());
            let since = since.or(Some(now));
            self.evidence = Position {
                on: since.filter(|_| self.reported != Some(false)),
                off: None,
            };
            self.doubted_since = None;
        } else if self.evidence.off.is_none()
            && (is_news || self.moved_unasked_at < self.commanded_at)
        {
            (self.evidence, self.doubted_since) = (Position::of(false, now), None);
        }
    }

    /// What a bridge repeats for a relay that is itself offline counts for nothing.
    pub fn hear_state(&mut self, now: Ms, on: bool, retained: bool, may_be_repeat: bool) {
        if !retained {
            if may_be_repeat && self.device_is_offline {
                return;
            }
            (self.device_is_offline, self.bridge_is_offline) = (false, false);
        }
        self.report(now, on, retained);
    }

    /// Word of a trip is believed, however soon after a command it comes.
    pub fn trip(&mut self, now: Ms, has_state: bool) {
        if self.commanded {
            (self.is_confirmed, self.backs_off_until) = (true, now + SHORTEST_BACK_OFF);
            self.report(now, false, true);
        }
        if has_state {
            self.hear_state(now, false, false, false);
        }
    }

    fn report(&mut self, now: Ms, on: bool, retained: bool) {
        self.is_offline &= retained;
        let said_off = self.reported.replace(on) == Some(false);
        let may_have_crossed = now < self.commanded_at + RACE_WINDOW;
        self.is_unanswered &= !on && self.commanded && may_have_crossed;
        if self.commanded && !on {
            self.dropped_at = now;
        }
        match (self.commanded, on) {
            (true, true) if self.is_offline || (retained && self.vanished_at.is_some()) => {}
            (true, true) => {
                let since = if said_off && !may_have_crossed {
                    now
                } else {
                    self.commanded_at
                };
                self.evidence = Position::of(true, self.evidence.on.unwrap_or(since));
                (self.is_confirmed, self.vanished_at, self.doubted_since) = (true, None, None);
            }
            (true, false) if may_have_crossed && !self.is_confirmed => self.evidence.on = None,
            (true, false) => {
                (self.evidence, self.moved_unasked_at) = (Position::of(false, now), now)
            }
            (false, true) if may_have_crossed => {}
            (false, true) => {
                (self.evidence, self.moved_unasked_at) = (Position::DOUBT, now);
                (self.doubted_since, self.lease_ends) = (Some(now), None);
            }
            (false, false) => self.evidence.off = self.evidence.off.or(Some(now - RACE_WINDOW)),
        }
    }

    pub fn set_online(&mut self, now: Ms, online: bool) {
        self.device_is_offline = !online;
        self.follow_presence(now);
    }

    pub fn set_bridge(&mut self, now: Ms, online: bool) {
        self.bridge_is_offline = !online;
        self.follow_presence(now);
    }

    fn follow_presence(&mut self, now: Ms) {
        let online = !self.device_is_offline && !self.bridge_is_offline;
        if !online && !self.is_offline {
            self.evidence.on = None;
            self.vanished_at = (self.commanded && !self.is_wired).then_some(now);
            self.become_unreachable(now);
        }
        self.is_offline = !online;
    }

    pub fn set_broker(&mut self, now: Ms, connected: bool) {
        if !connected && !self.is_wired {
            self.become_unreachable(now);
        }
        self.has_broker = connected;
    }

    /// An "off" that was never confirmed may never have arrived.
    fn become_unreachable(&mut self, now: Ms) {
        let is_unconfirmed =
            self.reported == Some(true) || (self.is_wired && now == self.commanded_at);
        if !self.commanded && is_unconfirmed && now < self.commanded_at + LONGEST_DOUBT {
            self.evidence = Position::DOUBT;
            self.doubted_since = Some(self.commanded_at);
        }
        if self.evidence.off.is_none() {
            self.doubted_since.get_or_insert(now);
        }
    }

    /// Hearth has stopped: it forgets the relay's reports, and releases its pins.
    pub fn halt(&mut self, now: Ms) {
        if self.evidence.off.is_none() {
            self.evidence = if self.is_wired {
                Position::of(false, now)
            } else {
                Position::DOUBT
            };
            self.doubted_since.get_or_insert(now);
        }
        (self.commanded, self.explained, self.commanded_at) = (false, false, now);
        (self.is_offline, self.has_broker, self.reported) = (false, false, None);
        (self.device_is_offline, self.bridge_is_offline) = (false, false);
        (self.vanished_at, self.is_unanswered, self.backs_off_until) = (None, false, 0);
    }

    /// Counts the relay as off, since nothing saved says that it was left on.
    pub fn presume_off(&mut self) {
        self.evidence.off.get_or_insert(-DAY);
    }

    /// The disk still has the off time of an earlier exit, which counts only for a wired relay.
    pub fn forget_run_before(&mut self, boot: Ms) {
        if self.is_wired && self.evidence.off.is_some_and(|since| since <= boot) {
            self.evidence.off = Some(-DAY);
        }
    }

    /// Out of reach, a relay is off when its lease ends, and counts as off after an hour.
    /// Says whether that hour has just passed.
    pub fn pass_time(&mut self, now: Ms, may_give_up: bool) -> bool {
        if !self.is_reachable()
            && let Some(end) = self.lease_ends.take_if(|end| *end <= now)
        {
            self.evidence = Position::of(false, self.evidence.off.unwrap_or(end));
            (self.commanded, self.doubted_since, self.is_given_up) = (false, None, false);
            self.reported.take_if(|on| *on);
        }
        let may_end = may_give_up || self.is_reachable();
        if let Some(since) = self
            .doubted_since
            .take_if(|since| may_end && *since + LONGEST_DOUBT <= now)
        {
            self.is_given_up = self.evidence.off.is_none() && !self.is_reachable();
            self.evidence.off.get_or_insert(since);
            return self.is_given_up;
        }
        false
    }
}
