//! Losing the broker, and leaving on purpose.

use crate::harness::*;

#[test]
fn wired_rooms_need_no_broker() {
    let mut house = House::start(&[ONE_ROOM, WIRED_SENSOR]);
    house.lose_broker();
    let before = house.published().len();
    for (minute, degrees) in (1..).zip([18.0, 19.0, 20.5, 19.0]) {
        house.until(minute);
        house.read_wired("room", degrees);
    }
    house.switched("heater", [1, 3, 4]);
    assert_eq!(
        house.published().len(),
        before,
        "published without a broker"
    );
    house.regain_broker();
    house.shows(json!({ "temperature": 19, "action": "heating" }));
    assert_eq!(house.payloads_since("hearth/status", 4), ["online"]);
}

#[test]
fn a_reconnect_repeats_what_has_not_changed() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    house.feel("room", 18);
    house.until(5);
    house.lose_broker();
    house.regain_broker();
    assert_eq!(house.payloads_since("r/set", 5), ["ON"]);
    assert_eq!(house.payloads_since("hearth/rooms/room/state", 5).len(), 1);
}

#[test]
fn a_relay_hears_only_the_latest_decision_after_an_outage() {
    let mut house = House::start(&[ONE_ROOM, WIRED_SENSOR, NETWORK_HEATER]);
    house.lose_broker();
    for (minute, degrees) in [(1, 18), (2, 21)] {
        house.until(minute);
        house.read_wired("room", degrees);
    }
    house.regain_broker();
    assert_eq!(house.payloads_since("r/set", 1), ["OFF"]);
}

#[test]
fn a_clean_exit_stops_a_minimum_run_and_says_offline() {
    let mut house = House::start(&[ONE_ROOM, LONG_RUN]);
    house.feel("room", 18);
    house.until(3);
    house.shut_down();
    house.switched("heater", [0, 3]);
    assert_eq!(
        house.payloads_since("hearth/status", 0),
        ["online", "offline"]
    );
    assert!(
        house
            .messages("hearth/status")
            .iter()
            .all(|status| status.retain)
    );
}
