//! A large retained message comes again on every connection, so it must never end one.

use crate::common::padded_reading;
use crate::harness::*;

const JSON_SENSOR: &str = "sensors.hall.field = 'temperature'";

#[test]
#[ignore = "needs Mosquitto"]
fn a_retained_reading_of_200_kb_is_used() {
    let broker = Mosquitto::start();
    let home = Home::connect(broker.port);
    home.retain("t/hall", padded_reading(17, 200_000));
    let _daemon = Daemon::start(broker.port, &[HALL, JSON_SENSOR]);
    home.sees("hall", json!({ "temperature": 17, "action": "heating" }));
    assert_eq!(home.heard("hearth/status"), ["online"]);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_huge_retained_payload_is_not_held_in_memory() {
    const KIB: u64 = 64 << 10;
    let broker = Mosquitto::start();
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("payload");
    std::fs::write(&file, vec![b'x'; KIB as usize * 1024]).unwrap();
    let (home, daemon) = heating_hall(broker.port, &[HALL]);
    let before = daemon.peak_kib();

    // `Home` hears every topic but those that start with `$`.
    let mut publisher = std::process::Command::new("mosquitto_pub");
    publisher.args(["-h", "127.0.0.1", "-p", &broker.port.to_string()]);
    publisher.args(["-t", "$huge", "-q", "1", "-r", "-f"]);
    assert!(publisher.arg(file).status().unwrap().success());
    daemon.reload(&[HALL, "sensors.huge = { type = 'mqtt', topic = '$huge' }"]);
    daemon.logs("over 256 kib");
    home.publish("t/hall", "25");
    home.hears("r/hall", "OFF");
    assert!(daemon.peak_kib() < before + KIB / 4);
    assert_eq!(daemon.log().matches("connected to").count(), 1);
}

#[test]
#[ignore = "needs Mosquitto"]
fn a_retained_reading_over_256_kib_costs_neither_the_connection_nor_control() {
    for bytes in [256 * 1024 + 1, 5_000_000] {
        let broker = Mosquitto::start();
        let home = Home::connect(broker.port);
        home.retain("t/hall", padded_reading(17, bytes));
        let _daemon = Daemon::start(broker.port, &[HALL, JSON_SENSOR]);
        home.hears("hearth/status", "online");
        home.publish("t/hall", padded_reading(18, 100));
        home.sees("hall", json!({ "temperature": 18, "action": "heating" }));
        assert!(
            home.states("hall")
                .iter()
                .all(|state| state["temperature"].as_f64() != Some(17.0))
        );
        assert_eq!(home.heard("hearth/status"), ["online"]);
    }
}
