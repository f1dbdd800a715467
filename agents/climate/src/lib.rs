//! Hearth's room agents, and the guard between them and the relays.
//!
//! ```text
//! readings ─▶ thermometers ─▶ room agent ─▶ HVAC skill ─▶ guard ─▶ relay commands
//! commands ─▶ choices ───────▶    ▲                         │
//!                                 └── what runs, and why not ┘
//! ```
//!
//! [`Climate`] holds all of it. Nothing here reads a clock or does I/O: time is an argument, and
//! what must happen outside comes back as [`Outcome`]s.
#![deny(clippy::disallowed_methods)]

mod choices;
mod climate;
mod clock;
mod deadlines;
mod direction;
mod guard;
mod memory;
mod room;
mod thermometer;
mod view;

pub use choices::{Command, Refusal, Setpoint};
pub use climate::{Climate, Outcome};
pub use direction::Direction;
pub use guard::{Cause, RelayCommand, RelayNews};
pub use memory::Memory;
pub use thermometer::{Age, Doubt, Measurement, Sensed};
pub use view::{Activity, Alarm, RoomView};
