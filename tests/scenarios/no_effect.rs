//! Long heating without warming.

use crate::harness::*;

#[test]
fn two_hours_in_vain_raise_the_alarm_and_stop_nothing() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel_at("room", &[(0, 17.0), (60, 16.5), (119, 16.6)]);
    house.no_alarm("no_effect");
    house.until(120);
    house.alarm("no_effect");
    house.feel("room", 17);
    house.no_alarm("no_effect");
    house.switched("heater", [0]);
}

#[test]
fn a_room_that_warms_slowly_raises_nothing() {
    let mut house = House::start(&[ONE_ROOM]);
    for hour in 0..6 {
        house.feel("room", 15.0 + f64::from(hour) * 0.4);
        house.until((hour + 1) * 60);
        house.no_alarm("no_effect");
    }
}

#[test]
fn a_floor_is_given_five_hours() {
    let mut house = House::start(&[ONE_ROOM, "relays.heater.load = 'underfloor'"]);
    house.feel("room", 17);
    house.until(299);
    house.no_alarm("no_effect");
    house.until(300);
    house.alarm("no_effect");
}

#[test]
fn time_held_back_by_a_limit_does_not_count() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("room", 17);
    house.feel("floor", 28);
    house.until(180);
    house.no_alarm("no_effect");
}

#[test]
fn a_room_that_a_floor_limit_holds_back_raises_no_alarm() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
    house.feel("room", 18);
    for hour in 0..6 {
        house.feel_at("floor", &[(hour * 60, 25.0), (hour * 60 + 50, 27.0)]);
    }
    house.no_alarm("no_effect");
}
