//! Zigbee2MQTT, Tasmota and Shelly thermometers, in the payloads that their makers describe.

use crate::harness::*;

const ZIGBEE: &str = "sensors.room = { type = 'zigbee2mqtt', device = 'study' }";
const TASMOTA: &str = "sensors.room = { type = 'tasmota', device = 'node' }";
const SHELLY: &str = "sensors.room = { type = 'shelly', device = 'ht' }";
const STUDY_TOPIC: &str = "zigbee2mqtt/study";
const AVAILABILITY: &str = "zigbee2mqtt/study/availability";
const BRIDGE: &str = "zigbee2mqtt/bridge/state";
const TELEMETRY: &str = "tele/node/SENSOR";

#[test]
fn a_zigbee_reading_is_as_old_as_its_last_seen() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
    house.send(
        STUDY_TOPIC,
        json!({"temperature": 17, "last_seen": "2027-01-11T05:00:00Z"}),
    );
    house.send(STUDY_TOPIC, json!({"battery": 97}));
    house.until(1);
    let reading =
        json!({"temperature": 17.5, "humidity": 46, "last_seen": "2027-01-11T13:01:00+01:00"});
    house.send(STUDY_TOPIC, &reading);
    house.shows(json!({"temperature": 17.5, "humidity": 46}));
    house.until(100);
    house.send(STUDY_TOPIC, &reading);
    house.until(185);
    house.switched("heater", [1, 181]);
}

#[test]
fn a_restarted_bridge_cannot_revive_a_dead_sensor_from_its_cache() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
    house.send(AVAILABILITY, json!({"state": "offline"}));
    house.send(BRIDGE, "offline");
    house.send(BRIDGE, "online");
    house.send(STUDY_TOPIC, json!({"temperature": 17}));
    house.alarm("sensor_lost");
    house.send(AVAILABILITY, json!({"state": "online"}));
    house.alarm("sensor_lost");
    house.send(STUDY_TOPIC, json!({"temperature": 17}));
    house.no_alarm("sensor_lost");
}

#[test]
fn among_a_bridges_repeats_only_a_later_date_revives_an_offline_sensor() {
    let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
    let dated = |minute: i32| json!({"temperature": 17, "last_seen": house.wall_clock(minute)});
    let (cached, fresh) = (dated(-30), dated(0));
    house.send_retained(AVAILABILITY, "offline");
    house.send(BRIDGE, "online");
    house.send(STUDY_TOPIC, cached);
    house.alarm("sensor_lost");
    house.send(STUDY_TOPIC, fresh);
    house.no_alarm("sensor_lost");
}

#[test]
fn a_zigbee_sensor_may_have_another_bridge_field_or_endpoint() {
    for (keys, field) in [
        ("channel = 2", "temperature_l2"),
        ("field = 'local_temperature'", "local_temperature"),
    ] {
        let sensor = format!(
            "sensors.room = {{ type = 'zigbee2mqtt', base_topic = 'z', device = 'up/Küche 1', {keys} }}"
        );
        let mut house = House::start(&[ONE_ROOM, &sensor]);
        house.send("z/up/Küche 1", json!({"temperature": 30, field: 18}));
        house.shows(json!({"temperature": 18}));
    }
}

#[test]
fn tasmota_says_its_own_unit_and_its_processor_is_no_probe() {
    let mut house = House::start(&[ONE_ROOM, TASMOTA]);
    house.send(
        TELEMETRY,
        json!({
            "Time": "1970-01-01T00:05:00", "ESP32": {"Temperature": 120},
            "SI7021": {"Temperature": 59, "Humidity": 40}, "TempUnit": "F",
        }),
    );
    house.shows(json!({"temperature": 15, "humidity": 40}));
    house.send("tele/node/LWT", "Offline");
    house.alarm("sensor_lost");
}

#[test]
fn a_tasmota_probe_is_followed_by_its_id_and_never_guessed() {
    let two = json!({
        "DS18B20-1": {"Id": "01144A0CB2AA", "Temperature": 45},
        "DS18B20-2": {"Id": "0316A2795CFF", "Temperature": 19}, "TempUnit": "C",
    });
    let one_left = json!({"DS18B20": {"Id": "0316A2795CFF", "Temperature": 18}, "TempUnit": "C"});
    for (field, first, then) in [("0316a2795cff", 19, 18), ("DS18B20-2", 19, 19)] {
        let mut house = House::start(&[
            ONE_ROOM,
            TASMOTA,
            &format!("sensors.room.field = '{field}'"),
        ]);
        house.send(TELEMETRY, &two);
        house.shows(json!({"temperature": first}));
        house.send(TELEMETRY, &one_left);
        house.shows(json!({"temperature": then}));
    }
    let mut house = House::start(&[ONE_ROOM, TASMOTA]);
    house.send(TELEMETRY, &two);
    house.shows(json!({"temperature": null}));
}

#[test]
fn a_sleeping_shelly_is_not_lost_until_its_timeout() {
    let mut house = House::start(&[ONE_ROOM, SHELLY]);
    let params =
        json!({"ts": 2.1, "temperature:0": {"tC": 18, "tF": 64.4}, "humidity:0": {"rh": 51}});
    house.send(
        "ht/events/rpc",
        json!({"method": "NotifyFullStatus", "params": params}),
    );
    house.send("ht/online", false);
    house.shows(json!({"temperature": 18, "humidity": 51}));
    house.until(185);
    house.switched("heater", [0, 180]);
}

#[test]
fn a_shelly_add_on_is_not_the_relays_own_temperature_and_is_lost_when_offline() {
    let mut house = House::start(&[ONE_ROOM, SHELLY, "sensors.room.channel = 100"]);
    house.send("ht/status/temperature:100", json!({"id": 100, "tC": 18}));
    let params = json!({"switch:0": {"temperature": {"tC": 44}}, "temperature:101": {"tC": 30}});
    house.send(
        "ht/events/rpc",
        json!({"method": "NotifyStatus", "params": params}),
    );
    house.shows(json!({"temperature": 18}));
    house.send("ht/online", false);
    house.alarm("sensor_lost");
}

#[test]
fn an_unexpected_payload_changes_nothing() {
    for (sensor, topic, shape) in [
        (ZIGBEE, STUDY_TOPIC, r#"{"temperature": X}"#),
        (
            TASMOTA,
            TELEMETRY,
            r#"{"AM2301": {"Temperature": X}, "TempUnit": "C"}"#,
        ),
        (SHELLY, "ht/status/temperature:0", r#"{"id": 0, "tC": X}"#),
    ] {
        let mut house = House::start(&[ONE_ROOM, sensor]);
        house.send(topic, shape.replace('X', "21"));
        for junk in ["null", "true", "\"nan\"", "[3]", "{}", "-127", "1e999", ""] {
            house.send(topic, shape.replace('X', junk));
            house.send(topic, junk);
        }
        house.shows(json!({"temperature": 21, "alarms": []}));
        house.never_switched("heater");
    }
}

#[test]
fn one_radio_topic_carries_many_sensors() {
    let sensor = "sensors.room = { type = 'mqtt', topic = 'rtl_433/+/events', field = 'temperature_C', match.channel = 2 }";
    let mut house = House::start(&[ONE_ROOM, sensor]);
    house.send(
        "rtl_433/pi/events",
        json!({"channel": 2, "temperature_C": "21.5"}),
    );
    house.send(
        "rtl_433/pi/events",
        json!({"channel": 1, "temperature_C": 3}),
    );
    house.shows(json!({"temperature": 21.5}));
}

#[test]
fn a_zigbee_reading_is_fahrenheit_only_if_it_cannot_be_celsius() {
    for (degrees, deficit, shown) in [
        (21, None, 21),
        (68, None, 20),
        (41, Some(0.44), 5),
        (21, Some(1.24), 21),
    ] {
        let mut house = House::start(&[ONE_ROOM, ZIGBEE]);
        let reading = json!({"temperature": degrees, "humidity": 50, "vpd": deficit, "temperature_unit": "fahrenheit"});
        house.send(STUDY_TOPIC, reading);
        house.shows(json!({ "temperature": shown }));
    }
}

#[test]
fn a_hot_floor_is_not_taken_for_fahrenheit() {
    let floor = "sensors.floor = { type = 'zigbee2mqtt', device = 'study' }";
    let mut house = House::start(&[ONE_ROOM, FLOOR_LIMIT, floor]);
    house.feel("room", 18);
    house.send(
        STUDY_TOPIC,
        json!({"temperature": 50, "temperature_unit": "fahrenheit"}),
    );
    house.never_switched("heater");
}

#[test]
fn a_tasmota_relays_own_temperature_is_never_the_room() {
    for (own, keys) in [
        ("ANALOG", ""),
        ("ANALOG", "sensors.room.channel = 1"),
        ("BL09XX", ""),
    ] {
        let mut house = House::start(&[ONE_ROOM, TASMOTA, keys]);
        let alone = json!({own: {"Temperature": 31.5}, "TempUnit": "C"});
        house.send(TELEMETRY, &alone);
        house.shows(json!({"temperature": null}));
        house.send(
            TELEMETRY,
            json!({own: {"Temperature": 31.5}, "DS18B20": {"Temperature": 12.5}, "TempUnit": "C"}),
        );
        house.send(TELEMETRY, &alone);
        house.shows(json!({"temperature": 12.5}));
        house.until(5);
        house.alarm("sensor_lost");
    }
}

#[test]
fn a_tasmota_probe_is_found_by_its_name_or_number_with_either_separator() {
    let probes = json!({
        "ANALOG": {"Temperature": 17}, "DS18B20_1": {"Temperature": 18}, "DS18B20_2": {"Temperature": 19},
    });
    for (key, shown) in [
        ("channel = 2", 19),
        ("field = 'DS18B20-2'", 19),
        ("field = 'ANALOG'", 17),
    ] {
        let mut house = House::start(&[ONE_ROOM, TASMOTA, &format!("sensors.room.{key}")]);
        house.send(TELEMETRY, &probes);
        house.shows(json!({ "temperature": shown }));
    }
}

#[test]
fn a_sleeping_tasmota_is_not_lost_until_its_timeout() {
    let mut house = House::start(&[ONE_ROOM, TASMOTA, "sensors.room.sleeps = true"]);
    house.send_retained("tele/node/LWT", "Offline");
    house.send_retained(TELEMETRY, json!({"BME280": {"Temperature": 15}}));
    house.until(15);
    house.send(TELEMETRY, json!({"BME280": {"Temperature": 15}}));
    house.send("tele/node/LWT", "Offline");
    house.until(120);
    house.switched("heater", [0, 105]);
}

#[test]
fn a_shelly_that_is_awake_is_asked_when_it_connects_and_when_it_is_silent() {
    let mut house = House::start(&[ONE_ROOM, SHELLY, "sensors.room.channel = 100"]);
    let request = house.messages("ht/rpc")[0].payload.clone();
    let call: serde_json::Value = serde_json::from_str(&request).expect("a call is JSON");
    assert_eq!(
        [&call["method"], &call["params"], &call["src"]],
        [
            &json!("Temperature.GetStatus"),
            &json!({"id": 100}),
            &json!("ht/hearth")
        ]
    );
    house.until(1);
    house.send(
        "ht/hearth/rpc",
        json!({"id": call["id"], "result": {"id": 100, "tC": 18}}),
    );
    house.send(
        "ht/hearth/rpc",
        json!({"id": 1, "error": {"message": "a relay's refusal"}}),
    );
    house.until(20);
    house.send("ht/online", true);
    house.lose_broker();
    house.until(40);
    house.regain_broker();
    house.send(
        "ht/hearth/rpc",
        json!({"id": call["id"], "error": {"message": "no such probe"}}),
    );
    house.until(50);
    house.sent("ht/rpc", &request, [0, 16, 20, 40, 42]);
    house.switched("heater", [1, 45]);
}

#[test]
fn a_shelly_that_sleeps_is_not_asked() {
    let mut house = House::start(&[ONE_ROOM, SHELLY]);
    house.until(20);
    assert!(house.messages("ht/rpc").is_empty());
}
