//! Hearth's room and plant agents, and the dispatch of their orders through the guard.
//!
//! ```text
//! readings ─▶ thermometers ─▶ room agent ──────────────▶ order ─▶ dispatch ─▶ guard ─▶ relay commands
//! commands ─▶ user settings ─▶   ▲ └─▶ call ─▶ plant agent ─▶┘       │
//!                                └──────── what runs, and why not ───┘
//! ```
//!
//! [`Climate`] holds all of it. Nothing here reads a clock or does I/O: time is an argument, and
//! what must happen outside comes back as [`Outcome`]s.
#![deny(clippy::disallowed_methods)]

mod burner;
mod call;
mod climate;
mod clock;
mod compat;
mod deadlines;
mod dispatch;
mod forecast;
mod memory;
mod names;
mod periods;
mod plant;
mod prices;
mod problem;
mod room;
mod schedule;
mod schedule_edit;
mod thermometer;
mod thermostat;
mod token_bucket;
mod user_settings;
mod view;
mod why;
mod words;

pub use burner::BoilerView;
pub use climate::{Climate, ContactNews, Outcome};
pub use compat::*;
pub use dispatch::{Cause, MeterView, Owner, RelayCommand, RelayNews};
pub use forecast::Weather;
pub use hearth_learning::Learned;
pub use memory::Memory;
pub use names::readable_name;
pub use prices::PriceSlot;
pub use problem::ProblemKind;
pub use room::TankView;
pub use thermometer::{Age, Measurement, Rejection, Sensed};
pub use thermostat::{ThermostatCommand, ThermostatView};
pub use token_bucket::TokenBucket;
pub use user_settings::{
    Command, HoldCommand, HoldKind, HoldSettings, HoldView, Holiday, Instruction, Lasts, Outlook,
    Refusal, Setpoint, Targets,
};
pub use view::{Activity, Alarm, RoomView};
pub use why::{Block, DesireStatus, DesireView, IntentionView, TraceKind, TraceLine, Why};
