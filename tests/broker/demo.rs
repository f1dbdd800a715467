//! `hearth demo`, as a newcomer meets it.

use serde_json::{Value, json};

use crate::harness::*;

fn start_demo() -> (Process, Home) {
    let demo = Process::demo("600");
    eventually("a mosquitto_pub line to try", || {
        demo.output().contains("mosquitto_pub")
    });
    let output = demo.output();
    let port = output
        .split_whitespace()
        .skip_while(|word| *word != "-p")
        .nth(1);
    let home = Home::connect(
        port.and_then(|port| port.parse().ok())
            .expect("the line names a port"),
    );
    home.hears("hearth/status", "online");
    (demo, home)
}

fn is_at_target(state: &Value) -> bool {
    let bound = |key| state["target"].as_f64().or(state[key].as_f64());
    match (
        bound("target_low"),
        state["temperature"].as_f64(),
        bound("target_high"),
    ) {
        (Some(low), Some(now), Some(high)) => (low - 0.2..=high + 0.2).contains(&now),
        _ => false,
    }
}

/// Repeats a request until the room's latest state shows it: the simulation listens on a
/// connection of its own, which may come up after the daemon's.
fn ask(home: &Home, (topic, word): (&str, &str), room: &str, shows: impl Fn(&Value) -> bool) {
    eventually(&format!("{room} to show {word} on {topic}"), || {
        home.publish(topic, word);
        home.states(room).last().is_some_and(&shows)
    });
}

#[test]
fn the_demos_rooms_reach_their_targets_and_it_prints_why() {
    let (mut demo, home) = start_demo();
    for room in ["living", "bedroom", "kitchen", "studio"] {
        eventually(&format!("{room} to reach its target"), || {
            home.states(room).iter().any(is_at_target)
        });
    }
    assert!(demo.end_with("INT").success());
    let story = demo.output();
    for words in [
        "is below",
        "is above",
        "relay burner on",
        "relay pump on",
        "thermostat kitchen calls for heat",
        "frost",
    ] {
        assert!(story.contains(words), "the demo never says {words:?}");
    }
}

#[test]
fn a_user_can_chill_a_room_and_watch_it_recover() {
    let (_demo, home) = start_demo();
    let is_chilled = |state: &Value| state["temperature"].as_f64().is_some_and(|now| now < 14.0);
    ask(
        &home,
        ("demo/rooms/bedroom/temperature", "12"),
        "bedroom",
        is_chilled,
    );
    eventually("the bedroom to recover", || {
        home.states("bedroom")
            .iter()
            .skip_while(|state| !is_chilled(state))
            .any(is_at_target)
    });
}

#[test]
fn an_open_window_pauses_its_room_until_it_is_closed() {
    let (_demo, home) = start_demo();
    let topic = "demo/rooms/living/window";
    ask(&home, (topic, "open"), "living", |state| {
        let blames_window = state["reason"]
            .as_str()
            .is_some_and(|why| why.contains("bay_window"));
        let is_cold = state["temperature"].as_f64().is_some_and(|now| now < 17.0);
        blames_window && is_cold && state["action"] != "heating"
    });
    ask(&home, (topic, "close"), "living", |state| {
        state["action"] == "heating"
    });
}

#[test]
fn an_unplugged_sensor_raises_an_alarm_until_it_is_plugged_in() {
    let (_demo, home) = start_demo();
    let topic = "demo/sensors/bedroom";
    ask(&home, (topic, "unplug"), "bedroom", |state| {
        state["alarms"] == json!(["sensor_lost"])
    });
    ask(&home, (topic, "plug"), "bedroom", |state| {
        state["alarms"] == json!([]) && state["temperature"].is_number()
    });
}

#[test]
fn the_schedule_warms_the_morning_and_a_preset_overrides_it() {
    let (demo, home) = start_demo();
    home.sees("living", json!({ "target": 21 }));
    home.publish("hearth/rooms/living/set/preset", "away");
    home.sees("living", json!({ "preset": "away", "target": 12 }));
    home.publish("hearth/rooms/living/set/preset", "party");
    eventually("the demo to tell the refusal", || {
        demo.output().contains("living   refused: ")
    });
}

#[test]
fn the_kitchens_valve_opens_and_its_knob_moves_the_target() {
    let (_demo, home) = start_demo();
    eventually("the valve to open", || {
        (home.states("kitchen").iter()).any(|state| state["thermostats"][0]["open"] == true)
    });
    ask(
        &home,
        ("demo/rooms/kitchen/knob", "1"),
        "kitchen",
        |state| state["holds"][0]["by"] == "knob",
    );
}
