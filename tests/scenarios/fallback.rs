//! Fallback heating: the share of each half hour while all of a room's sensors are lost.

use crate::harness::*;

const FIFTH: &str = "rooms.room.fallback_duty = '20%'";
const NO_FROST: &str = "rooms.room.frost = false";
const OUTDOORS: &str = r#"
    outdoor = "out"
    sensors.out = { type = "mqtt", topic = "t/out", timeout = "10m" }
"#;

/// The room reads `last` and then nothing. The heater's share of the next five hours is `percent`.
#[track_caller]
fn heats_by_fallback(house: &mut House, last: i32, percent: u32) {
    house.send("t/room", last);
    house.until(330);
    house.alarm("sensor_lost");
    let share = house.minutes_on("heater", 30, 330) / 3.0;
    assert!(
        (share - f64::from(percent)).abs() < 0.5,
        "heated {share:.1}% of the time, not {percent}%"
    );
}

#[test]
fn the_fallback_duty_keeps_a_room_with_no_sensor_from_freezing() {
    for mode in [OFF, COOL] {
        heats_by_fallback(&mut House::start(&[ONE_ROOM, COOLING, FIFTH, mode]), 12, 20);
    }
}

#[test]
fn each_half_hour_gets_its_share() {
    let mut house = House::start(&[ONE_ROOM, FIFTH]);
    heats_by_fallback(&mut house, 21, 20);
    for start in (30..300).step_by(30) {
        let heated = house.minutes_on("heater", start, start + 30);
        assert!(
            (heated - 6.0).abs() < 0.1,
            "{heated} minutes from minute {start}"
        );
    }
}

#[test]
fn there_is_no_fallback_unless_it_is_asked_for() {
    heats_by_fallback(&mut House::start(&[ONE_ROOM]), 12, 0);
}

#[test]
fn a_full_duty_is_one_unbroken_run() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.fallback_duty = '100%'"]);
    heats_by_fallback(&mut house, 21, 100);
    house.switched("heater", [30]);
}

#[test]
fn heating_modes_fall_back_without_frost_and_in_warm_weather() {
    for mode in ["", HEAT_COOL] {
        let mut house = House::start(&[ONE_ROOM, COOLING, FIFTH, NO_FROST, OUTDOORS, mode]);
        house.feel("out", 15);
        heats_by_fallback(&mut house, 21, 20);
        house.never_switched("ac");
    }
}

#[test]
fn other_modes_do_not_fall_back_without_frost() {
    for mode in [OFF, COOL] {
        heats_by_fallback(
            &mut House::start(&[ONE_ROOM, COOLING, FIFTH, NO_FROST, mode]),
            12,
            0,
        );
    }
}

#[test]
fn other_modes_fall_back_only_while_outdoors_is_not_above_frost() {
    for (outdoors, percent) in [(8, 0), (7, 20), (-5, 20)] {
        let mut house = House::start(&[ONE_ROOM, FIFTH, OUTDOORS, OFF]);
        house.feel("out", outdoors);
        heats_by_fallback(&mut house, 12, percent);
    }
}

#[test]
fn warm_weather_counts_only_while_its_sensor_lives() {
    let mut house = House::start(&[ONE_ROOM, FIFTH, OUTDOORS, OFF]);
    house.send("t/out", 15);
    heats_by_fallback(&mut house, 12, 20);
}

#[test]
fn there_is_no_fallback_after_a_last_reading_over_a_limit() {
    heats_by_fallback(&mut House::start(&[ONE_ROOM, FIFTH]), 36, 0);
}

#[test]
fn a_limit_outranks_the_fallback() {
    for (floor, percent) in [(28, 0), (22, 20)] {
        let mut house = House::start(&[ONE_ROOM, FIFTH, FLOOR_LIMIT]);
        house.feel("floor", floor);
        heats_by_fallback(&mut house, 21, percent);
    }
}

#[test]
fn a_sensor_that_never_spoke_falls_back_after_its_timeout() {
    let mut house = House::start(&[ONE_ROOM, FIFTH]);
    house.until(90);
    assert_eq!(house.minutes_on("heater", 0, 30), 0.0);
    assert!((house.minutes_on("heater", 30, 90) - 12.0).abs() < 0.1);
}

#[test]
fn a_good_reading_ends_the_fallback() {
    let mut house = House::start(&[ONE_ROOM, "rooms.room.fallback_duty = '100%'"]);
    house.feel_at("room", &[(40, 21.0)]);
    house.until(100);
    house.switched("heater", [30, 40]);
}

#[test]
fn after_a_restart_a_cold_room_waits_five_minutes_for_a_reading_and_any_other_thirty() {
    for (last, first_pulse) in [(3, 16.0), (21, 41.0)] {
        let mut house = House::start(&[ONE_ROOM, FIFTH, "sensors.room.timeout = '3h'"]);
        house.send("t/room", last);
        house.until(10);
        house.power_cut(1);
        house.until(first_pulse + 1.0);
        house.reason_mentions(&["no sensor has reported yet", "20%"]);
        house.no_alarm("sensor_lost");
        house.until(first_pulse + 30.0);
        assert_eq!(house.minutes_on("heater", 11, first_pulse), 0.0);
        assert_eq!(
            house.minutes_on("heater", first_pulse, first_pulse + 30.0),
            6.0
        );
    }
}

#[test]
fn a_restart_does_not_begin_the_timeout_anew_for_a_room_with_no_sensor() {
    let mut house = House::start(&[ONE_ROOM, FIFTH]);
    house.until(50);
    house.power_cut(1);
    house.until(70);
    house.switched("heater", [30, 36, 51, 57]);
}
