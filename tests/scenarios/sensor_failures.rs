//! Probes that report their own failure.

use crate::harness::*;

/// A sensor's keys, its topic, a reading of 18 °C, and the ways in which it reports a failure.
const DIALECTS: [(&str, &str, &str, &[&str]); 6] = [
    (
        "type = 'shelly', device = 'd', channel = 100",
        "d/status/temperature:100",
        r#"{"id": 100, "tC": 18, "errors": []}"#,
        &[
            r#"{"id": 100, "tC": null}"#,
            r#"{"id": 100, "tC": 18, "errors": ["read"]}"#,
        ],
    ),
    (
        "type = 'shelly', device = 'd'",
        "d/events/rpc",
        r#"{"method": "NotifyStatus", "params": {"temperature:0": {"tC": 18}}}"#,
        &[r#"{"method": "NotifyStatus", "params": {"temperature:0": {"errors": ["read"]}}}"#],
    ),
    (
        "type = 'zigbee2mqtt', device = 'd'",
        "zigbee2mqtt/d",
        r#"{"temperature": 18}"#,
        &[r#"{"temperature": null}"#, r#"{"temperature": -327.68}"#],
    ),
    (
        "type = 'tasmota', device = 'd'",
        "tele/d/SENSOR",
        r#"{"AM2301": {"Temperature": 18}, "TempUnit": "C"}"#,
        &[
            r#"{"AM2301": {"Temperature": null}, "TempUnit": "C"}"#,
            r#"{"ESP32": {"Temperature": 50}, "TempUnit": "C"}"#,
        ],
    ),
    // ESPHome, Home Assistant, an Arduino and a first-generation Shelly.
    (
        "type = 'mqtt', topic = 'd'",
        "d",
        "18",
        &["nan", "None", "unavailable", "unknown", "-127", "999"],
    ),
    (
        "type = 'mqtt', topic = 'd', field = 't'",
        "d",
        r#"{"t": 18, "humidity": NaN}"#,
        &[r#"{"t": null}"#, r#"{"t":nan}"#, "unavailable"],
    ),
];

#[test]
fn a_probe_is_lost_five_minutes_after_its_first_failure_as_a_room_and_as_a_limit() {
    for (keys, topic, good, failures) in DIALECTS {
        for (failure, id) in failures.iter().flat_map(|it| [(it, "room"), (it, "floor")]) {
            let mut house = House::start(&[
                ONE_ROOM,
                FLOOR_LIMIT,
                LONG_RUN,
                &format!("sensors.{id} = {{ {keys} }}"),
            ]);
            house.feel("room", 18);
            house.feel("floor", 18);
            for (minute, payload) in [(0, good), (5, failure), (8, failure), (20, good)] {
                house.until(minute);
                house.send(topic, payload);
            }
            assert_eq!(
                house.switchings("heater"),
                [0.0, 10.0, 20.0],
                "{id}: {failure}"
            );
        }
    }
}

#[test]
fn a_good_reading_in_time_cancels_a_failure() {
    for (keys, topic, good, failures) in DIALECTS {
        let mut house = House::start(&[ONE_ROOM, &format!("sensors.room = {{ {keys} }}")]);
        for (minute, payload) in [(0, good), (5, failures[0]), (9, good)] {
            house.until(minute);
            house.send(topic, payload);
        }
        house.until(30);
        house.switched("heater", [0]);
    }
}

#[test]
fn a_retained_failure_counts_only_as_the_first_thing_heard() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send_retained("t/room", "unavailable");
    house.until(5);
    house.alarm("sensor_lost");
    house.send("t/room", 18);
    house.send_retained("t/room", "unavailable");
    house.until(20);
    house.no_alarm("sensor_lost");
}

#[test]
fn a_message_about_something_else_is_no_failure() {
    let mut house = House::start(&[
        ONE_ROOM,
        "sensors.room = { type = 'tasmota', device = 'd' }",
    ]);
    house.send(
        "tele/d/SENSOR",
        json!({"DS18B20": {"Temperature": 18}, "TempUnit": "C"}),
    );
    for payload in [r#"{"ENERGY": {"Power": 900}}"#, "", "{"] {
        house.send("tele/d/SENSOR", payload);
    }
    house.until(30);
    house.switched("heater", [0]);
}

#[test]
fn a_contact_that_cannot_be_read_counts_as_closed_after_five_minutes() {
    let window = "contacts.w = { type = 'mqtt', topic = 'w' }\nrooms.room.windows = 'w'";
    let mut house = House::start(&[ONE_ROOM, window]);
    house.send("w", "ON");
    house.until(2);
    house.feel("room", 18);
    house.send("w", "unavailable");
    house.until(10);
    house.switched("heater", [7.5]);
    house.alarm("degraded");
}
