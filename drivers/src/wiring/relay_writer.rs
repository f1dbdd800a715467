//! The thread that writes every wired relay.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc,
        mpsc::{Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use hearth_config::Id;

use super::{
    Notify,
    relay::{Relay, Spec},
    relay_boards::RelayBoards,
};
use crate::Board;

const RETRY: Duration = Duration::from_millis(500);
const RETRY_WHILE_STOPPING: Duration = Duration::from_millis(50);

pub(super) enum Request {
    Configure(Vec<Spec>),
    Switch {
        relay: Id,
        on: bool,
    },
    /// `done` receives whether every relay is off.
    Stop {
        timeout: Duration,
        done: Sender<bool>,
    },
}

impl Request {
    fn switches_off(&self, id: &Id) -> bool {
        match self {
            Self::Configure(_) => false,
            Self::Switch { relay, on } => relay == id && !on,
            Self::Stop { .. } => true,
        }
    }
}

pub(super) fn run(board: Arc<dyn Board>, notify: Notify, inbox: Receiver<Request>) {
    let mut writer = RelayWriter {
        boards: RelayBoards::new(board.clone()),
        board,
        notify,
        relays: Vec::new(),
        removed: Vec::new(),
    };
    let mut requests = VecDeque::new();
    loop {
        requests.extend(inbox.try_iter());
        match requests.pop_front() {
            Some(Request::Configure(specs)) => writer.configure(specs),
            Some(Request::Switch { relay, on }) => {
                // Skip an ON that a queued OFF cancels, so that a backlog does not rattle a
                // contactor.
                let outdated = on && requests.iter().any(|later| later.switches_off(&relay));
                if !outdated {
                    writer.switch(&relay, on);
                }
            }
            Some(Request::Stop { timeout, done }) => {
                // The caller stops listening after its timeout.
                done.send(writer.stop(timeout)).ok();
                return;
            }
            None => {
                writer.retry_pending();
                let wait = match writer.is_idle() {
                    true => Duration::MAX,
                    false => RETRY,
                };
                match inbox.recv_timeout(wait) {
                    Ok(request) => requests.push_back(request),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        }
    }
}

struct RelayWriter {
    board: Arc<dyn Board>,
    boards: RelayBoards,
    notify: Notify,
    relays: Vec<Relay>,
    /// No longer in the house, and kept until their loads are off.
    removed: Vec<Relay>,
}

impl RelayWriter {
    fn configure(&mut self, specs: Vec<Spec>) {
        let mut before = mem::take(&mut self.relays);
        for spec in specs {
            let same_id = before.iter().position(|old| old.spec.id == spec.id);
            let mut relay = Relay::new(spec);
            if let Some(index) = same_id {
                let (old, new) = (&before[index], &relay.spec);
                if old.spec.output == new.output && old.spec.invert == new.invert {
                    let spec = relay.spec;
                    relay = before.swap_remove(index);
                    relay.spec = spec;
                } else if old.working != Some(true) {
                    relay.working = None;
                }
            }
            self.relays.push(relay);
        }
        before.iter_mut().for_each(|old| old.want(false));
        self.removed.append(&mut before);
        self.adopt_board_pins();
        self.release_removed();
        self.drive_pending(false);
    }

    fn adopt_board_pins(&mut self) {
        let off_level = |relay: &Relay| {
            let (expander, pin) = relay.on_board().filter(|_| relay.state_unknown)?;
            Some((expander, pin, relay.spec.invert))
        };
        self.boards
            .adopt(&Vec::from_iter(self.relays.iter().filter_map(off_level)));
        // Stop driving a reassigned pin for its old relay: with another `invert`, the old "off"
        // level is the new "on".
        (self.removed).retain(|old| old.on_board().is_none() || !is_reassigned(old, &self.relays));
    }

    fn switch(&mut self, id: &Id, on: bool) {
        if let Some(index) = self.relays.iter().position(|relay| relay.spec.id == *id) {
            self.relays[index].want(on);
            self.drive(index);
        }
    }

    fn stop(&mut self, timeout: Duration) -> bool {
        let began = Instant::now();
        for relay in &mut self.relays {
            relay.may_be_on |= relay.state_unknown;
        }
        self.configure(Vec::new());
        while !self.removed.is_empty() && began.elapsed() < timeout {
            thread::sleep(RETRY_WHILE_STOPPING);
            self.release_removed();
        }
        self.removed.is_empty()
    }

    /// Never true with a relay board, which is polled because it can drop out at any time.
    fn is_idle(&self) -> bool {
        self.boards.is_empty()
            && self.removed.is_empty()
            && !self.relays.iter().any(|relay| relay.pending)
    }

    /// Tries again whatever has failed or had to wait, each "off" before any "on".
    fn retry_pending(&mut self) {
        for relay in &mut self.relays {
            relay.pending |= relay.on_board().is_some();
        }
        self.release_removed();
        self.drive_pending(false);
        self.drive_pending(true);
    }

    fn release_removed(&mut self) {
        self.removed.retain_mut(|old| {
            // No notice is sent for a removed relay, as its id may now name another pin.
            old.drive(&*self.board, &self.boards);
            old.may_be_on && !is_reassigned(old, &self.relays)
        });
        let relays = self.relays.iter().chain(&self.removed);
        let pins = relays.filter_map(Relay::on_board);
        self.boards
            .retain(|expander| pins.clone().any(|(its, _)| its == expander));
    }

    fn drive_pending(&mut self, wanted_on: bool) {
        for index in 0..self.relays.len() {
            if self.relays[index].pending && self.relays[index].wanted_on == wanted_on {
                self.drive(index);
            }
        }
    }

    fn drive(&mut self, index: usize) {
        let relay = &self.relays[index];
        let blocks = |other: &Relay| {
            (other.may_be_on || other.state_unknown)
                && !other.wanted_on
                && relay.spec.opposed.contains(&other.spec.id)
        };
        if relay.wanted_on && self.relays.iter().chain(&self.removed).any(blocks) {
            return;
        }
        if let Some(notice) = self.relays[index].drive(&*self.board, &self.boards) {
            (self.notify)(notice);
        }
    }
}

/// Whether one of `relays` now has the pin of `old`.
fn is_reassigned(old: &Relay, relays: &[Relay]) -> bool {
    relays.iter().any(|new| new.spec.output == old.spec.output)
}
