//! Window contacts on the network.

use crate::harness::*;

const WINDOW: &str = "rooms.room.windows = ['w']";
const ZIGBEE: &str = "contacts.w = { type = 'zigbee2mqtt', device = 'door' }";

#[test]
fn each_kind_of_contact_has_its_words_and_junk_changes_nothing() {
    let plain = "contacts.w = { type = 'mqtt', topic = 'w' }";
    let nested = "contacts.w = { type = 'mqtt', topic = 'w', field = 'a.b', open = 1, closed = 0 }";
    for (contact, topic, open, closed) in [
        (
            ZIGBEE,
            "zigbee2mqtt/door",
            r#"{"contact": false}"#,
            r#"{"contact": true}"#,
        ),
        (plain, "w", "on\n", "OFF"),
        (nested, "w", r#"{"a": {"b": 1}}"#, r#"{"a": {"b": "0"}}"#),
    ] {
        let mut house = House::start(&[ONE_ROOM, WINDOW, contact]);
        house.feel("room", 18);
        for (minute, state) in [(5, open), (10, closed)] {
            house.until(minute);
            for payload in [state, "ajar", "", r#"{"battery": 9, "contact": null}"#] {
                house.send(topic, payload);
            }
        }
        house.until(12);
        house.switched("heater", [0.0, 5.5, 10.5]);
    }
}

#[test]
fn an_offline_contact_is_closed_whatever_the_broker_and_the_bridge_remember() {
    let mut house = House::start(&[ONE_ROOM, WINDOW, ZIGBEE]);
    let open = json!({"contact": false});
    house.feel("room", 18);
    house.send("zigbee2mqtt/door/availability", "offline");
    house.send_retained("zigbee2mqtt/door", &open);
    house.send("zigbee2mqtt/bridge/state", "online");
    house.send("zigbee2mqtt/door", &open);
    house.until(5);
    house.switched("heater", [0]);
    house.alarm("degraded");
}

#[test]
fn a_room_resumes_when_its_open_contact_goes_offline() {
    let contact = "contacts.w = { type = 'mqtt', topic = 'w', availability_topic = 'w/status' }";
    let mut house = House::start(&[ONE_ROOM, WINDOW, contact]);
    house.feel("room", 18);
    house.send("w", "ON");
    house.until(5);
    house.shows(json!({"action": "idle"}));
    house.send("w/status", "offline");
    house.until(6);
    house.shows(json!({"action": "heating"}));
}
