//! What agents say to each other.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::mind::Mind;
use crate::{Belief, Goal, Source, Value};

/// What a message asks of its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Performative {
    /// Believe the content, with the sender as its source.
    Tell,
    /// The sender takes that back. The belief goes unless it has another source.
    Untell,
    /// Start an intention for this goal.
    Achieve,
    /// Drop every intention that has this goal on its stack.
    Unachieve,
}

/// A message. Plans send one with [`Cx::send`](crate::Cx::send) or
/// [`Cx::broadcast`](crate::Cx::broadcast), which address it. A host or a transport addresses its
/// own: `Message::tell(Open).sent_by("door").sent_to("hall")`.
#[derive(Clone)]
pub struct Message {
    pub(crate) sender: Option<Rc<str>>,
    recipient: Option<Rc<str>>,
    performative: Performative,
    content: Value,
    size: u32,
    /// Inherited from a plan that sent to its own agent, so that such a loop reaches the bound. Any
    /// other message has 0, since a conversation between agents may be of any length.
    pub(crate) steps_without_rest: usize,
    /// Applies the message to its receiver. It is made where the content's type is still known.
    effect: fn(&Mind, &Value, Source),
}

impl Message {
    /// See [`Performative::Tell`].
    pub fn tell<B: Belief>(belief: B) -> Self {
        Self::new(
            Performative::Tell,
            Value::new(belief),
            |mind, content, source| {
                if let Some(belief) = content.downcast_ref::<B>() {
                    mind.take_in(belief.clone(), &source);
                }
            },
        )
    }

    /// See [`Performative::Untell`].
    pub fn untell<B: Belief>(belief: B) -> Self {
        Self::new(
            Performative::Untell,
            Value::new(belief),
            |mind, content, source| {
                let belief = content.downcast_ref::<B>();
                mind.give_up(|held| Some(&held.value) == belief && held.withdraw(&source));
            },
        )
    }

    /// See [`Performative::Achieve`].
    pub fn achieve<G: Goal>(goal: G) -> Self {
        Self::new(
            Performative::Achieve,
            Value::new(goal),
            |mind, goal, source| {
                mind.take_on(goal.clone(), source);
            },
        )
    }

    /// See [`Performative::Unachieve`].
    pub fn unachieve<G: Goal>(goal: G) -> Self {
        Self::new(
            Performative::Unachieve,
            Value::new(goal),
            |mind, goal, _| {
                mind.drop_intentions(None, |intention| intention.goals.contains(goal));
            },
        )
    }

    /// Names the sender.
    #[must_use]
    pub fn sent_by(mut self, sender: impl Into<Rc<str>>) -> Self {
        self.sender = Some(sender.into());
        self
    }

    /// Names the recipient.
    #[must_use]
    pub fn sent_to(mut self, recipient: impl Into<Rc<str>>) -> Self {
        self.recipient = Some(recipient.into());
        self
    }

    /// Says how large its content is, in any unit, for [`Bounds::mailbox_size`](crate::Bounds).
    /// By default 0.
    #[must_use]
    #[inline]
    pub fn with_size(mut self, size: usize) -> Self {
        self.size = u32::try_from(size).unwrap_or(u32::MAX);
        self
    }

    /// Who sent it. With no sender, its content counts as perceived.
    pub fn sender(&self) -> Option<&str> {
        self.sender.as_deref()
    }

    /// Whom it is for. With no recipient it is a broadcast.
    pub fn recipient(&self) -> Option<&str> {
        self.recipient.as_deref()
    }

    /// What it asks.
    pub fn performative(&self) -> Performative {
        self.performative
    }

    /// The belief or goal.
    pub fn content(&self) -> &Value {
        &self.content
    }

    pub(crate) fn size(&self) -> usize {
        self.size as usize
    }

    pub(crate) fn unaddressed(self) -> Self {
        Self {
            recipient: None,
            ..self
        }
    }

    pub(crate) fn source(&self) -> Source {
        self.sender.clone().map_or(Source::Percept, Source::Agent)
    }

    pub(crate) fn take_effect(&self, mind: &Mind) {
        (self.effect)(mind, &self.content, self.source());
    }

    fn new(performative: Performative, content: Value, effect: fn(&Mind, &Value, Source)) -> Self {
        Self {
            sender: None,
            recipient: None,
            performative,
            content,
            size: 0,
            steps_without_rest: 0,
            effect,
        }
    }
}

impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        (
            &self.sender,
            &self.recipient,
            self.performative,
            &self.content,
        ) == (
            &other.sender,
            &other.recipient,
            other.performative,
            &other.content,
        )
    }
}

impl Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {:?}", self.performative, self.content)?;
        if let Some(sender) = self.sender() {
            write!(f, " from {sender:?}")?;
        }
        match self.recipient() {
            Some(recipient) => write!(f, " to {recipient:?}"),
            None => f.write_str(" to all"),
        }
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
