//! Loading rules, and the rules that ship.

use std::fs;

use tempfile::TempDir;

use crate::common::{hearth, house_file};
use crate::harness::*;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../config/examples");

/// What `hearth check` says of a house whose rule is `rules/rule.asl`.
fn check(files: &[(&str, &[u8])]) -> Result<String, String> {
    let folder = TempDir::new().expect("a temporary folder");
    let house = house_file(&[ONE_ROOM, "agents.rule.file = 'rules/rule.asl'"]);
    fs::write(folder.path().join("hearth.toml"), house).expect("the file is written");
    fs::create_dir(folder.path().join("rules")).expect("the folder is made");
    for (name, text) in files {
        fs::write(folder.path().join("rules").join(name), text).expect("the rule is written");
    }
    let mut command = hearth("check");
    command.args(["--config", "hearth.toml"]);
    let output = command.current_dir(&folder).output().expect("hearth runs");
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    output.status.success().then(|| said.clone()).ok_or(said)
}

#[test]
fn a_mistake_in_a_rule_is_named_with_its_place_and_the_nearest_name() {
    let said = check(&[("rule.asl", b"// A rule\n+!go <- set_targte(room, 20).\n")]).unwrap_err();
    for words in ["rules/rule.asl:2:9", "set_targte", "set_target"] {
        assert!(said.contains(words), "{said}");
    }
}

#[test]
fn an_include_is_found_beside_its_rule_and_checked() {
    let rule = ("rule.asl", &b"{ include(\"shared.asl\") }"[..]);
    let windows = "\u{feff}// K\u{fc}che\r\n+!go <- set_mode(room, off).\r\n";
    let said = check(&[rule, ("shared.asl", windows.as_bytes())]).unwrap();
    assert!(said.contains("1 rule"), "{said}");
    let said = check(&[rule, ("shared.asl", b"\n\n+!go <- (.")]).unwrap_err();
    assert!(said.contains("rules/shared.asl:3:"), "{said}");
    let said = check(&[rule]).unwrap_err();
    assert!(said.contains("rule.asl:1:") && said.contains("shared.asl"));
}

#[test]
fn a_rule_that_cannot_be_read_is_refused_with_the_cause() {
    let half = vec![b' '; 200 << 10];
    let twice = b"{ include(\"half.asl\") } { include(\"half.asl\") }";
    for (files, words) in [
        (&[][..], "agents.rule.file: cannot read rules/rule.asl"),
        (&[("rule.asl", &b"// K\xfcche"[..])], "UTF-8"),
        (&[("rule.asl", &half.repeat(2))], "256 KiB"),
        (&[("rule.asl", twice), ("half.asl", &half)], "256 KiB"),
    ] {
        let said = check(files).unwrap_err();
        assert!(said.contains(words), "{said}");
    }
}

fn example() -> House {
    let text = include_str!("../../config/examples/house-rules.toml");
    let text = text.replace("\"rules/", &format!("\"{EXAMPLES}/rules/"));
    House::start(&[&text])
}

#[track_caller]
fn has_presets(house: &House, presets: [&str; 3]) {
    let shown = ["living", "study", "bedroom"].map(|room| house.state_of(room)["preset"].clone());
    assert_eq!(shown, presets);
}

#[test]
fn the_away_rule_waits_for_ten_empty_minutes_on_end() {
    let mut house = example();
    for (minute, people) in [(0, 0), (5, 1), (8, 0)] {
        house.until(minute);
        house.send("home/people", people);
    }
    house.until(17);
    has_presets(&house, ["none"; 3]);
    house.until(19);
    has_presets(&house, ["away"; 3]);
    house.send("home/people", "unavailable");
    has_presets(&house, ["away"; 3]);
    house.send("home/people", 2);
    has_presets(&house, ["none"; 3]);
}

#[test]
fn the_tariff_rule_sheds_the_spare_rooms_and_leaves_other_presets_alone() {
    let mut house = example();
    house.send("hearth/rooms/bedroom/set/preset", "away");
    house.send("power/price", 0.42);
    has_presets(&house, ["none", "eco", "away"]);
    house.send("power/price", "unknown");
    has_presets(&house, ["none", "eco", "away"]);
    house.send("power/price", 0.2);
    has_presets(&house, ["none", "none", "away"]);
}

#[test]
fn the_watch_rule_tells_of_an_alarm_and_a_forgotten_window() {
    let mut house = example();
    house.send("zigbee2mqtt/porch", json!({ "temperature": 2 }));
    house.send("zigbee2mqtt/study", json!({ "temperature": 5 }));
    for (minute, closed) in [(0, false), (10, true), (15, false)] {
        house.until(minute);
        house.send("zigbee2mqtt/bedroom_window", json!({ "contact": closed }));
    }
    house.until(60);
    house.sent("home/notify", "study: alarm frost", [0]);
    let window = "bedroom: the window is still open, and it is 2 outside";
    house.sent("home/notify", window, [35.5]);
}
