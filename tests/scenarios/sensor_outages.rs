//! Restarts of a bridge or of the broker, and what either remembers.

use crate::harness::*;

const ZIGBEE: &str = "sensors.room = { type = 'zigbee2mqtt', device = 'den' }";
const ZIGBEE_FLOOR: &str = "sensors.floor = { type = 'zigbee2mqtt', device = 'den' }";
const DEN: &str = "zigbee2mqtt/den";
const BRIDGE: &str = "zigbee2mqtt/bridge/state";
/// A sensor's keys, its topic and a reading of 18 °C, then the topic of its will.
const WILLS: [(&str, &str, &str, &str); 4] = [
    (
        "type = 'zigbee2mqtt', device = 'den'",
        DEN,
        r#"{"temperature": 18}"#,
        BRIDGE,
    ),
    (
        "type = 'tasmota', device = 'd'",
        "tele/d/SENSOR",
        r#"{"DS18B20": {"Temperature": 18}}"#,
        "tele/d/LWT",
    ),
    (
        "type = 'shelly', device = 'd', channel = 100",
        "d/status/temperature:100",
        r#"{"tC": 18}"#,
        "d/online",
    ),
    (
        "type = 'mqtt', topic = 'd', availability_topic = 'd/status'",
        "d",
        "18",
        "d/status",
    ),
];

fn restart_bridge(house: &mut House, from: impl Into<f64>, to: impl Into<f64>) {
    house.until(from);
    house.send(BRIDGE, "offline");
    house.until(to);
    house.send(BRIDGE, "online");
}

#[test]
fn a_short_restart_of_the_bridge_stops_nothing_and_its_repeats_prolong_nothing() {
    for is_dated in [true, false] {
        let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
        let cached = json!({"temperature": 17, "last_seen": is_dated.then(|| house.wall_clock(0))});
        house.send(DEN, &cached);
        restart_bridge(&mut house, 10, 10.3);
        house.send(DEN, &cached);
        house.until(200);
        house.switched("heater", [0, 180]);
    }
}

#[test]
fn a_long_absence_of_the_bridge_loses_its_sensors_until_it_is_back() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
    house.send(DEN, json!({"temperature": 17}));
    restart_bridge(&mut house, 10, 30);
    restart_bridge(&mut house, 100, 190);
    house.switched("heater", [0, 15, 30, 105]);
}

#[test]
fn a_limit_that_was_lost_with_its_bridge_waits_for_a_new_reading() {
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, ZIGBEE_FLOOR]);
    house.feel("room", 18);
    house.send(DEN, json!({"temperature": 22}));
    restart_bridge(&mut house, 10, 30);
    house.send(DEN, json!({"temperature": 22}));
    house.until(40);
    house.send(DEN, json!({"temperature": 22}));
    house.switched("heater", [0, 15, 40]);
}

#[test]
fn a_will_after_a_restart_of_the_broker_counts_only_if_the_device_stays_away() {
    for (keys, topic, reading, will) in WILLS {
        for comes_back in [true, false] {
            let mut house = House::start(&[ONE_ROOM, &format!("sensors.room = {{ {keys} }}")]);
            house.send(topic, reading);
            house.until(10);
            house.lose_broker();
            house.regain_broker();
            house.send_retained(will, "offline");
            house.until(11);
            if comes_back {
                house.send(will, "online");
            }
            house.until(30);
            let expected = if comes_back { &[0.0][..] } else { &[0.0, 15.0] };
            assert_eq!(house.switchings("heater"), expected, "{keys}");
        }
    }
}

#[test]
fn an_open_window_outlasts_a_short_restart_of_the_bridge() {
    let window = "contacts.w = { type = 'zigbee2mqtt', device = 'w' }\nrooms.room.windows = 'w'";
    let mut house = House::start(&[ONE_ROOM, window]);
    house.send("zigbee2mqtt/w", json!({"contact": false}));
    house.until(1);
    house.feel("room", 18);
    restart_bridge(&mut house, 10, 12);
    house.no_alarm("degraded");
    restart_bridge(&mut house, 30, 40);
    house.switched("heater", [35.5]);
}

#[test]
fn a_reading_from_a_brokers_or_a_bridges_memory_does_not_end_a_tripped_limit() {
    for (is_dated, is_retained) in [(false, true), (true, true), (false, false), (true, false)] {
        let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, ZIGBEE_FLOOR]);
        let old = json!({"temperature": 22, "last_seen": is_dated.then(|| house.wall_clock(0))});
        house.send(DEN, json!({"temperature": 28}));
        house.power_cut(1);
        if is_retained {
            house.send_retained(DEN, &old);
        } else {
            house.send(BRIDGE, "online");
            house.send(DEN, &old);
        }
        house.feel("room", 18);
        house.until(20);
        house.reason_mentions(&["floor", "not been read"]);
        house.send(
            DEN,
            json!({"temperature": 22, "last_seen": house.wall_clock(20)}),
        );
        house.switched("heater", [20]);
    }
}

#[test]
fn a_retained_reading_does_not_end_the_rooms_own_limit() {
    let mut house = House::start(&[ONE_ROOM]);
    house.send("t/room", 36);
    house.power_cut(1);
    house.send_retained("t/room", 18);
    house.feel_at("room", &[(10, 18.0)]);
    house.switched("heater", [10]);
}

#[test]
fn a_retained_reading_serves_a_limit_that_has_not_tripped() {
    for (floor, is_heated) in [(22, true), (28, false)] {
        let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT]);
        house.send_retained("t/floor", floor);
        house.feel("room", 18);
        assert_eq!(house.was_on("heater", 0.0), is_heated);
    }
}
