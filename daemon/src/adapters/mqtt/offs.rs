//! Switching network relays off, above all on a broker that the house file no longer names.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
    time::Duration,
};

use anyhow::Context;
use hearth_config::{Broker, House, Id, Output, Relay};
use hearth_drivers::network;
use log::{info, warn};
use tokio::time::timeout;

use super::one_shot::{self, Identity};
use crate::gateway::{self, Messages, Publication};

/// The limit on each try. The connection to the new broker waits meanwhile.
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(2);

/// A relay, and the topics and payloads that switch its load off.
pub type Off = (Id, Messages);

/// The OFF of each network relay in the house, and the `last` messages of its thermostats and boilers.
pub fn of(house: &House, last: BTreeMap<Id, Messages>) -> Vec<Off> {
    let off = |(id, relay): (&Id, &Relay)| match &relay.output {
        Output::Network(output) => {
            Some((id.clone(), network::command(output, relay.invert, false)))
        }
        Output::Wired(_) => None,
    };
    let plain = house
        .relays
        .iter()
        .filter(|(id, _)| !last.contains_key(*id));
    let mut offs = Vec::from_iter(plain.filter_map(off));
    offs.extend(last);
    offs
}

pub fn publications(offs: Vec<Off>) -> Vec<Publication> {
    let publication = |(topic, payload)| Publication {
        topic,
        payload,
        retain: false,
    };
    (offs.into_iter().flat_map(|(_, it)| it).map(publication)).collect()
}

/// The last messages for a broker: every network relay's OFF, and then the status `offline`.
pub struct FinalOffs {
    broker: Broker,
    pub messages: Vec<Publication>,
    has_failed: Cell<bool>,
}

impl FinalOffs {
    /// `None` if the house has no network relay.
    pub fn of(house: &House, last: BTreeMap<Id, Messages>) -> Option<Self> {
        let mut messages = publications(of(house, last));
        messages.first()?;
        messages.push(gateway::last_will(house));
        Some(Self {
            broker: house.broker.clone(),
            messages,
            has_failed: Cell::new(false),
        })
    }

    fn address(&self) -> String {
        format!("{}:{}", self.broker.host, self.broker.port)
    }
}

/// Whether a connection with the `new` settings may fail, or reach another broker.
pub fn connection_differs(old: &Broker, new: &Broker) -> bool {
    (&old.host, old.port, old.tls, &old.ca_file) != (&new.host, new.port, new.tls, &new.ca_file)
        || (&old.username, &old.password) != (&new.username, &new.password)
}

/// The final OFFs that no broker has acknowledged yet. Clones share the list, so it outlasts a
/// link.
#[derive(Clone, Default)]
pub struct PendingOffs(Rc<RefCell<Vec<Rc<FinalOffs>>>>);

impl PendingOffs {
    pub fn add(&self, final_offs: FinalOffs) -> Rc<FinalOffs> {
        let final_offs = Rc::new(final_offs);
        self.0.borrow_mut().push(final_offs.clone());
        final_offs
    }

    pub fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub fn note_acknowledged(&self, final_offs: &Rc<FinalOffs>) {
        (self.0.borrow_mut()).retain(|it| !Rc::ptr_eq(it, final_offs));
        let address = final_offs.address();
        info!("the broker at {address} took the \"off\" of every network relay");
    }

    /// Tries each old broker once. A failure is logged the first time.
    pub async fn try_to_deliver(&self) {
        let all = self.0.borrow().clone();
        for final_offs in all {
            let delivery =
                one_shot::deliver(&final_offs.broker, Identity::Daemon, &final_offs.messages);
            let outcome = timeout(DELIVERY_TIMEOUT, delivery).await;
            match outcome.context("it does not answer").flatten() {
                Ok(()) => self.note_acknowledged(&final_offs),
                Err(_) if final_offs.has_failed.replace(true) => {}
                Err(cause) => warn!(
                    "cannot tell the network relays off at the earlier broker, {}: {cause:#}. \
                     They may still be on. Hearth keeps trying until a broker answers",
                    final_offs.address()
                ),
            }
        }
    }

    /// Drops the pending OFFs, with a warning. The new settings may lead to the same broker, where
    /// a late OFF would stop a running relay.
    pub fn give_up(&self) {
        for final_offs in self.0.take() {
            warn!(
                "the broker at {} never took the \"off\" of the network relays. Any relay that \
                 still uses it may be on, so check those by hand",
                final_offs.address()
            );
        }
    }
}
