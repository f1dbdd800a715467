//! `hearth relays-off`: the last line of defence, for when the daemon could not clean up.
//!
//! It goes by the [last house](last_house) that ran. An edit since then is untried: its "off" may
//! be an "on", through a wrong `invert`, or reach a pin that is not ours.

mod network;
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

use anyhow::{anyhow, ensure};
use hearth_config::{House, Id};
use hearth_drivers::Board;
use log::{info, warn};

use crate::last_house;

/// For wires and brokers together. The unit's `TimeoutStopSec` must be longer.
const PATIENCE: Duration = Duration::from_secs(5);

/// Switches off every relay that the daemon last drove or, with no record, those of the house file.
pub fn run(house_file: &Path, state_dir: &Path, board: Arc<dyn Board>) -> anyhow::Result<()> {
    let house = known_house(house_file, state_dir)?;
    let deadline = Instant::now() + PATIENCE;
    let broker = network::start(&house);
    let mut doubtful = wired::switch_off(&house, board, deadline);
    if let Some(broker) = broker {
        doubtful.extend(network::finish(broker, deadline));
    }

    let done = names(house.relays.keys().filter(|id| !doubtful.contains(id)));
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

fn known_house(house_file: &Path, state_dir: &Path) -> anyhow::Result<House> {
    let cause = match last_house::relays(state_dir) {
        Ok(Some(house)) => return Ok(house),
        Ok(None) => format!("{} holds no record of the relays", state_dir.display()),
        Err(cause) => format!("{cause:#}"),
    };
    let house = House::load(house_file)
        .map_err(|errors| anyhow!("{errors}\nno relay was switched off: {cause}"))?;
    warn!("{cause}; going by the house file");
    Ok(house)
}

fn names<'a>(ids: impl IntoIterator<Item = &'a Id>) -> String {
    Vec::from_iter(ids.into_iter().map(Id::as_str)).join(", ")
}

/// The daemon holds a lock on its state folder.
fn daemon_is_running(state_dir: &Path) -> bool {
    File::open(state_dir)
        .is_ok_and(|folder| matches!(folder.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
