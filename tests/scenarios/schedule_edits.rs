//! Schedules that are edited by command.

use serde_json::Value;

use crate::harness::*;

const WEEK: &str = "
schedules.week = [{ at = '07:00', target = 21 }, { at = '22:00', target = 16 }]
rooms.room = { schedule = 'week', presets = { Eco = 17 } }";
const SET: &str = "hearth/schedules/week/set";

fn last(house: &House, leaf: &str) -> Value {
    let payloads = house.payloads_since(&format!("hearth/schedules/week/{leaf}"), 0);
    serde_json::from_str(payloads.last().expect("a message")).expect("JSON")
}

fn edited() -> House {
    let mut house = House::start(&[ONE_ROOM, WEEK]);
    let steps = json!([
        { "days": "mon-fri", "at": "6:00", "target": 19, "preset": null },
        { "at": "13:00", "preset": "eco" },
    ]);
    house.send(SET, steps);
    house
}

#[test]
fn an_edit_is_followed_stored_and_shown_in_a_form_that_can_be_sent_back() {
    let mut house = edited();
    house.power_cut(1);
    let steps = last(&house, "state");
    let weekdays = ["mon", "tue", "wed", "thu", "fri"];
    assert_eq!(
        steps[0],
        json!({ "days": weekdays, "at": "06:00", "target": 19 })
    );
    house.send(SET, &steps);
    assert_eq!(last(&house, "state"), steps);
    house.has_targets(&[(59, 19), (60, 17)]);
}

#[test]
fn null_goes_back_to_the_file() {
    let mut house = edited();
    house.power_cut(1);
    house.send(SET, "null");
    house.shows(json!({ "target": 21 }));
    assert_eq!(last(&house, "state")[0]["at"], "07:00");
}

#[test]
fn only_a_change_of_that_schedule_in_the_file_ends_an_edit() {
    let mut house = edited();
    for (layers, target) in [
        (&[ONE_ROOM, WEEK, STUDY][..], 19),
        (&[ONE_ROOM], 20),
        (&[ONE_ROOM, WEEK], 19),
        (
            &[
                ONE_ROOM,
                WEEK,
                "schedules.week = [{ at = '07:00', target = 22 }]",
            ],
            22,
        ),
        (&[ONE_ROOM, WEEK], 21),
    ] {
        house.edit_file(layers);
        house.power_cut(1);
        house.shows(json!({ "target": target }));
    }
}

#[test]
fn a_target_set_by_hand_ends_at_the_edited_step() {
    let mut house = House::start(&[ONE_ROOM, WEEK]);
    house.set("target", 23);
    house.send(SET, json!([{ "at": "13:00", "target": 18 }]));
    house.has_targets(&[(59, 23), (60, 18)]);
}

#[test]
fn a_bad_edit_is_refused_with_its_cause() {
    let mut house = edited();
    let step = json!({ "at": "06:00", "target": 19 });
    for (steps, cause) in [
        (json!([]), "steps"),
        (step.clone(), "a list of steps"),
        (json!([step, step]), "already has a step"),
        (json!(vec![&step; 201]), "at most 200"),
        (json!([{ "at": "25:00", "target": 19 }]), "25:00"),
        (json!([{ "at": "06:00", "target": 70 }]), "outside"),
        (
            json!([{ "at": "06:00", "preset": "ecco" }]),
            "did you mean Eco",
        ),
        (
            json!([{ "at": "06:00", "target": 19, "dayz": "mon" }]),
            "days",
        ),
        (
            json!([{ "at": "06:00\"}]\nx = [", "target": [null] }]),
            "a list of steps",
        ),
    ] {
        house.send(SET, &steps);
        let error = last(&house, "error")["error"].to_string();
        assert!(error.contains(cause), "{steps}: {error}");
        house.shows(json!({ "target": 19 }));
    }
}

#[test]
fn a_retained_edit_is_ignored() {
    let mut house = edited();
    house.send_retained(SET, "null");
    house.shows(json!({ "target": 19 }));
}
