//! When a room heats and cools, and what its state shows.

use crate::harness::*;

#[test]
fn heat_starts_below_the_band_and_stops_at_the_target() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel_at(
        "room",
        &[
            (1, 19.6),
            (2, 19.5),
            (3, 19.4),
            (4, 19.9),
            (5, 20.0),
            (6, 19.6),
        ],
    );
    house.switched("heater", [3, 5]);
    house.shows(json!({ "mode": "heat", "action": "idle", "temperature": 19.6, "target": 20, "alarms": [] }));
}

#[test]
fn cooling_starts_above_the_band_and_stops_at_the_target() {
    let mut house = House::start(&[ONE_ROOM, COOLING, COOL]);
    house.feel_at(
        "room",
        &[
            (11, 20.4),
            (12, 20.5),
            (13, 20.6),
            (14, 20.1),
            (15, 20.0),
            (16, 15.0),
        ],
    );
    house.switched("ac", [13, 15]);
    house.never_switched("heater");
}

#[test]
fn heat_cool_heats_to_the_low_bound_and_cools_to_the_high_one() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.feel_at(
        "room",
        &[(10, 19.4), (12, 20.0), (20, 25.5), (22, 25.6), (24, 25.0)],
    );
    house.switched("heater", [10, 12]);
    house.switched("ac", [22, 24]);
    house.shows(json!({ "target": null, "target_low": 20, "target_high": 25 }));
}

#[test]
fn the_edge_of_the_band_is_exact_for_decimal_targets() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room = { target = 20.1, tolerance = 0.2 }"]);
    house.feel_at("room", &[(1, 19.9), (2, 19.8), (3, 20.1)]);
    house.switched("heater", [2, 3]);
}

#[test]
fn a_fahrenheit_band_is_a_difference() {
    let fahrenheit =
        "units = 'F'\nsensors.room.unit = 'C'\nrooms.room = { target = 68, tolerance = 2 }";
    let mut house = House::start(&[ONE_ROOM, fahrenheit]);
    house.feel_at("room", &[(1, 19.0), (2, 18.5), (3, 20.1)]);
    house.switched("heater", [2, 3]);
    let shown = house.state()["temperature"].as_f64().unwrap();
    assert!((shown - 68.18).abs() < 0.1, "{shown}");
}

#[test]
fn defaults_are_the_same_physical_values_in_fahrenheit() {
    let mut house = House::start(&[
        ONE_ROOM,
        OFF,
        "units = 'F'\nsensors.room.unit = 'F'\nrooms.room.target = 68",
    ]);
    house.feel_at("room", &[(1, 44.0), (2, 43.5), (3, 44.5), (4, 44.7)]);
    house.switched("heater", [2, 4]);
}

#[test]
fn frost_protection_works_while_off() {
    let mut house = House::start(&[ONE_ROOM, OFF]);
    house.feel_at("room", &[(0, 10.0), (5, 6.0)]);
    house.alarm("frost");
    house.shows(json!({ "mode": "off", "action": "heating" }));
    house.feel_at("room", &[(9, 7.2)]);
    house.switched("heater", [5, 9]);
    house.shows(json!({ "mode": "off", "action": "off", "alarms": [] }));
}

#[test]
fn frost_protection_works_in_cool_mode_and_under_a_lower_target() {
    for setting in [COOL, "rooms.room.target = 5"] {
        let mut house = House::start(&[ONE_ROOM, COOLING, setting]);
        house.feel_at("room", &[(10, 6.5), (11, 6.4), (12, 6.9), (13, 7.0)]);
        house.switched("heater", [11, 13]);
    }
}

#[test]
fn frost_protection_can_be_declined() {
    let mut house = House::start(&[ONE_ROOM, OFF, "rooms.room.frost = false"]);
    house.feel("room", -3);
    house.until(10);
    house.never_switched("heater");
}

#[test]
fn a_run_that_frost_began_goes_on_to_the_target() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel_at("room", &[(1, 5.0), (2, 8.0), (3, 19.8), (4, 20.0)]);
    house.switched("heater", [1, 4]);
}

#[test]
fn rooms_decide_apart() {
    let mut house = House::start(&[ONE_ROOM, STUDY]);
    house.feel("room", 21);
    house.feel_at("study", &[(1, 18.0), (3, 20.0)]);
    house.never_switched("heater");
    house.switched("study", [1, 3]);
}

#[test]
fn the_first_state_has_every_key_and_null_for_what_is_unknown() {
    let house = House::start(&[ONE_ROOM]);
    house.shows(json!({
        "mode": "heat", "action": "idle", "temperature": null, "humidity": null, "target": 20,
        "target_low": null, "target_high": null, "preset": "none", "alarms": [],
    }));
    assert_ne!(house.state()["reason"].as_str().unwrap(), "");
}

#[test]
fn a_state_is_published_only_when_it_changes() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 21);
    house.until(20);
    assert_eq!(house.payloads_since("hearth/rooms/room/state", 1), [""; 0]);
}
