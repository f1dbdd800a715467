//! Values that a device gives when it has measured nothing.

use crate::harness::*;

fn sends(layers: &[&str], readings: &[(f64, f64)]) -> House {
    let mut house = House::start(&[&[ONE_ROOM], layers].concat());
    for &(minute, degrees) in readings {
        house.until(minute);
        house.send("t/room", degrees);
    }
    house
}

#[test]
fn a_zero_among_warm_readings_fires_nothing_however_slow_the_sensor() {
    let readings = [
        (0.0, 23.4),
        (5.0, 0.0),
        (5.1, 0.0),
        (20.0, 23.4),
        (25.0, 0.0),
        (40.0, 23.4),
    ];
    sends(&[], &readings).never_switched("heater");
    let in_fahrenheit = [
        (0.0, 74.0),
        (5.0, 0.0),
        (6.0, 74.0),
        (10.0, 32.0),
        (11.0, 74.0),
    ];
    sends(&["sensors.room.unit = 'F'"], &in_fahrenheit).never_switched("heater");
}

#[test]
fn a_zero_that_lasts_is_believed() {
    sends(&[], &[(0.0, 23.4), (5.0, 0.0), (5.5, 0.0), (6.0, 0.0)]).switched("heater", [6]);
}

#[test]
fn any_other_fall_is_believed_at_once() {
    sends(&[], &[(0.0, 23.4), (5.0, 0.1)]).switched("heater", [5]);
    sends(&[], &[(0.0, 23.4), (5.0, 0.0), (5.1, -0.4)]).switched("heater", [5.1]);
    sends(&[], &[(0.0, 3.0), (5.0, 0.0)]).shows(json!({"temperature": 0}));
}

#[test]
fn a_bridges_repeat_does_not_confirm_a_zero() {
    let mut house = House::start(&[
        ONE_ROOM,
        "sensors.room = { type = 'zigbee2mqtt', device = 'den' }",
    ]);
    for (minute, taken, degrees) in [(0, 0, 23), (5, 5, 0), (10, 5, 0)] {
        house.until(minute);
        house.send(
            "zigbee2mqtt/den",
            json!({"temperature": degrees, "last_seen": house.wall_clock(taken)}),
        );
    }
    house.never_switched("heater");
}

#[test]
fn neither_a_zero_nor_a_copied_ds18b20s_25_degrees_ends_a_limit() {
    let probe = "sensors.floor = { type = 'ds18b20', id = '28-0316a2795cff' }";
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, probe]);
    house.feel("room", 18);
    for (minute, degrees) in [
        (0.0, 28),
        (0.2, 25),
        (0.4, 28),
        (0.6, 0),
        (0.8, 28),
        (1.0, 25),
        (2.0, 25),
    ] {
        house.until(minute);
        house.read_wired("floor", degrees);
    }
    house.switched("heater", [2]);
}
