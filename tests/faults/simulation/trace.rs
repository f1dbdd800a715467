//! What happened: a fingerprint of all of it, and the last events in full.

use std::{
    collections::VecDeque,
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
};

use super::{DAY, HOUR, MINUTE, Ms, SECOND, message::Message, world::Fault};

#[derive(Debug, Hash)]
pub enum Note {
    Begins(Fault, usize),
    Ends(Fault, usize),
    Hears(Message),
    HearsRetained(Message),
    Commanded { relay: usize, on: bool },
    Contact { relay: usize, closed: bool },
    Text(String),
}

pub struct Trace {
    last: VecDeque<(Ms, Note)>,
    length: usize,
    hasher: DefaultHasher,
}

impl Trace {
    pub fn keeping(length: usize) -> Self {
        Self {
            last: VecDeque::new(),
            length,
            hasher: DefaultHasher::new(),
        }
    }

    pub fn note(&mut self, now: Ms, note: Note) {
        (now, &note).hash(&mut self.hasher);
        self.last.push_back((now, note));
        if self.last.len() > self.length {
            self.last.pop_front();
        }
    }

    pub fn fingerprint(&self) -> u64 {
        self.hasher.finish()
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, note) in &self.last {
            write!(f, "{}  ", moment(*at))?;
            match note {
                Note::Begins(fault, target) => writeln!(f, "! {fault:?} {target}"),
                Note::Ends(fault, target) => writeln!(f, "! {fault:?} {target} ends"),
                Note::Hears(message) => writeln!(f, "< {message:?}"),
                Note::HearsRetained(message) => writeln!(f, "< {message:?}, retained"),
                Note::Commanded { relay, on } => {
                    writeln!(f, "> relay {relay} {}", if *on { "on" } else { "off" })
                }
                Note::Contact { relay, closed } => {
                    let moves = if *closed { "closes" } else { "opens" };
                    writeln!(f, "= contact {relay} {moves}")
                }
                Note::Text(text) => writeln!(f, "  {text}"),
            }?;
        }
        Ok(())
    }
}

pub fn moment(at: Ms) -> String {
    let (hour, minute, second) = (at % DAY / HOUR, at % HOUR / MINUTE, at % MINUTE / SECOND);
    format!(
        "{}d {hour:02}:{minute:02}:{second:02}.{:03}",
        at / DAY,
        at % SECOND
    )
}
