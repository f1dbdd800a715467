//! Adaptive control in a closed loop: the gateway, in process, runs simulated rooms for days.

mod blind;
mod claims;
mod comfort;
mod faults;
mod flex;
mod forecast;
mod home;
mod memory;
mod quick;
mod room;
mod sharing;
