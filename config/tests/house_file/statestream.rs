//! Sensors and contacts of `type = "home-assistant"`.

use hearth_config::{Contact, NetworkContact, Units};

use crate::{
    config,
    mistakes::{refused, sensor},
};

const ROOM: &str = "
relays.r = { type = 'gpio', pin = 17 }
rooms.hall = { sensor = 's', heat = 'r', fallback_duty = '10%' }
";

fn streamed(keys: &str) -> String {
    sensor("home-assistant", keys)
}

fn contact(keys: &str) -> String {
    format!("[contacts.c]\ntype = 'home-assistant'\n{keys}\n")
}

#[test]
fn the_topic_follows_from_the_entity() {
    for (keys, topic) in [
        (
            "entity = 'sensor.hall'",
            "homeassistant/statestream/sensor/hall/state",
        ),
        (
            "entity = ' Sensor.Hall '",
            "homeassistant/statestream/sensor/hall/state",
        ),
        (
            "entity = 'input_number.t_2'\nbase_topic = 'ha'",
            "ha/input_number/t_2/state",
        ),
    ] {
        let stream = config(&streamed(keys)).statestream;
        assert_eq!(stream.sensors["s"].entity.state_topic(), topic);
    }
}

#[test]
fn a_reading_expires_only_with_a_timeout() {
    let read = |keys| config(&streamed(keys)).statestream.sensors["s"].clone();
    let plain = read("entity = 'sensor.a'");
    assert_eq!((plain.expires, plain.unit), (false, None));
    let full = read("entity = 'sensor.a'\ntimeout = '6h'\nunit = 'F'");
    assert_eq!((full.expires, full.unit), (true, Some(Units::Fahrenheit)));
}

#[test]
fn a_contact_has_the_states_of_its_domain() {
    for (keys, states) in [
        ("entity = 'binary_sensor.a'", ["on", "off"]),
        ("entity = 'cover.a'", ["open", "closed"]),
        ("entity = 'sensor.a'\nopen = 'tilted'", ["tilted", "closed"]),
        (
            "entity = 'switch.a'\nopen = 'off'\nclosed = 'on'",
            ["off", "on"],
        ),
    ] {
        let config = config(&contact(keys));
        let Contact::Network(NetworkContact::Mqtt(it)) = &config.contacts["c"] else {
            panic!("{keys} is no MQTT contact");
        };
        assert_eq!([&it.open, &it.closed], states);
        assert_eq!(config.statestream.contacts["c"].state_topic(), it.topic);
    }
}

#[test]
fn a_mistake_in_the_entity_is_named() {
    for (entity, words) in [
        ("hall_temperature", "is not an entity's id"),
        ("Hall Temperature", "is not an entity's id"),
        ("sensor.", "is not an entity's id"),
        ("sensor.hall.state", "is not an entity's id"),
        ("sensor.hall-1", "is not an entity's id"),
        ("sensor.küche", "is not an entity's id"),
        ("sensor.#", "is not an entity's id"),
        ("homeassistant/sensor/hall/state", "not its topic"),
        ("sensors.hall", "did you mean `sensor`?"),
        ("climate.hall", "is not a temperature; use one of `sensor`"),
        ("binary_sensor.hall", "is not a temperature"),
    ] {
        let text = streamed(&format!("entity = '{entity}'"));
        refused(&text, "3: sensors.s.entity", words);
    }
    for (entity, words) in [
        ("light.hall", "is not open or closed"),
        ("sensor.window", "mostly a `binary_sensor`"),
    ] {
        let text = contact(&format!("entity = '{entity}'"));
        refused(&text, "3: contacts.c.entity", words);
    }
    refused(
        &streamed(""),
        "1: sensors.s.entity",
        "sensor.hall_temperature",
    );
}

#[test]
fn a_mistake_in_another_key_is_named_once() {
    for (line, key, words) in [
        ("base_topic = 'ha/#'", "base_topic", "wildcards"),
        ("base_topic = 'ha/'", "base_topic", "leave out the `/`"),
        ("base_topic = 'hearth/rooms'", "base_topic", "Hearth's own"),
        ("unit = 'K'", "unit", "not known"),
        ("topic = 't'", "topic", "unknown key"),
    ] {
        let text = streamed(&format!("entity = 'sensor.a'\n{line}"));
        refused(&text, &format!("4: sensors.s.{key}"), words);
    }
    let misspelt = sensor("homeassistant", "entity = 'sensor.a'");
    refused(&misspelt, "2: sensors.s.type", "mean `home-assistant`");
}

#[test]
fn an_entity_needs_a_broker() {
    for (table, name) in [
        (streamed("entity = 'sensor.a'"), "sensors.s"),
        (contact("entity = 'binary_sensor.a'"), "contacts.c"),
    ] {
        let text = format!("mqtt = false\n{table}");
        refused(&text, "1: mqtt", &format!("{name} needs a broker"));
    }
}

#[test]
fn check_advises_on_an_unknown_unit_and_on_a_limit_with_no_timeout() {
    let advice = |top: &str, keys: &str| {
        let sensor = streamed(&format!("entity = 'sensor.a'\n{keys}"));
        config(&format!("{top}\n{sensor}")).advice().concat()
    };
    assert_eq!(advice(ROOM, ""), "");
    let fahrenheit = format!("units = 'F'{ROOM}");
    assert!(advice(&fahrenheit, "").contains("publish_attributes"));
    assert_eq!(advice(&fahrenheit, "unit = 'F'"), "");
    let limited = ROOM.replace("heat =", "limits = [{ sensor = 's', max = 27 }], heat =");
    assert!(advice(&limited, "").contains("set a `timeout`"));
    assert_eq!(advice(&limited, "timeout = '6h'"), "");
}
