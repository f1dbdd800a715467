//! The "off" that relays are owed on a broker which the house file no longer names.

use std::{cell::RefCell, rc::Rc, time::Duration};

use anyhow::Context;
use hearth_config::{Broker, House, Output};
use hearth_drivers::network;
use log::{info, warn};
use tokio::time::timeout;

use super::visit::{self, Identity};
use crate::gateway::{self, Publication};

/// For each try. The connection to the new broker waits meanwhile.
const PATIENCE: Duration = Duration::from_secs(2);

/// Every network relay's "off", and then the status `offline`.
pub struct Farewell {
    broker: Broker,
    pub messages: Vec<Publication>,
}

impl Farewell {
    /// `None` if the house has no network relay.
    pub fn of(house: &House) -> Option<Self> {
        let offs = house.relays.values().flat_map(|relay| match &relay.output {
            Output::Network(output) => network::command(output, relay.invert, false),
            Output::Wired(_) => Vec::new(),
        });
        let mut messages = Vec::from_iter(offs.map(|(topic, payload)| Publication {
            topic,
            payload,
            retain: false,
        }));
        messages.first()?;
        messages.push(gateway::last_will(house));
        let broker = house.broker.clone();
        Some(Self { broker, messages })
    }

    fn address(&self) -> String {
        format!("{}:{}", self.broker.host, self.broker.port)
    }
}

/// Whether a connection with the `new` settings may fail, or reach another broker.
pub fn is_elsewhere(old: &Broker, new: &Broker) -> bool {
    (&old.host, old.port, old.tls, &old.ca_file) != (&new.host, new.port, new.tls, &new.ca_file)
        || (&old.username, &old.password) != (&new.username, &new.password)
}

/// Farewells that no broker has acknowledged yet. Clones share them, so they outlast a link.
#[derive(Clone, Default)]
pub struct Owed(Rc<RefCell<Vec<Entry>>>);

struct Entry {
    farewell: Rc<Farewell>,
    has_failed: bool,
}

impl Owed {
    pub fn add(&self, farewell: Farewell) -> Rc<Farewell> {
        let farewell = Rc::new(farewell);
        self.0.borrow_mut().push(Entry {
            farewell: farewell.clone(),
            has_failed: false,
        });
        farewell
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn note_acknowledged(&self, farewell: &Rc<Farewell>) {
        (self.0.borrow_mut()).retain(|it| !Rc::ptr_eq(&it.farewell, farewell));
        let address = farewell.address();
        info!("the broker at {address} took the \"off\" of every network relay");
    }

    /// Tries each old broker once. A failure is logged the first time.
    pub async fn try_to_deliver(&self) {
        let all = Vec::from_iter(self.0.borrow().iter().map(|it| it.farewell.clone()));
        for farewell in all {
            let delivery = visit::deliver(&farewell.broker, Identity::Daemon, &farewell.messages);
            let outcome = timeout(PATIENCE, delivery).await;
            match outcome.context("it does not answer").flatten() {
                Ok(()) => self.note_acknowledged(&farewell),
                Err(cause) => self.note_failure(&farewell, &cause),
            }
        }
    }

    /// The new settings may lead to the same broker, where a late "off" would stop a running relay.
    pub fn give_up(&self) {
        for entry in self.0.take() {
            warn!(
                "the broker at {} never took the \"off\" of the network relays. Any relay that \
                 still uses it may be on, so check those by hand",
                entry.farewell.address()
            );
        }
    }

    fn note_failure(&self, farewell: &Rc<Farewell>, cause: &anyhow::Error) {
        for entry in self.0.borrow_mut().iter_mut() {
            if Rc::ptr_eq(&entry.farewell, farewell) && !entry.has_failed {
                entry.has_failed = true;
                warn!(
                    "cannot tell the network relays off at the earlier broker, {}: {cause:#}. \
                     They may still be on. Hearth keeps trying until a broker answers",
                    farewell.address()
                );
            }
        }
    }
}
