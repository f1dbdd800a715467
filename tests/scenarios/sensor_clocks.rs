//! Readings that are dated by a clock that is wrong.

use crate::harness::*;

const ZIGBEE: &str = "sensors.room = { type = 'zigbee2mqtt', device = 'den' }";
const PLAIN: &str = "sensors.room = { type = 'mqtt', topic = 'zigbee2mqtt/den', field = 'temperature', timeout = '3h' }";
const ZIGBEE_FLOOR: &str = "sensors.floor = { type = 'zigbee2mqtt', device = 'floor' }";

/// At `minute` the device reports, dated by a clock that is `lead` minutes ahead.
fn report(house: &mut House, device: &str, minute: i32, lead: i32, degrees: i32) {
    house.until(minute);
    let reading = json!({"temperature": degrees, "last_seen": house.wall_clock(minute + lead)});
    house.send(&format!("zigbee2mqtt/{device}"), reading);
}

#[test]
fn a_slow_clock_is_believed_from_its_second_reading_and_is_a_problem_until_it_is_set() {
    for sensor in [ZIGBEE, PLAIN] {
        let mut house = House::start(&[ONE_ROOM, sensor]);
        for minute in [0, 10, 20] {
            report(&mut house, "den", minute, -420, 15);
        }
        let [problem] = &house.raised("clock")[..] else {
            panic!("{:?}", house.raised("clock"));
        };
        assert!(
            problem.starts_with("sensors.room") && problem.contains("7 hours behind"),
            "{problem}"
        );
        report(&mut house, "den", 30, 0, 21);
        assert!(house.raised("clock").is_empty());
        house.switched("heater", [10, 30]);
    }
}

#[test]
fn a_wrong_clock_does_not_keep_a_dead_sensor_alive() {
    for lead in [-420, -60, 60] {
        let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
        report(&mut house, "den", 0, lead, 21);
        report(&mut house, "den", 10, lead, 15);
        // The bridge repeats the reading of minute 10.
        report(&mut house, "den", 70, lead - 60, 15);
        house.until(200);
        house.switched("heater", [10, 190]);
        assert_eq!(house.raised("clock").len(), 1);
    }
}

#[test]
fn the_sensors_of_one_bridge_share_its_clock_and_its_problem() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE, FLOOR_LIMIT, ZIGBEE_FLOOR]);
    report(&mut house, "floor", 0, -30, 28);
    report(&mut house, "den", 1, -30, 15);
    report(&mut house, "floor", 5, -30, 22);
    house.switched("heater", [5]);
    assert_eq!(house.raised("clock").len(), 1);
}

#[test]
fn a_queue_of_old_readings_is_not_a_slow_clock() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
    for lead in [-420, -410, -400] {
        report(&mut house, "den", 1, lead, 15);
    }
    report(&mut house, "den", 11, -410, 15);
    house.never_switched("heater");
    assert!(house.raised("clock").is_empty());
}

#[test]
fn a_step_of_either_clock_loses_no_sensor() {
    for (our_step, lead) in [(600, -600), (-600, 600), (0, -600)] {
        let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
        report(&mut house, "den", 0, 0, 15);
        house.step_clock(our_step);
        for minute in (60..=600).step_by(60) {
            report(&mut house, "den", minute, lead, 15);
        }
        house.switched("heater", [0]);
    }
}
