//! A network relay that leaves the house file is sent "off" until it has received it.

use std::{path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Question, Restored};
use jiff::Timestamp;

use crate::{common::house_file, doubtful_relays::heating, harness::*};

/// At minute 21, the house runs on a file whose heater is wired.
fn rewired_in_a_power_cut(mut house: House) -> House {
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    house
}

#[test]
fn a_relay_removed_before_a_power_cut_is_commanded_off_until_it_answers() {
    let mut house = rewired_in_a_power_cut(heating(&[]));
    house.until(24);
    house.problem("relay_fault", "relays.heater", &["may still be on"]);
    house.power_cut(1);
    house.send("r/state", "OFF");
    house.no_problem("relay_fault");
    house.power_cut(1);
    house.until(40);
    assert_eq!(house.payloads_since("r/set", 21), ["OFF"; 3]);
}

#[test]
fn a_removed_relay_is_commanded_as_soon_as_it_is_back() {
    let mut house = rewired_in_a_power_cut(heating(&[]));
    house.send_retained("r/status", "offline");
    house.send_retained("r/state", "OFF");
    house.until(60.5);
    house.problem("relay_fault", "relays.heater", &[]);
    house.send("r/status", "online");
    assert_eq!(house.payloads_since("r/set", 60.5), ["OFF"]);
}

#[test]
fn a_relay_that_cannot_answer_has_heard_once_the_link_has_held() {
    let mut house = House::start(&[
        ONE_ROOM,
        "relays.heater = { type = 'mqtt', topic = 'r/set' }",
    ]);
    house.until(20);
    let mut house = rewired_in_a_power_cut(house);
    house.lose_broker();
    house.until(30);
    house.regain_broker();
    house.until(60);
    assert_eq!(house.payloads_since("r/set", 22), ["OFF"]);
    house.no_problem("relay_fault");
}

#[test]
fn a_mistyped_name_that_is_corrected_is_no_problem() {
    let mut house = rewired_in_a_power_cut(House::start(&[ONE_ROOM, NETWORK_HEATER]));
    house.until(30);
    house.no_problem("relay_fault");
}

#[test]
fn a_relay_that_never_comes_back_is_forgotten_after_a_week() {
    let mut house = rewired_in_a_power_cut(heating(&[]));
    house.skip_to(7 * 24 * 60);
    house.problem("relay_fault", "relays.heater", &[]);
    house.skip_to(8 * 24 * 60);
    house.no_problem("relay_fault");
}

#[test]
fn a_relay_that_was_off_at_a_clean_exit_is_left_alone() {
    let mut house = heating(&[]);
    house.feel("room", 22);
    house.send("r/state", "OFF");
    house.shut_down();
    house.edit_file(&[ONE_ROOM]);
    house.boot_after(1);
    house.until(30);
    assert!(house.payloads_since("r/set", 21).is_empty());
}

#[test]
fn a_relay_that_is_only_renamed_is_owed_nothing() {
    let mut house = heating(&[]);
    let renamed = NETWORK_HEATER.replace("heater", "plug");
    house.edit_file(&[ONE_ROOM, &renamed, "rooms.room.heat = 'plug'"]);
    house.power_cut(1);
    house.feel("room", 18);
    house.until(40);
    assert_eq!(house.payloads_since("r/set", 21), ["OFF", "ON"]);
}

fn parsed(layers: &[&str]) -> hearth_config::House {
    let house = hearth_config::House::parse(&house_file(layers), Path::new("hearth.toml"));
    house.expect("a valid house")
}

/// A gateway whose network heater is on, and whose broker is then lost.
fn heating_with_no_broker() -> Gateway {
    let house = parsed(&[ONE_ROOM, NETWORK_HEATER]);
    let mut gateway = Gateway::start(house, Restored::Fresh, Timestamp::UNIX_EPOCH);
    gateway.handle(Time::ZERO, Event::Connected(true));
    for (topic, payload) in [("t/room", "18"), ("r/state", "ON")] {
        let (topic, payload) = (topic.into(), payload.into());
        gateway.handle(
            Time::ZERO,
            Event::Message {
                topic,
                payload,
                retained: false,
            },
        );
    }
    gateway.handle(
        Time::from_start(Duration::from_mins(5)),
        Event::Connected(false),
    );
    gateway
}

#[test]
fn off_with_the_broker_away_says_at_once_that_the_relay_may_be_on() {
    let mut gateway = heating_with_no_broker();
    let (room, payload) = (None, br#"{"mode": "off"}"#.into());
    gateway.handle(
        Time::ZERO,
        Event::Command {
            ticket: 1,
            room,
            payload,
        },
    );
    let house = gateway
        .answer(Time::ZERO, &Question::House)
        .expect("an answer");
    assert!(house.contains(r#""alarms":["relay_fault"]"#), "{house}");
    assert!(house.contains("may still be on"), "{house}");
}

#[test]
fn a_relay_that_a_reload_removes_with_the_broker_away_is_commanded_by_the_next_run() {
    let mut gateway = heating_with_no_broker();
    gateway.handle(Time::ZERO, Event::Reload(Box::new(parsed(&[ONE_ROOM]))));
    let saves = std::iter::from_fn(|| gateway.poll()).filter_map(|action| match action {
        Action::Save { state, .. } => Some(state),
        _ => None,
    });
    let saved = Restored::State(saves.last().expect("the state is saved"));

    let mut gateway = Gateway::start(parsed(&[ONE_ROOM]), saved, Timestamp::UNIX_EPOCH);
    assert!(gateway.subscriptions().contains(&"r/state".to_owned()));
    gateway.handle(Time::ZERO, Event::Connected(true));
    let is_off = |action| matches!(action, Action::Publish(it) if it.topic == "r/set" && it.payload == "OFF");
    assert!(std::iter::from_fn(|| gateway.poll()).any(is_off));
}
