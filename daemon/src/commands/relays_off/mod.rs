//! `hearth relays-off`: the last line of defence, for when the daemon could not clean up.
//!
//! It uses the [last house](crate::adapters::store::last_house) that ran. An edit since then is
//! untried: a wrong `invert` would turn its "off" into an "on", and a wrong pin may not be ours.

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
    thread,
    time::{Duration, Instant},
};

use anyhow::ensure;
use hearth_config::{Config, House, Id};
use hearth_drivers::Board;
use indexmap::IndexSet;
use jiff::Timestamp;
use log::info;

use self::known::Known;
use crate::{
    adapters::{
        house_lock,
        mqtt::{
            offs::{self, Off},
            one_shot::Identity,
        },
        store::{last_house, state},
    },
    gateway::SavedState,
};

/// The limit for one house's wired and network relays together. There may be two houses, so the
/// unit's `TimeoutStopSec` must be over twice as long.
const TIMEOUT: Duration = Duration::from_secs(5);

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

    // Without a whole house, thermostats and boilers get what the state has stored for them.
    let whole = last_house::without_rules(state_dir).or_else(|| Config::load(house_file).ok());
    let last_messages = |house: &House| {
        let whole = whole.clone().filter(|it| it.broker == house.broker);
        whole.map(|it| SavedState::last_messages(state.as_ref(), it, Timestamp::now()))
    };
    let mut released = IndexSet::new();
    // The cooling side of a thermostat has no message, and is no device of its own.
    let mut coolers = IndexSet::new();

    // One house at a time, as two connections with the daemon's client id would disconnect each
    // other.
    let offs = houses.iter().flat_map(|house| {
        let last = last_messages(house).unwrap_or_default();
        released.extend(last.keys().cloned());
        coolers.extend(
            last.iter()
                .filter(|it| it.1.is_empty())
                .map(|it| it.0.clone()),
        );
        let owed = state.iter().flat_map(|state| state.owed_offs(house));
        let owed = Vec::from_iter(owed.filter(|(id, _)| !last.contains_key(id)));
        let offs = offs::of(house, last).into_iter().chain(owed);
        switch_off(house, offs.collect(), identity, board.clone())
    });
    let mut unconfirmed = Vec::from_iter(offs);
    unconfirmed.retain(|id| !coolers.contains(id));

    let relays = houses.iter().flat_map(|house| house.relays.keys());
    let done = names(relays.filter(|id| !unconfirmed.contains(id) && !released.contains(*id)));
    if !done.is_empty() {
        info!("relays told off: {done}");
    }
    let done = names(
        released
            .difference(&coolers)
            .filter(|id| !unconfirmed.contains(id)),
    );
    if !done.is_empty() {
        info!("thermostats left regulating, and boilers told off: {done}");
    }
    ensure!(
        unconfirmed.is_empty(),
        "these relays may still be on, so check them by hand: {}",
        names(&unconfirmed)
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
fn switch_off(house: &House, offs: Vec<Off>, identity: Identity, board: Arc<dyn Board>) -> Vec<Id> {
    let deadline = Instant::now() + TIMEOUT;
    let on_network = Vec::from_iter(offs.iter().map(|(relay, _)| relay.clone()));
    // Side by side, so that neither a silent broker nor a hung bus uses up the other's time.
    thread::scope(|scope| {
        let send = || network::switch_off(house, offs, identity, deadline);
        let sending =
            (!on_network.is_empty()).then(|| thread::Builder::new().spawn_scoped(scope, send));
        let mut unconfirmed = wired::switch_off(house, board, deadline);
        let offline = sending.and_then(|it| it.ok()?.join().ok()?);
        unconfirmed.extend(offline.map_or(on_network, Vec::from_iter));
        unconfirmed
    })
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
