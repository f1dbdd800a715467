//! An open window pauses its room.

use crate::harness::*;

const WINDOW: &str = r#"
    contacts.window = { type = "mqtt", topic = "w" }
    rooms.room.windows = ["window"]
"#;

/// Heating from minute 0, with the window open from minute 5.
fn with_open_window(layers: &[&str]) -> House {
    let mut house = House::start(&[&[ONE_ROOM, WINDOW], layers].concat());
    house.feel("room", 18);
    house.until(5);
    house.send("w", "ON");
    house
}

#[test]
fn an_open_window_pauses_and_a_restart_forgets_nothing() {
    let mut house = with_open_window(&[]);
    house.until(10);
    house.shows(json!({ "mode": "heat", "target": 20, "action": "idle" }));
    house.reason_mentions(&["window"]);
    house.power_cut(1);
    house.send("w", "OFF");
    house.feel("room", 18);
    house.until(12);
    house.switched("heater", [0.0, 5.5, 11.5]);
}

#[test]
fn a_window_counts_as_open_or_closed_only_after_its_delay() {
    let mut house = with_open_window(&["rooms.room.window_delay = '2m'"]);
    for (minute, says) in [
        (6, "OFF"),
        (7, "ON"),
        (8, "ON"),
        (12, "OFF"),
        (13, "ON"),
        (20, "OFF"),
    ] {
        house.until(minute);
        house.send("w", says);
    }
    house.until(30);
    house.switched("heater", [0, 9, 22]);
}

#[test]
fn the_room_resumes_when_the_last_window_is_closed() {
    let mut house = with_open_window(&[r#"
        contacts.door = { type = "gpio", pin = 20 }
        rooms.room.windows = ["window", "door"]
    "#]);
    house.until(6);
    house.move_contact("door", true);
    house.send("w", "OFF");
    house.until(10);
    house.reason_mentions(&["door"]);
    house.move_contact("door", false);
    house.until(15);
    house.switched("heater", [0.0, 5.5, 10.5]);
}

#[test]
fn a_window_does_not_shorten_the_minimum_run() {
    let mut house = with_open_window(&["relays.heater.min_on = '10m'"]);
    house.until(15);
    house.switched("heater", [0, 10]);
}

#[test]
fn a_contact_stuck_open_cannot_freeze_the_room() {
    let mut house = with_open_window(&[]);
    house.feel_at("room", &[(10, 12.0), (60, 6.0), (70, 7.0)]);
    house.switched("heater", [0.0, 5.5, 60.0, 70.0]);
}

#[test]
fn a_window_pauses_the_cooling_too() {
    let mut house = with_open_window(&[COOLING, COOL, "rooms.room.target = 16"]);
    house.until(10);
    assert!(house.was_on("ac", 5.4) && !house.was_on("ac", 5.6));
}

#[test]
fn a_contact_that_goes_offline_is_closed() {
    let mut house =
        with_open_window(&["contacts.window = { type = 'zigbee2mqtt', device = 'window' }"]);
    house.send("zigbee2mqtt/window", json!({ "contact": false }));
    house.until(10);
    house.send("zigbee2mqtt/window/availability", "offline");
    house.until(15);
    house.alarm("degraded");
    house.switched("heater", [0.0, 5.5, 10.5]);
}

#[test]
fn an_open_window_is_remembered_for_an_hour_however_many_restarts_follow() {
    let mut house = with_open_window(&[]);
    for minute in [10, 40] {
        house.until(minute);
        house.power_cut(1);
        house.feel("room", 18);
    }
    house.until(80);
    house.switched("heater", [0.0, 5.5, 71.5]);
}

#[test]
fn a_wrong_clock_does_not_prolong_a_remembered_window() {
    let mut house = with_open_window(&[]);
    house.until(10);
    house.power_cut(0);
    house.cut_power();
    house.step_clock(-100_000);
    house.boot_after(0);
    house.feel("room", 18);
    house.until(80);
    house.switched("heater", [0.0, 5.5, 70.5]);
}

#[test]
fn a_remembered_window_that_reports_open_stays_open() {
    let mut house = with_open_window(&[]);
    house.until(10);
    house.power_cut(1);
    house.feel("room", 18);
    house.send("w", "ON");
    house.until(100);
    house.switched("heater", [0.0, 5.5]);
}

#[test]
fn a_window_that_was_closed_again_is_not_remembered() {
    let mut house = with_open_window(&[]);
    house.until(10);
    house.send("w", "OFF");
    house.power_cut(1);
    house.feel("room", 18);
    house.switched("heater", [0.0, 5.5, 11.0]);
}
