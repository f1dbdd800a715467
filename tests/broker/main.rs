//! `hearth run` and `hearth demo` as processes, against real brokers on loopback.
//!
//! Each test has a broker of its own: the embedded one, or Mosquitto with `HEARTH_TEST_BROKER=mosquitto`.
//! See `tests/README.md`.

#[path = "../common/mod.rs"]
mod common;
mod harness;

mod backup;
mod bursts;
mod command_line;
mod control;
mod demo;
mod disk;
mod family;
mod flood;
mod house_file;
mod large_payloads;
mod manual;
mod moving;
mod outages;
mod relays_off;
mod released;
mod reload;
mod replay_log;
mod rules;
mod scan;
mod second_daemon;
mod security;
mod sign_in;
mod web_access;
mod web_api;
