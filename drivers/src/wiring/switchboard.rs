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
    Notice,
    relay::{Plan, Relay},
    relay_boards::RelayBoards,
};
use crate::Board;

const RETRY: Duration = Duration::from_millis(500);
const RETRY_WHILE_STOPPING: Duration = Duration::from_millis(50);

pub(super) enum Order {
    Configure(Vec<Plan>),
    Switch {
        relay: Id,
        on: bool,
    },
    /// `done` is told whether everything is off.
    Stop {
        patience: Duration,
        done: Sender<bool>,
    },
}

impl Order {
    fn switches_off(&self, id: &Id) -> bool {
        match self {
            Self::Configure(_) => false,
            Self::Switch { relay, on } => relay == id && !on,
            Self::Stop { .. } => true,
        }
    }
}

pub(super) fn run(board: &Arc<dyn Board>, notify: &dyn Fn(Notice), inbox: &Receiver<Order>) {
    let mut switchboard = Switchboard {
        board: &**board,
        boards: RelayBoards::new(board.clone()),
        notify,
        relays: Vec::new(),
        leaving: Vec::new(),
    };
    let mut orders = VecDeque::new();
    loop {
        orders.extend(inbox.try_iter());
        match orders.pop_front() {
            Some(Order::Configure(plans)) => switchboard.configure(plans),
            Some(Order::Switch { relay, on }) => {
                // After a stall, old orders must not rattle a contactor.
                let outdated = on && orders.iter().any(|later| later.switches_off(&relay));
                if !outdated {
                    switchboard.switch(&relay, on);
                }
            }
            Some(Order::Stop { patience, done }) => {
                // Nobody listens once the patience has run out.
                done.send(switchboard.stop(patience)).ok();
                return;
            }
            None => {
                switchboard.settle();
                let wait = if switchboard.is_settled() {
                    Duration::MAX
                } else {
                    RETRY
                };
                match inbox.recv_timeout(wait) {
                    Ok(order) => orders.push_back(order),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        }
    }
}

struct Switchboard<'a> {
    board: &'a dyn Board,
    boards: RelayBoards,
    notify: &'a dyn Fn(Notice),
    relays: Vec<Relay>,
    /// No longer in the house, and kept until their loads are off.
    leaving: Vec<Relay>,
}

impl Switchboard<'_> {
    fn configure(&mut self, plans: Vec<Plan>) {
        let mut before = mem::take(&mut self.relays);
        for plan in plans {
            let namesake = before.iter().position(|old| old.plan.id == plan.id);
            let mut relay = Relay::new(plan);
            if let Some(index) = namesake {
                let (old, new) = (&before[index], &relay.plan);
                if old.plan.output == new.output && old.plan.invert == new.invert {
                    let plan = relay.plan;
                    relay = before.swap_remove(index);
                    relay.plan = plan;
                } else if old.working != Some(true) {
                    relay.working = None;
                }
            }
            self.relays.push(relay);
        }
        before.iter_mut().for_each(|old| old.want(false));
        self.leaving.append(&mut before);
        self.adopt_board_pins();
        self.release_leavers();
        self.drive_pending(false);
    }

    fn adopt_board_pins(&mut self) {
        let off_level = |relay: &Relay| {
            let (expander, pin) = relay.on_board().filter(|_| relay.inherited)?;
            Some((expander, pin, relay.plan.invert))
        };
        self.boards
            .adopt(&Vec::from_iter(self.relays.iter().filter_map(off_level)));
        // The old "off" of a pin that has changed hands may be its new "on".
        let has_heir = |old: &Relay| {
            self.relays
                .iter()
                .any(|new| new.plan.output == old.plan.output)
        };
        self.leaving
            .retain(|old| old.on_board().is_none() || !has_heir(old));
    }

    fn switch(&mut self, id: &Id, on: bool) {
        if let Some(index) = self.relays.iter().position(|relay| relay.plan.id == *id) {
            self.relays[index].want(on);
            self.drive(index);
        }
    }

    fn stop(&mut self, patience: Duration) -> bool {
        let began = Instant::now();
        for relay in &mut self.relays {
            relay.may_be_on |= relay.inherited;
        }
        self.configure(Vec::new());
        while !self.leaving.is_empty() && began.elapsed() < patience {
            thread::sleep(RETRY_WHILE_STOPPING);
            self.release_leavers();
        }
        self.leaving.is_empty()
    }

    /// Never with a relay board, which can drop out while nothing is switched.
    fn is_settled(&self) -> bool {
        self.boards.is_empty()
            && self.leaving.is_empty()
            && !self.relays.iter().any(|relay| relay.pending)
    }

    /// Tries again whatever has failed or had to wait, each "off" before any "on".
    fn settle(&mut self) {
        for relay in &mut self.relays {
            relay.pending |= relay.on_board().is_some();
        }
        self.release_leavers();
        self.drive_pending(false);
        self.drive_pending(true);
    }

    fn release_leavers(&mut self) {
        self.leaving.retain_mut(|old| {
            // Its health is logged but not announced: its id may now mean another pin.
            old.drive(self.board, &self.boards);
            let has_heir = self
                .relays
                .iter()
                .any(|new| new.plan.output == old.plan.output);
            old.may_be_on && !has_heir
        });
        let pins = || {
            self.relays
                .iter()
                .chain(&self.leaving)
                .filter_map(Relay::on_board)
        };
        self.boards
            .retain(|expander| pins().any(|(its, _)| its == expander));
    }

    fn drive_pending(&mut self, wish: bool) {
        for index in 0..self.relays.len() {
            if self.relays[index].pending && self.relays[index].wish == wish {
                self.drive(index);
            }
        }
    }

    fn drive(&mut self, index: usize) {
        let relay = &self.relays[index];
        let in_the_way = |other: &Relay| {
            (other.may_be_on || other.inherited)
                && !other.wish
                && relay.plan.opposed.contains(&other.plan.id)
        };
        if relay.wish && self.relays.iter().chain(&self.leaving).any(in_the_way) {
            return;
        }
        if let Some(notice) = self.relays[index].drive(self.board, &self.boards) {
            (self.notify)(notice);
        }
    }
}
