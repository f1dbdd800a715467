//! Hearth's room and plant agents, and the guard between them and the relays.
//!
//! ```text
//! readings ─▶ thermometers ─▶ room agent ──────────────▶ HVAC skill ─▶ guard ─▶ relay commands
//! commands ─▶ choices ──────▶    ▲ └─▶ call ─▶ plant agent ─▶┘           │
//!                                └───────── what runs, and why not ──────┘
//! ```
//!
//! [`Climate`] holds all of it. Nothing here reads a clock or does I/O: time is an argument, and
//! what must happen outside comes back as [`Outcome`]s.
#![deny(clippy::disallowed_methods)]

mod call;
mod choices;
mod climate;
mod clock;
mod deadlines;
mod dispatch;
use dispatch as guard;
mod memory;
mod plant;
mod problem;
mod room;
mod schedule;
mod thermometer;
mod view;
mod why;
mod words;

pub use choices::{Command, Lasts, Refusal, Setpoint, Targets};
pub use climate::{Climate, ContactNews, Outcome};
pub use guard::{Cause, Owner, RelayCommand, RelayNews};
pub use hearth_learning::Learned;
pub use memory::Memory;
pub use problem::ProblemKind;
pub use thermometer::{Age, Doubt, Measurement, Sensed};
pub use view::{Activity, Alarm, RoomView};
pub use why::{Block, Errand, Standing, Thought, ThoughtKind, Why, Wish};
