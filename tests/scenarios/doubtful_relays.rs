//! Network relays whose real state is in doubt: offline, slow to obey, or welded.

use crate::harness::*;

const WATCHED: &str = "relays.heater.availability_topic = 'r/status'";
const COMPRESSOR: &str = "relays.heater = { min_off = '5m', refresh = '1m' }";

/// Heating, as the relay has confirmed, from minute 10 to minute 20.
pub fn heating(layers: &[&str]) -> House {
    let mut house = House::start(&[&[ONE_ROOM, NETWORK_HEATER, WATCHED], layers].concat());
    house.feel_at("room", &[(10, 18.0)]);
    house.send("r/state", "ON");
    house.until(20);
    house
}

#[test]
fn cooling_waits_for_a_heater_that_went_offline_while_on() {
    let mut house = heating(&[COOLING, HEAT_COOL]);
    house.send("r/status", "offline");
    house.feel("room", 28);
    house.until(40);
    house.reason_mentions(&["heater"]);
    house.send("r/status", "online");
    house.send("r/state", "OFF");
    house.until(50);
    house.switched("ac", [45]);
}

#[test]
fn cooling_waits_for_a_heater_that_still_reports_on() {
    let mut house = heating(&[COOLING, HEAT_COOL]);
    house.feel("room", 28);
    house.until(20.02);
    house.send("r/state", "ON");
    house.until(40);
    house.send("r/state", "OFF");
    house.until(50);
    house.switched("ac", [45]);
}

#[test]
fn a_heater_switched_on_by_hand_stops_the_cooling() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, COOLING, COOL]);
    house.feel_at("room", &[(10, 28.0)]);
    house.until(20);
    house.send("r/state", "ON");
    house.switched("ac", [10, 20]);
}

#[test]
fn a_cooler_out_of_reach_is_taken_for_off_after_an_hour() {
    let cooler = "relays.ac = { type = 'mqtt', topic = 'c/set', availability_topic = 'c/status' }";
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, cooler]);
    house.feel_at("room", &[(10, 28.0)]);
    house.until(20);
    house.send("c/status", "offline");
    house.feel("room", 5);
    house.until(100);
    house.switched("heater", [85]);
}

#[test]
fn neither_a_return_nor_a_reconnect_shortens_the_rest() {
    let mut house = heating(&[COMPRESSOR]);
    house.send("r/status", "offline");
    house.until(20.2);
    house.send("r/status", "online");
    house.until(20.5);
    house.lose_broker();
    house.regain_broker();
    house.until(24.9);
    assert!(!house.payloads_since("r/set", 20.1).contains(&"ON"));
    house.until(25);
    assert_eq!(house.payloads_since("r/set", 25), ["ON"]);
}

#[test]
fn the_rest_counts_from_when_off_could_be_sent() {
    let mut house = heating(&["relays.heater.min_off = '5m'"]);
    house.lose_broker();
    house.set("mode", "off");
    house.until(30);
    house.regain_broker();
    house.set("mode", "heat");
    house.until(40);
    house.sent("r/set", "ON", [10, 35]);
}

#[test]
fn a_relay_that_last_said_on_rests_from_its_return() {
    // A report soon after the "off" may have raced it, and a later report cannot have.
    for (said_on_at, broker_fails) in [(20.02, false), (21.0, false), (20.02, true), (21.0, true)] {
        let mut house = heating(&["relays.heater.min_off = '5m'"]);
        house.set("mode", "off");
        house.until(said_on_at);
        house.send("r/state", "ON");
        match broker_fails {
            true => house.lose_broker(),
            false => house.send("r/status", "offline"),
        }
        house.until(30);
        match broker_fails {
            true => house.regain_broker(),
            false => house.send("r/status", "online"),
        }
        house.set("mode", "heat");
        house.until(36);
        house.sent("r/set", "ON", [10, 35]);
    }
}

#[test]
fn off_just_after_a_confirmed_on_is_a_stop() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, COMPRESSOR]);
    house.feel_at("room", &[(10, 18.0)]);
    house.send("r/state", "ON");
    house.until(10.1);
    house.send("r/state", "OFF");
    house.shows(json!({ "action": "idle" }));
    house.until(15.5);
    house.sent("r/set", "ON", [10.0, 15.1]);
}

#[test]
fn a_welded_relay_is_shown_as_heating() {
    let mut house = heating(&[]);
    house.feel("room", 22);
    for minute in 21..25 {
        house.until(minute);
        house.send("r/state", "ON");
        house.shows(json!({ "action": "heating" }));
    }
    house.send("r/state", "OFF");
    house.shows(json!({ "action": "idle" }));
}

#[test]
fn a_heater_that_vanished_and_stays_silent_after_its_return_is_a_fault() {
    let mut house = heating(&[]);
    house.send("r/status", "offline");
    house.until(21);
    house.send("r/status", "online");
    house.until(40);
    house.alarm("relay_fault");
    house.send("r/state", "ON");
    house.no_alarm("relay_fault");
}

#[test]
fn a_relay_that_drops_out_and_then_sticks_on_is_a_fault() {
    let mut house = heating(&[COMPRESSOR]);
    house.send("r/state", "OFF");
    house.feel("room", 22);
    for minute in 21..35 {
        house.until(minute);
        house.send("r/state", "ON");
    }
    house.alarm("relay_fault");
}
