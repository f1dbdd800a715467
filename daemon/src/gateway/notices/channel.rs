//! The pace of one notifier: its rate limit, its retries and the one request that is under way.

use std::{collections::BTreeSet, mem, time::Duration};

use bdi::Time;
use hearth_config::{Id, NotifierKind};

use super::{
    Message,
    incidents::{Key, SavedIncident, Stage},
};
use crate::gateway::{Context, TokenBucket};

/// At most 150 messages a day. ntfy.sh allows 250.
const NTFY_RATE: TokenBucket = TokenBucket::new(6, Duration::from_mins(10));
const WEBHOOK_RATE: TokenBucket = TokenBucket::new(10, Duration::from_mins(2));
/// Problems with one cause come moments apart, and share an ntfy message.
const GATHER_FOR: Duration = Duration::from_secs(15);
/// Longer than the watchdog's limit, so that a daemon which keeps being restarted sends none.
const FIRST_HEARTBEAT: Duration = Duration::from_mins(1);
/// Between tries, the wait doubles from the first of these to the second.
const SHORTEST_WAIT: Duration = Duration::from_secs(5);
const LONGEST_WAIT: Duration = Duration::from_mins(10);
const PROBLEM_AFTER: Duration = Duration::from_mins(30);

/// What a message says of each incident.
pub(super) type Contents = Vec<(Key, Stage)>;

#[derive(Debug)]
pub(super) struct Channel {
    kind: NotifierKind,
    rate: TokenBucket,
    state: State,
    outage: Option<Outage>,
}

#[derive(Debug)]
enum State {
    /// Nothing is owed. A heartbeat is never idle.
    Idle,
    Waiting(Time),
    /// The shell has yet to take the delivery.
    Ready,
    Sending {
        ticket: u64,
        since: Time,
        contents: Contents,
    },
}

#[derive(Debug)]
struct Outage {
    since: Time,
    /// When the last try failed, and why.
    last: (Time, String),
    wait: Duration,
    /// A webhook is offered the other incidents first, so that one which it refuses blocks none.
    tried: BTreeSet<Key>,
}

impl Channel {
    pub fn new(now: Time, kind: NotifierKind) -> Self {
        let (rate, wait) = match kind {
            NotifierKind::Ntfy => (NTFY_RATE, Duration::ZERO),
            NotifierKind::Heartbeat { every } => (WEBHOOK_RATE, every.min(FIRST_HEARTBEAT)),
            _ => (WEBHOOK_RATE, Duration::ZERO),
        };
        Self {
            kind,
            rate,
            state: State::Waiting(now + wait),
            outage: None,
        }
    }

    pub fn is_of_kind(&self, kind: NotifierKind) -> bool {
        self.kind == kind
    }

    /// A reload may have mended the address or the token.
    pub fn retry_now(&mut self, now: Time) {
        if let (State::Waiting(at), Some(outage)) = (&mut self.state, &mut self.outage) {
            (*at, outage.wait) = (now, SHORTEST_WAIT);
        }
    }

    pub fn review(&mut self, now: Time, is_owed: bool) {
        match self.state {
            State::Sending { .. } => {}
            _ if !is_owed && self.period().is_none() => {
                (self.state, self.outage) = (State::Idle, None);
            }
            State::Idle => {
                let gathered = match self.kind {
                    NotifierKind::Ntfy => now + GATHER_FOR,
                    _ => now,
                };
                self.state = State::Waiting(gathered.max(self.rate.ready_at()));
            }
            State::Waiting(_) | State::Ready => {}
        }
        if self.deadline().is_some_and(|at| at <= now) {
            self.state = State::Ready;
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        match self.state {
            State::Waiting(at) => Some(at),
            _ => None,
        }
    }

    /// The message to send now, if any.
    pub fn begin<'a>(
        &mut self,
        cx: &Context,
        ticket: u64,
        owed: impl Iterator<Item = &'a SavedIncident>,
    ) -> Option<Message> {
        if !matches!(self.state, State::Ready) {
            return None;
        }
        let mut owed = Vec::from_iter(owed);
        owed.sort_by_key(|it| (it.stage(), !it.key.is_urgent()));
        let message = match self.kind {
            NotifierKind::Heartbeat { .. } => Message::Heartbeat,
            NotifierKind::Ntfy if owed.first()?.stage() == Stage::Notice => {
                let (message, count) = Message::ntfy_of_rules(&cx.config, &owed);
                owed.truncate(count);
                message
            }
            NotifierKind::Ntfy => {
                owed.retain(|it| it.stage() != Stage::Notice);
                Message::ntfy(&cx.config, &owed)?
            }
            _ => {
                owed = vec![self.next_for_webhook(&owed)?];
                Message::webhook(&cx.config, owed[0])
            }
        };
        self.state = State::Sending {
            ticket,
            since: cx.now,
            contents: owed.iter().map(|it| (it.key.clone(), it.stage())).collect(),
        };
        Some(message)
    }

    pub fn has_ticket(&self, wanted: u64) -> bool {
        matches!(self.state, State::Sending { ticket, .. } if ticket == wanted)
    }

    pub fn awaits_receipt(&self) -> bool {
        matches!(&self.state, State::Sending { contents, .. } if !contents.is_empty())
    }

    /// Ends the request that is under way. Gives what the notifier has now heard.
    pub fn finish(&mut self, now: Time, result: Result<(), String>) -> Contents {
        let State::Sending {
            since, contents, ..
        } = mem::replace(&mut self.state, State::Idle)
        else {
            return Contents::new();
        };
        let next_beat = self.period().map(|every| since + every);
        let Err(cause) = result else {
            self.outage = None;
            self.rate.spend(now, 1);
            self.state = next_beat.map_or(State::Idle, State::Waiting);
            return contents;
        };
        let outage = self.outage.get_or_insert(Outage {
            since,
            last: (now, String::new()),
            wait: SHORTEST_WAIT,
            tried: BTreeSet::new(),
        });
        let retry = now + outage.wait;
        self.state = State::Waiting(next_beat.map_or(retry, |beat| beat.min(retry)));
        (outage.last, outage.wait) = ((now, cause), LONGEST_WAIT.min(outage.wait * 2));
        if self.kind == NotifierKind::Webhook {
            outage.tried.extend(contents.into_iter().map(|it| it.0));
        }
        Contents::new()
    }

    /// Why the last request failed, if it did.
    pub fn cause(&self) -> Option<&String> {
        self.outage.as_ref().map(|it| &it.last.1)
    }

    /// The text of the `notify` problem.
    pub fn problem(&self, id: &Id) -> Option<String> {
        let outage = self.outage.as_ref();
        let (_, cause) = &outage
            .filter(|it| it.last.0 >= it.since + PROBLEM_AFTER)?
            .last;
        let what = self.period().map_or("Notices", |_| "Heartbeats");
        Some(format!(
            "{what} to {id} cannot be delivered: {cause}. Hearth keeps trying."
        ))
    }

    fn period(&self) -> Option<Duration> {
        match self.kind {
            NotifierKind::Heartbeat { every } => Some(every),
            _ => None,
        }
    }

    fn next_for_webhook<'a>(&mut self, owed: &[&'a SavedIncident]) -> Option<&'a SavedIncident> {
        if let Some(Outage { tried, .. }) = &mut self.outage {
            if let Some(untried) = owed.iter().find(|it| !tried.contains(&it.key)) {
                return Some(untried);
            }
            tried.clear();
        }
        owed.first().copied()
    }
}
