//! Ducted air that heats and cools: dampers, the fan, and turns between opposite calls.

use crate::harness::*;

const DUCTS: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room" }
    sensors.study = { type = "mqtt", topic = "t/study" }
    relays.furnace = { type = "gpio", pin = 5, load = "furnace" }
    relays.ac = { type = "gpio", pin = 6 }
    relays.blower = { type = "gpio", pin = 7 }
    relays.room = { type = "gpio", pin = 8, min_on = "0s", min_off = "0s" }
    relays.study = { type = "gpio", pin = 9, min_on = "0s", min_off = "0s" }
    plants.air = { heat = "furnace", cool = "ac", fan = "blower", valve_time = "1m" }
    rooms.room = { sensor = "room", plant = "air", valve = "room", mode = "heat_cool" }
    rooms.study = { sensor = "study", plant = "air", valve = "study", mode = "heat_cool" }
"#;
const IDLE_OPEN: &str = "plants.air.idle = 'open'";

/// Both rooms are comfortable until minute 10, when they turn to these temperatures.
fn ducted(room: u8, study: u8, layers: &[&str]) -> House {
    let mut house = House::start(&[&[DUCTS], layers].concat());
    house.feel("room", 22);
    house.feel("study", 22);
    house.until(10);
    house.feel("room", room);
    house.feel("study", study);
    house
}

#[test]
fn dampers_rest_open_and_close_only_for_another_rooms_call() {
    let mut house = ducted(18, 22, &[IDLE_OPEN]);
    house.feel_at("room", &[(20, 22.0)]);
    house.until(30);
    house.switched("room", [0]);
    house.switched("study", [0, 10, 20]);
    house.switched("furnace", [10, 20]);
    house.never_switched("blower");
}

#[test]
fn a_damper_does_not_rest_open_on_a_room_at_its_limit_while_heat_runs_on() {
    let mut house = ducted(18, 35, &[IDLE_OPEN, "rooms.study.mode = 'heat'"]);
    house.feel_at("room", &[(20, 22.0)]);
    house.until(30);
    house.switched("study", [0, 10, 23]);
}

#[test]
fn opposite_calls_take_turns_and_each_room_gets_only_its_own_direction() {
    for layers in [&[][..], &[IDLE_OPEN]] {
        let mut house = ducted(18, 28, layers);
        house.reason_of_mentions("study", &["waiting", "air", "room"]);
        house.until(250);
        for (stage, other, closed) in [("furnace", "ac", "study"), ("ac", "furnace", "room")] {
            assert!(house.minutes_on(stage, 10, 250) > 80.0, "{stage} starves");
            for at in house.moments().filter(|&at| house.was_on(stage, at)) {
                assert_eq!(house.minutes_on(other, at - 5.0, at), 0.0, "at {at}");
                assert!(!house.was_on(closed, at), "{stage} into {closed} at {at}");
            }
        }
    }
}

#[test]
fn a_turn_ends_early_when_its_rooms_are_content() {
    let mut house = ducted(18, 28, &[]);
    house.feel_at("room", &[(20, 22.0)]);
    house.until(30);
    house.switched("furnace", [11, 20]);
    house.switched("ac", [25]);
}

#[test]
fn frost_takes_the_plant_at_once_and_keeps_it() {
    let mut house = ducted(22, 28, &[]);
    house.feel_at("room", &[(20, 5.0)]);
    house.until(150);
    house.switched("ac", [11, 20]);
    house.switched("furnace", [25]);
    house.reason_of_mentions("study", &["frost"]);
}

#[test]
fn a_direction_that_the_weather_locks_out_takes_no_turn() {
    let lockout = "plants.air.cool = [{ relay = 'ac', outdoor_min = 10 }]";
    let mut house = ducted(18, 28, &[OUTDOORS, lockout]);
    house.feel("out", -5);
    house.until(120);
    house.switched("furnace", [11]);
    house.never_switched("study");
    house.reason_of_mentions("study", &["outdoor"]);
}

#[test]
fn the_fan_for_its_own_sake_waits_for_a_damper() {
    let mut house = ducted(22, 22, &[]);
    house.set("fan_mode", "on");
    house.until(20);
    house.shows(json!({ "action": "fan" }));
    house.room_shows("study", json!({ "action": "idle" }));
    house.set("fan_mode", "auto");
    house.switched("room", [10, 20]);
    house.switched("blower", [11, 20]);
}

#[test]
fn the_room_furthest_from_its_target_brings_in_the_second_stage() {
    let stages = r#"
        relays.high = { type = "gpio", pin = 10, load = "furnace" }
        plants.air.heat = ["furnace", { relay = "high", gap = 3 }]
    "#;
    let mut house = ducted(19, 22, &[stages]);
    house.feel_at("study", &[(20, 17.0), (30, 22.0)]);
    house.feel_at("room", &[(40, 22.0)]);
    house.switched("high", [20, 40]);
}

#[test]
fn a_direction_whose_stage_is_offline_takes_no_turn() {
    let furnace =
        "relays.furnace = { type = 'mqtt', topic = 'f/set', availability_topic = 'f/up' }";
    let mut house = ducted(22, 22, &[furnace]);
    house.send("f/up", "offline");
    house.feel("room", 18);
    house.feel("study", 28);
    house.until(120);
    house.switched("ac", [11]);
}

#[test]
fn a_damper_does_not_open_for_cooling_on_a_room_at_its_limit_while_the_furnace_runs_on() {
    let mut house = ducted(18, 22, &["relays.furnace.min_on = '20m'"]);
    house.until(15);
    house.feel("study", 36);
    house.feel("room", 22);
    house.until(50);
    house.switched("furnace", [11, 31]);
    house.switched("study", [34]);
}
