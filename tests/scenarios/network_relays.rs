//! Relays reached over MQTT, which may miss a command, reboot or stick.

use crate::harness::*;

const REST: &str = "relays.heater.min_off = '1m'";

#[test]
fn a_relay_is_commanded_off_at_start_and_no_command_is_retained() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    assert_eq!(house.payloads_since("r/set", 0), ["OFF"]);
    house.feel("room", 18);
    house.shut_down();
    assert_eq!(house.payloads_since("r/set", 0), ["OFF", "ON", "OFF"]);
    assert!(
        house
            .messages("r/set")
            .iter()
            .all(|command| !command.retain)
    );
}

#[test]
fn commands_are_repeated_every_two_minutes() {
    let heater =
        "relays.heater = { type = 'mqtt', topic = 'r/set', min_on = '0s', min_off = '0s' }";
    let mut house = House::start(&[ONE_ROOM, heater]);
    house.feel_at("room", &[(5, 18.0), (10, 21.0)]);
    house.until(13);
    house.sent("r/set", "ON", [5, 7, 9]);
    house.sent("r/set", "OFF", [0, 2, 4, 10, 12]);
}

#[test]
fn a_repeat_does_not_restart_the_minimum_run() {
    let mut house = House::start(&[
        ONE_ROOM,
        NETWORK_HEATER,
        "relays.heater = { min_on = '5m', refresh = '2m' }",
    ]);
    house.feel_at("room", &[(1, 18.0), (2, 21.0)]);
    house.until(7);
    house.sent("r/set", "OFF", [0, 6]);
}

#[test]
fn a_relay_may_have_words_of_its_own() {
    let mut house = House::start(&[
        ONE_ROOM,
        NETWORK_HEATER,
        "relays.heater = { on = 'heat', off = 'stop' }",
    ]);
    house.feel_at("room", &[(1, 18.0), (2, 21.0)]);
    house.until(3);
    house.send("r/state", "heat");
    assert_eq!(
        house.payloads_since("r/set", 0),
        ["stop", "heat", "stop", "stop"]
    );
}

#[test]
fn an_inverted_relay_has_its_commands_and_reports_inverted() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, "relays.heater.invert = true"]);
    house.feel_at("room", &[(1, 18.0)]);
    house.until(2);
    house.send("r/state", "OFF");
    house.shows(json!({ "action": "heating" }));
    house.feel_at("room", &[(3, 21.0)]);
    house.until(4);
    house.send("r/state", "OFF");
    house.sent("r/set", "OFF", [1]);
    house.sent("r/set", "ON", [0, 3, 4]);
}

#[test]
fn on_means_the_load_for_an_inverted_wired_relay() {
    let mut house = House::start(&[ONE_ROOM, "relays.heater.invert = true"]);
    house.feel_at("room", &[(1, 18.0), (2, 21.0)]);
    house.switched("heater", [1, 2]);
}

#[test]
fn a_relay_that_lost_power_is_commanded_again_after_its_rest() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, REST]);
    house.feel("room", 17);
    house.until(1.05);
    house.send("r/state", "ON");
    house.until(10);
    house.send("r/state", "OFF");
    house.shows(json!({ "action": "idle" }));
    house.until(12);
    house.sent("r/set", "ON", [1, 11]);
}

#[test]
fn a_report_that_crossed_a_switching_is_no_stop() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, REST]);
    house.feel("room", 17);
    house.until(1.1);
    house.send("r/state", "OFF");
    house.shows(json!({ "action": "heating" }));
    house.until(1.15);
    house.send("r/state", "ON");
    house.until(15);
    house.sent("r/set", "ON", [1]);
    house.sent("r/set", "OFF", [0]);
    house.no_alarm("relay_fault");
}

#[test]
fn a_report_later_than_ten_seconds_is_believed() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, REST]);
    house.feel("room", 17);
    house.until(1.2);
    house.send("r/state", "OFF");
    house.until(3);
    house.sent("r/set", "ON", [1.0, 2.2]);
}

#[test]
fn a_relay_that_stays_on_is_corrected_and_reported_after_ten_minutes() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    house.feel("room", 22);
    for minute in 5..15 {
        house.until(minute);
        house.send("r/state", "ON");
        assert_eq!(house.payloads_since("r/set", minute), ["OFF"]);
        house.no_alarm("relay_fault");
    }
    house.until(15.1);
    house.alarm("relay_fault");
    house.send("r/state", "OFF");
    house.no_alarm("relay_fault");
}

#[test]
fn a_relay_that_never_comes_on_is_reported() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, REST]);
    house.feel("room", 17);
    for minute in 1..20 {
        house.until(f64::from(minute) + 0.5);
        house.send("r/state", "OFF");
    }
    house.alarm("relay_fault");
}

#[test]
fn a_report_that_is_neither_on_nor_off_changes_nothing() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    house.feel("room", 17);
    house.send("r/state", "ON");
    house.until(1);
    for junk in ["", "unknown", "{}"] {
        house.send("r/state", junk);
    }
    house.until(15);
    assert_eq!(house.payloads_since("r/set", 0), ["OFF", "ON"]);
    house.shows(json!({ "action": "heating", "alarms": [] }));
}

#[test]
fn an_offline_relay_raises_a_fault_until_it_is_back() {
    let mut house = House::start(&[
        ONE_ROOM,
        NETWORK_HEATER,
        "relays.heater.availability_topic = 'r/status'",
    ]);
    house.feel("room", 17);
    house.until(1);
    house.send("r/status", "offline");
    house.alarm("relay_fault");
    house.until(5);
    house.send("r/status", "online");
    house.no_alarm("relay_fault");
    assert_eq!(
        house.payloads_since("r/set", 5),
        ["ON"],
        "it may have rebooted, so it is told again"
    );
}

#[test]
fn a_relay_that_has_never_answered_is_named_in_the_reason() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    house.feel("room", 15);
    house.until(13);
    house.reason_mentions(&["heater has never answered"]);
    house.send("r/state", "ON");
    house.shows(json!({ "reason": "15 °C is below 20 °C", "alarms": [] }));
}
