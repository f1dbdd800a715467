//! Messages between AgentSpeak agents, and their form as text.

use std::fmt::{self, Display};
use std::str::FromStr;

use bdi::Message;

use crate::syntax::nearest;
use crate::{Error, Term};

/// What a message asks of its receiver. It prints and parses as in `.send`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Performative {
    /// Believe this, or each of this list.
    Tell,
    /// The sender takes back all that match.
    Untell,
    /// Raise the event of believing this, and keep no belief.
    Signal,
    /// Start an intention for this goal.
    Achieve,
    /// Drop the intentions that have a matching goal.
    Unachieve,
    /// Reply with a `tell` of the first answer, or an `untell` of the question if there is none.
    AskOne,
    /// Reply with a `tell` of the list of answers.
    AskAll,
}

const PERFORMATIVES: [Performative; 7] = {
    use Performative::*;
    [Tell, Untell, Signal, Achieve, Unachieve, AskOne, AskAll]
};

impl Performative {
    fn name(self) -> &'static str {
        match self {
            Self::Tell => "tell",
            Self::Untell => "untell",
            Self::Signal => "signal",
            Self::Achieve => "achieve",
            Self::Unachieve => "unachieve",
            Self::AskOne => "askOne",
            Self::AskAll => "askAll",
        }
    }

    pub(crate) fn is_question(self) -> bool {
        matches!(self, Self::AskOne | Self::AskAll)
    }
}

impl Display for Performative {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Performative {
    type Err = BadMessage;

    fn from_str(name: &str) -> Result<Self, BadMessage> {
        let known = PERFORMATIVES.into_iter().find(|it| it.name() == name);
        known.ok_or_else(|| {
            let hint = match name {
                "tellHow" | "untellHow" | "askHow" => ": plans as terms are not supported".into(),
                _ => nearest(name, PERFORMATIVES.iter().map(|it| it.name())),
            };
            BadMessage::Performative(format!("{}{hint}", Term::text(name).brief()))
        })
    }
}

/// Why texts make no message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BadMessage {
    /// The sender's name is empty, too long, or one that would pass for the agent or its senses.
    #[error(
        "the sender needs a name of 1 to {SENDER_BYTES} bytes, other than `self` and `percept`"
    )]
    Sender,
    /// The performative is not known.
    #[error("unknown performative {0}")]
    Performative(String),
    /// The content is not data.
    #[error("the content is not data, at character {}: {}", .0.column, .0.message)]
    Content(Error),
    /// The content is a number or a string, say.
    #[error("the content must be a name, with or without arguments, as in `shed(hall)`")]
    NotALiteral,
}

pub(crate) const SENDER_BYTES: usize = 256;

/// What an AgentSpeak agent's [`bdi::Message`] holds. The sender and recipient are the message's.
///
/// ```
/// use agentspeak::{Performative, Speech};
///
/// let message = Speech::read("meter", "tell", "shed(hall)")?.sent_to("rule");
/// let speech = Speech::of(&message).expect("it is AgentSpeak");
/// assert_eq!((message.sender(), speech.performative), (Some("meter"), Performative::Tell));
/// assert_eq!(speech.content.to_string(), "shed(hall)");
/// # Ok::<(), agentspeak::BadMessage>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Speech {
    /// What it asks.
    pub performative: Performative,
    /// What it is about.
    pub content: Term,
    pub(crate) thread: Thread,
}

/// How a reply finds the plan that waits for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Thread {
    /// Nobody waits.
    None,
    /// An awaited question, or its reply.
    Question(u64),
    /// It came from the host, so only its sender and content can show it to be a reply.
    Unknown,
}

impl bdi::Belief for Speech {}

impl bdi::Goal for Speech {
    type Output = ();
}

impl Speech {
    /// From the host. A `tell` or `untell` that fits a question which the receiver has put to the
    /// sender, and is waiting on, is the reply to it.
    pub fn new(performative: Performative, content: Term) -> Self {
        Self {
            performative,
            content,
            thread: Thread::Unknown,
        }
    }

    /// A message from the three texts that a transport carries. It has no recipient yet. The
    /// content is parsed as data, and the rest is as for [`new`](Self::new).
    pub fn read(sender: &str, performative: &str, content: &str) -> Result<Message, BadMessage> {
        if matches!(sender, "" | "self" | "percept") || sender.len() > SENDER_BYTES {
            return Err(BadMessage::Sender);
        }
        let speech = Self::new(
            performative.parse()?,
            content.parse().map_err(BadMessage::Content)?,
        );
        if !speech.is_well_formed() {
            return Err(BadMessage::NotALiteral);
        }
        Ok(speech.into_message().sent_by(sender))
    }

    /// What a message says, if it is AgentSpeak. Print the two fields to have their texts.
    pub fn of(message: &Message) -> Option<&Self> {
        message.content().downcast_ref()
    }

    /// A message with no sender or recipient yet. The engine's performative is the nearest there is.
    pub fn into_message(self) -> Message {
        let size = self.content.cells();
        let message = match self.performative {
            Performative::Tell | Performative::Signal => Message::tell(self),
            Performative::Untell => Message::untell(self),
            Performative::Achieve | Performative::AskOne | Performative::AskAll => {
                Message::achieve(self)
            }
            Performative::Unachieve => Message::unachieve(self),
        };
        message.with_size(size)
    }

    pub(crate) fn subjects(&self) -> impl Iterator<Item = &Term> {
        each_of(&self.content)
    }

    pub(crate) fn is_well_formed(&self) -> bool {
        match self.performative {
            Performative::AskOne | Performative::AskAll => self.content.form().is_some(),
            Performative::Untell | Performative::Unachieve => self
                .subjects()
                .all(|it| it.is_predicate() || it.is_variable()),
            _ => self.subjects().all(Term::is_predicate),
        }
    }
}

/// A list stands for each of its items.
pub(crate) fn each_of(term: &Term) -> impl Iterator<Item = &Term> {
    term.items().chain((!term.is_list()).then_some(term))
}

impl fmt::Debug for Speech {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.performative, self.content.brief())
    }
}
