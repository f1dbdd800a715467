//! A quota delays a rule's last command and never drops it, and the `rule` problem reports that.

use std::fs;

use bdi::Time;
use hearth::gateway::{Gateway, Question, Restored};
use serde_json::Value;

use crate::asking::Rig;
use crate::harness::*;
use crate::rules::{notes, ruled};

const DOOR: &str = "agents.rule.topics.door = 'door'";
const ECO: &str = "rooms.room.presets.eco = 12";

fn on_door(open: &str, shut: &str) -> House {
    let program = format!(r#"+door("open") <- {open}. +door("shut") <- {shut}."#);
    ruled(&program, &[DOOR, ECO])
}

fn heat_follows_door() -> House {
    on_door("set_mode(room, off)", "set_mode(room, heat)")
}

/// Opens the door, shuts it, and so on.
fn swing(house: &mut House, moves: usize) {
    for state in ["open", "shut"].into_iter().cycle().take(moves) {
        house.send("door", state);
    }
}

/// The quota is used up with the heat off, and the command that restores the heat waits.
fn with_heat_deferred() -> House {
    let mut house = heat_follows_door();
    swing(&mut house, 31);
    house.until(1);
    house.send("door", "shut");
    house.shows(json!({ "mode": "off" }));
    house
}

fn without_mqtt(program: &str) -> Rig {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write = |name, text| fs::write(folder.path().join(name), text).expect("a file");
    write("hearth.toml", "mqtt = false\nagents.rule.file = 'rule.asl'");
    write("rule.asl", program);
    let config = hearth::load::config(&folder.path().join("hearth.toml")).expect("a valid house");
    Rig {
        gateway: Gateway::start(config, Restored::Fresh, jiff::Timestamp::UNIX_EPOCH),
        now: Time::ZERO,
    }
}

fn rule_problem(house: &House) -> Option<String> {
    let list = house.messages("hearth/problems").pop().expect("a list");
    let list: Vec<Value> = serde_json::from_str(&list.payload).expect("JSON");
    let problem = list.iter().find(|it| it["code"] == "rule")?;
    assert_eq!(problem["subject"], "agents.rule");
    problem["text"].as_str().map(Into::into)
}

#[test]
fn the_last_command_wins_wherever_the_quota_runs_out() {
    let send = |goal| format!(".send(room, achieve, {goal})");
    for (open, shut) in [
        ("set_mode(room, off)", "set_mode(room, heat)"),
        ("set_target(room, 8)", "set_target(room, 20)"),
        ("set_preset(room, eco)", "set_preset(room, none)"),
        ("set_preset(room, eco)", "set_target(room, 20)"),
        (&send("mode(off)"), &send("mode(heat)")),
        (
            "set_mode(room, off); set_target(room, 8)",
            "set_target(room, 20); set_mode(room, heat)",
        ),
    ] {
        for moves in [30, 32, 100] {
            let mut house = on_door(open, shut);
            swing(&mut house, moves - 1);
            house.until(1);
            house.send("door", "shut");
            house.until(2);
            house.shows(json!({ "mode": "heat", "target": 20, "preset": "none" }));
        }
    }
}

#[test]
fn a_command_that_waits_is_called_off_by_a_later_one() {
    let mut house = heat_follows_door();
    swing(&mut house, 32);
    let states = house.messages("hearth/rooms/room/state").len();
    house.until(5);
    assert_eq!(house.messages("hearth/rooms/room/state").len(), states);
    house.shows(json!({ "mode": "heat" }));
}

#[test]
fn the_last_command_of_an_agent_elsewhere_wins_too() {
    let mut house = House::start(&[ONE_ROOM]);
    for target in (0..40).map(|count| 10 + count % 2).chain([22]) {
        let content = format!("target({target})");
        let letter = json!({ "from": "far", "performative": "achieve", "content": content });
        house.send("hearth/agents/room/inbox", letter);
    }
    house.has_targets(&[(0, 11), (1, 22)]);
}

#[test]
fn a_command_that_waits_never_overwrites_a_persons_later_one() {
    let mut house = with_heat_deferred();
    house.set("mode", "off");
    house.until(5);
    house.shows(json!({ "mode": "off" }));
}

#[test]
fn a_command_that_waits_is_stored_at_exit() {
    let mut house = with_heat_deferred();
    house.shut_down();
    house.edit_file(&[ONE_ROOM]);
    house.boot_after(1);
    house.shows(json!({ "mode": "heat" }));
}

#[test]
fn the_last_message_on_a_topic_is_sent_late() {
    let mut house = on_door("!note(off)", "!note(on)");
    swing(&mut house, 201);
    assert_eq!(notes(&house).len(), 100);
    house.until(1);
    assert_eq!(notes(&house)[99..], ["on", "off"]);
    assert!(rule_problem(&house).unwrap().contains("too many messages"));
}

#[test]
fn the_last_command_to_a_room_elsewhere_is_sent_late() {
    let send = |target| format!(".send(far, achieve, target({target}))");
    let mut house = on_door(&send(8), &send(21));
    swing(&mut house, 201);
    house.until(1);
    let letters = house.payloads_since("hearth/agents/far/inbox", 0);
    assert!(letters.len() == 101 && letters[100].contains("target(8)"));
}

#[test]
fn a_slowed_rule_is_a_problem_until_it_has_kept_pace_for_ten_minutes() {
    let mut house = heat_follows_door();
    swing(&mut house, 30);
    assert_eq!(rule_problem(&house), None);
    swing(&mut house, 2);
    house.until(9);
    let text = rule_problem(&house).unwrap();
    assert!(
        text.contains("slowed") && text.contains("changes room too often"),
        "{text}"
    );
    house.until(10);
    assert_eq!(rule_problem(&house), None);
}

#[test]
fn a_failing_rule_is_a_problem_until_an_hour_after_its_last_failure() {
    for step in ["set_target(room, 90)", ".send(room, achieve, target(90))"] {
        let mut house = on_door(step, step);
        house.send("door", "open");
        house.until(30);
        house.send("door", "shut");
        house.until(89);
        let text = rule_problem(&house).unwrap();
        assert!(text.contains("failing") && text.contains("90"), "{text}");
        house.until(90);
        assert_eq!(rule_problem(&house), None);
    }
}

#[test]
fn a_failure_that_a_plan_handles_is_no_problem() {
    let house = ruled("!warm. +!warm <- set_target(room, 90). -!warm.", &[]);
    assert_eq!(rule_problem(&house), None);
}

#[test]
fn a_rule_in_a_loop_is_a_problem() {
    let mut house = ruled("!go. +!go <- .wait(1); !go.", &[]);
    house.until(1);
    assert!(rule_problem(&house).unwrap().contains("loop"));
}

#[test]
fn a_rule_that_needs_the_broker_in_a_house_without_one_is_a_problem() {
    for step in [r#"publish("notes", hello)"#, ".send(far, tell, hello)"] {
        let mut rig = without_mqtt(&format!("!go. +!go <- {step}."));
        rig.wait(1);
        let problems = rig.ask(Question::House)["problems"].to_string();
        assert!(problems.contains("`mqtt = false`"), "{problems}");
    }
}
