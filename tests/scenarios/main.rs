//! What a thermostat must do, played against `hearth replay` on virtual time.
//!
//! Times are minutes since the house first started, at noon UTC. See `docs/testing.md`.

#[path = "../common/mod.rs"]
mod common;
mod harness;

mod changeover;
mod commands;
mod fallback;
mod house_file;
mod hysteresis;
mod limits;
mod minimum_times;
mod network_relays;
mod outages;
mod readings;
mod reasons;
mod saved_state;
mod sensor_loss;
