//! A turn of a thermostat's knob moves the room's target, and nothing else does.

use crate::{harness::*, thermostats::heating};

#[test]
fn a_turn_moves_the_target_by_as_much_and_nothing_is_written_under_the_hand() {
    let (mut house, mut valve) = heating(&[]);
    let writes = valve.writes(&house).len();
    for by in [0.5, 0.5, -0.5, -0.5, -1.0] {
        valve.turn(by);
        valve.report(&mut house);
    }
    assert_eq!(valve.writes(&house).len(), writes);
    house.play(&mut [&mut valve], 120);
    house.shows(json!({"target": 19}));
    assert_eq!(valve.setpoint(), 28.0);
}

#[test]
fn a_turn_keeps_a_boosts_end_and_the_rooms_bounds() {
    let (mut house, mut valve) = heating(&["rooms.room.max_target = 23"]);
    house.command(json!({"target": 22, "for": "1h"}));
    valve.turn(2.5);
    house.play(&mut [&mut valve], 30);
    house.shows(json!({"target": 23}));
    house.play(&mut [&mut valve], 81);
    house.shows(json!({"target": 20}));
}

#[test]
fn with_the_knob_off_a_turn_is_undone() {
    let (mut house, mut valve) = heating(&["thermostats.trv.knob = false"]);
    valve.turn(-10.0);
    house.play(&mut [&mut valve], 22);
    house.shows(json!({"target": 20}));
    assert!(valve.is_open());
}

#[test]
fn a_late_echo_is_no_turn() {
    let (mut house, mut valve) = heating(&[]);
    let first = house.messages("zigbee2mqtt/trv/set")[0].payload.clone();
    house.send("zigbee2mqtt/trv", first);
    house.play(&mut [&mut valve], 40);
    house.shows(json!({"target": 20}));
    assert!(valve.is_open());
}

#[test]
fn a_setpoint_that_the_valve_chose_is_no_turn_and_is_put_right() {
    for (key, value) in [
        ("preset", json!("schedule")),
        ("window_open", json!(true)),
        ("setpoint_change_source", json!("schedule")),
    ] {
        let (mut house, mut valve) = heating(&[]);
        valve.state[key] = value;
        valve.turn(-12.5);
        house.play(&mut [&mut valve], 40);
        house.shows(json!({"target": 20}));
        assert!(
            valve.is_open() && valve.state["preset"] == "manual",
            "{key}"
        );
    }
}

#[test]
fn new_batteries_and_a_bridges_cache_are_no_turn() {
    for (topic, payloads) in [
        ("zigbee2mqtt/trv/availability", &["offline", "online"][..]),
        ("zigbee2mqtt/bridge/state", &["online"]),
    ] {
        let (mut house, mut valve) = heating(&[]);
        payloads.iter().for_each(|it| house.send(topic, it));
        valve.turn(-5.5);
        valve.report(&mut house);
        house.play(&mut [&mut valve], 40);
        house.shows(json!({"target": 20}));
        assert!(valve.is_open(), "{topic}");
    }
}

#[test]
fn a_long_turn_chooses_the_number_on_the_display() {
    for (mode, setpoint) in [("heat", 28.0), ("off", 7.0)] {
        let (mut house, mut valve) = heating(&[]);
        house.set("mode", mode);
        house.play(&mut [&mut valve], 40);
        assert_eq!(valve.setpoint(), setpoint);
        valve.turn(22.5 - setpoint);
        house.play(&mut [&mut valve], 42);
        house.shows(json!({"target": 22.5, "mode": mode}));
    }
}

#[test]
fn a_report_in_pieces_and_a_dropped_write_are_no_turn() {
    let (mut house, mut valve) = heating(&[]);
    valve.turn(-2.5);
    valve.report(&mut house);
    valve.state["preset"] = json!("schedule");
    house.play(&mut [&mut valve], 200);
    house.set("target", 16);
    house.play(&mut [&mut valve], 215);
    assert_eq!(valve.setpoint(), 13.0);
    valve.turn(15.0);
    house.play(&mut [&mut valve], 230);
    house.shows(json!({"target": 16}));
}

#[test]
fn a_valve_that_says_it_was_turned_may_be_turned_to_a_recent_setpoint() {
    let (mut house, mut valve) = heating(&[]);
    valve.state["setpoint_change_source"] = json!("externally");
    valve.report(&mut house);
    valve.state["setpoint_change_source"] = json!("manual");
    house.set("target", 23);
    valve.turn(-8.0);
    house.play(&mut [&mut valve], 22);
    house.shows(json!({"target": 20}));
}

const WINDOW: &str = r#"
    contacts.window = { type = "mqtt", topic = "window" }
    rooms.room = { windows = "window", window_delay = "0s" }
    plants.boiler.bypass = true
"#;

/// The valve is turned, and at once a window opens and Hearth shuts the valve.
fn turn_as_a_window_opens(house: &mut House, valve: &mut Valve, by: f64) {
    valve.turn(by);
    valve.report(house);
    house.send("window", "ON");
    valve.obey(house);
    assert_eq!(valve.setpoint(), 7.0);
}

#[test]
fn a_turn_counts_although_a_write_follows_at_once() {
    let (mut house, mut valve) = heating(&[WINDOW]);
    turn_as_a_window_opens(&mut house, &mut valve, -2.0);
    house.play(&mut [&mut valve], 25);
    house.shows(json!({"target": 18}));
}

#[test]
fn a_turn_outlasts_an_answer_that_names_hearth_as_its_author() {
    let (mut house, mut valve) = heating(&[WINDOW]);
    valve.state["setpoint_change_source"] = json!("externally");
    valve.report(&mut house);
    valve.state["setpoint_change_source"] = json!("manual");
    turn_as_a_window_opens(&mut house, &mut valve, 2.0);
    valve.state["setpoint_change_source"] = json!("externally");
    house.play(&mut [&mut valve], 25);
    house.shows(json!({"target": 22}));
}

#[test]
fn a_turn_that_goes_on_from_a_written_setpoint_chooses_no_number() {
    let (mut house, mut valve) = heating(&[WINDOW]);
    turn_as_a_window_opens(&mut house, &mut valve, 2.0);
    valve.report(&mut house);
    valve.turn(3.0);
    house.play(&mut [&mut valve], 25);
    house.shows(json!({"target": 25}));
}
