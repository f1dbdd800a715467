//! One belief, and what is known about it.

use std::fmt;
use std::rc::Rc;

use crate::{Data, Time};

/// Something an agent can hold true.
///
/// After [`beliefs!`](crate::beliefs!) or `impl Belief for Setpoint {}` an agent holds at most one
/// `Setpoint`, and a new one replaces it. Override [`same_key`](Self::same_key) to hold several.
pub trait Belief: Data {
    /// Whether the two are about the same thing, so that only one can be held.
    fn same_key(&self, _other: &Self) -> bool {
        true
    }

    /// The belief's rank under [`revision::by_priority`](crate::revision::by_priority).
    fn priority(&self) -> u32 {
        0
    }

    /// Whether a value that wins over this one brings its own priority along, under
    /// [`revision::by_priority`](crate::revision::by_priority).
    fn adopts_priority(&self) -> bool {
        false
    }
}

/// Where a belief, goal or event came from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Source {
    /// The agent itself.
    Own,
    /// The environment.
    Percept,
    /// A message from the agent of this name.
    Agent(Rc<str>),
}

impl Source {
    /// The sender's name, if it came in a message from an agent.
    pub fn sender(&self) -> Option<&str> {
        match self {
            Self::Agent(name) => Some(name),
            Self::Own | Self::Percept => None,
        }
    }

    /// Assigns `source` only if it differs, which saves a clone in the usual case.
    #[inline]
    pub(crate) fn set(&mut self, source: &Self) {
        if self != source {
            *self = source.clone();
        }
    }
}

/// `self`, `percept` or the sender's name, as in AgentSpeak. A sender may call itself either word, so
/// decide whom to trust by [`Source::sender`].
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Own => "self",
            Self::Percept => "percept",
            Self::Agent(name) => name,
        })
    }
}

/// A belief with its history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Held<B> {
    /// The belief.
    pub value: B,
    /// The earliest source of this value that has not retracted it.
    pub source: Source,
    /// Who else gave the same value.
    pub other_sources: Vec<Source>,
    /// When it took this value.
    pub since: Time,
    /// When this value was last given, changed or not.
    pub confirmed: Time,
    /// Starts as [`Belief::priority`].
    pub priority: u32,
    /// Starts as [`Belief::adopts_priority`].
    pub adopts_priority: bool,
}

/// Senders choose their own names, so one belief remembers only this many of them.
const MAX_OTHER_SOURCES: usize = 64;

impl<B: Belief> Held<B> {
    pub(crate) fn new(value: B, source: Source, now: Time) -> Self {
        Self {
            priority: value.priority(),
            adopts_priority: value.adopts_priority(),
            value,
            source,
            other_sources: Vec::new(),
            since: now,
            confirmed: now,
        }
    }

    /// Resets the belief as `new` would, reusing its allocation.
    #[inline]
    pub(crate) fn renew(&mut self, value: B, source: &Source, now: Time) {
        self.priority = value.priority();
        self.adopts_priority = value.adopts_priority();
        self.value = value;
        self.source.set(source);
        if !self.other_sources.is_empty() {
            self.other_sources = Vec::new();
        }
        self.since = now;
        self.confirmed = now;
    }

    /// Takes in the same value, given again. False if there was no room for its source.
    pub(crate) fn confirm(&mut self, again: Self) -> bool {
        self.confirmed = again.confirmed;
        self.priority = again.priority;
        self.adopts_priority = again.adopts_priority;
        if self.source == again.source || self.other_sources.contains(&again.source) {
            return true;
        }
        let has_room = self.other_sources.len() < MAX_OTHER_SOURCES;
        if has_room {
            self.other_sources.push(again.source);
        }
        has_room
    }

    /// Removes one source of the belief. True if it was the only source.
    pub(crate) fn withdraw(&mut self, source: &Source) -> bool {
        if self.source != *source {
            self.other_sources.retain(|other| other != source);
        } else if self.other_sources.is_empty() {
            return true;
        } else {
            self.source = self.other_sources.remove(0);
        }
        false
    }
}
