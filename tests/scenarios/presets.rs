//! Presets, and commands for the whole house.

use crate::harness::*;

const PRESETS: &str = "rooms.room.presets = { eco = 17, away = [12, 30] }";

#[test]
fn clearing_a_preset_brings_back_the_target_from_before() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("target", 22);
    house.set("preset", " Eco ");
    house.shows(json!({ "preset": "eco", "target": 18 }));
    house.set("preset", "none");
    house.shows(json!({ "preset": "none", "target": 22 }));
    house.set("preset", "none");
    house.shows(json!({ "target": 22 }));
    house.command(json!({ "target": 23, "until": "forever" }));
    house.set("preset", "none");
    house.shows(json!({ "target": 21 }));
}

#[test]
fn a_preset_outlasts_steps_and_restarts_until_a_target_is_set() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("preset", "away");
    house.skip_to(3000);
    house.power_cut(1);
    house.shows(json!({ "preset": "away", "target": 12 }));
    house.set("target", 19);
    house.shows(json!({ "preset": "none", "target": 19 }));
}

#[test]
fn a_pair_has_a_target_for_each_direction_and_a_single_value_only_heats() {
    let mut house = House::start(&[ONE_ROOM, COOLING, PRESETS]);
    house.set("preset", "away");
    house.shows(json!({ "target": 12 }));
    house.set("mode", "cool");
    house.shows(json!({ "target": 30 }));
    house.set("mode", "heat_cool");
    house.shows(json!({ "target_low": 12, "target_high": 30, "preset": "away" }));
    house.set("preset", "eco");
    house.shows(json!({ "target_low": 17, "target_high": 25, "preset": "eco" }));
    house.set("mode", "cool");
    house.shows(json!({ "target": 20 }));
}

#[test]
fn an_unknown_preset_is_refused_with_the_nearest() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.command(json!({ "mode": "off", "preset": "awya" }));
    assert!(house.errors()[0].contains("away"), "{:?}", house.errors());
    house.shows(json!({ "mode": "heat", "preset": "none" }));
}

#[test]
fn a_preset_that_leaves_the_file_ends() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("preset", "away");
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    house.shows(json!({ "preset": "none", "target": 20 }));
}

#[test]
fn one_command_sends_the_whole_house_on_holiday() {
    let defaults = r#"
        schedules.day = [{ at = "06:30", target = 21 }, { at = "22:30", target = 17 }]
        room_defaults = { presets = { away = 12 }, schedule = "day" }
    "#;
    let mut house = House::start(&[BOILER, defaults]);
    let holiday = json!({ "preset": "away", "until": "2027-01-13T12:00:00Z" });
    house.send("hearth/set", holiday);
    for (hour, target, preset) in [(47, 12, "away"), (48, 21, "none")] {
        house.skip_to(hour * 60);
        for room in ["room", "study"] {
            house.room_shows(room, json!({ "target": target, "preset": preset }));
        }
    }
}

#[test]
fn a_room_that_cannot_follow_the_house_does_not_hold_the_others_back() {
    let mut house = House::start(&[ONE_ROOM, STUDY, "rooms.study.presets.away = 12"]);
    house.send("hearth/set", json!({ "preset": "away" }));
    house.room_shows("study", json!({ "target": 12 }));
    house.shows(json!({ "target": 20 }));
    assert_eq!(house.errors().len(), 1);
}

#[test]
fn resuming_the_schedule_ends_all_that_was_set_against_it() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("target", 22);
    house.set("preset", "eco");
    house.command(json!({ "mode": "off", "target": 25, "for": "2h" }));
    house.set("schedule", "resume");
    house.shows(json!({ "mode": "heat", "preset": "none", "target": 21, "until": null }));
}
