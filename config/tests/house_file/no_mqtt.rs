//! `mqtt = false`.

use hearth_config::Config;

use crate::{HALL, mistakes::refused};

fn config(top: &str) -> Config {
    let text = format!("{top}\n{HALL}fallback_duty = '10%'");
    Config::parse(&text, "hearth.toml".as_ref()).unwrap()
}

#[test]
fn mqtt_is_on_unless_the_file_turns_it_off() {
    for top in ["", "mqtt = true", "mqtt.port = 1884"] {
        assert!(config(top).uses_mqtt, "{top}");
    }
    assert!(!config("mqtt = false").uses_mqtt);
}

#[test]
fn whatever_needs_a_broker_is_named() {
    for (name, keys) in [
        ("sensors.it", "type = 'tasmota', device = 'd'"),
        ("relays.it", "type = 'mqtt', topic = 't'"),
        ("contacts.it", "type = 'zigbee2mqtt', device = 'd'"),
        ("agents.it", "file = 'it.asl', topics.people = 't'"),
    ] {
        let text = format!("mqtt = false\n{name} = {{ {keys} }}");
        refused(&text, "1: mqtt", &format!("{name} needs a broker"));
    }
    assert!(!config("mqtt = false\nagents.it.file = 'it.asl'").uses_mqtt);
}

#[test]
fn there_is_no_advice_about_a_broker() {
    let mut config = config("mqtt = false");
    // As `HEARTH_MQTT__TLS` would.
    config.broker.tls = true;
    assert_eq!(config.advice(), [""; 0]);
    config.uses_mqtt = true;
    assert!(config.advice().concat().contains("8883"));
}

#[test]
fn the_key_under_a_heading_is_sent_to_the_top() {
    let text = format!("{HALL}mqtt = false");
    refused(&text, "12: rooms.hall.mqtt", "at the top");
}
