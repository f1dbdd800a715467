//! `hearth relays-off`, after the daemon was killed with a network relay on.

use crate::harness::*;

#[test]
fn a_network_relay_goes_off_though_the_house_file_has_been_broken() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    assert!(daemon.relays_off(&["rooms.hall.tolernace = 1"]).success());
    home.hears("r/hall", "OFF");
}

#[test]
fn a_topic_from_the_daemon_s_environment_goes_off_without_that_environment() {
    let broker = Broker::start();
    let home = Home::connect(broker.port);
    let env = [
        ("HEARTH_RELAYS__HALL__TOPIC", "r/real"),
        ("HEARTH_ROOMS__HALL__TARGET", "22"),
    ];
    let mut daemon = Daemon::start_with_env(broker.port, &[HALL], &env);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/real", "ON");
    daemon.kill_once_recorded("r/real");
    assert!(daemon.relays_off(&[HALL]).success());
    home.hears("r/real", "OFF");
}

#[test]
fn a_relay_that_a_reload_added_goes_off() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.reload(&[HALL, "relays.hall.topic = 'r/new'"]);
    home.hears("r/new", "ON");
    daemon.kill_once_recorded("r/new");
    assert!(daemon.relays_off(&["broken = true"]).success());
    home.hears("r/new", "OFF");
}

#[test]
#[ignore = "needs Mosquitto"]
fn an_on_that_is_stalled_in_the_dead_daemon_s_connection_never_arrives() {
    let broker = Mosquitto::start();
    let (home, proxy) = (Home::connect(broker.port), Proxy::to(broker.port));
    let mut daemon = Daemon::start(proxy.port, &[HALL]);
    home.hears("hearth/status", "online");
    home.hears("r/hall", "OFF");
    proxy.stall();
    home.publish("t/hall", "17");
    proxy.holds("r/hallON");
    daemon.kill_once_recorded("r/hall");

    assert!(daemon.relays_off(&[HALL]).success());
    proxy.release();
    home.publish("end", "now");
    home.hears("end", "now");
    assert_eq!(home.changes("r/hall"), ["OFF"]);
    home.hears("hearth/status", "offline");
}

#[test]
#[ignore = "needs Mosquitto"]
fn commands_that_wait_for_the_daemon_outlast_it() {
    let broker = Mosquitto::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL]);
    daemon.kill_once_recorded("r/hall");
    home.hears("hearth/status", "offline");
    home.publish("hearth/rooms/hall/set/target", "23");
    assert!(daemon.relays_off(&[HALL]).success());
    daemon.restart();
    home.sees("hall", json!({ "target": 23 }));
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_relay_that_is_offline_is_no_success() {
    let broker = Mosquitto::start();
    let house = [HALL, "relays.hall.availability_topic = 'r/lwt'"];
    let (home, mut daemon) = heating_hall(broker.port, &house);
    daemon.kill_once_recorded("r/lwt");
    home.retain("r/lwt", "offline");
    assert_eq!(daemon.relays_off(&house).code(), Some(1));
    home.retain("r/lwt", "online");
    assert!(daemon.relays_off(&house).success());
}

#[test]
fn a_running_daemon_keeps_its_connection() {
    let broker = Broker::start();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    daemon.recorded("r/hall");
    for state in ["state", "other"] {
        let status = daemon.beside("relays-off", state).status().unwrap();
        assert_eq!(status.code(), Some(1));
    }
    home.publish("t/hall", "18");
    home.sees("hall", json!({ "temperature": 18 }));
    assert_eq!(home.heard("hearth/status"), ["online"]);
}

#[test]
fn a_relay_that_a_reload_removed_and_that_never_answered_goes_off() {
    let broker = Broker::start();
    let (home, mut daemon) = heating_hall(broker.port, &[HALL, "relays.hall.state_topic = 'r/s'"]);
    daemon.reload(&[HALL, "relays.hall.topic = 'r/new'"]);
    home.hears("r/new", "ON");
    daemon.kill_once_recorded("r/new");
    home.publish("r/hall", "nothing");
    home.hears("r/hall", "nothing");
    assert!(daemon.relays_off(&["broken = true"]).success());
    home.hears("r/hall", "OFF");
}

const STEERED: &str = "
    sensors.hall = { type = 'mqtt', topic = 't/hall' }
    thermostats.trv = { type = 'mqtt', target_topic = 'trv/set' }
    boilers.gas = { type = 'otgw', device = 'gw', min_off = '0s' }
    plants.boiler = { heat = 'gas', bypass = true }
    rooms.hall = { sensor = 'hall', thermostats = 'trv', plant = 'boiler' }
";

/// The owner has set 22, and the thermostat is steered to call for it.
fn steering(port: u16) -> (Home, Daemon) {
    let (home, daemon) = (Home::connect(port), Daemon::start(port, &[STEERED]));
    home.hears("hearth/status", "online");
    home.publish("hearth/rooms/hall/set/target", "22");
    home.sees("hall", serde_json::json!({"target": 22}));
    home.publish("t/hall", "17");
    home.hears("trv/set", "21");
    home.hears("OTGW/set/gw/ctrlsetpt", "70");
    (home, daemon)
}

#[test]
fn a_thermostat_is_left_at_the_target_that_was_set_and_a_boiler_stops() {
    let broker = Broker::start();
    let (home, mut daemon) = steering(broker.port);
    daemon.kill_once_recorded("trv/set");
    assert!(daemon.relays_off(&["broken = true"]).success());
    home.hears("trv/set", "22");
    home.hears("OTGW/set/gw/ctrlsetpt", "10");
    home.hears("OTGW/set/gw/chenable", "0");
}

#[test]
fn a_thermostat_that_a_reload_removes_is_left_at_its_target() {
    let broker = Broker::start();
    let (home, daemon) = steering(broker.port);
    daemon.reload(&[HALL]);
    home.hears("trv/set", "22");
    home.hears("OTGW/set/gw/chenable", "0");
    assert!(!home.heard("trv/set").contains(&"16.0".into()));
}
