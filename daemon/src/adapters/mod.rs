//! The daemon's I/O. An adapter uses the gateway's types, and knows of no subcommand.

pub mod clock;
pub mod house_file;
pub mod house_lock;
pub mod logging;
pub mod mqtt;
pub mod store;
pub mod web;
