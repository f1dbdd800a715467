//! Home Assistant's own sensors and contacts, which report only a change.

use std::{path::Path, time::Duration};

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored};
use hearth_config::Config;
use jiff::Timestamp;

use crate::{
    common::house_file,
    harness::*,
    rules::{notes, ruled},
};

const SENSOR: &str = "sensors.room = { type = 'home-assistant', entity = 'sensor.den' }";
const FLOOR: &str = "sensors.floor = { type = 'home-assistant', entity = 'sensor.den' }";
const WINDOW: &str = "
    contacts.sash = { type = 'home-assistant', entity = 'binary_sensor.sash' }
    rooms.room.windows = ['sash']
";
const FAHRENHEIT: &str = "units = 'F'\nrooms.room.target = 68";
const DEN: &str = "homeassistant/statestream/sensor/den/state";
const UNIT: &str = "homeassistant/statestream/sensor/den/unit_of_measurement";
const SASH: &str = "homeassistant/statestream/binary_sensor/sash/state";
const OTHER: &str = "homeassistant/statestream/sun/sun/state";
const STATUS: &str = "homeassistant/status";
/// As Python's `json.dumps` writes them.
const IN_F: &str = r#""\u00b0F""#;
const IN_C: &str = r#""\u00b0C""#;
const DAY: u32 = 24 * 60;

fn den() -> House {
    House::start(&[ONE_ROOM, SENSOR])
}

fn send_at(house: &mut House, messages: &[(u32, &str, &str)]) {
    for &(minute, topic, payload) in messages {
        house.skip_to(minute);
        house.send(topic, payload);
    }
}

fn lose_broker(house: &mut House, from: u32, to: u32) {
    house.skip_to(from);
    house.lose_broker();
    house.skip_to(to);
    house.regain_broker();
}

#[test]
fn a_steady_value_stands_for_days_and_through_a_restart_of_home_assistant() {
    let mut house = den();
    house.send(DEN, 18);
    send_at(
        &mut house,
        &[(60, STATUS, "offline"), (69, STATUS, "online")],
    );
    send_at(&mut house, &[(9 * DAY, DEN, "20.5")]);
    house.switched("heater", [0, 9 * DAY]);
}

#[test]
fn a_written_timeout_applies() {
    let mut house = House::start(&[ONE_ROOM, SENSOR, "sensors.room.timeout = '2h'"]);
    house.send(DEN, 18);
    lose_broker(&mut house, 60, 61);
    house.send_retained(DEN, 18);
    send_at(&mut house, &[(130, STATUS, "online"), (150, DEN, "18")]);
    house.switched("heater", [0, 120, 150]);
}

#[test]
fn a_state_that_is_no_reading_loses_the_sensor_unless_it_is_brief() {
    for state in ["unavailable", "unknown", "heat", "85"] {
        let mut house = den();
        house.send(DEN, 18);
        send_at(
            &mut house,
            &[(10, DEN, state), (11, DEN, "18"), (20, DEN, state)],
        );
        send_at(
            &mut house,
            &[(30, STATUS, "offline"), (50, STATUS, "online")],
        );
        house.alarm("sensor_lost");
        send_at(&mut house, &[(60, DEN, "18")]);
        house.switched("heater", [0, 25, 60]);
    }
}

#[test]
fn an_entity_that_never_reports_is_lost() {
    let mut house = den();
    house.send(STATUS, "online");
    house.skip_to(91);
    house.alarm("sensor_lost");
    house.send_retained(DEN, 18);
    house.switched("heater", [91]);
}

#[test]
fn a_long_absence_loses_the_sensor_until_any_sign_of_life() {
    for (topic, payload) in [(STATUS, "online"), (OTHER, "above_horizon"), (DEN, "17")] {
        let mut house = den();
        house.send(DEN, 18);
        send_at(&mut house, &[(10, STATUS, "offline"), (25, DEN, "")]);
        house.alarm("sensor_lost");
        lose_broker(&mut house, 30, 31);
        house.send_retained(DEN, 18);
        house.send_retained(OTHER, "below_horizon");
        send_at(&mut house, &[(600, topic, payload)]);
        house.switched("heater", [0, 20, 600]);
    }
}

#[test]
fn a_retained_value_heats_for_three_hours_unless_home_assistant_is_heard() {
    for status in ["", "online"] {
        let mut house = den();
        house.send_retained(STATUS, status);
        house.send_retained(DEN, 18);
        lose_broker(&mut house, 100, 101);
        house.send_retained(STATUS, status);
        house.send_retained(DEN, 18);
        house.skip_to(300);
        house.alarm("sensor_lost");
        house.send(OTHER, "above_horizon");
        house.skip_to(3 * DAY);
        house.switched("heater", [0, 180, 300]);
    }
}

#[test]
fn a_retained_value_that_runs_nothing_stands_for_two_days() {
    let mut house = den();
    house.send_retained(DEN, 21);
    house.skip_to(2 * DAY - 1);
    house.shows(json!({"temperature": 21}));
    house.skip_to(2 * DAY + 1);
    house.alarm("sensor_lost");
}

#[test]
fn other_devices_below_the_discovery_prefix_are_no_sign_of_life() {
    let base = "sensors.room.base_topic = 'homeassistant'";
    let mut house = House::start(&[ONE_ROOM, SENSOR, base]);
    house.send_retained("homeassistant/sensor/den/state", 18);
    send_at(&mut house, &[(10, "homeassistant/sensor/esp/state", "1")]);
    house.skip_to(300);
    house.switched("heater", [0, 180]);
}

#[test]
fn a_retained_status_says_that_it_is_offline_and_that_it_is_back() {
    let mut house = den();
    house.send_retained(DEN, 18);
    house.send_retained(STATUS, "offline");
    lose_broker(&mut house, 20, 30);
    house.send_retained(STATUS, "online");
    house.switched("heater", [0, 10, 30]);
}

#[test]
fn a_restart_of_the_broker_loses_nothing_though_the_birth_is_missed() {
    let mut house = den();
    house.send(DEN, 21);
    send_at(&mut house, &[(10, STATUS, "offline")]);
    lose_broker(&mut house, 10, 12);
    house.skip_to(DAY);
    house.shows(json!({"temperature": 21}));
}

#[test]
fn a_change_that_was_missed_with_the_broker_is_taken_from_the_retained_state() {
    let mut house = den();
    house.send(DEN, 18);
    for (minute, state) in [(10, "21"), (20, "18"), (30, "unavailable")] {
        lose_broker(&mut house, minute - 2, minute);
        house.send_retained(DEN, state);
    }
    house.skip_to(60);
    house.switched("heater", [0, 10, 20, 35]);
}

#[test]
fn a_broker_that_dies_with_home_assistant_does_not_leave_the_heat_on() {
    let mut house = den();
    house.send(DEN, 18);
    lose_broker(&mut house, 10, 500);
    house.skip_to(DAY);
    // Since the broker was lost, the two runs come to three hours.
    house.switched("heater", [0, 100, 500, 590]);
}

#[test]
fn a_restart_of_hearth_keeps_a_steady_sensor_and_a_lost_one() {
    let mut house = den();
    house.send(DEN, 21);
    house.skip_to(10);
    house.power_cut(1);
    house.send_retained(DEN, 18);
    send_at(&mut house, &[(20, STATUS, "offline")]);
    house.skip_to(50);
    house.power_cut(1);
    house.send_retained(DEN, 18);
    send_at(&mut house, &[(100, STATUS, "online")]);
    house.switched("heater", [11, 30, 100]);
}

#[test]
fn only_a_live_value_ends_a_tripped_limit() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, FLOOR]);
    house.feel("room", 18);
    house.send_retained(DEN, 22);
    house.until(5);
    house.send(DEN, 28);
    lose_broker(&mut house, 6, 7);
    house.send_retained(DEN, 22);
    house.send(STATUS, "online");
    house.until(20);
    house.power_cut(1);
    house.feel("room", 18);
    house.send_retained(DEN, 22);
    house.send(STATUS, "online");
    house.until(30);
    house.send(DEN, 22.1);
    house.switched("heater", [0, 5, 30]);
}

#[test]
fn a_jump_to_zero_that_stands_is_believed() {
    let mut house = den();
    house.send(DEN, 21);
    send_at(
        &mut house,
        &[(5, DEN, "0"), (5, DEN, "21"), (10, DEN, "0.0")],
    );
    house.skip_to(20);
    house.switched("heater", [11]);
}

#[test]
fn the_unit_comes_after_the_state_and_trips_no_limit() {
    let mut house = den();
    house.send_retained(DEN, 50);
    house.send_retained(UNIT, IN_F);
    house.shows(json!({"temperature": 10}));
    house.switched("heater", [0]);
    // The owner changes Home Assistant to metric.
    house.send(DEN, 21);
    house.send(UNIT, IN_C);
    house.shows(json!({"temperature": 21}));
}

#[test]
fn with_no_unit_a_celsius_house_reads_celsius() {
    let mut house = den();
    house.send(DEN, 33);
    house.until(0.1);
    house.shows(json!({"temperature": 33}));
}

#[test]
fn a_fahrenheit_house_reads_nothing_until_it_knows_the_unit() {
    let mut house = House::start(&[ONE_ROOM, SENSOR, FAHRENHEIT]);
    house.send(DEN, 25);
    house.until(6);
    house.alarm("sensor_lost");
    house.send(UNIT, IN_C);
    house.shows(json!({"temperature": 77}));
    house.never_switched("heater");

    let mut house = House::start(&[ONE_ROOM, SENSOR, FAHRENHEIT, "sensors.room.unit = 'F'"]);
    house.send(DEN, 64);
    house.shows(json!({"temperature": 64}));
}

#[test]
fn an_entity_in_another_unit_is_lost() {
    for (key, unit) in [("", r#""%""#), ("sensors.room.unit = 'F'", IN_C)] {
        let mut house = House::start(&[ONE_ROOM, SENSOR, key]);
        house.send(DEN, 25);
        house.send(UNIT, unit);
        house.until(6);
        house.alarm("sensor_lost");
    }
}

#[test]
fn a_window_counts_as_closed_while_it_or_home_assistant_is_away() {
    let mut house = House::start(&[ONE_ROOM, WINDOW]);
    house.feel("room", 18);
    for (minute, topic, payload, is_open, is_degraded) in [
        (0, SASH, "on", true, false),
        (20, STATUS, "offline", false, true),
        (40, STATUS, "online", true, false),
        (60, SASH, "unavailable", false, true),
        (80, STATUS, "online", false, true),
        (100, SASH, "off", false, false),
    ] {
        house.send(topic, payload);
        house.until(minute + 20);
        let alarms = Vec::from_iter(is_degraded.then_some("degraded"));
        let action = if is_open { "idle" } else { "heating" };
        house.shows(json!({"action": action, "alarms": alarms}));
    }
}

#[test]
fn silence_ends_a_retained_open_window_and_leaves_a_closed_one() {
    for (state, alarms) in [("on", json!(["degraded"])), ("off", json!([]))] {
        let mut house = House::start(&[ONE_ROOM, WINDOW, "sensors.room.timeout = '7d'"]);
        house.send("t/room", 21);
        house.send_retained(SASH, state);
        house.skip_to(3 * DAY);
        house.send("t/room", 18);
        house.shows(json!({"action": "heating", "alarms": alarms}));
    }
}

#[test]
fn a_rule_cannot_speak_for_home_assistant() {
    let topics = [
        DEN,
        UNIT,
        SASH,
        OTHER,
        STATUS,
        "homeassistant/statestream/note",
    ];
    let goals = topics.map(|topic| format!("!say(\"{topic}\").")).concat();
    let plans = "+!say(T) <- publish(T, 1); !note(T). -!say(_).";
    let program = format!("{}\n{plans}", goals.replace(").", ").\n"));
    let house = ruled(&program, &[SENSOR, WINDOW]);
    assert_eq!(notes(&house), topics[5..]);
}

fn config(layers: &[&str]) -> Config {
    let file = house_file(&[&[ONE_ROOM, "mqtt.discovery = false"], layers].concat());
    Config::parse(&file, Path::new("hearth.toml")).expect("a valid house")
}

fn connected(layers: &[&str]) -> Gateway {
    let mut gateway = Gateway::start(config(layers), Restored::Fresh, Timestamp::UNIX_EPOCH);
    gateway.handle(Time::ZERO, Event::Connected(true));
    gateway
}

fn minute(minute: u64) -> Time {
    Time::from_start(Duration::from_mins(minute))
}

#[test]
fn the_status_is_heard_without_discovery() {
    let filters = connected(&[SENSOR]).subscriptions();
    for filter in [DEN, UNIT, STATUS, "homeassistant/statestream/+/+/state"] {
        assert!(filters.iter().any(|it| it == filter), "{filter}");
    }
    assert!(!connected(&[]).subscriptions().concat().contains(STATUS));
}

#[test]
fn the_log_names_the_topic_of_an_entity_with_no_state() {
    let mut gateway = connected(&[SENSOR]);
    gateway.advance(minute(1));
    let mut actions = std::iter::from_fn(|| gateway.poll());
    assert!(actions.any(|it| matches!(it, Action::Log(line) if line.text.contains(DEN))));
}

#[test]
fn a_reload_that_corrects_the_unit_reads_the_steady_state_again() {
    let mut gateway = connected(&[SENSOR]);
    let state = Event::Message {
        topic: DEN.into(),
        payload: "64".into(),
        retained: false,
    };
    gateway.handle(Time::ZERO, state);
    let heats = |gateway: &mut Gateway| {
        std::iter::from_fn(|| gateway.poll())
            .any(|it| matches!(it, Action::Switch { on: true, .. }))
    };
    gateway.advance(minute(10));
    assert!(!heats(&mut gateway));
    gateway.reload(minute(20), config(&[SENSOR, "sensors.room.unit = 'F'"]));
    assert!(heats(&mut gateway));
}
