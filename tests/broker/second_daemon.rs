//! Two daemons on one machine.

use std::{fs, os::unix::fs::symlink};

use crate::common::hearth;
use crate::harness::*;

#[track_caller]
fn is_undisturbed(home: &Home) {
    home.publish("t/hall", "18");
    home.sees("hall", json!({ "temperature": 18, "action": "heating" }));
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
    assert_eq!(home.heard("hearth/status"), ["online"]);
}

#[test]
fn a_second_daemon_for_the_house_is_refused_by_any_name_of_its_file() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let path = |name| daemon.folder().join(name);
    symlink(path("hearth.toml"), path("link.toml")).unwrap();
    fs::copy(path("hearth.toml"), path("copy.toml")).unwrap();
    for (file, base_topic) in [
        ("hearth.toml", "hearth"),
        ("hearth.toml", "other"),
        ("link.toml", "other"),
        ("copy.toml", "hearth"),
    ] {
        let mut command = hearth("run");
        command.args(["--config", file, "--state", "second"]);
        command.env("HEARTH_MQTT__BASE_TOPIC", base_topic);
        command.current_dir(daemon.folder());
        let mut second = Process::spawn(command);
        assert_eq!(second.wait().code(), Some(1), "{file}");
        assert!(second.output().contains("already running"), "{file}");
    }
    assert!(!path("second").exists());
    is_undisturbed(&home);
}

#[test]
fn the_unit_s_relays_off_after_a_refused_start_leaves_the_first_daemon_s_relays() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let mut relays_off = daemon.beside("relays-off", "second");
    relays_off.envs([("EXIT_CODE", "exited"), ("EXIT_STATUS", "1")]);
    assert_eq!(relays_off.status().unwrap().code(), Some(1));
    is_undisturbed(&home);
}

#[test]
fn another_house_runs_beside_it_but_cannot_reload_into_its_place() {
    let broker = Broker::start();
    let (home, _daemon) = heating_hall(broker.port, &[HALL]);
    let stable = HALL.replace("hall", "stable");
    let barn = Daemon::start(broker.port, &[&stable, "mqtt.base_topic = 'barn'"]);
    home.hears("barn/status", "online");
    barn.reload(&[&stable]);
    barn.logs("already running");
    is_undisturbed(&home);
}
