//! The count of what each device sent and Hearth could not use.

use bdi::Time;
use hearth::gateway::{Event, Gateway, Restored};
use hearth_config::House;
use jiff::Timestamp;

fn house(plug: &str) -> House {
    let text = format!(
        "sensors.hall = {{ type = 'tasmota', device = 'node' }}
         relays.plug = {{ type = 'shelly', device = '{plug}' }}
         contacts.door = {{ type = 'zigbee2mqtt', device = 'door' }}"
    );
    House::parse(&text, "test.toml".as_ref()).expect("a valid house")
}

fn counts(gateway: &Gateway) -> Vec<String> {
    let line = |(device, count)| format!("{device}: {count}");
    gateway.dropped().map(line).collect()
}

#[test]
fn each_device_keeps_its_count_until_a_reload_replaces_it() {
    let mut gateway = Gateway::start(house("old"), Restored::Fresh, Timestamp::UNIX_EPOCH);
    for (topic, payload) in [
        ("tele/node/SENSOR", "{"),
        ("tele/node/SENSOR", r#"{"DS18B20": {"Temperature": 85}}"#),
        (
            "tele/node/SENSOR",
            r#"{"DS18B20": {"Temperature": 20}, "TempUnit": "K"}"#,
        ),
        ("tele/node/SENSOR", r#"{"ENERGY": {"Power": 3}}"#),
        (
            "old/hearth/rpc",
            r#"{"id": 1, "error": {"code": -105, "message": "Bad id"}}"#,
        ),
        ("zigbee2mqtt/door", r#"{"contact": "ajar"}"#),
        ("zigbee2mqtt/door", r#"{"battery": 9}"#),
    ] {
        let message = Event::Message {
            topic: topic.into(),
            payload: payload.into(),
            retained: false,
        };
        gateway.handle(Time::ZERO, message);
    }
    assert_eq!(
        counts(&gateway),
        ["sensor hall: 3", "relay plug: 1", "contact door: 1"]
    );
    gateway.handle(Time::ZERO, Event::Reload(Box::new(house("new"))));
    assert_eq!(
        counts(&gateway),
        ["sensor hall: 3", "relay plug: 0", "contact door: 1"]
    );
}
