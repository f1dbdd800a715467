//! What a thermostat must do, played against `hearth replay` on virtual time.
//!
//! Times are minutes since the house first started, at noon UTC. See `docs/testing.md`.

#[path = "../common/mod.rs"]
mod common;
mod harness;

mod asking;
mod beyond_replay;
mod changeover;
mod commands;
mod dampers;
mod devices_contacts;
mod devices_dropped;
mod devices_relays;
mod devices_sensors;
mod discovery;
mod doubtful_relays;
mod exercise;
mod failed_stages;
mod fallback;
mod heat_pumps;
mod history;
mod holds;
mod holidays;
mod house_file;
mod hysteresis;
mod limits;
mod lost_commands;
mod minimum_times;
mod names;
mod network_relays;
mod no_effect;
mod no_tolerance;
mod outages;
mod owed_offs;
mod plants;
mod power_limit;
mod presets;
mod problems;
mod random_days;
mod readings;
mod reasons;
mod released;
mod rounding;
mod rules;
mod rules_files;
mod rules_gateway;
mod rules_messages;
mod rules_quotas;
mod rules_trace;
mod saved_state;
mod schedule_edits;
mod schedules;
mod sensor_batteries;
mod sensor_clocks;
mod sensor_failures;
mod sensor_loss;
mod sensor_outages;
mod simulate;
mod stages;
mod stray_readings;
mod stuck_relays;
mod timed_commands;
mod unanswered_relays;
mod usage;
mod windows;
