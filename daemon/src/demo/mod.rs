//! `hearth demo`: the daemon on a simulated house.

mod broker;

pub use broker::start_broker;
