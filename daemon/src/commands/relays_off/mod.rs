//! `hearth relays-off`: the last line of defence, for when the daemon could not clean up.
//!
//! It goes by the [last house](last_house) that ran. An edit since then is untried: its "off" may
//! be an "on", through a wrong `invert`, or reach a pin that is not ours.

mod known;
mod network;
#[cfg(test)]
#[cfg(feature = "mock-hw")]
mod tests;
mod wired;

use std::{
    env,
    fs::{self, File, TryLockError},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::ensure;
use hearth_config::{House, Id};
use hearth_drivers::Board;
use indexmap::IndexSet;
use log::info;

use self::known::Known;
use crate::{
    adapters::{house_lock, mqtt::visit::Identity, store::state},
    gateway::SavedState,
};

/// For wires and brokers together. There may be two houses, so the unit's `TimeoutStopSec` must be
/// over twice as long.
const PATIENCE: Duration = Duration::from_secs(5);

/// Switches off every relay that the daemon last drove or, with no record, those of the house file.
pub fn run(house_file: &Path, state_dir: &Path, board: Arc<dyn Board>) -> anyhow::Result<()> {
    let Known { houses, gap } = Known::find(house_file, state_dir)?;
    let is_running = || folder_is_locked(state_dir) || houses.iter().any(house_lock::is_taken);
    let identity = match is_running() {
        true => Identity::Guest,
        false => Identity::Daemon,
    };
    ensure!(
        identity == Identity::Daemon || !follows_a_failed_start(),
        "another Hearth runs this house, so its relays are left alone"
    );

    // With no readable state, the houses' own relays are still switched off.
    let state = fs::read(state_dir.join(state::FILE)).ok();
    let state = state.and_then(|bytes| SavedState::decode(&bytes).ok());

    // One after the other, as two connections with the daemon's id would end each other.
    let offs = houses
        .iter()
        .flat_map(|it| switch_off(it, state.as_ref(), identity, board.clone()));
    let doubtful = Vec::from_iter(offs);

    let relays = houses.iter().flat_map(|house| house.relays.keys());
    let done = names(relays.filter(|id| !doubtful.contains(id)));
    if !done.is_empty() {
        info!("relays told off: {done}");
    }
    ensure!(
        doubtful.is_empty(),
        "these relays may still be on, so check them by hand: {}",
        names(&doubtful)
    );
    if let Some(gap) = gap {
        anyhow::bail!("{gap}. Other relays may still be on, so check them by hand");
    }
    ensure!(
        !is_running(),
        "Hearth is still running, and may switch relays on again; stop it with \
         `sudo systemctl stop hearth`"
    );
    Ok(())
}

/// Gives the relays that may still be on.
fn switch_off(
    house: &House,
    state: Option<&SavedState>,
    identity: Identity,
    board: Arc<dyn Board>,
) -> Vec<Id> {
    let deadline = Instant::now() + PATIENCE;
    let owed = state.into_iter().flat_map(|state| state.owed_offs(house));
    let mut offs = network::offs(house);
    offs.extend(owed.map(|(relay, messages)| network::Off { relay, messages }));
    let broker = network::start(house, offs, identity);
    let mut doubtful = wired::switch_off(house, board, deadline);
    if let Some(broker) = broker {
        doubtful.extend(network::finish(broker, deadline));
    }
    doubtful
}

/// Whether systemd runs this after a daemon that exited with 1, as one does that finds its house
/// taken. That process is gone, so a daemon that still runs is another.
fn follows_a_failed_start() -> bool {
    let is = |name, value| env::var(name).is_ok_and(|it| it == value);
    is("EXIT_CODE", "exited") && is("EXIT_STATUS", "1")
}

fn names<'a>(ids: impl IntoIterator<Item = &'a Id>) -> String {
    let ids: IndexSet<_> = ids.into_iter().map(Id::as_str).collect();
    Vec::from_iter(ids).join(", ")
}

/// The daemon holds a lock on its state folder.
fn folder_is_locked(state_dir: &Path) -> bool {
    File::open(state_dir)
        .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
