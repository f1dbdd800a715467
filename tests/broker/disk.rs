//! A state folder that cannot be written, or read.

use std::{fs, os::unix::fs::symlink, path::PathBuf};

use crate::harness::*;

const MOVED: [&str; 2] = [HALL, "relays.hall.topic = 'r/new'"];

/// Moves the hall's relay while no copy of the house can be written. Gives the obstacle.
fn reload_on_a_full_disk(home: &Home, daemon: &Daemon) -> PathBuf {
    let before = daemon.recorded("r/hall");
    let obstacle = daemon.folder().join("state/last-house.json.new");
    fs::create_dir(&obstacle).expect("the state folder is ours");
    daemon.reload(&MOVED);
    home.hears("r/new", "ON");
    daemon.logs("cannot keep a copy");
    assert_eq!(daemon.recorded("r/hall"), before);
    obstacle
}

#[test]
fn the_copy_of_the_house_outlasts_a_full_disk_and_is_renewed_after_it() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    fs::remove_dir(reload_on_a_full_disk(&home, &daemon)).unwrap();
    daemon.recorded("r/new");
}

#[test]
fn a_relay_that_was_added_on_a_full_disk_goes_off() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    reload_on_a_full_disk(&home, &daemon);
    daemon.end_with("KILL");
    assert!(daemon.relays_off(&MOVED).success());
    home.hears("r/new", "OFF");
    assert_eq!(daemon.relays_off(&["broken = true"]).code(), Some(1));
}

#[test]
fn with_a_runtime_folder_it_goes_off_though_the_house_file_is_lost_too() {
    let (broker, runtime) = (Broker::start(), tempfile::tempdir().unwrap());
    let env = [("RUNTIME_DIRECTORY", runtime.path().to_str().unwrap())];
    let home = Home::connect(broker.port);
    home.retain("t/hall", "17");
    let mut daemon = Daemon::start_with_env(broker.port, &[HALL], &env);
    home.hears("r/hall", "ON");
    reload_on_a_full_disk(&home, &daemon);
    daemon.end_with("KILL");
    daemon.write("");
    let mut relays_off = daemon.beside("relays-off", "state");
    assert!(relays_off.envs(env).status().unwrap().success());
    home.hears("r/new", "OFF");
}

#[test]
fn an_unreadable_state_is_left_alone_while_the_heating_goes_on() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    home.publish("hearth/rooms/hall/set/target", "23");
    home.sees("hall", json!({ "target": 23 }));
    daemon.end_with("TERM");
    home.hears("hearth/status", "offline");

    // A link to itself fails every read, as permissions would not for root.
    let [file, real] = ["state/state.json", "real.json"].map(|it| daemon.folder().join(it));
    fs::rename(&file, &real).unwrap();
    symlink(&file, &file).unwrap();
    daemon.restart();
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");
    home.sees("hall", json!({ "target": 20, "alarms": ["storage"] }));
    assert!(file.is_symlink());

    fs::rename(&real, &file).unwrap();
    daemon.end_with("TERM");
    daemon.restart();
    home.sees("hall", json!({ "target": 23, "alarms": [] }));
}
