//! `hearth check`, on files as people write them.

use std::fs;
use std::process::Output;

use tempfile::TempDir;

use crate::common::hearth;
use crate::harness::*;

const SMALLEST: &str = r#"[sensors.hall]
type = "tmp102"
address = 0x48

[relays.hall]
type = "gpio"
pin = 17

[rooms.hall]
sensor = "hall"
heat = "hall"
target = 21
"#;

/// Runs in the file's folder, so that no digit of a temporary path can pass for a line number.
fn check(text: &str) -> Output {
    let folder = TempDir::new().expect("a temporary folder");
    fs::write(folder.path().join("hearth.toml"), text).expect("the file is written");
    hearth("check")
        .args(["--config", "hearth.toml"])
        .current_dir(&folder)
        .output()
        .expect("hearth runs")
}

#[track_caller]
fn accepts(text: &str) -> String {
    let output = check(text);
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{said}");
    said
}

#[track_caller]
fn refuses(text: &str, words: &[&str]) -> String {
    let output = check(text);
    let error = String::from_utf8_lossy(&output.stderr).into_owned();
    assert_eq!(output.status.code(), Some(1), "on:\n{text}");
    for word in words {
        assert!(error.contains(word), "{word:?} is not named in: {error}");
    }
    error
}

#[test]
fn the_smallest_file_heats_a_room() {
    accepts(SMALLEST);
    let mut house = House::start(&[SMALLEST]);
    for minute in 0..12 {
        house.until(minute);
        house.read_wired("hall", if minute < 10 { 19 } else { 21 });
    }
    house.switched("hall", [3, 10]);
}

#[test]
fn a_room_that_can_only_cool_starts_in_cool_mode() {
    let house = House::start(&[&SMALLEST.replace("heat =", "cool =")]);
    house.room_shows("hall", json!({ "mode": "cool", "target": 21 }));
}

#[test]
fn mistakes_in_the_file_are_named() {
    refuses(
        &SMALLEST.replace("target", "traget"),
        &["hearth.toml:12", "traget", "target"],
    );
    refuses(&SMALLEST.replace("17", "17.6"), &["hearth.toml:7", "pin"]);
    refuses(
        &SMALLEST.replace("= 21", "= true"),
        &["hearth.toml:12", "target"],
    );
    refuses(
        &SMALLEST.replace("heat = \"hall\"", "heat = \"hal\""),
        &["hearth.toml:11", "heat", "hal", "hall"],
    );
    refuses(
        &SMALLEST.replace("tmp102", "tmp120"),
        &["hearth.toml:2", "tmp120", "tmp102"],
    );
    refuses(
        &SMALLEST.replace("pin = 17", "pin = 17\nmin_on = 5"),
        &["hearth.toml:8", "min_on"],
    );
    refuses(
        &SMALLEST.replace("[rooms.hall]", "[rooms.hall"),
        &["hearth.toml:9"],
    );
    refuses(
        &SMALLEST.replace("[rooms.hall]", "[rooms.\"a/b\"]"),
        &["hearth.toml:9", "a/b"],
    );
}

#[test]
fn a_pin_or_a_relay_is_claimed_only_once() {
    refuses(
        &format!("{SMALLEST}[relays.other]\ntype = 'gpio'\npin = 17\n"),
        &["hearth.toml:15", "17"],
    );
    refuses(
        &format!("{SMALLEST}[rooms.other]\nsensor = 'hall'\nheat = 'hall'\n"),
        &["hearth.toml:15", "hall"],
    );
}

#[test]
fn settings_that_contradict_each_other_are_refused() {
    refuses(
        &format!("{SMALLEST}mode = 'cool'\n"),
        &["hearth.toml:13", "mode"],
    );
    refuses(&format!("{SMALLEST}max_target = 19\n"), &["target", "19"]);
}

#[test]
fn a_network_sensor_must_say_its_unit_in_a_fahrenheit_house() {
    let file = SMALLEST
        .replace("\"tmp102\"\naddress = 0x48", "'mqtt'\ntopic = 't'")
        .replace("21", "70");
    refuses(&format!("units = 'F'\n{file}"), &["hall", "unit"]);
}

#[test]
fn a_file_saved_on_windows_is_fine() {
    let text = format!("\u{feff}{SMALLEST}name = \"Küche\"\n").replace('\n', "\r\n");
    accepts(&text);
    refuses(&text.replace("name", "nmae"), &["hearth.toml:13", "nmae"]);
}

#[test]
fn check_says_what_no_fallback_means_for_pipes() {
    let said = accepts(SMALLEST);
    assert!(
        said.contains("fallback_duty") && said.contains("pipes"),
        "{said}"
    );
}

#[test]
fn an_error_never_quotes_the_password() {
    for line in [
        "password = 'hunter2",
        "password = hunter2",
        "pasword = 'hunter2'",
    ] {
        let error = refuses(&format!("{SMALLEST}[mqtt]\n{line}\n"), &["hearth.toml:14"]);
        assert!(!error.contains("hunter2"), "{error}");
    }
}
