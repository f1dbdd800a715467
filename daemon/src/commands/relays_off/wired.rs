//! Pins and relay boards, through the daemon's own wiring.

use std::{
    sync::{
        Arc,
        mpsc::{self, RecvTimeoutError},
    },
    time::Instant,
};

use hearth_config::{House, Id, Output};
use hearth_drivers::{Board, Notice, Wiring};
use indexmap::IndexMap;

/// Gives the relays that are not known to be off by `deadline`.
pub fn switch_off(house: &House, board: Arc<dyn Board>, deadline: Instant) -> Vec<Id> {
    // Nothing but relays is to be opened.
    let mut all = house.clone();
    all.sensors.clear();
    all.contacts.clear();
    (all.relays).retain(|_, relay| matches!(relay.output, Output::Wired(_)));

    let (notices, received) = mpsc::channel();
    let mut wiring = Wiring::new(board, move |notice| drop(notices.send(notice)));
    // The wiring opens each pin at its "off" level.
    wiring.configure(&all);
    wiring.stop(deadline.saturating_duration_since(Instant::now()));

    let mut unconfirmed = IndexMap::new();
    loop {
        match received.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Notice::RelayHealth { relay, working }) => drop(unconfirmed.insert(relay, !working)),
            Ok(_) => {}
            Err(RecvTimeoutError::Disconnected) => break,
            // The wiring's thread is stuck, and nothing tells how far it got.
            Err(RecvTimeoutError::Timeout) => return all.relays.into_keys().collect(),
        }
    }
    all.relays
        .retain(|id, _| unconfirmed.get(id) == Some(&true));
    all.relays.into_keys().collect()
}
