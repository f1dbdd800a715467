//! The daemon's I/O. An adapter uses the gateway's types, and knows of no subcommand.

pub mod clock;
pub mod event_queue;
pub mod house_file;
pub mod house_lock;
pub mod http;
pub mod logging;
pub mod mqtt;
pub mod store;
pub mod systemd;
pub mod web;
mod worker;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning: a panic on one thread must not spread to the control loop.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
