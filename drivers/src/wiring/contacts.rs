//! The thread that watches wired window contacts.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::{Duration, Instant},
};

use hearth_config::{Contact, GpioBackend, House, Id, WiredContact};

use super::{
    Notice,
    complaints::{Complaints, Remark},
};
use crate::{Board, Fault, Input, Line};

const INTERVAL: Duration = Duration::from_millis(100);
/// A pin may only be waiting for a relay of the previous house file to let go of it.
const RETRY: Duration = Duration::from_secs(2);

/// What the house file says of a contact.
pub(super) struct Plan {
    id: Id,
    wire: WiredContact,
    backend: GpioBackend,
}

pub(super) fn plans(house: &House) -> Vec<Plan> {
    let plan = |(id, contact): (&Id, &Contact)| match contact {
        Contact::Wired(wire) => Some(Plan {
            id: id.clone(),
            wire: wire.clone(),
            backend: house.gpio,
        }),
        Contact::Network(_) => None,
    };
    house.contacts.iter().filter_map(plan).collect()
}

/// Runs until the sender of `inbox` is dropped.
pub(super) fn run(board: &dyn Board, notify: &dyn Fn(Notice), inbox: &Receiver<Vec<Plan>>) {
    let mut watches: Vec<Watch> = Vec::new();
    loop {
        match inbox.recv_timeout(INTERVAL) {
            // Every pin is released before any is claimed, and every contact is told afresh.
            Ok(plans) => watches = plans.into_iter().map(Watch::new).collect(),
            Err(RecvTimeoutError::Timeout) => watches
                .iter_mut()
                .filter_map(|watch| watch.look(board))
                .for_each(notify),
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

struct Watch {
    plan: Plan,
    input: Option<Box<dyn Input>>,
    failed: Option<Instant>,
    complaints: Complaints,
    last_seen: Option<bool>,
    told: Option<bool>,
}

impl Watch {
    fn new(plan: Plan) -> Self {
        Self {
            plan,
            input: None,
            failed: None,
            complaints: Complaints::default(),
            last_seen: None,
            told: None,
        }
    }

    /// A change counts once it is seen twice running: reeds bounce, and long wires pick up noise.
    fn look(&mut self, board: &dyn Board) -> Option<Notice> {
        let is_resting = self.failed.is_some_and(|at| at.elapsed() < RETRY);
        // A contact that cannot be read must not stop a room.
        let open = !is_resting && self.is_open(board).unwrap_or(false);
        let is_steady = self.last_seen.replace(open) == Some(open);
        (is_steady && self.told.replace(open) != Some(open)).then(|| Notice::Contact {
            contact: self.plan.id.clone(),
            open,
        })
    }

    fn is_open(&mut self, board: &dyn Board) -> Option<bool> {
        let (level, now) = (self.level(board), Instant::now());
        self.failed = level.is_err().then_some(now);
        let id = self.plan.id.as_str();
        match (self.complaints.remark(level.is_ok(), now), &level) {
            (Some(Remark::Failed(more)), Err(fault)) => {
                log::warn!(sensor = id; "contact {id} cannot be read, and counts as closed: {fault}{more}");
            }
            (Some(Remark::Recovered), _) => {
                log::info!(sensor = id; "contact {id} can be read again")
            }
            _ => {}
        }
        Some(level.ok()? != self.plan.wire.invert)
    }

    /// A failure gives up the pin, to claim it anew.
    fn level(&mut self, board: &dyn Board) -> Result<bool, Fault> {
        let line = Line {
            backend: self.plan.backend,
            chip: None,
            pin: self.plan.wire.pin,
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
