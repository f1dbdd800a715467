//! New settings for the broker, which may be wrong, while a network heater is on.

use crate::harness::*;

#[test]
fn a_reload_to_a_wrong_port_leaves_no_heater_on() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL, "relays.hall.min_on = '1h'"]);
    daemon.use_port(free_port());
    daemon.reload(&[HALL]);
    home.hears("r/hall", "OFF");
    home.hears("hearth/status", "offline");
    daemon.logs("every network relay is told off");
    daemon.logs("took the \"off\"");

    daemon.use_port(broker.port);
    daemon.reload(&[HALL]);
    home.hears("r/hall", "ON");
}

#[test]
fn a_relay_that_was_commanded_off_for_new_settings_keeps_its_min_off() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let login = "mqtt = { username = 'hearth', password = 'new' }";
    daemon.reload(&[HALL, login, "relays.hall.min_off = '1h'"]);
    home.hears("r/hall", "OFF");
    home.sees("hall", json!({ "action": "idle" }));
    assert_eq!(
        home.changes("hearth/status"),
        ["online", "offline", "online"]
    );
    assert_eq!(home.changes("r/hall"), ["OFF", "ON", "OFF"]);
}

#[test]
fn settings_that_lead_to_the_same_broker_click_no_relay() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&[HALL, "mqtt.base_topic = 'home'"]);
    home.hears("home/status", "online");
    home.hears("hearth/status", "offline");
    assert_eq!(home.changes("r/hall"), ["OFF", "ON"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn an_off_that_the_old_connection_does_not_deliver_is_sent_until_it_is_taken() {
    let broker = Mosquitto::start();
    let (home, proxy) = (Home::connect(broker.port), Proxy::to(broker.port));
    home.retain("t/hall", "17");
    let mut daemon = Daemon::start(proxy.port, &[HALL]);
    home.hears("r/hall", "ON");
    proxy.stall();
    proxy.refuse(true);
    daemon.use_port(free_port());
    daemon.reload(&[HALL]);
    daemon.logs("may still be on");
    proxy.refuse(false);
    home.hears("r/hall", "OFF");
}

#[test]
fn an_exit_right_after_the_reload_leaves_no_heater_on() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.use_port(free_port());
    daemon.reload(&[HALL]);
    daemon.end_with("TERM");
    home.hears("r/hall", "OFF");
}

#[test]
fn a_start_on_a_wrong_port_after_a_crash_leaves_no_heater_on() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    daemon.use_port(free_port());
    daemon.edit(&[HALL]);
    daemon.restart();
    home.hears("r/hall", "OFF");
}
