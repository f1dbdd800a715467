//! Valves and pumps that stand still for long are run briefly.

use crate::harness::*;

const DAY: u32 = 24 * 60;
const WEEK: u32 = 7 * DAY;
const SUMMER: &str = "room_defaults.mode = 'off'";

#[test]
fn each_week_the_valves_open_and_then_the_pump_runs_with_no_burner() {
    let mut house = House::start(&[BOILER, SUMMER]);
    house.skip_to(2 * WEEK + DAY);
    for valve in ["room_valve", "study_valve"] {
        house.switched(valve, [WEEK, WEEK + 6, 2 * WEEK + 6, 2 * WEEK + 12]);
    }
    house.switched("pump", [WEEK + 3, WEEK + 6, 2 * WEEK + 9, 2 * WEEK + 12]);
    house.never_switched("burner");
}

#[test]
fn daily_restarts_neither_put_it_off_nor_repeat_it() {
    let mut house = House::start(&[BOILER, SUMMER]);
    for day in 1..=10 {
        house.skip_to(day * DAY - 100);
        house.power_cut(1);
    }
    house.switched("pump", [WEEK + 3, WEEK + 6]);
}

#[test]
fn only_what_is_unused_is_run() {
    let mut house = House::start(&[BOILER, "plants.boiler.exercise = '1d'"]);
    house.feel_at("room", &[(600, 18.0), (620, 21.0)]);
    house.skip_to(DAY + 60);
    house.switched("study_valve", [DAY, DAY + 3]);
    house.switched("room_valve", [600, 623]);
    house.switched("pump", [603, 623]);
}

#[test]
fn it_waits_for_the_burner_to_finish_and_run_on() {
    let mut house = House::start(&[BOILER, "plants.boiler.exercise = '1d'"]);
    house.skip_to(DAY - 20);
    house.feel_at("room", &[(DAY - 20, 18.0), (DAY + 20, 21.0)]);
    house.until(DAY + 40);
    house.switched("study_valve", [DAY + 23, DAY + 26]);
}

#[test]
fn a_call_for_heat_ends_it() {
    let mut house = House::start(&[BOILER]);
    house.skip_to(WEEK + 1);
    house.feel("room", 18);
    house.until(WEEK + 10);
    house.switched("study_valve", [WEEK, WEEK + 1]);
    house.switched("burner", [WEEK + 3]);
}

#[test]
fn a_valve_out_of_reach_does_not_keep_the_others_open_or_unexercised() {
    let valve = "relays.room_valve = { type = 'mqtt', topic = 'v', availability_topic = 'v/up', refresh = '1h' }";
    let mut house = House::start(&[BOILER, SUMMER, valve]);
    house.send("v/up", "offline");
    house.skip_to(3 * WEEK);
    for relay in ["study_valve", "pump"] {
        assert_eq!(house.switchings(relay).len(), 4, "{relay}");
        assert!(house.minutes_on(relay, 0, 3 * WEEK) < 40.0, "{relay}");
    }
}

#[test]
fn a_clock_that_was_a_year_ahead_does_not_put_it_off() {
    let mut house = House::start(&[BOILER, SUMMER]);
    house.step_clock(-365 * i64::from(DAY));
    house.skip_to(WEEK + DAY);
    house.switched("pump", [WEEK + 3, WEEK + 6]);
}

#[test]
fn it_can_be_turned_off() {
    let mut house = House::start(&[BOILER, SUMMER, "plants.boiler.exercise = false"]);
    house.skip_to(5 * WEEK);
    house.never_switched("room_valve");
    house.never_switched("pump");
}
