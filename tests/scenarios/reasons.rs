//! A room's `reason` names the goal that won, and what holds it back until when.

use crate::harness::*;

#[test]
fn heating_names_the_temperature_and_the_target() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 18.5);
    house.reason_mentions(&["18.5 °C", "below", "20 °C"]);
}

#[test]
fn cooling_names_the_temperature_and_the_target() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.feel_at("room", &[(10, 27.5)]);
    house.reason_mentions(&["27.5 °C", "above", "25 °C"]);
}

#[test]
fn a_fahrenheit_house_reasons_in_fahrenheit() {
    let mut house = House::start(&[
        ONE_ROOM,
        "units = 'F'\nsensors.room.unit = 'F'\nrooms.room.target = 68",
    ]);
    house.feel("room", 61);
    house.reason_mentions(&["61 °F", "68 °F"]);
}

#[test]
fn a_rest_is_named_with_its_end_in_local_time() {
    let mut house = House::start(&[
        ONE_ROOM,
        "timezone = 'Europe/Berlin'\nrelays.heater.min_off = '5m'",
    ]);
    house.feel("room", 18);
    house.reason_mentions(&["18 °C", "heater", "until 13:05"]);
    house.step_clock(60);
    house.reason_mentions(&["until 14:05"]);
}

#[test]
fn a_minimum_run_is_named_with_its_end() {
    let mut house = House::start(&[ONE_ROOM, "relays.heater.min_on = '10m'"]);
    house.feel_at("room", &[(1, 18.0), (2, 21.0)]);
    house.reason_mentions(&["heater", "until 12:11"]);
}

#[test]
fn a_changeover_is_named_with_its_end() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.feel_at("room", &[(10, 18.0), (12, 28.0)]);
    house.reason_mentions(&["28 °C", "until 12:17"]);
}

#[test]
fn frost_is_named_when_it_wins_over_off() {
    let mut house = House::start(&[ONE_ROOM, OFF]);
    house.feel("room", 12);
    house.reason_mentions(&["off"]);
    house.feel("room", 5);
    house.reason_mentions(&["frost", "5 °C", "7 °C"]);
}

#[test]
fn a_limit_is_named_with_its_sensor() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("floor", 28);
    house.feel("room", 18);
    house.reason_mentions(&["floor", "limit", "27 °C"]);
}

#[test]
fn a_lost_sensor_and_the_fallback_are_named() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.fallback_duty = '20%'"]);
    house.until(31);
    house.reason_mentions(&["lost", "20%"]);
}

#[test]
fn the_cooling_threshold_is_never_under_the_frost_line() {
    let mut house = House::start(&[ONE_ROOM, COOLING, COOL, "rooms.room.target = 5"]);
    house.feel("room", 7);
    house.reason_mentions(&["cooling starts above 7.5"]);
}
