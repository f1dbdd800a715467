//! The state that is saved across a restart.

use std::collections::{BTreeMap, BTreeSet};

use hearth_config::{Id, Temperature};
use hearth_learning::SavedModel;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    dispatch::{Checkpoint, GuardMemory},
    room::{Curve, TankMemory},
    schedule_edit::ScheduleEdit,
    user_settings::UserSettings,
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// Includes rooms that the house file no longer has, so that a typo in it loses no setting.
    pub(crate) rooms: BTreeMap<Id, UserSettings>,
    /// The id of the newest hold.
    #[serde(default)]
    pub(crate) last_hold: u64,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) schedules: BTreeMap<Id, ScheduleEdit>,
    /// The network contacts that were open. A contact that has not reported since an earlier start
    /// has the time at which its state expires.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) open_windows: BTreeMap<Id, Option<Timestamp>>,
    /// The rooms with a `fallback_duty` that were near frost, or had lost every sensor.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) cold_rooms: BTreeSet<Id>,
    /// When each valve and pump was last in use.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) used: BTreeMap<Id, Timestamp>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) learned: BTreeMap<Id, SavedModel>,
    /// What the rooms with thermostats or a modulating boiler have learned.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) curves: BTreeMap<Id, Curve>,
    /// Each tank's last legionella cycle, and the draws that it has learned.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) tanks: BTreeMap<Id, TankMemory>,
    pub(crate) guard: GuardMemory,
    /// The energy of the meter's window.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) meter: Option<Checkpoint>,
    /// The network sensors that were lost, with their probes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) lost_sensors: BTreeMap<Id, String>,
    /// The last temperature of each room that was far too cold or hot.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) last_indoors: BTreeMap<Id, Temperature>,
    /// How long each room has been too cold and too hot, so that a restart hides neither.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) periods_short: BTreeMap<Id, [u8; 2]>,
}
