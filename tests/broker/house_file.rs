//! A house file that is blank or refused, and one that turns MQTT off.

use std::{io::ErrorKind, net::TcpListener};

use crate::harness::*;

#[test]
fn a_refused_reload_is_a_problem_until_a_good_one() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let record = daemon.recorded("r/hall");
    for text in ["", "# Our house\n", "\0\0", "[[[", "web.listen = false"] {
        daemon.write(text);
        daemon.signal("HUP");
        home.sees_problem("house_file", true);
        assert_eq!(daemon.recorded("r/hall"), record);
        daemon.reload(&[HALL]);
        home.sees_problem("house_file", false);
    }
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
fn a_start_on_a_blank_file_runs_the_last_house() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    let record = daemon.recorded("r/hall");
    daemon.end_with("KILL");
    daemon.write("");
    daemon.restart();
    home.hears("r/hall", "OFF");
    home.sees_problem("house_file", true);
    assert!(daemon.end_with("TERM").success());
    assert_eq!(daemon.recorded("r/hall"), record);
}

/// A sensor with no chip behind it and no relay that is ever switched on: nothing needs a broker.
const WIRED: &str = "
    mqtt = false
    web.listen = false
    sensors.hall = { type = 'ds18b20', id = '28-000000000001' }
    relays.hall = { type = 'gpio', chip = '/nonexistent', pin = 17 }
    rooms.hall = { sensor = 'hall', heat = 'hall', mode = 'off' }
";

#[test]
fn a_reload_turns_mqtt_off_and_on_again() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.write(WIRED);
    daemon.signal("HUP");
    home.hears("r/hall", "OFF");
    home.hears("hearth/status", "offline");
    daemon.reload(&[HALL]);
    home.hears("hearth/status", "online");
    daemon.end_with("TERM");
    let log = daemon.log();
    assert_eq!(log.matches("connected to").count(), 2, "{log}");
    assert!(!log.contains("cannot connect"), "{log}");
}

#[test]
fn a_start_with_mqtt_off_calls_no_broker() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut daemon = Daemon::start(listener.local_addr().unwrap().port(), &[HALL]);
    let _first_run = listener.accept().unwrap();
    daemon.kill_once_recorded("r/hall");
    daemon.write(WIRED);
    daemon.restart();
    daemon.logs("started");
    // An answer shows that the control loop has had its turns.
    assert!(!daemon.command("status").stdout.is_empty());
    assert!(daemon.end_with("TERM").success());
    assert!(!daemon.log().contains("the broker at"));
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}
