//! Stages, outdoor lockouts, dual fuel, fans and pumps, in a room of its own.

use crate::harness::*;

const SECOND: &str = "relays.second = { type = 'gpio', pin = 9, min_on = '0s', min_off = '0s' }";

const FAN: &str = r#"
    relays.blower = { type = "gpio", pin = 10 }
    rooms.room.fan = "blower"
"#;

/// `heater` is a heat pump, and `second` a furnace.
const DUAL_FUEL: &str = r#"rooms.room.heat = [
    { relay = "heater", outdoor_min = 2 }, { relay = "second", outdoor_max = 2, alone = true },
]"#;

fn two_stages(keys: &str, layers: &[&str]) -> House {
    let heat = format!("rooms.room.heat = ['heater', {{ relay = 'second', {keys} }}]");
    House::start(&[&[ONE_ROOM, SECOND, OUTDOORS, &heat], layers].concat())
}

#[test]
fn a_stage_with_no_condition_starts_with_the_run() {
    let mut house = two_stages("", &[]);
    house.feel_at("room", &[(10, 19.0), (20, 20.0)]);
    house.switched("heater", [10, 20]);
    house.switched("second", [10, 20]);
}

#[test]
fn a_stage_joins_each_run_that_lasts() {
    let mut house = two_stages("after = '15m'", &[]);
    house.feel_at("room", &[(10, 19.0), (20, 20.0), (21, 19.0), (40, 20.0)]);
    house.switched("heater", [10, 20, 21, 40]);
    house.switched("second", [36, 40]);
}

#[test]
fn a_run_is_timed_from_when_its_first_stage_starts() {
    let mut house = two_stages("after = '15m'", &["relays.heater.min_off = '10m'"]);
    house.feel("room", 19);
    house.until(30);
    house.switched("second", [25]);
}

#[test]
fn a_stage_that_joins_for_the_gap_stays_to_the_end_of_the_run() {
    let mut house = two_stages("gap = 2", &[]);
    house.feel_at(
        "room",
        &[(10, 18.1), (12, 18.0), (15, 19.5), (20, 20.0), (25, 19.0)],
    );
    house.switched("second", [12, 20]);
    house.set("target", 23);
    house.switched("second", [12, 20, 25]);
}

#[test]
fn a_limit_stops_every_stage_at_once() {
    let long = "relays.second.min_on = '2h'";
    let mut house = two_stages("", &[FLOOR_LIMIT, LONG_RUN, long]);
    house.feel("room", 18);
    house.feel_at("floor", &[(1, 20.0), (5, 27.0)]);
    house.switched("heater", [1, 5]);
    house.switched("second", [1, 5]);
}

#[test]
fn a_lockout_has_a_dead_band() {
    let mut house = two_stages("outdoor_max = 5", &[]);
    house.feel("room", 18);
    house.feel_at(
        "out",
        &[(1, 5.0), (5, 5.1), (6, 4.9), (7, 5.1), (8, 4.1), (10, 4.0)],
    );
    house.switched("second", [0, 5, 10]);
    house.switched("heater", [0]);
}

#[test]
fn a_lost_outdoor_sensor_locks_nothing_out() {
    let heat = "rooms.room.heat = [{ relay = 'heater', outdoor_max = 16 }]";
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, heat]);
    house.send("t/out", 20);
    house.feel("room", 18);
    house.reason_mentions(&["outdoor"]);
    house.until(40);
    house.switched("heater", [30]);
    house.alarm("degraded");
}

#[test]
fn stages_with_one_lockout_keep_its_dead_band() {
    let heat = r#"rooms.room.heat = [
        { relay = "heater", outdoor_max = 16 }, { relay = "second", outdoor_max = 16, after = "1h" },
    ]"#;
    let mut house = House::start(&[ONE_ROOM, SECOND, OUTDOORS, heat]);
    house.feel("room", 18);
    house.feel_at(
        "out",
        &[(5, 16.1), (6, 15.9), (7, 16.1), (8, 15.9), (10, 15.0)],
    );
    house.switched("heater", [0, 5, 10]);
    house.never_switched("second");
}

#[test]
fn a_stage_starts_with_the_run_when_those_before_it_are_locked_out() {
    let heat = r#"rooms.room.heat = [
        { relay = "heater", outdoor_min = -10 }, { relay = "second", after = "30m" },
    ]"#;
    let mut house = House::start(&[ONE_ROOM, SECOND, OUTDOORS, heat]);
    house.feel("out", -15);
    house.feel_at("room", &[(5, 19.0)]);
    house.never_switched("heater");
    house.switched("second", [5]);
}

#[test]
fn dual_fuel_crosses_its_balance_point_with_no_gap_and_no_flutter() {
    let mut house = House::start(&[ONE_ROOM, SECOND, OUTDOORS, DUAL_FUEL]);
    house.feel("out", 8);
    house.feel("room", 18);
    let weather = [2.1, 1.9, 2.1, 1.5, 1.0, 1.9, 2.1, 1.9, 2.5, 3.0];
    house.feel_at("out", &Vec::from_iter((1..).zip(weather)));
    house.switched("heater", [0, 2, 10]);
    house.switched("second", [2, 10]);
}

#[test]
fn dual_fuel_burns_alone_with_no_outdoor_reading() {
    let mut house = House::start(&[ONE_ROOM, SECOND, OUTDOORS, DUAL_FUEL]);
    house.feel("room", 18);
    house.never_switched("heater");
    house.switched("second", [0]);
}

#[test]
fn a_stage_that_runs_alone_waits_for_the_minimum_run_of_the_one_before() {
    let mut house = two_stages("gap = 3, alone = true", &["relays.heater.min_on = '10m'"]);
    house.feel_at("room", &[(0, 19.0), (2, 16.0)]);
    house.reason_mentions(&["minimum run", "12:10"]);
    house.feel_at("room", &[(15, 19.0), (20, 20.0)]);
    house.switched("heater", [0, 10]);
    house.switched("second", [10, 20]);
}

#[test]
fn a_furnace_runs_its_own_fan_but_not_its_own_pump() {
    let rest = r#"
        relays.heater.load = "furnace"
        relays.pump = { type = "gpio", pin = 11 }
        rooms.room.pump = "pump"
    "#;
    let mut house = House::start(&[ONE_ROOM, COOLING, HEAT_COOL, FAN, rest]);
    house.feel_at("room", &[(10, 19.0), (20, 21.0), (30, 27.0), (40, 24.0)]);
    house.until(45);
    house.switched("blower", [30, 41]);
    house.switched("pump", [10, 21, 30, 41]);
}

#[test]
fn the_fan_runs_on_after_a_safety_stop() {
    let mut house = House::start(&[ONE_ROOM, FAN, LONG_RUN, "rooms.room.overrun = '2m'"]);
    house.feel_at("room", &[(1, 18.0), (5, 35.0)]);
    house.shows(json!({ "action": "fan" }));
    house.until(10);
    house.switched("heater", [1, 5]);
    house.switched("blower", [1, 7]);
}

#[test]
fn fan_mode_on_runs_the_fan_in_any_mode_and_outlasts_a_restart() {
    let mut house = House::start(&[ONE_ROOM, FAN, OFF]);
    house.set("fan_mode", "On");
    house.until(5);
    house.power_cut(1);
    house.shows(json!({ "action": "fan", "fan_mode": "on" }));
    house.until(10);
    house.set("fan_mode", "auto");
    house.switched("blower", [0, 5, 6, 10]);
}

#[test]
fn fan_mode_auto_does_not_take_the_fan_from_a_stage() {
    let mut house = House::start(&[ONE_ROOM, FAN]);
    house.set("fan_mode", "on");
    house.feel("room", 18);
    house.set("fan_mode", "auto");
    house.until(10);
    house.switched("blower", [0]);
}

#[test]
fn a_room_refuses_a_fan_or_backup_that_it_lacks() {
    let mut house = House::start(&[ONE_ROOM]);
    house.set("fan_mode", "on");
    house.set("heat_source", "backup");
    assert_eq!(house.errors().len(), 2);
}
