//! What must outlast a restart.

use std::collections::BTreeMap;

use hearth_config::Id;
use serde::{Deserialize, Serialize};

use crate::{choices::Choices, guard::GuardMemory};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Also of rooms that the file no longer has, so that a slip in it loses nothing.
    pub(crate) rooms: BTreeMap<Id, Choices>,
    pub(crate) guard: GuardMemory,
}
