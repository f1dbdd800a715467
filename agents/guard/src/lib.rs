//! The only way to an actuator. The guard holds Hearth's safety rules, and no policy.
//!
//! # Theory of operation
//!
//! The guard is given a [`Topology`]: relays, and the circuits in which they are stages, fans, pumps
//! and valves. It is told the time, what each relay reports, and what each zone's sensors read. It
//! knows nothing of agents, targets or the house file, and does no I/O.
//!
//! Its caller, dispatch, makes [requests](Guard::request), one relay at a time. The guard
//! **permits** a request or gives the [`Hold`] that stops it. It also **enforces**: when a report,
//! a reading or the time makes the present state unsafe, it switches by itself. Enforcement runs
//! before any command [leaves](Guard::take_approved), so safety does not depend on what dispatch
//! asks for, or on its asking at all. Each command is an [`Approved`], which no other crate can make.
//!
//! | Rule | Permits | Enforces |
//! |---|---|---|
//! | Minimum times | No start within `min_off`. No stop within `min_on`, except a safety stop. | |
//! | Limits | No stage starts, and no valve opens, for a zone that a limit or a lost sensor bars. | Its valve closes. If it has none, or that is stuck, the stage is cut. |
//! | Interlocks | No stage starts beside a rival, or within `changeover` of the other direction. The reversing valve does not move under a compressor. | A stage stops when the other direction comes on or a rival sticks on, and is cut when its reversing valve moves. |
//! | Flow path | A stage needs its fan and pump, and they need a bypass, or a valve that has been open for `valve_time`. The last such valve stays open, and the fan and pump stay on, through the overrun. | What has lost its support is cut. What is stuck on gets a valve, and a stage its fan and pump. |
//! | Levels | A level goes only with an "on", and never passes `max_level`. | |
//! | Power cap | No start takes the relays that may be on past the limit, but for the fan and pump of a stuck stage. | Stages are cut while the limit is passed. |
//!
//! A boiler that modulates is a stage with a level, and a radiator valve is a valve with one. Such a
//! valve may shut by itself, and is no flow path until it says that it is open again.
//!
//! Every rule takes the cautious side of what is known. A relay is a support only while it is
//! [surely on](Relay::surely_on_since), and a rival or a load for as long as it
//! [may be on](Relay::may_be_on). [`Relay`] has the state diagram.
//!
//! `tests/model/README.md` gives the model check of these rules, and its bounds.
#![deny(clippy::disallowed_methods)]

mod circuit;
mod command;
mod configure;
mod enforce;
mod guard;
mod history;
mod limits;
mod permit;
mod relay;
mod time;
mod topology;

pub use circuit::CircuitView;
pub use command::{Approved, Cause, Hold, Request, Setting};
pub use guard::Guard;
pub use history::LastRun;
pub use limits::{RECOVERY_MILLIKELVIN, Reading, Temperature, Veto};
pub use relay::{Feedback, LINK_TIMEOUT, Link, Relay, Report, Trips};
pub use time::Time;
pub use topology::*;
