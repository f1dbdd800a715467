//! Runs a house's wired hardware behind threads, so that nothing slow can delay control.
//!
//! One thread writes every relay, which keeps the writes in order. Each bus of sensors and each
//! relay board has a thread of its own, so a hung bus silences only what is on it. One more
//! watches the window contacts.

mod contacts;
mod failure_log;
mod relay;
mod relay_boards;
mod relay_writer;
mod sensors;

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::Duration,
};

use hearth_config::{House, Id};

use crate::{Board, Reading};
use relay_writer::Request;

const DROP_TIMEOUT: Duration = Duration::from_secs(1);

/// An event from the hardware.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    Reading {
        sensor: Id,
        reading: Reading,
    },
    /// Sent when the contact changes, and after each [`Wiring::configure`].
    Contact {
        contact: Id,
        open: bool,
    },
    /// Sent when the relay's health changes. A relay counts as working until this says otherwise.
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
    relay_writer: Option<Sender<Request>>,
    buses: BTreeMap<sensors::BusName, Sender<Vec<sensors::Spec>>>,
    /// `None` while the house has no wired contact.
    contacts: Option<Sender<Vec<contacts::Spec>>>,
}

impl Wiring {
    /// Touches no hardware yet. `notify` is called on the hardware's threads, and must not block.
    pub fn new(board: Arc<dyn Board>, notify: impl Fn(Notice) + Send + Sync + 'static) -> Self {
        let notify: Notify = Arc::new(notify);
        let relays = start("relays", &board, &notify, relay_writer::run);
        Self {
            board,
            notify,
            relay_writer: Some(relays),
            buses: BTreeMap::new(),
            contacts: None,
        }
    }

    /// Applies a house's wiring, at start or on reload, without blocking.
    ///
    /// A relay whose pin and `invert` are unchanged is not touched, and so keeps the backend that
    /// claimed it. Every other is switched off and released before the new ones are claimed, off.
    pub fn configure(&mut self, house: &House) {
        self.configure_contacts(contacts::specs(house));
        self.send(Request::Configure(relay::specs(house)));
        let specs = sensors::specs_by_bus(house);
        self.buses.retain(|bus, _| specs.contains_key(bus));
        for (bus, specs) in specs {
            let start = || start(&bus.to_string(), &self.board, &self.notify, sensors::run);
            let thread = self.buses.entry(bus).or_insert_with(start);
            if thread.send(specs).is_err() {
                log::error!("bus {bus} is no longer read; restart Hearth");
            }
        }
    }

    fn configure_contacts(&mut self, specs: Vec<contacts::Spec>) {
        if specs.is_empty() {
            self.contacts = None;
            return;
        }
        let start = || start("contacts", &self.board, &self.notify, contacts::run);
        let thread = self.contacts.get_or_insert_with(start);
        if thread.send(specs).is_err() {
            log::error!("wired contacts are no longer read; restart Hearth");
        }
    }

    /// Switches a relay's load, without blocking.
    ///
    /// Writes happen in the order given. A failed write is retried with the latest commanded state.
    /// While a room's heating cannot be switched off its cooling waits, and the reverse; other
    /// rooms carry on.
    pub fn switch(&self, relay: &Id, on: bool) {
        let relay = relay.clone();
        self.send(Request::Switch { relay, on });
    }

    /// Switches every relay off and releases its pin, waiting no longer than `timeout`.
    pub fn stop(mut self, timeout: Duration) {
        self.switch_all_off(timeout);
    }

    fn switch_all_off(&mut self, timeout: Duration) {
        let Some(relay_writer) = self.relay_writer.take() else {
            return;
        };
        let (done, all_off) = mpsc::channel();
        let sent = relay_writer.send(Request::Stop { timeout, done }).is_ok();
        if !(sent && all_off.recv_timeout(timeout) == Ok(true)) {
            log::error!("not every wired relay is known to be off; check them by hand");
        }
    }

    fn send(&self, request: Request) {
        let thread = self.relay_writer.as_ref();
        if thread.is_none_or(|thread| thread.send(request).is_err()) {
            log::error!("wired relays can no longer be switched; restart Hearth");
        }
    }
}

impl Drop for Wiring {
    fn drop(&mut self) {
        self.switch_all_off(DROP_TIMEOUT);
    }
}

/// Starts a thread that runs `run` on whatever is sent to the returned channel.
fn start<T: Send + 'static>(
    name: &str,
    board: &Arc<dyn Board>,
    notify: &Notify,
    run: fn(Arc<dyn Board>, Notify, Receiver<T>),
) -> Sender<T> {
    let (sender, inbox) = mpsc::channel();
    let (board, notify) = (board.clone(), notify.clone());
    spawn(name.into(), move || run(board, notify, inbox));
    sender
}

/// The threads are never joined: one may be stuck in the kernel.
fn spawn(name: String, work: impl FnOnce() + Send + 'static) {
    if let Err(error) = thread::Builder::new().name(name.clone()).spawn(work) {
        log::error!("cannot start the thread for {name}: {error}");
    }
}
