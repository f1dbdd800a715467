//! Sensors that fall silent, and rooms with more than one.

use crate::harness::*;

const THREE_SENSORS: &str = r#"
    sensors.second = { type = "mqtt", topic = "t/second", timeout = "30m" }
    sensors.third = { type = "mqtt", topic = "t/third", timeout = "30m" }
    rooms.room.sensor = ["room", "second", "third"]
"#;

#[test]
fn a_silent_sensor_stops_the_heat() {
    let mut house = House::start(&[ONE_ROOM, LONG_RUN]);
    house.until(1);
    house.send("t/room", 18);
    house.until(40);
    house.shows(json!({ "temperature": null, "action": "idle" }));
    house.alarm("sensor_lost");
    house.feel("room", 18);
    house.switched("heater", [1, 31, 40]);
    house.no_alarm("sensor_lost");
}

#[test]
fn a_silent_sensor_stops_the_cooling() {
    let mut house = House::start(&[ONE_ROOM, COOLING, COOL, "relays.ac.min_on = '2h'"]);
    house.until(10);
    house.send("t/room", 26);
    house.until(50);
    house.switched("ac", [10, 40]);
}

#[test]
fn a_sensor_never_heard_is_lost_after_its_timeout_from_start() {
    let default_mqtt = "sensors.room = { type = 'mqtt', topic = 't/room' }";
    for (sensor, timeout) in [(WIRED_SENSOR, 2.0), (default_mqtt, 90.0)] {
        let mut house = House::start(&[ONE_ROOM, sensor]);
        house.until(timeout - 0.1);
        house.no_alarm("sensor_lost");
        house.until(timeout + 0.1);
        house.alarm("sensor_lost");
    }
}

#[test]
fn a_repeated_value_keeps_a_sensor_alive() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 21);
    house.until(100);
    house.shows(json!({ "temperature": 21, "alarms": [] }));
}

#[test]
fn offline_loses_a_sensor_at_once_and_only_a_reading_brings_it_back() {
    let mut house = House::start(&[
        ONE_ROOM,
        LONG_RUN,
        "sensors.room.availability_topic = 't/status'",
    ]);
    house.send("t/room", 18);
    house.until(2);
    house.send("t/status", "offline");
    house.alarm("sensor_lost");
    house.until(4);
    house.send("t/status", "online");
    house.alarm("sensor_lost");
    house.until(6);
    house.send("t/room", 18);
    house.switched("heater", [0, 2, 6]);
}

#[test]
fn a_second_sensor_takes_over_until_the_first_is_back() {
    let mut house = House::start(&[ONE_ROOM, THREE_SENSORS]);
    house.send("t/room", 21);
    house.feel("second", 18);
    house.feel("third", 25);
    house.until(40);
    house.shows(json!({ "temperature": 18, "alarms": ["degraded"] }));
    house.feel("room", 21);
    house.shows(json!({ "temperature": 21, "alarms": [] }));
    house.switched("heater", [30, 40]);
}

#[test]
fn sensors_combine_and_a_lost_one_is_left_out() {
    for (combine, of_all, without_second) in [
        ("first", 20.0, 20.0),
        ("mean", 19.0, 21.0),
        ("min", 15.0, 20.0),
        ("max", 22.0, 22.0),
    ] {
        let mut house = House::start(&[
            ONE_ROOM,
            THREE_SENSORS,
            &format!("rooms.room.combine = '{combine}'"),
        ]);
        house.feel("room", 20);
        house.feel("second", 15);
        house.feel("third", 22);
        house.shows(json!({ "temperature": of_all }));
        house.silence("second");
        house.until(31);
        house.shows(json!({ "temperature": without_second, "alarms": ["degraded"] }));
    }
}

#[test]
fn a_lost_outdoor_sensor_never_stops_a_room() {
    let mut house = House::start(&[ONE_ROOM, "outdoor = 'out'\nsensors.out = { type = 'lm75' }"]);
    house.feel("room", 18);
    house.until(20);
    house.switched("heater", [0]);
}

#[test]
fn a_clock_step_neither_loses_a_sensor_nor_prolongs_it() {
    for step in [600, -600] {
        let mut house = House::start(&[ONE_ROOM]);
        house.send("t/room", 18);
        house.until(5);
        house.step_clock(step);
        house.until(40);
        house.switched("heater", [0, 30]);
    }
}
