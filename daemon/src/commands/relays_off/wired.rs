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

    let (notices, heard) = mpsc::channel();
    let mut wiring = Wiring::new(board, move |notice| drop(notices.send(notice)));
    // Claiming a relay switches it off.
    wiring.configure(&all);
    wiring.stop(deadline.saturating_duration_since(Instant::now()));

    let mut doubtful = IndexMap::new();
    loop {
        match heard.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(Notice::RelayHealth { relay, working }) => drop(doubtful.insert(relay, !working)),
            Ok(_) => {}
            Err(RecvTimeoutError::Disconnected) => break,
            // The wiring's thread is stuck, and nothing tells how far it got.
            Err(RecvTimeoutError::Timeout) => return all.relays.into_keys().collect(),
        }
    }
    let relays = all.relays.into_keys();
    relays
        .filter(|id| doubtful.get(id) == Some(&true))
        .collect()
}
