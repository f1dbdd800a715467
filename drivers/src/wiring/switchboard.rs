//! The thread that writes every wired relay.

use std::{
    collections::VecDeque,
    mem,
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    thread,
    time::{Duration, Instant},
};

use hearth_config::Id;

use super::{
    Notice,
    relay::{Plan, Relay},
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

pub(super) fn run(board: &dyn Board, notify: &dyn Fn(Notice), inbox: &Receiver<Order>) {
    let mut switchboard = Switchboard {
        board,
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
        self.release_leavers();
        self.drive_pending(false);
    }

    fn switch(&mut self, id: &Id, on: bool) {
        if let Some(index) = self.relays.iter().position(|relay| relay.plan.id == *id) {
            self.relays[index].want(on);
            self.drive(index);
        }
    }

    fn stop(&mut self, patience: Duration) -> bool {
        let began = Instant::now();
        self.configure(Vec::new());
        while !self.leaving.is_empty() && began.elapsed() < patience {
            thread::sleep(RETRY_WHILE_STOPPING);
            self.release_leavers();
        }
        self.leaving.is_empty()
    }

    fn is_settled(&self) -> bool {
        self.leaving.is_empty() && !self.relays.iter().any(|relay| relay.pending)
    }

    /// Tries again whatever has failed or had to wait, each "off" before any "on".
    fn settle(&mut self) {
        self.release_leavers();
        self.drive_pending(false);
        self.drive_pending(true);
    }

    fn release_leavers(&mut self) {
        self.leaving.retain_mut(|old| {
            // Its health is logged but not announced: its id may now mean another pin.
            old.drive(self.board);
            let has_heir = self
                .relays
                .iter()
                .any(|new| new.plan.output == old.plan.output);
            old.may_be_on && !has_heir
        });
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
            other.may_be_on && !other.wish && relay.plan.opposed.contains(&other.plan.id)
        };
        if relay.wish && self.relays.iter().chain(&self.leaving).any(in_the_way) {
            return;
        }
        if let Some(notice) = self.relays[index].drive(self.board) {
            (self.notify)(notice);
        }
    }
}
