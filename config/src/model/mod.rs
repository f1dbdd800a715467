//! A house as the rest of Hearth sees it: validated, with every default filled in.

mod agent;
mod boiler;
mod broker;
mod config;
mod contact;
mod device;
mod direction;
mod equipment;
mod forecast;
mod meter;
mod notifier;
mod relay;
mod room;
mod schedule;
mod sensor;
mod statestream;
mod tank;
mod tariff;
mod thermostat;
mod web;

pub use self::config::*;
pub use agent::*;
pub use boiler::*;
pub use broker::*;
pub use contact::*;
pub use device::*;
pub use direction::*;
pub use equipment::*;
pub use forecast::*;
pub use meter::*;
pub use notifier::*;
pub use relay::*;
pub use room::*;
pub use schedule::*;
pub use sensor::*;
pub use statestream::*;
pub use tank::*;
pub use tariff::*;
pub use thermostat::*;
pub use web::*;

use std::sync::Arc;

use indexmap::IndexMap;
use jiff::tz::TimeZone;

use crate::{Id, Source, Units};

/// Every id in it refers to something, and the maps keep the file's order.
#[derive(Debug, Clone, PartialEq)]
pub struct House {
    pub units: Units,
    pub timezone: TimeZone,
    pub outdoor: Option<Id>,
    /// In watts.
    pub power_limit: Option<u32>,
    pub broker: Broker,
    pub web: Web,
    pub gpio: GpioBackend,
    pub sensors: IndexMap<Id, Sensor>,
    pub relays: IndexMap<Id, Relay>,
    pub contacts: IndexMap<Id, Contact>,
    pub schedules: IndexMap<Id, Schedule>,
    pub plants: IndexMap<Id, Plant>,
    pub rooms: IndexMap<Id, Room>,
    pub agents: IndexMap<Id, Agent>,
    /// `None` unless it came from a file.
    pub source: Option<Arc<Source>>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum GpioBackend {
    #[default]
    Cdev,
    Rppal,
}
