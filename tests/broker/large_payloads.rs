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
