//! The `last-house.json` that the first release wrote, in `tests/released/format-1`.

use std::fs;

use serde_json::Value;

use crate::{common::released, harness::*};

/// A daemon that is not running, with the released state folder and a broken house file.
fn upgraded(port: u16) -> Daemon {
    let mut daemon = Daemon::start(port, &["broken = true"]);
    daemon.end_with("KILL");
    let state = daemon.folder().join("state");
    released::replace_state(&state);

    // The record names the usual house file and broker, which a test must leave alone.
    let path = state.join("last-house.json");
    let text = fs::read(&path).expect("the record is read");
    let mut record: Value = serde_json::from_slice(&text).expect("JSON");
    assert_eq!(record["house"]["text"], released::HOUSE_FILE);
    let folder = daemon.folder().canonicalize().expect("the folder exists");
    record["house"]["path"] = json!(folder.join("hearth.toml"));
    record["house"]["variables"] = json!({
        "HEARTH_MQTT__HOST": "127.0.0.1",
        "HEARTH_MQTT__PORT": port.to_string(),
        "HEARTH_WEB__LISTEN": "false",
    });
    fs::write(path, record.to_string()).expect("the record is written");
    daemon
}

#[test]
fn the_released_record_stands_in_for_a_broken_house_file() {
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    let mut daemon = upgraded(broker.port);
    daemon.restart();
    home.sees("bath", json!({ "target": 23.5 }));
    home.sees("studio", json!({ "mode": "heat_cool" }));
    home.sees("hall", json!({ "mode": "heat" }));
}

#[test]
fn relays_off_finds_every_relay_in_the_released_record() {
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    assert!(
        upgraded(broker.port)
            .relays_off(&["broken = true"])
            .success()
    );
    for relay in ["burner", "valve", "mat", "heater", "cooler"] {
        home.hears(&format!("r/{relay}"), "OFF");
    }
}
