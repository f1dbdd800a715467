//! The state file's format.

use std::collections::BTreeMap;

use hearth_climate::{Climate, Memory};
use hearth_config::{Config, House, Id};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gateway::{
    devices::{Messages, RemovedRelays, StoredRelay, last_messages},
    forecast::SavedForecast,
    notices::SavedIncident,
    prices::SavedPrices,
    publisher::Announced,
    rules::SavedRule,
    usage::Counts,
};

/// Raise it when an old file needs changing to be read, and do the changing in [`SavedState::decode`].
const FORMAT: u64 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SavedState {
    format: u64,
    #[serde(flatten)]
    pub(in crate::gateway) memory: Box<Memory>,
    #[serde(default)]
    pub(in crate::gateway) announced: Announced,
    /// The network relays that may be on, whether or not the house file still has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(in crate::gateway) network_relays: Vec<StoredRelay>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::gateway) saved_at: Option<Timestamp>,
    /// The problems that have lasted, and which notifiers have heard of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(in crate::gateway) notices: Vec<SavedIncident>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::gateway) prices: Option<Box<SavedPrices>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(in crate::gateway) forecast: Option<Box<SavedForecast>>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::gateway) rules: BTreeMap<Id, SavedRule>,
    /// By the heading of each room and plant.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(in crate::gateway) usage: BTreeMap<String, Counts>,
}

/// What was found on disk at the start.
#[derive(Debug, Clone, PartialEq)]
#[expect(
    clippy::large_enum_variant,
    reason = "it is released, and made once at a start"
)]
pub enum Restored {
    Fresh,
    State(SavedState),
    Ruined,
}

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("it has format {0}, and this Hearth knows only up to {FORMAT}")]
    Newer(u64),
    #[error(transparent)]
    Damaged(#[from] serde_json::Error),
}

impl SavedState {
    pub(in crate::gateway) fn new(
        memory: Memory,
        announced: Announced,
        network_relays: Vec<StoredRelay>,
        saved_at: Option<Timestamp>,
    ) -> Self {
        Self {
            format: FORMAT,
            memory: Box::new(memory),
            announced,
            network_relays,
            saved_at,
            notices: Vec::new(),
            prices: None,
            forecast: None,
            rules: BTreeMap::new(),
            usage: BTreeMap::new(),
        }
    }

    /// The topics and payloads that switch off each stored relay which `house` does not have.
    pub(crate) fn owed_offs(&self, house: &House) -> Vec<(Id, Vec<(String, String)>)> {
        let removed = RemovedRelays::restore(self.network_relays.clone(), house);
        removed
            .relays()
            .map(|it| (it.id.clone(), it.off()))
            .collect()
    }

    /// By relay, the messages that leave the thermostats of `house` regulating and its boilers off.
    pub(crate) fn last_messages(
        state: Option<&Self>,
        house: Config,
        wall: Timestamp,
    ) -> BTreeMap<Id, Messages> {
        let memory = state.map(|it| Memory::clone(&it.memory));
        last_messages(&Climate::start(house, memory, wall))
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("every key in the state is text")
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, Unreadable> {
        #[derive(Deserialize)]
        struct Header {
            format: u64,
        }
        match serde_json::from_slice(bytes)? {
            Header { format } if format > FORMAT => Err(Unreadable::Newer(format)),
            _ => Ok(serde_json::from_slice(bytes)?),
        }
    }
}
