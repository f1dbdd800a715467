//! A broker that comes late, or goes and comes back.

use crate::harness::*;

#[test]
fn the_daemon_starts_with_no_broker_and_connects_later() {
    let port = free_port();
    let daemon = Daemon::start(port, &[HALL]);
    daemon.logs("refused");
    let broker = Broker::start_on(port);
    let home = Home::connect(broker.port);
    home.hears("hearth/status", "online");
    home.publish("t/hall", "17");
    home.hears("r/hall", "ON");
}

#[test]
fn the_daemon_stops_cleanly_with_no_broker() {
    let mut daemon = Daemon::start(free_port(), &[HALL]);
    daemon.logs("refused");
    assert!(daemon.end_with("TERM").success());
}

/// Restarts the broker with the daemon paused, so that the new [`Home`] receives all that the
/// daemon sends to the new broker.
fn restart(broker: Mosquitto, daemon: &Daemon) -> (Mosquitto, Home) {
    let port = broker.port;
    daemon.signal("STOP");
    drop(broker);
    let fresh = (Mosquitto::start_on(port), Home::connect(port));
    daemon.signal("CONT");
    fresh
}

#[test]
#[ignore = "needs Mosquitto"]
fn after_a_broker_restart_the_daemon_republishes_and_resubscribes() {
    let broker = Mosquitto::start();
    let (_, daemon) = heating_hall(broker.port, &[HALL]);
    let (_broker, home) = restart(broker, &daemon);
    home.hears("hearth/status", "online");
    home.hears("r/hall", "ON");
    home.sees("hall", json!({ "temperature": 17, "action": "heating" }));
    home.publish("t/hall", "18");
    home.publish("hearth/rooms/hall/set/target", "16");
    home.sees("hall", json!({ "temperature": 18, "target": 16 }));
    home.hears("r/hall", "OFF");
    assert_eq!(home.changes("r/hall"), ["ON", "OFF"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_relay_command_from_before_an_outage_is_never_delivered() {
    let broker = Mosquitto::start();
    let hasty = "sensors.hall.timeout = '5s'\nrelays.hall.refresh = '1s'";
    let (_, daemon) = heating_hall(broker.port, &[HALL, hasty]);
    // Repeats of "ON" go unacknowledged until the sensor times out.
    broker.freeze();
    daemon.logs("sensor_lost");
    let (_broker, home) = restart(broker, &daemon);
    home.hears("r/hall", "OFF");
    home.publish("hearth/rooms/hall/set/target", "21");
    home.sees("hall", json!({ "target": 21, "alarms": ["sensor_lost"] }));
    assert_eq!(home.changes("r/hall"), ["OFF"]);
}
