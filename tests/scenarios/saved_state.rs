//! What users set outlives the process, the file's edits and a failing disk.

use std::fs;
use std::path::PathBuf;

use crate::harness::*;

fn state_files(house: &House) -> Vec<PathBuf> {
    let entries = fs::read_dir(house.state_dir()).expect("the state folder is read");
    entries
        .map(|entry| entry.expect("an entry").path())
        .collect()
}

/// Puts a file where the folder was. Unlike permissions, that makes saves fail even for root.
fn break_disk(house: &House) {
    fs::remove_dir_all(house.state_dir()).expect("the state folder is removed");
    fs::write(house.state_dir(), "").expect("a file takes its place");
}

#[test]
fn what_a_user_set_survives_a_power_cut() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.mode = 'heat'"]);
    house.set("target", "17,5");
    house.set("mode", " OFF\n");
    house.power_cut(1);
    house.feel("room", 12);
    house.shows(json!({ "mode": "off", "alarms": [] }));
    house.set("mode", "heat");
    house.shows(json!({ "target": 17.5 }));
}

#[test]
fn both_bounds_survive_a_power_cut() {
    let mut house = House::start(&[ONE_ROOM, COOLING]);
    house.command(json!({ "mode": "heat_cool", "target_low": 18, "target_high": 27 }));
    house.power_cut(1);
    house.shows(json!({ "mode": "heat_cool", "target_low": 18, "target_high": 27 }));
}

#[test]
fn editing_a_key_in_the_file_overrules_that_setting_alone() {
    let mut house = House::start(&[ONE_ROOM, COOLING]);
    house.command(json!({ "mode": "cool", "target": 23 }));
    house.edit_file(&[ONE_ROOM, COOLING, "rooms.room.tolerance = 1"]);
    house.power_cut(1);
    house.shows(json!({ "mode": "cool", "target": 23 }));
    house.edit_file(&[ONE_ROOM, COOLING, "rooms.room.target = 18"]);
    house.power_cut(1);
    house.shows(json!({ "mode": "cool", "target": 18 }));
}

#[test]
fn undoing_an_edit_does_not_revive_an_overruled_setting() {
    let mut house = House::start(&[ONE_ROOM]);
    house.set("target", 23);
    house.edit_file(&[ONE_ROOM, "rooms.room.target = 18"]);
    house.power_cut(1);
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    house.shows(json!({ "target": 20 }));
}

#[test]
fn a_saved_mode_gives_way_when_its_equipment_is_gone() {
    let mut house = House::start(&[ONE_ROOM, COOLING]);
    house.set("mode", "cool");
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    house.shows(json!({ "mode": "heat" }));
}

#[test]
fn a_saved_target_obeys_a_new_maximum() {
    let mut house = House::start(&[ONE_ROOM]);
    house.set("target", 30);
    house.edit_file(&[ONE_ROOM, "rooms.room.max_target = 24"]);
    house.power_cut(1);
    assert!(
        house.state()["target"].as_f64().unwrap() <= 24.0,
        "{}",
        house.state()
    );
}

#[test]
fn a_saved_target_keeps_its_warmth_when_the_units_change() {
    let mut house = House::start(&[ONE_ROOM]);
    house.set("target", 25);
    house.edit_file(&[
        ONE_ROOM,
        "units = 'F'\nsensors.room.unit = 'C'\nrooms.room.target = 68",
    ]);
    house.power_cut(1);
    house.shows(json!({ "target": 77 }));
}

#[test]
fn ruined_state_is_set_aside_and_the_heating_goes_on() {
    let ruins: [&[u8]; 5] = [
        b"",
        b"\0\0\0\0",
        b"\xff\xfe junk",
        br#"{"version": 1, "ro"#,
        br#"{"version": 9999}"#,
    ];
    for ruin in ruins {
        let mut house = House::start(&[ONE_ROOM]);
        house.set("mode", "off");
        house.cut_power();
        for file in state_files(&house) {
            fs::write(file, ruin).unwrap();
        }
        house.boot_after(1);
        house.feel("room", 18);
        house.shows(json!({ "mode": "heat", "action": "heating", "alarms": ["storage"] }));

        house.set("target", 22);
        house.power_cut(1);
        house.shows(json!({ "target": 22, "alarms": [] }));
        let kept = state_files(&house)
            .iter()
            .any(|file| fs::read(file).unwrap() == ruin);
        assert!(kept, "{ruin:?} was not kept");
    }
}

#[test]
fn a_command_is_obeyed_when_the_disk_fails_and_saved_when_it_recovers() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 21);
    break_disk(&house);
    house.set("target", 23);
    house.shows(json!({ "target": 23, "action": "heating", "alarms": ["storage"] }));

    fs::remove_file(house.state_dir()).unwrap();
    fs::create_dir(house.state_dir()).unwrap();
    house.set("target", 24);
    house.no_alarm("storage");
    house.power_cut(1);
    house.shows(json!({ "target": 24 }));
}

#[test]
fn a_house_starts_and_heats_with_nowhere_to_save() {
    let mut house = House::start(&[ONE_ROOM]);
    house.cut_power();
    break_disk(&house);
    house.boot_after(1);
    house.feel("room", 18);
    house.shows(json!({ "action": "heating", "alarms": ["storage"] }));
}
