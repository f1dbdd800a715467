//! `hearth relays-off`: the last line of defence, for when the daemon could not clean up.
//!
//! It trusts the daemon's [`record`] first, since the house file may have been edited or broken
//! while the daemon ran.

mod network;
mod record;
#[cfg(test)]
#[cfg(feature = "mock-hw")]
mod tests;
mod wired;

use std::{
    fs::{File, TryLockError},
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::ensure;
use hearth_config::{House, Id, Output, Relay};
use hearth_drivers::Board;
use log::{info, warn};

pub use record::Recorder;

/// For wires and brokers together. The unit's `TimeoutStopSec` must be longer.
const PATIENCE: Duration = Duration::from_secs(5);

/// Switches off every relay that the daemon last drove, and every other in the house file.
pub fn run(house_file: &Path, state_dir: &Path, board: Arc<dyn Board>) -> anyhow::Result<()> {
    let houses = known_houses(house_file, state_dir)?;
    let deadline = Instant::now() + PATIENCE;
    let brokers = network::start(&houses);
    let mut doubtful = wired::switch_off(&houses, board, deadline);
    doubtful.extend(network::finish(brokers, deadline));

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
    ensure!(
        !daemon_is_running(state_dir),
        "Hearth is still running, and may switch relays on again; stop it with \
         `sudo systemctl stop hearth`"
    );
    Ok(())
}

/// The record and then the house file, or whichever of them can be read.
fn known_houses(house_file: &Path, state_dir: &Path) -> anyhow::Result<Vec<House>> {
    match (record::read(state_dir), House::load(house_file)) {
        (Ok(Some(driven)), Ok(mut edited)) => {
            edited.relays.retain(|_, relay| {
                let same_broker = driven.broker == edited.broker;
                let mut known = driven.relays.values();
                !known.any(|known| overrules(known, relay, same_broker))
            });
            Ok(vec![driven, edited])
        }
        (Ok(Some(driven)), Err(_)) => {
            warn!("the house file cannot be used; going by the relays that Hearth last drove");
            Ok(vec![driven])
        }
        (Ok(None), Ok(house)) => Ok(vec![house]),
        (Err(cause), Ok(house)) => {
            warn!("{cause:#}; going by the house file alone");
            Ok(vec![house])
        }
        (record, Err(errors)) => {
            let none = format!("{} holds no record of them", state_dir.display());
            let cause = record.err().map_or(none, |cause| format!("{cause:#}"));
            anyhow::bail!("{errors}\nno relay was switched off: {cause}")
        }
    }
}

/// Whether `edited` needs no "off" of its own, or has one that could undo that of `driven`.
fn overrules(driven: &Relay, edited: &Relay, same_broker: bool) -> bool {
    match (&driven.output, &edited.output) {
        (Output::Network(_), Output::Network(_)) => {
            let off = network::messages(edited, false);
            off == network::messages(driven, true)
                || (same_broker && off == network::messages(driven, false))
        }
        (driven, edited) => driven == edited,
    }
}

fn names<'a>(ids: impl IntoIterator<Item = &'a Id>) -> String {
    let ids: indexmap::IndexSet<_> = ids.into_iter().map(Id::as_str).collect();
    Vec::from_iter(ids).join(", ")
}

/// The daemon holds a lock on its state folder.
fn daemon_is_running(state_dir: &Path) -> bool {
    File::open(state_dir)
        .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
