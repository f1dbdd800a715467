//! From a payload to a room's temperature.

use crate::common::padded_reading;
use crate::harness::*;

const JSON_SENSOR: &str = "sensors.room.field = 'temperature'";

#[test]
fn junk_is_neither_zero_nor_a_sign_of_life() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send("t/room", 22);
    for (step, junk) in (1..).zip([
        "nan",
        "",
        "null",
        "unavailable",
        "-127",
        "85",
        "inf",
        "{}",
        "true",
    ]) {
        house.until(3 * step);
        house.send("t/room", junk);
        house.shows(json!({ "temperature": (step < 3).then_some(22) }));
    }
    house.until(31);
    house.never_switched("heater");
    house.alarm("sensor_lost");
}

#[test]
fn numbers_may_be_strings_with_spaces_around_them() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send("t/room", " 19.5\r\n");
    house.shows(json!({ "temperature": 19.5 }));

    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send("t/room", json!({ "temperature": " 21.5 " }));
    house.shows(json!({ "temperature": 21.5 }));
}

#[test]
fn a_field_is_a_dotted_path_and_a_payload_without_it_changes_nothing() {
    let mut house = House::start(&[ONE_ROOM, "sensors.room.field = 'probe.celsius'"]);
    house.send(
        "t/room",
        json!({ "celsius": 3, "probe": { "celsius": 21.5 } }),
    );
    for junk in [
        json!({ "battery": 97 }),
        json!({ "probe": { "celsius": null } }),
        json!({ "probe": 4 }),
    ] {
        house.send("t/room", junk);
    }
    house.send("t/room", "[".repeat(100_000));
    house.shows(json!({ "temperature": 21.5 }));
}

#[test]
fn one_wildcard_topic_carries_many_sensors() {
    let radio =
        "sensors.room = { topic = 'radio/+/events', field = 'celsius', match = { channel = 2 } }";
    let mut house = House::start(&[ONE_ROOM, radio]);
    house.send("radio/pi/events", json!({ "channel": 2, "celsius": 21.5 }));
    house.send("radio/pi/events", json!({ "channel": 1, "celsius": 3 }));
    house.send("radio/pi/other", json!({ "channel": 2, "celsius": 4 }));
    house.shows(json!({ "temperature": 21.5 }));
}

#[test]
fn a_sensor_may_speak_fahrenheit_in_a_celsius_house() {
    let mut house = House::start(&[ONE_ROOM, "sensors.room.unit = 'F'"]);
    house.feel("room", 68);
    house.shows(json!({ "temperature": 20 }));
}

#[test]
fn an_offset_corrects_network_and_wired_sensors() {
    let offset = "sensors.room.offset = -1.5";
    let mut house = House::start(&[ONE_ROOM, offset]);
    house.feel("room", 20.5);
    house.shows(json!({ "temperature": 19, "action": "heating" }));

    let mut house = House::start(&[ONE_ROOM, WIRED_SENSOR, offset]);
    house.read_wired("room", 20.5);
    house.shows(json!({ "temperature": 19, "action": "heating" }));
}

#[test]
fn a_fahrenheit_offset_is_a_difference() {
    let fahrenheit = "units = 'F'\nsensors.room.offset = 9\nrooms.room.target = 68";
    let mut house = House::start(&[ONE_ROOM, WIRED_SENSOR, fahrenheit]);
    house.read_wired("room", 20);
    house.shows(json!({ "temperature": 77 }));
}

#[test]
fn a_reading_outside_the_range_is_dropped() {
    let mut house = House::start(&[ONE_ROOM, "sensors.room.range = [10, 30]"]);
    for (reading, shown) in [(30.0, 30), (30.1, 30), (9.9, 30), (10.0, 10)] {
        house.feel("room", reading);
        house.shows(json!({ "temperature": shown }));
    }
}

#[test]
fn a_wired_chips_power_on_value_is_dropped() {
    let mut house = House::start(&[ONE_ROOM, WIRED_SENSOR]);
    house.read_wired("room", 18);
    house.read_wired("room", 85);
    house.shows(json!({ "temperature": 18, "action": "heating" }));
}

#[test]
fn a_retained_reading_counts_only_as_the_first_heard() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send_retained("t/room", 21);
    house.until(20);
    house.lose_broker();
    house.regain_broker();
    house.send_retained("t/room", 15);
    house.shows(json!({ "temperature": 21 }));
    house.until(31);
    house.send_retained("t/room", 15);
    house.alarm("sensor_lost");
    house.never_switched("heater");
}

#[test]
fn a_retained_reading_never_replaces_a_live_one() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send("t/room", 21);
    house.send_retained("t/room", 15);
    house.shows(json!({ "temperature": 21 }));
}

#[test]
fn a_reading_is_as_old_as_its_last_seen_says() {
    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send(
        "t/room",
        json!({ "temperature": 18, "last_seen": "2027-01-11T12:40:00+01:00" }),
    );
    house.until(20);
    house.switched("heater", [0, 10]);
    house.alarm("sensor_lost");
}

#[test]
fn a_reading_last_seen_before_the_timeout_is_not_used() {
    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send_retained(
        "t/room",
        json!({ "temperature": 15, "last_seen": house.wall_clock(-31) }),
    );
    house.shows(json!({ "temperature": null }));
    house.never_switched("heater");
}

#[test]
fn a_retained_reading_with_a_fresh_last_seen_is_always_used() {
    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send("t/room", json!({ "temperature": 21 }));
    house.until(10);
    house.send_retained(
        "t/room",
        json!({ "temperature": 18, "last_seen": house.wall_clock(9) }),
    );
    house.shows(json!({ "temperature": 18 }));
}

#[test]
fn a_last_seen_in_the_future_cannot_keep_a_dead_sensor_alive() {
    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send(
        "t/room",
        json!({ "temperature": 18, "last_seen": house.wall_clock(600) }),
    );
    house.until(31);
    house.alarm("sensor_lost");
}

#[test]
fn a_payload_of_256_kib_is_read_and_a_larger_one_is_dropped() {
    let mut house = House::start(&[ONE_ROOM, JSON_SENSOR]);
    house.send("t/room", padded_reading(21, 256 * 1024));
    house.send("t/room", padded_reading(15, 256 * 1024 + 1));
    house.shows(json!({ "temperature": 21 }));
    house.send("t/room", json!({ "temperature": 18 }));
    house.shows(json!({ "temperature": 18, "action": "heating" }));
}
