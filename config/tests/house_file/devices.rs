//! Devices known by name, their leases, and contacts.

use std::time::Duration;

use hearth_config::{Config, Id, NetworkRelay, NetworkSensor, Output, SensorSource};

use crate::{house, parse};

fn relay(keys: &str) -> NetworkRelay {
    match &house(&format!("relays.a = {{ device = 'd', {keys} }}")).relays[0].output {
        Output::Network(relay) => relay.clone(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn refuses(text: &str, words: &str) {
    let errors = parse(text).unwrap_err();
    assert!(errors.contains(words), "{errors}");
    assert_eq!(errors.lines().count(), 1, "{errors}");
}

#[test]
fn sensors_on_batteries_may_be_silent_for_longer() {
    for (kind, minutes) in [("tasmota", 90), ("zigbee2mqtt", 180), ("shelly", 180)] {
        // They know their own unit, even in a °F house.
        let house = house(&format!(
            "units = 'F'\nsensors.a = {{ type = '{kind}', device = 'd' }}"
        ));
        assert_eq!(house.sensors[0].timeout.as_secs(), minutes * 60, "{kind}");
    }
}

#[test]
fn a_relay_has_a_lease_where_its_device_can_honour_one() {
    for (keys, lease, refresh) in [
        ("type = 'tasmota'", Some(600), 120),
        ("type = 'shelly'", Some(600), 120),
        ("type = 'shelly', invert = true", Some(600), 120),
        ("type = 'zigbee2mqtt'", None, 120),
        ("type = 'zigbee2mqtt', lease = false", None, 120),
        ("type = 'tasmota', invert = true, lease = false", None, 120),
        ("type = 'tasmota', lease = '18h'", Some(64_800), 120),
        ("type = 'shelly', lease = '4m'", Some(240), 120),
        ("type = 'shelly', lease = '90s'", Some(90), 30),
        ("type = 'shelly', lease = false, refresh = '1h'", None, 3600),
    ] {
        let relay = relay(keys);
        assert_eq!(relay.lease, lease.map(Duration::from_secs), "{keys}");
        assert_eq!(relay.refresh.as_secs(), refresh, "{keys}");
    }
}

#[test]
fn a_lease_that_the_device_cannot_honour_is_refused() {
    for (keys, words) in [
        (
            "type = 'zigbee2mqtt', device = 'd', lease = '10m'",
            "lease: many Zigbee",
        ),
        (
            "type = 'mqtt', topic = 't', lease = '10m'",
            "lease: a plain `mqtt`",
        ),
        (
            "type = 'gpio', pin = 4, lease = '10m'",
            "lease: unknown key",
        ),
        (
            "type = 'tasmota', device = 'd', invert = true",
            "write `lease = false`",
        ),
        (
            "type = 'tasmota', device = 'd', invert = true, lease = '5m'",
            "switch the load on",
        ),
        (
            "type = 'tasmota', device = 'd', channel = 9",
            "first 8 relays",
        ),
        (
            "type = 'tasmota', device = 'd', lease = '18h1s'",
            "relays.a.lease",
        ),
        (
            "type = 'shelly', device = 'd', lease = '0s'",
            "relays.a.lease",
        ),
        ("type = 'shelly', device = 'd', lease = true", "or false"),
        (
            "type = 'shelly', device = 'd', refresh = '6m'",
            "go down to \"5m\"",
        ),
    ] {
        refuses(&format!("relays.a = {{ {keys} }}"), words);
    }
}

#[test]
fn a_devices_name_cannot_reach_other_topics() {
    for kind in ["zigbee2mqtt", "tasmota", "shelly"] {
        for section in ["sensors", "relays"] {
            for name in ["+", "a/#", "", "a/", "a//b", " a", "$SYS", "a\\u0000"] {
                let text = format!("{section}.a = {{ type = '{kind}', device = \"{name}\" }}");
                refuses(&text, ".a.device");
            }
        }
    }
    for (keys, words) in [
        (
            "type = 'zigbee2mqtt', device = 'zigbee2mqtt/d'",
            "without `zigbee2mqtt/`",
        ),
        (
            "type = 'zigbee2mqtt', device = 'd/set'",
            "only the friendly name",
        ),
        (
            "type = 'zigbee2mqtt', device = 'bridge/request/restart'",
            "only the friendly name",
        ),
        (
            "type = 'zigbee2mqtt', device = 'rooms/a', base_topic = 'hearth'",
            "Hearth's own",
        ),
        ("type = 'tasmota', device = 'cmnd/d'", "without `cmnd/`"),
        ("type = 'shelly', device = 'hearth'", "Hearth's own"),
        (
            "type = 'shelly', device = 'shellies/shelly1-B929CC'",
            "first-generation",
        ),
    ] {
        refuses(&format!("relays.a = {{ {keys} }}"), words);
    }
}

#[test]
fn two_relays_share_a_device_but_not_a_channel() {
    for (kind, first, second) in [
        ("zigbee2mqtt", "'L1'", 2),
        ("tasmota", "1", 2),
        ("shelly", "0", 1),
    ] {
        let pair = |channel: &dyn std::fmt::Display| {
            format!(
                "relays.a = {{ type = '{kind}', device = 'd' }}\n\
                 relays.b = {{ type = '{kind}', device = 'd', channel = {channel} }}"
            )
        };
        refuses(&pair(&first), "already used by relays.a.device");
        assert_eq!(house(&pair(&second)).relays.len(), 2);
    }
    refuses(
        "relays.a = { type = 'tasmota', device = 'd' }\n\
         relays.b = { type = 'mqtt', topic = 'cmnd/d/POWER' }",
        "already used by relays.a.device",
    );
}

#[test]
fn a_new_lease_leaves_a_relay_wired_as_it_was_and_a_new_channel_does_not() {
    let shelly = |keys| {
        let text = format!("relays.a = {{ type = 'shelly', device = 'd', {keys} }}");
        house(&text).relays[0].clone()
    };
    assert!(shelly("lease = '5m'").is_wired_like(&shelly("channel = 0")));
    assert!(!shelly("channel = 1").is_wired_like(&shelly("channel = 0")));
}

#[test]
fn a_contact_needs_two_words_and_a_pin_of_its_own() {
    refuses(
        "contacts.w = { type = 'mqtt', topic = 'w', open = 'off' }",
        "are the same",
    );
    refuses(
        "relays.a = { type = 'gpio', pin = 4 }\ncontacts.w = { type = 'gpio', pin = 4 }",
        "pin 4 is already used",
    );
}

fn sensor(kind: &str, keys: &str) -> String {
    format!("sensors.a = {{ type = '{kind}', device = 'd', {keys} }}")
}

#[test]
fn a_shelly_s_field_means_its_channel_or_is_refused() {
    let source = |keys| house(&sensor("shelly", keys)).sensors[0].source.clone();
    assert_eq!(source("field = 'tC'"), source("channel = 0"));
    for keys in [
        "field = 'temperature:100'",
        "field = 'temperature:100.tC', channel = 100",
        "field = 'temperature', channel = 100",
    ] {
        assert_eq!(source(keys), source("channel = 100"), "{keys}");
    }
    for keys in ["field = 'rh'", "field = 'temperature:1', channel = 2"] {
        refuses(&sensor("shelly", keys), "`channel`");
    }
}

#[test]
fn a_tasmota_s_channel_is_the_number_of_its_probe() {
    let (device, probe) = ("d".into(), Some("2".into()));
    assert_eq!(
        house(&sensor("tasmota", "channel = 2")).sensors[0].source,
        SensorSource::Network(NetworkSensor::Tasmota { device, probe })
    );
    refuses(&sensor("tasmota", "channel = 2, field = 'x'"), "keep one");
}

#[test]
fn a_sensor_that_knows_its_unit_says_so() {
    for kind in ["tasmota", "shelly", "zigbee2mqtt"] {
        refuses(&sensor(kind, "unit = 'F'"), "knows its own unit");
    }
    refuses("sensors.a = { type = 'lm75', unit = 'C' }", "its own unit");
}

#[test]
fn a_tasmota_sleeps_only_if_the_file_says_so() {
    let text = "sensors.a = { type = 'tasmota', device = 'a', sleeps = true }
                sensors.b = { type = 'tasmota', device = 'b' }";
    let config = Config::parse(text, "test.toml".as_ref()).unwrap();
    let sleepers = Vec::from_iter(config.sleeping_sensors.iter().map(Id::as_str));
    assert_eq!(sleepers, ["a"]);
    refuses(
        "sensors.a = { type = 'tasmota', device = 'a', sleeps = 'often' }",
        "sleeps",
    );
}
