//! The `battery_low` problem.

use bdi::Time;
use hearth::gateway::{Action, Event, Gateway, Restored};
use jiff::Timestamp;

use crate::harness::*;

const ZIGBEE: &str = "type = 'zigbee2mqtt', device = 'd'";
const PLAIN: &str = "type = 'mqtt', topic = 'd', field = 't'";
const SHELLY: &str = "type = 'shelly', device = 'd'";
const SUPPLY: &str = "d/status/devicepower:0";

#[test]
fn each_dialect_raises_and_ends_it() {
    let first_shelly = "type = 'mqtt', topic = 'shellies/d/sensor/temperature'";
    let first_shelly_door = "type = 'mqtt', topic = 'shellies/d/sensor/state'";
    let tasmota = "type = 'tasmota', device = 'd'";
    let level = r#"{"battery": X}"#;
    for (table, keys, topic, shape, low, good) in [
        ("sensors", ZIGBEE, "zigbee2mqtt/d", level, "14", "100"),
        ("contacts", ZIGBEE, "zigbee2mqtt/d", level, "4", "25"),
        (
            "contacts",
            ZIGBEE,
            "zigbee2mqtt/d",
            r#"{"battery": 80, "battery_low": X}"#,
            "true",
            "false",
        ),
        (
            "sensors",
            ZIGBEE,
            "zigbee2mqtt/d",
            r#"{"battery_state": "X"}"#,
            "low",
            "high",
        ),
        (
            "sensors",
            SHELLY,
            SUPPLY,
            r#"{"battery": {"percent": X}}"#,
            "9",
            "90",
        ),
        (
            "sensors",
            SHELLY,
            SUPPLY,
            r#"{"battery": {"percent": 0}, "external": {"present": X}}"#,
            "false",
            "true",
        ),
        (
            "sensors",
            tasmota,
            "tele/d/SENSOR",
            r#"{"ATC1": {"Temperature": 20, "Battery": X}}"#,
            "9",
            "90",
        ),
        (
            "sensors",
            PLAIN,
            "d",
            r#"{"t": 20, "battery_ok": X}"#,
            "0",
            "1",
        ),
        ("contacts", PLAIN, "d", level, "9", "90"),
        (
            "sensors",
            first_shelly,
            "shellies/d/sensor/battery",
            "X",
            "9",
            "90",
        ),
        (
            "contacts",
            first_shelly_door,
            "shellies/d/sensor/battery",
            "X",
            "9",
            "90",
        ),
    ] {
        let mut house = House::start(&[ONE_ROOM, &format!("{table}.d = {{ {keys} }}")]);
        house.send(topic, shape.replace('X', low));
        let raised = house.raised("battery_low");
        assert!(
            raised.len() == 1 && raised[0].starts_with(&format!("{table}.d:")),
            "{shape}: {raised:?}"
        );
        house.send(topic, shape.replace('X', good));
        assert!(house.raised("battery_low").is_empty(), "{shape}");
    }
}

#[test]
fn a_level_that_wavers_raises_it_once() {
    let mut house = House::start(&[ONE_ROOM, &format!("sensors.room = {{ {ZIGBEE} }}")]);
    for (level, count) in [(15, 0), (14, 1), (18, 1), (24, 1)] {
        house.send("zigbee2mqtt/d", json!({ "battery": level }));
        assert_eq!(house.raised("battery_low").len(), count, "at {level}%");
    }
}

#[test]
fn volts_and_other_devices_raise_nothing() {
    let mut house = House::start(&[
        ONE_ROOM,
        &format!("sensors.room = {{ {PLAIN}, match.id = 1 }}"),
    ]);
    house.send("d", json!({"id": 1, "t": 20, "battery": 3.1}));
    house.send("d", json!({"id": 2, "t": 20, "battery_ok": 0}));
    assert!(house.raised("battery_low").is_empty());
}

#[test]
fn a_reload_ends_it_only_for_a_device_that_it_replaces() {
    let house = |device: &str| {
        let text = format!("contacts.door = {{ type = 'zigbee2mqtt', device = '{device}' }}");
        hearth_config::House::parse(&text, "test.toml".as_ref()).expect("a valid house")
    };
    let mut gateway = Gateway::start(house("old"), Restored::Fresh, Timestamp::UNIX_EPOCH);
    gateway.handle(Time::ZERO, Event::Connected(true));
    let (topic, payload) = ("zigbee2mqtt/old".into(), r#"{"battery": 4}"#.into());
    gateway.handle(
        Time::ZERO,
        Event::Message {
            topic,
            payload,
            retained: false,
        },
    );
    for (device, is_raised) in [("old", true), ("new", false)] {
        gateway.handle(Time::ZERO, Event::Reload(Box::new(house(device))));
        let lists = std::iter::from_fn(|| gateway.poll()).filter_map(|action| match action {
            Action::Publish(it) if it.topic == "hearth/problems" => Some(it.payload),
            _ => None,
        });
        let list = lists.last().expect("a reload publishes the list");
        assert_eq!(list.contains("battery_low"), is_raised, "{list}");
    }
}
