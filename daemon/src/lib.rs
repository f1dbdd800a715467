//! The `hearth` program, in three layers. Each may use only the layers before it.
//!
//! 1. [`gateway`] is the pure core: events in, actions out.
//! 2. `adapters` do the I/O: MQTT, the web server, files, the clock and the log.
//! 3. `commands` are the command line, and a module for each subcommand.

mod adapters;
mod commands;
mod compat;
pub mod gateway;

pub use compat::*;
