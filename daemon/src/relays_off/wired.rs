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
pub fn switch_off(houses: &[House], board: Arc<dyn Board>, deadline: Instant) -> Vec<Id> {
    // From an empty house, so that nothing but relays is opened.
    let (Ok(mut all), Some(first)) = (House::parse("", "".as_ref()), houses.first()) else {
        return Vec::from_iter(houses.iter().flat_map(|house| house.relays.keys().cloned()));
    };
    all.gpio = first.gpio;
    // One wiring takes both houses, as the pins of a relay board are written together.
    let mut names = IndexMap::new();
    for (id, relay) in houses.iter().flat_map(|house| &house.relays) {
        if matches!(relay.output, Output::Wired(_))
            && let Some(key) = free_key(id, &names)
        {
            names.insert(key.clone(), id.clone());
            all.relays.insert(key, relay.clone());
        }
    }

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
            Err(RecvTimeoutError::Timeout) => return names.into_values().collect(),
        }
    }
    names.retain(|key, _| doubtful.get(key) == Some(&true));
    names.into_values().collect()
}

/// An edit may have given an id to another pin, and both pins must go off.
fn free_key(id: &Id, taken: &IndexMap<Id, Id>) -> Option<Id> {
    let spares = (1..=taken.len()).filter_map(|number| format!("edited-{number}").parse().ok());
    let mut keys = [id.clone()].into_iter().chain(spares);
    keys.find(|key| !taken.contains_key(key))
}
