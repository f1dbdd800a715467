//! Heating and cooling are never on together, and rest between.

use std::{fs, path::PathBuf};

use crate::harness::*;

const LONG_REST: &str = "rooms.room.changeover = '30m'";

#[test]
fn one_target_heats_and_cools_with_a_rest_between() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.until(10);
    house.set("target", 21);
    house.feel_at("room", &[(10, 19.0), (12, 25.0)]);
    house.until(30);
    house
        .shows(json!({ "action": "cooling", "target": null, "target_low": 21, "target_high": 21 }));
    house.feel("room", 21);
    house.switched("heater", [10, 12]);
    house.switched("ac", [17, 30]);
}

#[test]
fn heating_waits_after_cooling_for_as_long_as_the_file_says() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, "rooms.room.changeover = '8m'"]);
    house.feel_at("room", &[(10, 28.0), (12, 15.0)]);
    house.until(30);
    house.switched("ac", [10, 12]);
    house.switched("heater", [20]);
}

#[test]
fn the_rest_begins_when_the_minimum_run_ends() {
    let mut house = House::start(&[ONE_ROOM, COOLING, "relays.heater.min_on = '10m'"]);
    house.feel_at("room", &[(10, 19.0)]);
    house.until(11);
    house.command(json!({ "mode": "cool", "target": 16 }));
    house.until(30);
    house.switched("heater", [10, 20]);
    house.switched("ac", [25]);
}

#[test]
fn starting_again_the_same_direction_needs_no_rest() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.feel_at("room", &[(10, 18.0), (11, 21.0), (12, 18.0)]);
    house.switched("heater", [10, 11, 12]);
}

#[test]
fn a_power_cut_does_not_shorten_the_rest() {
    for (before, after, second) in [(15.0, 28.0, "ac"), (28.0, 15.0, "heater")] {
        let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
        house.feel_at("room", &[(10, before)]);
        house.until(20);
        house.power_cut(1);
        house.feel("room", after);
        house.until(30);
        assert_eq!(
            house.minutes_on(second, 0, 25),
            0.0,
            "{second} started early"
        );
        assert_eq!(
            house.minutes_on(second, 26, 30),
            4.0,
            "{second} started late"
        );
    }
}

/// Makes saves fail, even for root, with a folder in place of the store's temporary file.
fn block_saves(house: &House) -> PathBuf {
    let draft = house.state_dir().join("state.json.new");
    fs::create_dir(&draft).expect("a folder takes the draft's place");
    draft
}

#[test]
fn a_restart_does_not_shorten_the_rest_when_nothing_can_be_saved() {
    for (before, after, second) in [(15.0, 28.0, "ac"), (28.0, 15.0, "heater")] {
        let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, LONG_REST]);
        block_saves(&house);
        house.feel_at("room", &[(10, before)]);
        house.until(20);
        house.shut_down();
        house.boot_after(1);
        house.feel("room", after);
        house.until(60);
        house.switched(second, [51]);
    }
}

#[test]
fn doubt_about_the_last_direction_outlasts_a_second_restart() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, LONG_REST]);
    let draft = block_saves(&house);
    house.feel_at("room", &[(10, 15.0)]);
    house.until(20);
    house.power_cut(1);
    fs::remove_dir(draft).unwrap();
    house.until(27);
    house.no_alarm("storage");
    house.power_cut(1);
    house.feel("room", 28);
    house.until(60);
    house.switched("ac", [58]);
}

#[test]
fn a_room_that_only_heats_does_not_wait_when_nothing_can_be_saved() {
    let mut house = House::start(&[ONE_ROOM, LONG_REST]);
    block_saves(&house);
    house.power_cut(1);
    house.feel("room", 15);
    house.alarm("storage");
    house.switched("heater", [1]);
}
