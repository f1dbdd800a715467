//! A rule's own holds and shifts.

use hearth_config::Config;

use crate::harness::{DAILY, ONE_ROOM, json, ruled::*};
use crate::tanks::IMMERSION;

/// Does the step that comes on the topic of its id.
const OBEDIENT: &str = "+step(Text) <- .term2string(Step, Text); Step.";

fn house_of(rules: &[(&str, &str)]) -> Config {
    let topics = rules
        .iter()
        .map(|(id, _)| format!("agents.{id}.topics.step = '{id}'\n"));
    with_rules(
        rules,
        &[ONE_ROOM, DAILY, IMMERSION, &String::from_iter(topics)],
    )
}

fn obedient() -> Ruled {
    Ruled::start(house_of(&[("a", OBEDIENT), ("b", OBEDIENT)]))
}

#[test]
fn each_rule_takes_back_its_own_and_no_other() {
    let mut house = obedient();
    house.command("room", json!({ "target": 22 }));
    house.command("room", json!({ "shift": 1 }));
    for (rule, step, target) in [
        ("a", "hold(room, preset(eco))", 19),
        ("b", "hold(room, target(16))", 17),
        ("a", "shift(room, -2)", 15),
        ("b", "shift(room, -1)", 14),
        ("b", "hold(room, preset(none))", 16),
        ("b", "release(room)", 17),
        ("a", "release(room)", 23),
    ] {
        house.send(rule, step);
        assert_eq!(house.target("room"), target, "{rule}: {step}");
    }
    assert_eq!(house.holds("room"), "shift by mqtt, target by mqtt");
}

#[test]
fn a_time_is_a_length_or_an_end() {
    for (time, minute) in [
        ("\"90m\"", 90),
        ("\"1h 30m\"", 90),
        ("\"14:00\"", 120),
        ("\"2027-01-11T15:00\"", 180),
        ("\"2027-01-12\"", 720),
        ("next", 630),
    ] {
        let mut house = obedient();
        house.send("a", format!("hold(room, [mode(heat), target(24)], {time})"));
        house.send("b", format!("shift(room, -1, {time})"));
        house.has_targets("room", &[(minute - 1, 23)]);
        house.until(minute);
        assert_eq!(house.holds("room"), "", "{time}");
    }
}

#[test]
fn a_bad_hold_is_refused_with_the_cause() {
    for (step, cause) in [
        ("hold(room, target(22), 30)", "`for` \"30\""),
        ("hold(room, taget(22))", "did you mean target?"),
        ("hold(room, 22)", "not a setting"),
        ("hold(room, holiday(null))", "no setting"),
        ("hold(room, target(90))", "90"),
        ("shift(room, X)", "has no value"),
        ("release(rom)", "did you mean room?"),
        ("notify(\" \")", "it is empty"),
    ] {
        let mut house = obedient();
        house.send("a", step);
        assert!(
            house.logged("failed").concat().contains(cause),
            "{step}: {:?}",
            house.log
        );
        assert_eq!(house.holds("room"), "");
    }
}

#[test]
fn a_persons_boost_covers_a_rules_hold_and_a_lasting_target_ends_it() {
    let mut house = obedient();
    house.send("a", "hold(room, target(23), \"30m\")");
    house.command("room", json!({ "target": 23, "for": "10m" }));
    house.send("b", "hold(room, target(16))");
    house.has_targets("room", &[(9, 23), (10, 16)]);
    house.send("b", "release(room)");
    house.has_targets("room", &[(29, 23), (30, 21)]);
    house.send("b", "hold(room, preset(away))");
    house.command("room", json!({ "target": 19 }));
    assert_eq!(house.holds("room"), "target by mqtt");
}

#[test]
fn a_hold_that_a_person_has_changed_is_no_longer_the_rules() {
    let mut house = obedient();
    house.send("a", "hold(room, target(23), \"1h\")");
    let id = house.room("room")["holds"][0]["id"].clone();
    house.command("room", json!({ "change": id, "target": 24 }));
    house.send("a", "release(room)");
    assert_eq!(house.target("room"), 24);
}

#[test]
fn nothing_that_a_rule_sets_lifts_or_ends_a_holiday_or_a_visit() {
    for step in [
        "hold(room, target(23))",
        "hold(room, preset(eco), \"1h\")",
        "hold(water, [mode(heat), target(55)], \"1h\")",
        "shift(room, 3)",
        "release(room)",
        "set_target(room, 23)",
        "set_preset(room, eco)",
        "set_preset(room, none)",
        "set_mode(water, heat)",
        ".send(room, achieve, target(23))",
        ".send(room, achieve, shift(3))",
        ".send(room, achieve, end(1))",
        ".send(room, achieve, change(2))",
    ] {
        let mut house = Ruled::start(house_of(&[("a", &format!("+step(_) <- {step}."))]));
        house.take_holiday_until(3 * DAY);
        house.command("room", json!({ "target": 19, "for": "10m" }));
        house.send("a", "go");
        assert_eq!(house.target("room"), 19, "{step}");
        house.until(10);
        assert_eq!(house.target("room"), 10, "{step}");
        assert_eq!(house.room("water")["mode"], "off", "{step}");
    }
}

#[test]
fn the_end_of_a_hold_beneath_a_holiday_is_not_shown_as_the_rooms() {
    let mut house = obedient();
    house.command("room", json!({ "target": 23, "for": "1h" }));
    house.take_holiday_until(DAY);
    house.send("a", r#"hold(room, target(21), "2h")"#);
    assert_eq!(house.room("room")["until"], "2027-01-12T12:00:00+00:00");
    house.command("room", json!({ "target": 22, "for": "3h" }));
    assert_eq!(house.room("room")["until"], "2027-01-11T15:00:00+00:00");
}

#[test]
fn what_a_rule_set_during_a_holiday_shows_afterwards() {
    let mut house = obedient();
    house.take_holiday_until(HOUR);
    house.send("a", "set_preset(room, eco)");
    house.send("b", "shift(room, -1)");
    house.has_targets("room", &[(59, 10), (60, 17)]);
}

#[test]
fn an_edit_or_a_removal_ends_a_rules_holds_whether_or_not_hearth_runs() {
    let edited = format!("{OBEDIENT} // Edited");
    for (rules, is_down) in [
        (&[("b", OBEDIENT)][..], false),
        (&[("b", OBEDIENT)], true),
        (&[("a", &edited), ("b", OBEDIENT)], false),
        (&[("a", &edited), ("b", OBEDIENT)], true),
    ] {
        let mut house = obedient();
        for step in [
            "set_target(room, 22)",
            "hold(room, target(16), \"9h\")",
            "shift(room, -2)",
        ] {
            house.send("a", step);
        }
        // The edited rule hears the last payload again.
        house.send("a", "true");
        house.send("b", "shift(room, -1)");
        if is_down {
            house.config = house_of(rules);
            house.restart_at(1);
        } else {
            house.reload(house_of(rules));
        }
        assert_eq!(house.holds("room"), "shift by rule b, target by rule a");
        assert_eq!(house.target("room"), 21);
        assert_eq!(house.logged("the rule was edited or removed").len(), 2);
    }
}

#[test]
fn a_reload_leaves_the_holds_of_an_unedited_rule() {
    let mut house = obedient();
    house.send("a", "hold(room, target(16))");
    house.reload(house.config.clone());
    house.has_targets("room", &[(2 * HOUR, 16)]);
}

#[test]
fn after_a_restart_or_a_failure_a_hold_with_no_end_must_be_repeated() {
    let upsets: [fn(&mut Ruled); 2] = [|it| it.restart_at(0), |it| it.send("a", "set_mode(x, y)")];
    for upset in upsets {
        let mut house = obedient();
        for step in [
            "hold(room, target(16))",
            "shift(room, -2)",
            "shift(water, -5, \"2h\")",
        ] {
            house.send("a", step);
        }
        upset(&mut house);
        house.until(10);
        house.send("a", "shift(room, -2)");
        house.has_targets("room", &[(29, 14), (30, 19), (90, 19)]);
        assert_eq!(house.holds("water"), "shift by rule a");
        assert_eq!(
            house
                .logged("ended the hold of rule a: the rule has not repeated")
                .len(),
            1
        );
        house.restart_at(90);
        assert_eq!(house.holds("room"), "shift by rule a");
    }
}

#[test]
fn rules_whose_commands_wait_keep_their_shifts_apart() {
    let mut house = obedient();
    for round in 0..40 {
        house.send("a", format!("shift(room, {})", -1 - round % 2));
        house.send("b", format!("shift(room, {})", -3 - round % 2));
    }
    house.send("a", "shift(room, -5)");
    house.send("b", "shift(room, 1)");
    house.has_targets("room", &[(2, 17)]);
}
