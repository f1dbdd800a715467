//! The thread that watches wired window contacts.

use std::{
    sync::Arc,
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use hearth_config::{Contact, GpioBackend, House, Id, WiredContact};

use super::{
    Notice, Notify,
    failure_log::{FailureLog, Kind},
};
use crate::{Board, Fault, Input, Line};

const INTERVAL: Duration = Duration::from_millis(100);
/// A failed pin is tried again soon: after a reload, a removed relay may still hold it.
const RETRY: Duration = Duration::from_secs(2);

/// What the house file says of a contact.
pub(super) struct Spec {
    id: Id,
    wire: WiredContact,
    backend: GpioBackend,
}

pub(super) fn specs(house: &House) -> Vec<Spec> {
    let spec = |(id, contact): (&Id, &Contact)| match contact {
        Contact::Wired(wire) => Some(Spec {
            id: id.clone(),
            wire: wire.clone(),
            backend: house.gpio,
        }),
        Contact::Network(_) => None,
    };
    house.contacts.iter().filter_map(spec).collect()
}

/// Runs until the sender of `inbox` is dropped.
pub(super) fn run(board: Arc<dyn Board>, notify: Notify, inbox: Receiver<Vec<Spec>>) {
    let mut pollers: Vec<Poller> = Vec::new();
    loop {
        match inbox.recv_timeout(INTERVAL) {
            // Every pin is released before any is claimed, and every contact is reported again.
            Ok(specs) => pollers = specs.into_iter().map(Poller::new).collect(),
            Err(RecvTimeoutError::Timeout) => pollers
                .iter_mut()
                .filter_map(|poller| poller.poll(&*board))
                .for_each(&*notify),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

struct Poller {
    spec: Spec,
    input: Option<Box<dyn Input>>,
    failed: Option<Instant>,
    failures: FailureLog,
    last_seen: Option<bool>,
    reported: Option<bool>,
}

impl Poller {
    fn new(spec: Spec) -> Self {
        Self {
            spec,
            input: None,
            failed: None,
            failures: FailureLog::default(),
            last_seen: None,
            reported: None,
        }
    }

    /// Debounces: a change counts after two equal polls, as reed switches bounce and long wires
    /// pick up noise.
    fn poll(&mut self, board: &dyn Board) -> Option<Notice> {
        let awaits_retry = self.failed.is_some_and(|at| at.elapsed() < RETRY);
        // A contact that cannot be read must not stop a room.
        let open = !awaits_retry && self.is_open(board).unwrap_or(false);
        let is_steady = self.last_seen.replace(open) == Some(open);
        (is_steady && self.reported.replace(open) != Some(open)).then(|| Notice::Contact {
            contact: self.spec.id.clone(),
            open,
        })
    }

    fn is_open(&mut self, board: &dyn Board) -> Option<bool> {
        let level = self.level(board);
        self.failed = level.is_err().then(Instant::now);
        (self.failures).record(Kind::Contact, &self.spec.id, level.as_ref().err());
        Some(level.ok()? != self.spec.wire.invert)
    }

    /// A failure releases the pin, so that the next try claims it again.
    fn level(&mut self, board: &dyn Board) -> Result<bool, Fault> {
        let line = Line {
            backend: self.spec.backend,
            chip: None,
            pin: self.spec.wire.pin,
        };
        let input = self
            .input
            .take()
            .map_or_else(|| board.claim_input(line), Ok)?;
        let high = input.is_high()?;
        self.input = Some(input);
        Ok(high)
    }
}
