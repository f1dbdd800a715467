//! `hearth demo`, as a newcomer meets it.

use serde_json::Value;

use crate::common::hearth;
use crate::harness::*;

fn start_demo() -> (Process, Home) {
    let mut command = hearth("demo");
    command.args(["--port", "0", "--speed", "600"]);
    let demo = Process::spawn(command);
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

#[test]
fn the_demos_rooms_reach_their_targets_and_it_prints_why() {
    let (mut demo, home) = start_demo();
    for room in ["living", "bedroom", "studio"] {
        eventually(&format!("{room} to reach its target"), || {
            home.states(room).iter().any(is_at_target)
        });
    }
    assert!(demo.end_with("INT").success());
    let story = demo.output();
    for words in ["heating", "cooling", "is below", "is above"] {
        assert!(story.contains(words), "the demo never says {words:?}");
    }
}

#[test]
fn a_visitor_can_chill_a_room_and_watch_it_recover() {
    let (_demo, home) = start_demo();
    let is_chilled = |state: &Value| state["temperature"].as_f64().is_some_and(|now| now < 14.0);
    // The simulation listens on a connection of its own, which may come up after the daemon's.
    eventually("the bedroom to be chilled", || {
        home.publish("demo/rooms/bedroom/temperature", "12");
        home.states("bedroom").iter().any(is_chilled)
    });
    eventually("the bedroom to recover", || {
        home.states("bedroom")
            .iter()
            .skip_while(|state| !is_chilled(state))
            .any(is_at_target)
    });
}
