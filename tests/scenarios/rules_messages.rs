//! Rules, rooms and agents elsewhere, talking.

use serde_json::Value;

use crate::harness::*;
use crate::rules::{notes, noting, ruled, ruled_by};

const INBOX: &str = "hearth/agents/rule/inbox";

fn letter(performative: &str, content: &str) -> Value {
    json!({ "from": "tariff", "performative": performative, "content": content })
}

fn letters(house: &House, topic: &str) -> Vec<Value> {
    let payloads = house.payloads_since(topic, 0).into_iter();
    payloads.map(|it| it.parse().expect("JSON")).collect()
}

#[test]
fn an_agent_elsewhere_can_tell_and_be_answered() {
    let program = "
        +price(P)[source(S)] : P > 0.3 <- set_target(room, 18); .send(S, tell, shed(room)).
        -price(_) <- set_target(room, 21).
    ";
    let mut house = ruled(program, &[]);
    house.send(INBOX, letter("tell", "price(0.42)"));
    house.shows(json!({ "target": 18 }));
    let reply = json!({ "from": "rule", "performative": "tell", "content": "shed(room)" });
    assert_eq!(letters(&house, "hearth/agents/tariff/inbox"), [reply]);
    house.send(INBOX, letter("untell", "price(0.42)"));
    house.shows(json!({ "target": 21 }));
}

#[test]
fn a_goal_from_elsewhere_can_be_called_off() {
    let mut house = ruled("+!boost(T) <- .wait(60000); set_target(room, T).", &[]);
    house.send(INBOX, letter("achieve", "boost(22)"));
    house.until(0.5);
    house.send(INBOX, letter("achieve", "boost(25)"));
    house.send(INBOX, letter("unachieve", "boost(25)"));
    house.until(3);
    house.shows(json!({ "target": 22 }));
}

#[test]
fn a_room_takes_goals_from_its_inbox_in_a_house_with_no_rules() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.presets.eco = 17"]);
    for (goal, shown) in [
        ("target(21.5)", json!({ "target": 21.5 })),
        ("preset(eco)", json!({ "preset": "eco", "target": 17 })),
        ("mode(off)", json!({ "mode": "off" })),
        ("target(90)", json!({ "target": 17 })),
        ("taget(20)", json!({ "target": 17 })),
    ] {
        house.send("hearth/agents/room/inbox", letter("achieve", goal));
        house.shows(shown);
    }
    let errors = house.errors();
    assert_eq!(errors.len(), 2);
    assert!(errors[1].contains("did you mean target?"), "{errors:?}");
}

#[test]
fn local_agents_talk_and_ask_without_the_broker() {
    let asker = noting(
        "+temperature(_, _) <-
            .send(sage, askOne, answer(_), answer(A)); !note(A);
            .send(room, askOne, temperature(_), temperature(T)); !note(T);
            .send(room, askOne, humidity(_), H); !note(H).",
    );
    let mut house = ruled_by(&[("asker", &asker), ("sage", "answer(42).")], &[]);
    house.feel("room", 18.5);
    assert_eq!(notes(&house), ["42", "18.5", "false"]);
    let mut topics = house.published().iter().map(|it| &it.topic);
    assert!(!topics.any(|topic| topic.ends_with("inbox")));
}

#[test]
fn a_broadcast_reaches_the_other_rules_and_the_rooms() {
    let heard = noting("+!mode(M)[source(S)] <- !note(S).");
    let crier = format!("!go. +!go <- .broadcast(achieve, mode(off)). {heard}");
    let house = ruled_by(&[("crier", &crier), ("other", &heard)], &[STUDY]);
    assert_eq!(notes(&house), ["crier"]);
    house.shows(json!({ "mode": "off" }));
    house.room_shows("study", json!({ "mode": "off" }));
}

#[test]
fn gateways_with_different_base_topics_share_their_inboxes() {
    let layer = "mqtt = { base_topic = 'barn', agents_base = 'farm' }";
    let mut house = ruled("+ping[source(S)] <- .send(S, tell, pong).", &[layer]);
    house.send("farm/agents/rule/inbox", letter("tell", "ping"));
    assert_eq!(letters(&house, "farm/agents/tariff/inbox").len(), 1);
}

#[test]
fn a_bad_message_is_dropped_and_the_next_is_heard() {
    let mut house = ruled("+heard(X) <- !note(X).", &[]);
    let from = |name| json!({ "from": name, "performative": "tell", "content": "heard(1)" });
    let deep = format!("heard({}1{})", "f(".repeat(5_000), ")".repeat(5_000));
    for bad in [
        json!("heard(1)"),
        json!({ "performative": "tell", "content": "heard(1)" }),
        from("percept"),
        from("self"),
        from("a/#"),
        letter("tellHow", "+heard(_) <- .stopMAS."),
        letter("tell", "heard(1"),
        letter("tell", "heard(1) :- true"),
        letter("tell", "heard(1 + 1)"),
        letter("tell", &deep),
        letter("tell", &format!("heard(\"{}\")", "x".repeat(300_000))),
    ] {
        house.send(INBOX, bad);
    }
    house.send(INBOX, "{");
    house.send_retained(INBOX, letter("tell", "heard(1)"));
    house.send("hearth/agents/other/inbox", letter("tell", "heard(1)"));
    house.send(
        INBOX,
        format!("\u{feff}{}\r\n", letter("Tell", " heard(2) ")),
    );
    assert_eq!(notes(&house), ["2"]);
}

#[test]
fn a_name_that_is_no_id_never_becomes_a_topic() {
    let mut house = ruled(r#"!go. +!go <- .send("../#", tell, hi)."#, &[]);
    house.until(1);
    assert!(house.published().iter().all(|it| !it.topic.contains('#')));
}
