//! What users may set over MQTT, and how a refusal is explained.

use crate::harness::*;

#[test]
fn a_bad_command_changes_nothing_and_says_why() {
    let mut house = House::start(&[ONE_ROOM]);
    let before = house.state();
    let bad = [
        ("target", "90", "32"),
        ("target", "4.5", "5"),
        ("target", "nan", "nan"),
        ("target", "warm", "warm"),
        ("target", "", "target"),
        ("mode", "cool", "cool"),
        ("mode", "heat_cool", "cool"),
        ("mode", "party", "party"),
        ("traget", "21", "traget"),
    ];
    for (count, (key, payload, cause)) in (1..).zip(bad) {
        house.set(key, payload);
        let errors = house.errors();
        assert_eq!(errors.len(), count, "{key} = {payload:?}: {errors:?}");
        assert!(
            errors[count - 1].to_lowercase().contains(cause),
            "{errors:?} lacks {cause:?}"
        );
        assert_eq!(house.state(), before);
    }
}

#[test]
fn the_ends_of_the_allowed_range_are_allowed() {
    let mut house = House::start(&[
        ONE_ROOM,
        "rooms.room = { min_target = 15, max_target = 24 }",
    ]);
    for (asked, shown) in [(24.0, 24), (24.1, 24), (15.0, 15), (14.9, 15)] {
        house.set("target", asked);
        house.shows(json!({ "target": shown }));
    }
    assert_eq!(house.errors().len(), 2);
}

#[test]
fn case_spaces_and_a_decimal_comma_are_fine() {
    let mut house = House::start(&[ONE_ROOM, COOLING]);
    house.set("mode", " Cool\r\n");
    house.set("target", " 22,5 ");
    house.shows(json!({ "mode": "cool", "target": 22.5 }));
}

#[test]
fn a_fahrenheit_house_is_commanded_in_fahrenheit() {
    let mut house = House::start(&[
        ONE_ROOM,
        "units = 'F'\nsensors.room.unit = 'F'\nrooms.room.target = 68",
    ]);
    house.set("target", 71);
    house.set("target", 21);
    house.shows(json!({ "target": 71 }));
    assert!(house.errors()[0].contains("41"), "{:?}", house.errors());
}

#[test]
fn a_json_command_is_applied_in_one_step() {
    let mut house = House::start(&[ONE_ROOM, OFF]);
    house.feel("room", 18);
    house.command(json!({ "mode": "heat", "target": 17 }));
    house.shows(json!({ "mode": "heat", "target": 17 }));
    house.never_switched("heater");
}

#[test]
fn a_json_command_is_applied_whole_or_not_at_all() {
    let mut house = House::start(&[ONE_ROOM]);
    let bad = [
        r#"{"target": 22, "mode": "x"}"#,
        r#"{"mode": "off", "target": 90}"#,
        r#"{"mode": "off", "target": true}"#,
        r#"{"mode": "off", "traget": 22}"#,
        r#"{"mode": "off", "target": 22"#,
        r#"["off", 22]"#,
    ];
    for (count, payload) in (1..).zip(bad) {
        house.command(payload);
        assert_eq!(house.errors().len(), count, "{payload}");
        house.shows(json!({ "mode": "heat", "target": 20 }));
    }
}

#[test]
fn a_retained_command_is_ignored() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send_retained("hearth/rooms/room/set/mode", "off");
    house.send_retained("hearth/rooms/room/set", json!({ "mode": "off" }));
    house.send_retained("hearth/set", json!({ "mode": "off" }));
    house.feel("room", 18);
    house.shows(json!({ "mode": "heat", "action": "heating" }));
}

#[test]
fn an_oversize_command_is_dropped() {
    let mut house = House::start(&[ONE_ROOM]);
    house.set("mode", format!("off{}", " ".repeat(256 * 1024)));
    house.set("target", 22);
    house.shows(json!({ "mode": "heat", "target": 22 }));
}

#[test]
fn a_range_can_arrive_one_bound_at_a_time() {
    let mut house = House::start(&[
        ONE_ROOM,
        COOLING,
        HEAT_COOL,
        "rooms.room = { target_low = 19, target_high = 22 }",
    ]);
    house.set("target_low", "24.0");
    house.set("target_high", "27.0");
    house.shows(json!({ "target_low": 24, "target_high": 27 }));
}

#[test]
fn a_bound_set_past_the_other_pushes_it_along() {
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL]);
    house.set("target_low", 26);
    house.shows(json!({ "target_low": 26, "target_high": 26 }));
    house.set("target_high", 18);
    house.shows(json!({ "target_low": 18, "target_high": 18 }));
}

#[test]
fn a_target_beside_a_new_mode_is_read_in_that_mode() {
    let mut house = House::start(&[ONE_ROOM, COOLING]);
    house.command(json!({ "target": 22, "mode": "heat_cool" }));
    house.shows(json!({ "target": null, "target_low": 22, "target_high": 22 }));
}

#[test]
fn a_command_reaches_only_its_own_room() {
    let mut house = House::start(&[ONE_ROOM, STUDY]);
    house.set("target", 22);
    house.send("hearth/rooms/attic/set/target", 25);
    house.shows(json!({ "target": 22 }));
    house.room_shows("study", json!({ "target": 20 }));
}

#[test]
fn a_command_to_the_house_reaches_every_room_that_can_follow_it() {
    let mut house = House::start(&[ONE_ROOM, COOLING, STUDY]);
    house.send("hearth/set", json!({ "target": 18 }));
    house.send("hearth/set", json!({ "mode": "cool", "target": 24 }));
    house.shows(json!({ "mode": "cool", "target": 24 }));
    house.room_shows("study", json!({ "mode": "heat", "target": 18 }));
}

#[test]
fn the_base_topic_moves_every_topic() {
    let mut house = House::start(&[ONE_ROOM, "mqtt.base_topic = 'home/heat'"]);
    house.feel("room", 21);
    house.set("target", 25);
    house.until(1);
    house.send("home/heat/rooms/room/set/target", 25);
    house.switched("heater", [1]);
    assert_eq!(house.payloads_since("home/heat/status", 0), ["online"]);
    assert!(
        house
            .published()
            .iter()
            .all(|message| !message.topic.starts_with("hearth/"))
    );
}
