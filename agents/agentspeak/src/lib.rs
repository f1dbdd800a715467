#![doc = include_str!("../README.md")]
#![warn(missing_docs)]
#![deny(clippy::disallowed_methods)]

mod beliefs;
mod builder;
mod facts;
mod fault;
mod inspect;
mod library;
mod limits;
mod memory;
mod mentions;
mod message;
mod mind;
mod percepts;
mod plan;
mod program;
mod query;
mod run;
mod step_log;
mod syntax;
mod term;

pub use builder::Builder;
pub use facts::facts_like;
pub use inspect::{beliefs, exit_status, reacts_to, recent_steps, steps_taken};
pub use limits::{DATA_BYTES, INCLUDES, Limits, NESTING, PROGRAM_BYTES};
pub use mentions::{Mention, Role, mentions};
pub use message::{BadMessage, Performative, Speech};
pub use percepts::Percepts;
pub use program::{Program, Source};
pub use step_log::{LoggedStep, StepKind};
pub use syntax::Error;
pub use term::Term;
