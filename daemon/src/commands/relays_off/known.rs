//! Which relays may have been running.

use std::path::Path;

use anyhow::{anyhow, ensure};
use hearth_config::{House, Output, Relay};
use hearth_drivers::network;
use log::warn;

use crate::adapters::{
    house_file,
    store::last_house::{self, Successor},
};

pub struct Known {
    /// No two of their relays have the same output.
    pub houses: Vec<House>,
    /// Why the daemon may have driven other relays too.
    pub gap: Option<String>,
}

impl Known {
    pub fn find(house_file: &Path, state_dir: &Path) -> anyhow::Result<Self> {
        let folder = state_dir.display();
        let record = last_house::relays(state_dir);
        let last = record.as_ref().ok().and_then(Option::as_ref);
        let (successor, gap) = match last_house::successor(house_file, state_dir, last) {
            Successor::None => (None, None),
            Successor::Known(running) => return Ok(Self::of(*running, last.cloned(), None)),
            Successor::Unknown(file) => {
                let gap = format!("the record in {folder} is older than the house that ran");
                (file.map(|file| *file), Some(gap))
            }
        };
        let (cause, is_lost) = match record {
            Ok(Some(last)) => return Ok(Self::of(last, successor, gap)),
            Ok(None) => (format!("{folder} holds no record of the relays"), false),
            Err(cause) => (format!("{cause:#}"), true),
        };
        let house = House::load(house_file)
            .map_err(|errors| anyhow!("{errors}\nno relay was switched off: {cause}"))?;
        ensure!(
            !(is_lost && house_file::is_blank(&house)),
            "{}\nno relay was switched off: {cause}",
            house_file::BLANK
        );
        warn!("{cause}; going by the house file");
        Ok(Self::of(house, None, gap))
    }

    /// Where both have a relay on one output, `trusted` says which level is off.
    fn of(trusted: House, mut other: Option<House>, gap: Option<String>) -> Self {
        if let Some(other) = &mut other {
            let (here, there) = (&trusted.broker, &other.broker);
            let is_same_broker = (&here.host, here.port) == (&there.host, there.port);
            other.relays.retain(|_, relay| {
                let mut twins = (trusted.relays.values()).filter(|it| share_an_output(it, relay));
                // The same "off" on a second broker contradicts nothing.
                twins.all(|twin| {
                    !is_same_broker
                        && matches!(twin.output, Output::Network(_))
                        && twin.is_wired_like(relay)
                })
            });
        }
        let other = other.filter(|it| !it.relays.is_empty());
        let houses = [trusted].into_iter().chain(other).collect();
        Self { houses, gap }
    }
}

fn share_an_output(one: &Relay, other: &Relay) -> bool {
    match (&one.output, &other.output) {
        (Output::Network(one), Output::Network(other)) => {
            let opens = network::command(one, false, false);
            (([false, true].into_iter()).map(|invert| network::command(other, invert, false)))
                .any(|messages| messages == opens)
        }
        (one, other) => one == other,
    }
}
