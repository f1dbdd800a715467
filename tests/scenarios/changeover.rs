//! Heating and cooling are never on together, and rest between.

use crate::harness::*;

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
fn starting_again_the_same_way_needs_no_rest() {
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
