//! What overrides the schedule: how it is shown, changed, shifted and ended.

use serde_json::Value;

use crate::harness::*;

pub fn kinds(house: &House) -> Vec<String> {
    let holds = house.state()["holds"].as_array().expect("a list").clone();
    let kind = |hold: &Value| hold["kind"].as_str().expect("a word").to_owned();
    holds.iter().map(kind).collect()
}

pub fn top_id(house: &House) -> Value {
    house.state()["holds"][0]["id"].clone()
}

pub fn end_top(house: &mut House) {
    house.command(json!({ "end": top_id(house) }));
}

#[test]
fn a_hold_says_what_it_is_who_set_it_and_what_comes_next() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.shows(json!({ "holds": [], "planned": [] }));
    house.set("preset", "away");
    house.command(json!({ "mode": "heat", "target": 23, "for": "1h", "by": "Grandma" }));
    house.power_cut(1);
    let until = "2027-01-11T13:00:00+00:00";
    house.shows(json!({
        "holds": [
            { "id": 2, "kind": "boost", "by": "Grandma", "from": null, "until": until, "sets": { "mode": "heat", "target": 23 } },
            { "id": 1, "kind": "preset", "by": "mqtt", "from": null, "until": null, "sets": { "preset": "away" } },
        ],
        "next": { "at": until, "mode": "heat", "preset": "away", "target": 12, "target_low": null, "target_high": null },
    }));
    end_top(&mut house);
    house.shows(json!({ "preset": "away", "target": 12, "next": null }));
}

#[test]
fn a_target_set_by_hand_is_a_hold_only_against_a_schedule() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("target", 23);
    assert_eq!(
        house.state()["holds"][0]["until"],
        house.state()["next"]["at"]
    );
    end_top(&mut house);
    house.shows(json!({ "target": 21, "holds": [] }));

    let mut house = House::start(&[ONE_ROOM]);
    house.set("target", 23);
    house.shows(json!({ "target": 23, "holds": [], "next": null }));
}

#[test]
fn a_hold_beneath_can_end_alone() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("preset", "away");
    let away = top_id(&house);
    house.command(json!({ "target": 23, "for": "1h" }));
    house.command(json!({ "end": away }));
    house.has_targets(&[(59, 23), (60, 21)]);
}

#[test]
fn a_repeated_command_keeps_its_hold_and_an_id_is_never_used_twice() {
    let mut house = House::start(&[ONE_ROOM]);
    for _ in 0..2 {
        house.command(json!({ "target": 23, "for": "1h" }));
        house.until(1);
    }
    assert_eq!((kinds(&house).len(), top_id(&house)), (1, json!(1)));
    end_top(&mut house);
    house.power_cut(1);
    house.command(json!({ "target": 22, "for": "1h" }));
    house.command(json!({ "end": 1 }));
    assert!(house.errors()[0].contains("no hold 1"));
    house.shows(json!({ "target": 22 }));
}

#[test]
fn a_changed_hold_keeps_its_end_and_what_is_beneath() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.presets = { away = 12 }"]);
    house.set("target", 22);
    house.command(json!({ "preset": "away", "for": "1h" }));
    house.command(json!({ "change": top_id(&house), "target": 12.5 }));
    house.shows(json!({ "target": 12.5 }));
    house.has_targets(&[(60, 22)]);
}

#[test]
fn until_next_lasts_to_the_step() {
    let mut house = House::start_at("2027-01-11T22:00:00Z", &[ONE_ROOM, DAILY]);
    house.command(json!({ "preset": "away", "until": "next" }));
    house.has_targets(&[(29, 12), (30, 17)]);
}

#[test]
fn one_id_ends_a_hold_in_every_room_that_has_it() {
    let mut house = House::start(&[ONE_ROOM, STUDY]);
    house.send("hearth/set", json!({ "target": 23, "for": "1h" }));
    let id = top_id(&house);
    end_top(&mut house);
    house.send("hearth/set", json!({ "end": id }));
    house.room_shows("study", json!({ "holds": [] }));
    assert_eq!(house.errors(), [""; 0]);
}

#[test]
fn shifts_add_up_and_each_sender_takes_back_its_own() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.set("shift", "-1,5");
    house.command(json!({ "shift": -2, "by": "tariff", "for": "1h" }));
    house.set("shift", -1);
    house.shows(json!({ "target": 18 }));
    house.set("target", 23);
    house.power_cut(1);
    house.has_targets(&[(59, 20), (60, 22)]);
    house.set("shift", 0);
    assert_eq!(kinds(&house), ["target"]);
}

#[test]
fn a_shift_moves_cooling_the_other_way_within_bounds_and_without_crossing() {
    let range = "rooms.room = { target_low = 20, target_high = 24, max_target = 28 }";
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, range]);
    for (shift, low, high) in [(-2, 18, 26), (-20, 5, 28), (1, 21, 23), (5, 22, 22)] {
        house.set("shift", shift);
        house.shows(json!({ "target_low": low, "target_high": high }));
    }
    house.set("mode", "cool");
    house.shows(json!({ "target": 15 }));
}

#[test]
fn a_shift_is_in_the_houses_degrees() {
    let mut house = House::start(&[
        ONE_ROOM,
        "units = 'F'",
        "rooms.room.target = 68",
        "sensors.room.unit = 'F'",
    ]);
    house.set("shift", "-3 °F");
    house.power_cut(1);
    house.shows(json!({ "target": 65 }));
}

#[test]
fn senders_of_shifts_are_limited() {
    let mut house = House::start(&[ONE_ROOM]);
    (0..9).for_each(|by| house.command(json!({ "shift": -1, "by": by.to_string() })));
    house.shows(json!({ "target": 12 }));
    assert!(house.errors()[0].contains("8 senders"));
}

#[test]
fn what_is_unclear_is_refused_with_its_cause_and_changes_nothing() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.command(json!({ "target": 23, "for": "1h" }));
    let (before, until) = (house.state(), house.wall_clock(9000));
    let holiday = |key: &str, value: Value| {
        let mut holiday = json!({ "until": until, "target": 10 });
        holiday[key] = value;
        json!({ "holiday": holiday })
    };
    for (command, cause) in [
        (json!({ "end": "boost" }), "not a hold's id"),
        (json!({ "end": 1, "target": 99 }), "outside"),
        (json!({ "end": 1, "for": "1h" }), "not what to set"),
        (json!({ "change": 1 }), "goes with targets"),
        (json!({ "change": 9, "target": 20 }), "no hold 9"),
        (json!({ "shift": "nan" }), "not between"),
        (json!({ "shift": 1, "target": 20 }), "apart"),
        (json!({ "shift": 1, "by": "" }), "`by`"),
        (json!({ "by": "me" }), "not what to set"),
        (json!({ "holiday": true }), "an object"),
        (holiday("until", Value::Null), "`until`"),
        (holiday("until", json!("forever")), "must be a time"),
        (holiday("until", json!("2026-01-01")), "not in the future"),
        (holiday("from", json!("2028-01-01")), "before it begins"),
        (holiday("target", Value::Null), "`target` or a `preset`"),
        (holiday("target", json!(70)), "outside"),
        (holiday("target", json!([30, 10])), "above its cooling"),
        (holiday("preset", json!("away")), "send one"),
        (holiday("untill", json!(1)), "did you mean until"),
    ] {
        house.command(&command);
        let error = house.errors().pop().unwrap_or_default();
        assert!(error.contains(cause), "{command}: {error}");
        assert_eq!(house.state(), before, "{command}");
    }
}

#[test]
fn a_shift_ends_when_its_rule_is_gone() {
    let mut house = House::start(&[ONE_ROOM]);
    house.command(json!({ "shift": -3, "by": "rule tariff" }));
    house.set("shift", -1);
    house.power_cut(1);
    house.shows(json!({ "target": 19 }));
}
