//! The plain MQTT dialect, on payloads as devices send them.
#![cfg(test)]

use std::time::Duration;

use hearth_config::{MqttRelay, MqttSensor, NetworkRelay, NetworkSensor, RelayDevice, Units};
use hearth_drivers::network::{self, Heard, Junk, Report, Sample};
use serde_json::json;

fn sensor(field: Option<&str>) -> MqttSensor {
    MqttSensor {
        topic: "t/+".into(),
        field: field.map(Into::into),
        matches: Vec::new(),
        unit: Units::Celsius,
        availability_topic: Some("t/status".into()),
    }
}

fn decode(sensor: &MqttSensor, topic: &str, payload: &str) -> Heard<Sample> {
    network::read_sensor(&NetworkSensor::Mqtt(sensor.clone()), topic, payload)
}

fn celsius(sensor: &MqttSensor, payload: &str) -> Option<f64> {
    match decode(sensor, "t/hall", payload).unwrap()? {
        Report::Value(Sample { reading, .. }) => Some(reading.temperature.celsius()),
        other => panic!("{other:?}"),
    }
}

fn relay(on: &str, off: &str) -> RelayDevice {
    RelayDevice::Mqtt(MqttRelay {
        topic: "r/set".into(),
        on: on.into(),
        off: off.into(),
        state_topic: Some("r/state".into()),
        availability_topic: Some("r/status".into()),
    })
}

fn closed(relay: &RelayDevice, payload: &str) -> Result<Option<bool>, Junk> {
    let report = network::read_relay(relay, "r/state", payload)?;
    Ok(report.map(|report| report == Report::Value(true)))
}

#[test]
fn a_bare_number_is_read_however_it_is_wrapped() {
    for payload in [
        "19.5",
        " 19.50\r\n",
        "\"19.5\"",
        "\" 19.5 \"",
        "+19.5",
        "19.5\0",
        "\u{feff}19.5",
    ] {
        assert_eq!(celsius(&sensor(None), payload), Some(19.5), "{payload:?}");
    }
}

#[test]
fn what_is_not_a_finite_number_is_junk() {
    for payload in [
        "",
        "nan",
        "NaN",
        "-inf",
        "1e999",
        "1e9",
        "null",
        "true",
        "unavailable",
        "{}",
        "[19]",
        "19,5",
    ] {
        assert!(
            decode(&sensor(None), "t/hall", payload).is_err(),
            "{payload:?}"
        );
    }
    for payload in [
        r#"{"t":null}"#,
        r#"{"t":"nan"}"#,
        r#"{"t":true}"#,
        r#"{"t":1"#,
        "19",
    ] {
        assert!(
            decode(&sensor(Some("t")), "t/hall", payload).is_err(),
            "{payload:?}"
        );
    }
}

#[test]
fn junk_is_quoted_briefly_and_escaped() {
    for payload in ["é\n\u{1b}[2J".repeat(40_000), "[".repeat(200_000)] {
        let text = decode(&sensor(None), "t/hall", &payload)
            .unwrap_err()
            .to_string();
        assert!(
            text.len() < 200 && !text.contains(char::is_control),
            "{text}"
        );
    }
}

#[test]
fn json_for_a_sensor_with_no_field_names_the_key_to_set() {
    let junk = decode(&sensor(None), "t/hall", r#"{"t":19}"#).unwrap_err();
    assert!(junk.to_string().contains("`field`"), "{junk}");
}

#[test]
fn a_dotted_path_goes_through_objects_arrays_and_keys_with_dots() {
    for (field, payload) in [
        (
            "DS18B20-1.Temperature",
            r#"{"DS18B20-1":{"Temperature":"20.5"}}"#,
        ),
        ("probes.1.c", r#"{"probes":[{"c":3},{"c":20.5}]}"#),
        ("0", "[20.5]"),
        ("sensor.hall.c", r#"{"sensor":{},"sensor.hall":{"c":20.5}}"#),
    ] {
        assert_eq!(
            celsius(&sensor(Some(field)), payload),
            Some(20.5),
            "{field}"
        );
    }
}

#[test]
fn a_message_without_the_field_or_on_another_topic_says_nothing() {
    assert_eq!(celsius(&sensor(Some("t")), r#"{"battery":97}"#), None);
    assert_eq!(decode(&sensor(None), "other/hall", "19"), Ok(None));
}

#[test]
fn match_picks_one_device_out_of_many() {
    let sensor = MqttSensor {
        matches: vec![("id".into(), json!(42)), ("model".into(), json!("Acurite"))],
        unit: Units::Fahrenheit,
        ..sensor(Some("f"))
    };
    for id in ["42", "42.0", "\"42\""] {
        let payload = format!(r#"{{"id":{id},"model":"Acurite","f":68}}"#);
        assert_eq!(celsius(&sensor, &payload), Some(20.0), "{id}");
    }
    for other in [
        r#"{"id":43,"model":"Acurite","f":68}"#,
        r#"{"id":42,"f":"nan"}"#,
        "hello",
    ] {
        assert_eq!(celsius(&sensor, other), None, "{other}");
    }
}

#[test]
fn humidity_beside_the_temperature_is_taken_if_it_is_a_percentage() {
    for (humidity, expected) in [
        ("46", Some(46.0)),
        ("\"46\"", Some(46.0)),
        ("146", None),
        ("null", None),
    ] {
        let payload = format!(r#"{{"humidity":1,"a":{{"t":20,"humidity":{humidity}}}}}"#);
        let report = decode(&sensor(Some("a.t")), "t/hall", &payload).unwrap();
        assert!(
            matches!(report, Some(Report::Value(Sample { reading, .. })) if reading.humidity == expected),
            "{report:?}"
        );
    }
}

#[test]
fn last_seen_dates_a_reading_and_never_spoils_it() {
    let noon = "2027-01-11T12:00:00Z".parse().ok();
    for (last_seen, expected) in [
        (json!("2027-01-11T13:00:00+01:00"), noon),
        (json!("2027-01-11T12:00:00.000Z"), noon),
        (json!(1_799_668_800_000_u64), noon),
        (json!("1799668800"), noon),
        (json!("yesterday"), None),
        (json!(1e300), None),
        (json!(null), None),
    ] {
        let payload = json!({"t": 20, "last_seen": last_seen}).to_string();
        let report = decode(&sensor(Some("t")), "t/hall", &payload).unwrap();
        assert!(
            matches!(report, Some(Report::Value(Sample { taken, .. })) if taken == expected),
            "{last_seen}: {report:?}"
        );
    }
}

#[test]
fn availability_is_understood_in_every_makers_words() {
    let online = |payload| decode(&sensor(None), "t/status", payload);
    for payload in [
        "offline",
        "Offline\n",
        "false",
        "0",
        r#"{"state":"offline"}"#,
    ] {
        assert_eq!(
            online(payload),
            Ok(Some(Report::Online(false))),
            "{payload}"
        );
    }
    for payload in ["online", "Online", "true", r#"{"state":"online"}"#] {
        assert_eq!(online(payload), Ok(Some(Report::Online(true))), "{payload}");
    }
    assert!(online("19.5").is_err());
    let report = network::read_relay(&relay("ON", "OFF"), "r/status", "Offline");
    assert_eq!(report, Ok(Some(Report::Online(false))));
}

#[test]
fn one_topic_may_carry_both_readings_and_availability() {
    let sensor = MqttSensor {
        availability_topic: Some("t/+".into()),
        ..sensor(None)
    };
    assert_eq!(celsius(&sensor, "0"), Some(0.0));
    assert_eq!(
        decode(&sensor, "t/hall", "offline"),
        Ok(Some(Report::Online(false)))
    );
    assert_eq!(
        network::sensor_topics(&NetworkSensor::Mqtt(sensor)),
        ["t/+"]
    );
}

#[test]
fn a_relay_is_commanded_in_its_own_words_and_heard_on_its_own_topics() {
    let relay = relay("heat", "idle");
    let output = NetworkRelay {
        device: relay.clone(),
        refresh: Duration::MAX,
        lease: None,
    };
    assert_eq!(
        network::command(&output, false, true),
        [("r/set".into(), "heat".into())]
    );
    assert_eq!(
        network::command(&output, false, false),
        [("r/set".into(), "idle".into())]
    );
    assert_eq!(network::relay_topics(&relay), ["r/state", "r/status"]);
    assert_eq!(network::read_relay(&relay, "r/set", "heat"), Ok(None));
    assert_eq!(closed(&relay, " HEAT "), Ok(Some(true)));
}

#[test]
fn a_relays_state_may_differ_in_form_from_its_command() {
    let leased = relay(r#"{"state":"ON","on_time":600}"#, r#"{"state":"OFF"}"#);
    for relay in [relay("ON", "OFF"), leased] {
        for payload in ["ON", "on\n", "true", "1", r#"{"state":"on","power":3}"#] {
            assert_eq!(closed(&relay, payload), Ok(Some(true)), "{payload}");
        }
        for payload in ["Off", "0", "overpower", r#"{"state":"OFF"}"#] {
            assert_eq!(closed(&relay, payload), Ok(Some(false)), "{payload}");
        }
        assert_eq!(closed(&relay, r#"{"linkquality":80}"#), Ok(None));
        assert!(closed(&relay, "toggle").is_err() && closed(&relay, "").is_err());
    }
}

#[test]
fn the_files_words_outrank_the_usual_ones() {
    let reversed = relay("0", "1");
    assert_eq!(closed(&reversed, "0"), Ok(Some(true)));
    assert!(closed(&reversed, "on").is_err());
    assert_eq!(closed(&relay("A", "a"), "a"), Ok(Some(false)));
}

#[test]
fn a_tasmota_s_probe_is_found_by_its_number() {
    use hearth_drivers::network::{Report, read_sensor};

    let celsius = |number: &str, payload| {
        let (device, probe) = ("d".into(), Some(number.into()));
        let sensor = NetworkSensor::Tasmota { device, probe };
        match read_sensor(&sensor, "tele/d/SENSOR", payload) {
            Ok(Some(Report::Value(sample))) => Some(sample.reading.temperature.celsius()),
            _ => None,
        }
    };
    let two = r#"{"DS18B20-1": {"Temperature": 18}, "DS18B20-2": {"Temperature": 19}}"#;
    let one = r#"{"ESP32": {"Temperature": 50}, "SI7021": {"Temperature": 20}}"#;
    assert_eq!(celsius("2", two), Some(19.0));
    assert_eq!((celsius("1", one), celsius("2", one)), (Some(20.0), None));
}

#[test]
fn a_relay_may_be_commanded_on_more_topics_than_hearth_uses() {
    for (keys, expected) in [
        ("type = 'tasmota', device = 'a'", "cmnd/a cmnd/tasmotas"),
        (
            "type = 'mqtt', topic = 'cmnd/a/POWER'",
            "cmnd/a cmnd/tasmotas",
        ),
        (
            "type = 'shelly', device = 'a'",
            "a/rpc a/command shellies/command",
        ),
        (
            "type = 'zigbee2mqtt', device = 'a'",
            "zigbee2mqtt/a zigbee2mqtt/bridge",
        ),
        ("type = 'mqtt', topic = 'home/a/set/state'", "home/a/set"),
        ("type = 'mqtt', topic = 'a'", "a"),
    ] {
        let file = format!("relays.a = {{ {keys} }}");
        let house = hearth_config::House::parse(&file, "test.toml".as_ref()).unwrap();
        let hearth_config::Output::Network(relay) = &house.relays["a"].output else {
            panic!("{keys} is wired");
        };
        let topics = hearth_drivers::network::command_topics(&relay.device);
        assert_eq!(topics.join(" "), expected);
    }
}
