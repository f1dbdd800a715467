//! Runs a house's wired hardware behind threads, so that nothing slow can delay control.
//!
//! One thread writes every relay, which keeps the writes in order. Each bus of sensors and each
//! relay board has a thread of its own, so a hung bus silences only what is on it. One more
//! watches the window contacts.

mod complaints;
mod contacts;
mod relay;
mod relay_boards;
mod sensors;
mod switchboard;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        mpsc::{self, Sender},
    },
    thread,
    time::Duration,
};

use hearth_config::{House, Id};

use crate::{Board, Reading};
use switchboard::Order;

const PATIENCE_ON_DROP: Duration = Duration::from_secs(1);

/// What the hardware has to say.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Reading {
        sensor: Id,
        reading: Reading,
    },
    /// Given when it changes, and after each house file.
    Contact {
        contact: Id,
        open: bool,
    },
    /// Given when it changes. A relay counts as working until this says otherwise.
    RelayHealth {
        relay: Id,
        working: bool,
    },
}

type Notify = Arc<dyn Fn(Notice) + Send + Sync>;

/// A house's wired sensors, contacts and relays. Dropping it switches every relay off.
pub struct Wiring {
    board: Arc<dyn Board>,
    notify: Notify,
    /// Unbounded because an "off" may be neither dropped nor waited for. `None` once stopped.
    switchboard: Option<Sender<Order>>,
    buses: BTreeMap<sensors::BusName, Sender<Vec<sensors::Plan>>>,
    /// `None` while the house has no wired contact.
    contacts: Option<Sender<Vec<contacts::Plan>>>,
}

impl Wiring {
    /// Touches no hardware yet. `notify` is called on the hardware's threads, and must not block.
    pub fn new(board: Arc<dyn Board>, notify: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        let notify: Notify = Arc::new(notify);
        let (orders, inbox) = mpsc::channel();
        let (its_board, its_notify) = (board.clone(), notify.clone());
        spawn("relays".into(), move || {
            switchboard::run(&its_board, &*its_notify, &inbox);
        });
        Self {
            board,
            notify,
            switchboard: Some(orders),
            buses: BTreeMap::new(),
            contacts: None,
        }
    }

    /// Takes on a house, at start or on reload, without blocking.
    ///
    /// A relay whose pin and `invert` are unchanged is not touched, and so keeps the backend that
    /// claimed it. Every other is switched off and released before the new ones are claimed, off.
    pub fn configure(&mut self, house: &House) {
        self.watch(contacts::plans(house));
        self.order(Order::Configure(relay::plans(house)));
        let plans = sensors::plans_by_bus(house);
        self.buses.retain(|bus, _| plans.contains_key(bus));
        for (bus, plans) in plans {
            let thread = self.buses.entry(bus).or_insert_with(|| {
                let (sender, inbox) = mpsc::channel();
                let (board, notify) = (self.board.clone(), self.notify.clone());
                spawn(bus.to_string(), move || {
                    sensors::run(&*board, &*notify, &inbox);
                });
                sender
            });
            if thread.send(plans).is_err() {
                log::error!("bus {bus} is no longer read; restart Hearth");
            }
        }
    }

    fn watch(&mut self, plans: Vec<contacts::Plan>) {
        if plans.is_empty() {
            self.contacts = None;
            return;
        }
        let thread = self.contacts.get_or_insert_with(|| {
            let (sender, inbox) = mpsc::channel();
            let (board, notify) = (self.board.clone(), self.notify.clone());
            spawn("contacts".into(), move || {
                contacts::run(&*board, &*notify, &inbox);
            });
            sender
        });
        if thread.send(plans).is_err() {
            log::error!("wired contacts are no longer read; restart Hearth");
        }
    }

    /// Switches a relay's load, without blocking.
    ///
    /// Writes happen in the order given, and one that fails is retried with the latest wish. While
    /// a room's heating cannot be switched off its cooling waits, and the reverse; other rooms
    /// carry on.
    pub fn switch(&self, relay: &Id, on: bool) {
        let relay = relay.clone();
        self.order(Order::Switch { relay, on });
    }

    /// Switches every relay off and releases it, waiting no longer than `patience`.
    pub fn stop(mut self, patience: Duration) {
        self.switch_all_off(patience);
    }

    fn switch_all_off(&mut self, patience: Duration) {
        let Some(switchboard) = self.switchboard.take() else {
            return;
        };
        let (done, all_off) = mpsc::channel();
        let sent = switchboard.send(Order::Stop { patience, done }).is_ok();
        if !(sent && all_off.recv_timeout(patience) == Ok(true)) {
            log::error!("not every wired relay is known to be off; check them by hand");
        }
    }

    fn order(&self, order: Order) {
        if self
            .switchboard
            .as_ref()
            .is_none_or(|thread| thread.send(order).is_err())
        {
            log::error!("wired relays can no longer be switched; restart Hearth");
        }
    }
}

impl Drop for Wiring {
    fn drop(&mut self) {
        self.switch_all_off(PATIENCE_ON_DROP);
    }
}

/// The threads are never joined: one may be stuck in the kernel.
fn spawn(name: String, work: impl FnOnce() + Send + 'static) {
    if let Err(error) = thread::Builder::new().name(name.clone()).spawn(work) {
        log::error!("cannot start the thread for {name}: {error}");
    }
}
