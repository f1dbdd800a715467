//! Commands that may not have arrived, and reports that may be stale.

use crate::doubtful_relays::heating;
use crate::harness::*;

const RESTS: &str = "relays.heater.min_off = '5m'";

#[test]
fn a_relay_that_reports_off_unasked_is_commanded_off_in_case_the_report_was_stale() {
    let mut house = heating(&[RESTS]);
    house.send("r/state", "OFF");
    house.until(30);
    assert_eq!(house.payloads_since("r/set", 20), ["OFF", "ON"]);
    house.sent("r/set", "ON", [10, 25]);
}

#[test]
fn cooling_waits_for_a_heater_whose_will_comes_after_an_unanswered_off() {
    let mut house = heating(&[COOLING, HEAT_COOL]);
    house.feel("room", 28);
    house.until(21);
    house.send("r/status", "offline");
    house.until(40);
    house.send("r/status", "online");
    house.send("r/state", "OFF");
    house.until(50);
    house.switched("ac", [45]);
}

#[test]
fn cooling_waits_for_a_heater_whose_off_went_into_a_dead_connection() {
    let mut house = heating(&[COOLING, HEAT_COOL]);
    house.feel("room", 28);
    house.until(21);
    house.lose_broker();
    house.skip_to(40);
    house.regain_broker();
    house.send("r/state", "OFF");
    house.until(50);
    house.switched("ac", [45]);
}

#[test]
fn a_relay_that_was_given_up_for_off_still_rests_once_it_can_hear() {
    let mut house = heating(&[RESTS]);
    house.send("r/status", "offline");
    house.feel("room", 22);
    house.feel_at("room", &[(100, 18.0)]);
    house.until(110);
    house.send("r/status", "online");
    house.until(120);
    house.sent("r/set", "ON", [10, 115]);
}

#[test]
fn a_relay_that_comes_back_still_on_is_refreshed_without_a_rest() {
    let mut house = heating(&[RESTS]);
    house.send("r/status", "offline");
    house.until(21);
    house.send("r/status", "online");
    house.send("r/state", "ON");
    house.until(30);
    house.sent("r/set", "ON", [10, 21]);
}
