//! What goes into the gateway and what comes out.

use hearth_config::{House, Id};
use hearth_drivers::Reading;
use jiff::Timestamp;

use super::{Archive, SavedState};

/// Payloads past this size are dropped unread.
pub const LARGEST_PAYLOAD: usize = 256 * 1024;

/// Something that happened outside.
#[derive(Debug)]
pub enum Event {
    /// The wall clock has stepped, and now reads this.
    Clock(Timestamp),
    /// The broker is there, or lost. The gateway starts without it.
    Connected(bool),
    Message {
        topic: String,
        payload: Vec<u8>,
        retained: bool,
    },
    /// The JSON of a `set` topic, for one room or for all. It gets one [`Action::Reply`].
    Command {
        ticket: u64,
        room: Option<String>,
        payload: Vec<u8>,
    },
    /// A wired sensor was read.
    Reading { sensor: Id, reading: Reading },
    /// A wired contact was read.
    Contact { contact: Id, open: bool },
    /// Writing to a wired relay has begun to fail, or works again.
    RelayHealth { relay: Id, working: bool },
    /// The answer to [`Action::Save`]; it answers every earlier revision too.
    Saved { revision: u64, ok: bool },
    /// The history that was on disk. From now on the gateway keeps it, and the shell
    /// [takes](super::Gateway::take_history) what is new.
    History(Archive),
    /// The house file was read again, and is valid.
    Reload(Box<House>),
}

/// An MQTT message, as the gateway's parts get it.
#[derive(Clone, Copy)]
pub(super) struct Inbound<'a> {
    pub topic: &'a str,
    /// An error says why the payload was dropped unread.
    pub text: Result<&'a str, &'a str>,
    pub retained: bool,
}

/// Something that the shell must do, in the order given.
#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Switch a wired relay's load.
    Switch {
        relay: Id,
        on: bool,
    },
    /// Given only while connected. What is still unsent when the connection
    /// ends must be dropped: the gateway publishes everything again on the next connection.
    Publish(Publication),
    /// Write this to disk, and answer with [`Event::Saved`].
    Save {
        revision: u64,
        state: SavedState,
    },
    /// The answer to [`Event::Command`], once that is stored or refused.
    Reply {
        ticket: u64,
        reply: Result<String, Rejection>,
    },
    Log(Entry),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Publication {
    pub topic: String,
    pub payload: String,
    pub retain: bool,
}

impl Publication {
    pub(super) fn transient(topic: String, payload: String) -> Self {
        Self {
            topic,
            payload,
            retain: false,
        }
    }

    pub(super) fn retained(topic: String, payload: String) -> Self {
        Self {
            retain: true,
            ..Self::transient(topic, payload)
        }
    }
}

/// One line of the log.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub level: log::Level,
    pub room: Option<Id>,
    pub relay: Option<Id>,
    pub sensor: Option<Id>,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum About {
    Room(String),
    Plant(String),
    Rule(String),
}

/// What the page and the command line may ask. `docs/api.md` describes the answers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Question {
    House,
    Why(About),
    History { room: String, week: bool },
    Schedule { room: String },
    Metrics,
}

/// Why an [`Event::Command`] was not obeyed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection {
    pub unknown_room: bool,
    pub cause: String,
}
