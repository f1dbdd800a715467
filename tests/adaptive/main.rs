//! Adaptive control in a closed loop: the gateway, in process, runs simulated rooms for days.

mod claims;
mod comfort;
mod faults;
mod home;
mod memory;
mod room;
mod sharing;
