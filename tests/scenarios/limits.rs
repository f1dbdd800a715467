//! Limits outrank every desire, and the minimum run.

use crate::harness::*;

#[test]
fn the_floor_limit_outranks_the_minimum_run() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, LONG_RUN]);
    house.until(1);
    house.feel("floor", 24);
    house.feel("room", 18);
    house.feel_at("floor", &[(5, 27.0), (8, 26.5)]);
    house.alarm("limit");
    house.feel_at("floor", &[(10, 25.9)]);
    house.no_alarm("limit");
    house.until(20);
    house.silence("floor");
    house.until(60);
    house.switched("heater", [1, 5, 10, 50]);
    house.alarm("degraded");
}

#[test]
fn a_limit_lets_go_at_exactly_one_kelvin_less() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("floor", 27);
    house.feel("room", 18);
    house.feel_at("floor", &[(1, 26.1), (2, 26.0), (3, 26.9)]);
    house.switched("heater", [2]);
}

#[test]
fn a_limit_outranks_frost() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("floor", 28);
    house.feel("room", 3);
    house.until(20);
    house.never_switched("heater");
    house.alarm("limit");
}

#[test]
fn a_limit_does_not_shorten_the_rest_that_follows() {
    let mut house = House::start(&[
        ONE_ROOM,
        FLOOR_LIMIT,
        LONG_RUN,
        "relays.heater.min_off = '5m'",
    ]);
    house.feel("floor", 24);
    house.feel("room", 18);
    house.feel_at("floor", &[(7, 27.0), (8, 24.0)]);
    house.until(15);
    house.switched("heater", [5, 7, 12]);
}

#[test]
fn a_minimum_stops_the_cooling_until_it_reads_one_kelvin_more() {
    let condensation =
        "rooms.room.limits = [{ sensor = 'floor', min = 18 }]\nrelays.ac.min_on = '2h'";
    let mut house = House::start(&[ONE_ROOM, COOLING, COOL, FLOOR_LIMIT, condensation]);
    house.until(10);
    house.feel("floor", 20);
    house.feel("room", 26);
    house.feel_at("floor", &[(12, 18.0), (14, 18.9), (16, 19.0)]);
    house.silence("floor");
    house.until(50);
    house.switched("ac", [10, 12, 16, 46]);
}

#[test]
fn a_maximum_does_not_stop_the_cooling() {
    let mut house = House::start(&[ONE_ROOM, COOLING, COOL, FLOOR_LIMIT]);
    house.until(10);
    house.feel("floor", 30);
    house.feel("room", 36);
    house.switched("ac", [10]);
}

#[test]
fn every_room_stops_heating_at_35_degrees() {
    let mut house = House::start(&[ONE_ROOM, LONG_RUN]);
    house.feel_at("room", &[(1, 18.0), (2, 34.9), (3, 35.0)]);
    house.switched("heater", [1, 3]);
    house.alarm("limit");
}

#[test]
fn a_limit_on_another_sensor_leaves_the_35_degrees_in_force() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, LONG_RUN]);
    house.feel("floor", 24);
    house.feel_at("room", &[(1, 18.0), (3, 35.0)]);
    house.switched("heater", [1, 3]);
}

#[test]
fn a_limit_on_the_rooms_own_sensor_replaces_the_35_degrees() {
    let mut house = House::start(&[
        ONE_ROOM,
        LONG_RUN,
        "rooms.room.limits = [{ sensor = 'room', max = 40 }]",
    ]);
    house.feel_at("room", &[(1, 18.0), (2, 36.0), (3, 40.0)]);
    house.switched("heater", [1, 3]);
}

#[test]
fn a_limit_trips_when_its_sensor_creeps_past_its_range() {
    let pipe = "rooms.room.limits = [{ sensor = 'floor', max = 58 }]";
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, pipe, LONG_RUN]);
    house.feel("room", 18);
    house.feel_at(
        "floor",
        &[(1, 56.0), (2, 62.0), (3, 80.0), (5, 57.5), (6, 57.0)],
    );
    house.switched("heater", [1, 2, 6]);
}

#[test]
fn a_restart_does_not_let_go_of_a_limit() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("room", 18);
    house.feel_at("floor", &[(1, 25.0), (2, 27.0), (4, 26.5)]);
    house.power_cut(1);
    house.feel("room", 18);
    house.feel_at("floor", &[(5, 26.5), (10, 26.0)]);
    house.switched("heater", [1, 2, 10]);
}
