//! What must outlast a restart.

use std::collections::BTreeMap;

use hearth_config::Id;
use hearth_learning::Lesson;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{choices::Choices, guard::GuardMemory};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Also of rooms that the file no longer has, so that a slip in it loses nothing.
    pub(crate) rooms: BTreeMap<Id, Choices>,
    /// When each valve and pump was last in use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) used: BTreeMap<Id, Timestamp>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) learned: BTreeMap<Id, Lesson>,
    pub(crate) guard: GuardMemory,
    /// How long each room has been too cold and too hot, so that a restart hides neither.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) periods_short: BTreeMap<Id, [u8; 2]>,
}
