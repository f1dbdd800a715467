//! The command line, and a module for each subcommand. No subcommand uses `cli`.

mod agent;
mod backup;
mod check;
pub mod cli;
#[cfg(feature = "mock-hw")]
pub mod demo;
mod manuals;
mod notify;
mod relays_off;
mod remote;
mod replay;
pub mod run;
mod scan;
mod simulate;
