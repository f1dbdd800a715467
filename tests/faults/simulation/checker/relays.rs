//! Two accounts of each relay: where its contact is, and where all that Hearth has said and heard
//! puts it. They differ only while a fault is hidden from Hearth.

use crate::simulation::{
    DAY, HOUR, Ms, SECOND,
    plan::{Link, Relay},
};

/// A report this soon after a command may have crossed it.
pub const CROSSING: Ms = 10 * SECOND;
const LONGEST_DOUBT: Ms = HOUR;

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

/// Since when it is surely on, and since when it counts as off. In doubt, it is neither.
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
    pub told: bool,
    /// When `told` last changed, or its run began anew.
    pub told_at: Ms,
    /// When it was last told anything.
    pub reminded_at: Ms,
    /// What the log last gave a reason for.
    pub explained: bool,
    /// When it went offline while on, perhaps for want of power.
    pub vanished_at: Option<Ms>,
    /// When it could at last hear an "off", having been given up.
    pub overdue_off_at: Ms,
    /// When it last did something unasked.
    pub surprised_at: Ms,
    /// When it last reported off while told on.
    pub dropped_at: Ms,
    /// It should report, and has not since it was told on.
    pub is_unanswered: bool,
    /// When it was last told off while it denied being on.
    pub abandoned_at: Ms,
    /// What excused a stop that was logged while it could not be told.
    pub waiver: Waiver,
    is_wired: bool,
    is_offline: bool,
    has_broker: bool,
    reported: Option<bool>,
    is_confirmed: bool,
    doubted_since: Option<Ms>,
    /// It counts as off only because the hour has passed.
    is_given_up: bool,
    lease_ends: Option<Ms>,
}

impl Watch {
    pub fn new(relay: &Relay) -> Self {
        Self {
            contact: Position::of(false, -DAY),
            evidence: Position::of(false, -DAY),
            told: false,
            told_at: -DAY,
            reminded_at: 0,
            explained: false,
            vanished_at: None,
            overdue_off_at: -DAY,
            surprised_at: -DAY,
            dropped_at: -DAY,
            is_unanswered: false,
            abandoned_at: -DAY,
            waiver: Waiver::None,
            is_wired: relay.link == Link::Wired,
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

    /// Hearth holds it closed, and could open it.
    pub fn is_driven(&self) -> bool {
        self.told && self.is_reachable() && self.is_closed()
    }

    /// Hearth has cause to think that it is not as it was told.
    pub fn is_suspect(&self) -> bool {
        !self.is_reachable() || self.reported == Some(!self.told) || self.vanished_at.is_some()
    }

    /// It is suspect, or has this moment done something unasked or heard an overdue "off".
    pub fn is_failing(&self, now: Ms) -> bool {
        self.is_suspect() || self.surprised_at == now || self.overdue_off_at == now
    }

    pub fn move_contact(&mut self, now: Ms, closed: bool) {
        self.contact = Position::of(closed, now);
    }

    pub fn command(&mut self, now: Ms, on: bool, relay: &Relay) {
        let is_news = std::mem::replace(&mut self.told, on) != on;
        (self.reminded_at, self.waiver) = (now, Waiver::None);
        if is_news && !on && self.reported == Some(false) {
            self.abandoned_at = now;
        }
        // One that dropped out, and needs no rest, begins a new run without being told off.
        if is_news || (on && self.surprised_at == now) {
            (self.told_at, self.is_confirmed) = (now, false);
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
            let since = self.evidence.on.or(Some(now));
            self.evidence = Position {
                on: since.filter(|_| self.reported != Some(false)),
                off: None,
            };
            self.doubted_since = None;
        } else if self.evidence.off.is_none() && (is_news || self.surprised_at < self.told_at) {
            (self.evidence, self.doubted_since) = (Position::of(false, now), None);
        }
    }

    pub fn report(&mut self, now: Ms, on: bool, retained: bool) {
        self.is_offline &= retained;
        let said_off = self.reported.replace(on) == Some(false);
        let may_have_crossed = now < self.told_at + CROSSING;
        self.is_unanswered &= !on && self.told && may_have_crossed;
        if self.told && !on {
            self.dropped_at = now;
        }
        match (self.told, on) {
            (true, true) if self.is_offline || (retained && self.vanished_at.is_some()) => {}
            (true, true) => {
                let since = if said_off && !may_have_crossed {
                    now
                } else {
                    self.told_at
                };
                self.evidence = Position::of(true, self.evidence.on.unwrap_or(since));
                (self.is_confirmed, self.vanished_at, self.doubted_since) = (true, None, None);
            }
            (true, false) if may_have_crossed && !self.is_confirmed => self.evidence.on = None,
            (true, false) => (self.evidence, self.surprised_at) = (Position::of(false, now), now),
            (false, true) if may_have_crossed => {}
            (false, true) => {
                (self.evidence, self.surprised_at) = (Position::DOUBT, now);
                (self.doubted_since, self.lease_ends) = (Some(now), None);
            }
            (false, false) => self.evidence.off = self.evidence.off.or(Some(now - CROSSING)),
        }
    }

    pub fn set_online(&mut self, now: Ms, online: bool) {
        if !online && !self.is_offline {
            self.evidence.on = None;
            self.vanished_at = (self.told && !self.is_wired).then_some(now);
            self.lose_touch(now);
        }
        self.is_offline = !online;
    }

    pub fn set_broker(&mut self, now: Ms, connected: bool) {
        if !connected && !self.is_wired {
            self.lose_touch(now);
        }
        self.has_broker = connected;
    }

    /// An "off" that was never confirmed may never have arrived.
    fn lose_touch(&mut self, now: Ms) {
        let is_unconfirmed = self.reported == Some(true) || (self.is_wired && now == self.told_at);
        if !self.told && is_unconfirmed && now < self.told_at + LONGEST_DOUBT {
            self.evidence = Position::DOUBT;
            self.doubted_since = Some(self.told_at);
        }
        if self.evidence.off.is_none() {
            self.doubted_since.get_or_insert(now);
        }
    }

    /// Hearth has stopped, and forgets what it heard. Its pins let go.
    pub fn halt(&mut self, now: Ms) {
        if self.evidence.off.is_none() {
            self.evidence = if self.is_wired {
                Position::of(false, now)
            } else {
                Position::DOUBT
            };
            self.doubted_since.get_or_insert(now);
        }
        (self.told, self.explained, self.told_at) = (false, false, now);
        (self.is_offline, self.has_broker, self.reported) = (false, false, None);
        (self.vanished_at, self.is_unanswered) = (None, false);
    }

    /// Nothing says that it was left on.
    pub fn presume_off(&mut self) {
        self.evidence.off.get_or_insert(-DAY);
    }

    /// The disk still has the rest of an earlier exit, which only a wired relay is credited with.
    pub fn forget_run_before(&mut self, boot: Ms) {
        if self.is_wired && self.evidence.off.is_some_and(|since| since <= boot) {
            self.evidence.off = Some(-DAY);
        }
    }

    /// Out of reach, a relay is off when its lease ends, and counts as off after an hour.
    /// Says whether that hour has just passed.
    pub fn pass_time(&mut self, now: Ms) -> bool {
        if !self.is_reachable()
            && let Some(end) = self.lease_ends.take_if(|end| *end <= now)
        {
            self.evidence = Position::of(false, self.evidence.off.unwrap_or(end));
            (self.told, self.doubted_since, self.is_given_up) = (false, None, false);
            self.reported.take_if(|on| *on);
        }
        if let Some(since) = self
            .doubted_since
            .take_if(|since| *since + LONGEST_DOUBT <= now)
        {
            self.is_given_up = self.evidence.off.is_none() && !self.is_reachable();
            self.evidence.off.get_or_insert(since);
            return self.is_given_up;
        }
        false
    }
}
