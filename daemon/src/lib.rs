//! The `hearth` program: the pure [`gateway`], and the shells that give it time, wires, a broker
//! and a disk.

mod agent;
mod claim;
pub mod cli;
#[cfg(feature = "mock-hw")]
pub mod demo;
pub mod gateway;
pub mod history_file;
mod last_house;
pub mod load;
mod logging;
mod manuals;
mod relays_off;
mod remote;
mod replay;
mod scan;
pub mod shell;
mod simulate;
mod store;
pub mod web;
