//! Readings and commands in, relay commands and states out, from start to exit.

use crate::harness::*;

#[test]
fn a_cold_reading_turns_a_relay_on_and_a_lower_target_turns_it_off() {
    let broker = Broker::start();
    let (home, _daemon) = heating_hall(broker.port, &[HALL]);
    home.sees("hall", json!({ "temperature": 17, "action": "heating" }));
    home.publish("hearth/rooms/hall/set/target", "16");
    home.hears("r/hall", "OFF");
    home.sees("hall", json!({ "target": 16, "action": "idle" }));
    assert_eq!(home.changes("r/hall"), ["OFF", "ON", "OFF"]);
}

#[test]
fn a_late_subscriber_gets_the_status_and_the_state_but_no_relay_command() {
    let broker = Broker::start();
    let (home, _daemon) = heating_hall(broker.port, &[HALL]);
    home.sees("hall", json!({ "action": "heating" }));

    let latecomer = Home::connect(broker.port);
    latecomer.hears("hearth/status", "online");
    latecomer.sees("hall", json!({ "action": "heating" }));
    home.publish("hearth/rooms/hall/set/target", "21");
    latecomer.sees("hall", json!({ "target": 21 }));
    assert_eq!(latecomer.heard("r/hall"), [""; 0]);
}

#[test]
fn bytes_that_are_not_text_change_nothing() {
    let broker = Broker::start();
    let (home, _daemon) = heating_hall(broker.port, &[HALL]);
    home.publish("t/hall", *b"25\xff");
    home.publish("hearth/rooms/hall/set/mode", *b"off\xff");
    home.publish("hearth/rooms/hall/set/target", "21");
    home.sees(
        "hall",
        json!({ "mode": "heat", "temperature": 17, "target": 21 }),
    );
}

#[test]
fn a_retained_reading_is_used_and_a_retained_command_is_ignored() {
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    home.retain("hearth/rooms/hall/set/mode", "off");
    home.retain("t/hall", "17");
    let _daemon = Daemon::start(broker.port, &[HALL]);
    home.sees("hall", json!({ "temperature": 17 }));
    home.publish("hearth/rooms/hall/set/target", "21");
    home.sees(
        "hall",
        json!({ "mode": "heat", "action": "heating", "target": 21 }),
    );
}

#[test]
fn stopping_the_daemon_cuts_a_minimum_run_short_and_says_offline() {
    for signal in ["TERM", "INT"] {
        let broker = Broker::start();
        let (home, mut daemon) = heating_hall(broker.port, &[HALL, "relays.hall.min_on = '1h'"]);
        assert!(daemon.end_with(signal).success());
        home.hears("r/hall", "OFF");
        home.hears("hearth/status", "offline");
        Home::connect(broker.port).hears("hearth/status", "offline");
    }
}

#[test]
fn the_last_will_says_offline_after_a_crash() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.end_with("KILL");
    home.hears("hearth/status", "offline");
    Home::connect(broker.port).hears("hearth/status", "offline");
}

#[test]
fn a_setting_that_was_shown_survives_a_crash_and_the_relay_is_commanded_off() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    home.publish("hearth/rooms/hall/set/target", "22.5");
    home.sees("hall", json!({ "target": 22.5, "temperature": 17 }));
    daemon.end_with("KILL");
    home.hears("hearth/status", "offline");
    daemon.restart();
    home.sees("hall", json!({ "target": 22.5, "temperature": null }));
    home.hears("r/hall", "OFF");
}
