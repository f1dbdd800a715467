//! Zigbee2MQTT, Tasmota and Shelly relays: their commands, leases and confirmations.

use serde_json::Value;

use crate::harness::*;

fn house(kind: &str, keys: &str) -> House {
    let relay = format!(
        "[relays.heater]\ntype = '{kind}'\ndevice = 'd'\nmin_on = '0s'\nmin_off = '0s'\n{keys}"
    );
    House::start(&[ONE_ROOM, &relay])
}

fn calls(house: &House, since: u32) -> Vec<Value> {
    let payloads = house.payloads_since("d/rpc", since).into_iter();
    payloads
        .map(|call| serde_json::from_str(call).expect("a call is JSON"))
        .collect()
}

fn tasmota_commands(house: &House) -> Vec<String> {
    let messages = house.published().iter();
    messages
        .filter_map(|it| {
            Some(format!(
                "{} {}",
                it.topic.strip_prefix("cmnd/d/")?,
                it.payload
            ))
        })
        .collect()
}

/// Whether a message makes Hearth repeat its "off" to a relay.
fn is_corrected(house: &mut House, topic: &str, payload: &str) -> bool {
    let commands = |house: &House| house.published().iter().filter(|it| !it.retain).count();
    house.until(1);
    let before = commands(house);
    house.send(topic, payload);
    commands(house) > before
}

#[test]
fn a_shelly_is_switched_on_with_a_lease_and_off_without_even_if_inverted() {
    for invert in [false, true] {
        let mut house = house("shelly", &format!("invert = {invert}"));
        house.feel_at("room", &[(1, 18.0), (12, 21.0)]);
        let calls = calls(&house, 1);
        assert!(calls.iter().all(|call| call["method"] == "Switch.Set"));
        let mut expected = vec![json!({"id": 0, "on": !invert, "toggle_after": 600}); 6];
        expected.push(json!({"id": 0, "on": invert}));
        let params: Vec<_> = calls.iter().map(|call| call["params"].clone()).collect();
        assert_eq!(params, expected);
    }
}

#[test]
fn a_shellys_reply_confirms_what_was_asked_and_not_what_was_before() {
    let mut house = house("shelly", "channel = 1");
    house.feel("room", 18);
    let call = calls(&house, 0).pop().expect("a call");
    let replies = format!("{}/rpc", call["src"].as_str().expect("a source"));
    house.send("d/status/switch:1", json!({"id": 1, "output": false}));
    house.send(
        &replies,
        json!({"id": call["id"], "result": {"was_on": false}}),
    );
    house.until(15);
    house.shows(json!({"action": "heating", "alarms": []}));
    assert_eq!(calls(&house, 0).len(), 9, "off, on and seven repeats");
}

#[test]
fn tasmota_is_given_its_timer_before_each_on() {
    for (lease, pulse) in [
        ("'10m'", 700),
        ("'12s'", 112),
        ("'11s'", 110),
        ("'18h'", 64_900),
        ("false", 0),
    ] {
        let mut house = house("tasmota", &format!("channel = 2\nlease = {lease}"));
        house.feel("room", 18);
        house.shut_down();
        let timer = format!("PulseTime2 {pulse}");
        assert_eq!(
            tasmota_commands(&house),
            ["POWER2 OFF", &timer, "POWER2 ON", "POWER2 OFF"]
        );
    }
}

#[test]
fn an_inverted_tasmota_has_an_old_timer_cleared_with_the_loads_off() {
    let house = house("tasmota", "invert = true\nlease = false");
    assert_eq!(tasmota_commands(&house), ["PulseTime1 0", "POWER1 ON"]);
}

#[test]
fn each_gang_of_a_zigbee_unit_has_its_own_state() {
    for (keys, key) in [
        ("", "state"),
        ("channel = 2", "state_l2"),
        ("channel = 'left'", "state_left"),
    ] {
        let mut house = house("zigbee2mqtt", keys);
        house.feel("room", 18);
        let expected = ["OFF", "ON"].map(|state| json!({key: state}).to_string());
        assert_eq!(house.payloads_since("zigbee2mqtt/d/set", 0), expected);
    }
}

#[test]
fn a_relay_is_heard_on_its_own_channel_and_no_other() {
    let notice = r#"{"method": "NotifyStatus", "params": {"switch:1": {"output": true}}}"#;
    for (kind, own, other, topic, payload) in [
        ("tasmota", 1, 2, "stat/d/POWER", "ON"),
        ("tasmota", 1, 2, "stat/d/POWER1", "ON"),
        ("tasmota", 1, 2, "stat/d/RESULT", r#"{"POWER": "ON"}"#),
        ("tasmota", 2, 1, "stat/d/RESULT", r#"{"POWER2": "ON"}"#),
        (
            "tasmota",
            2,
            1,
            "tele/d/STATE",
            r#"{"POWER1": "OFF", "POWER2": "ON"}"#,
        ),
        (
            "zigbee2mqtt",
            2,
            1,
            "zigbee2mqtt/d",
            r#"{"state": "ON", "state_l1": null, "state_l2": "ON"}"#,
        ),
        (
            "shelly",
            0,
            1,
            "d/status/switch:0",
            r#"{"id": 0, "output": true}"#,
        ),
        ("shelly", 1, 0, "d/events/rpc", notice),
    ] {
        for channel in [own, other] {
            let mut house = house(kind, &format!("channel = {channel}"));
            let corrected = is_corrected(&mut house, topic, payload);
            assert_eq!(
                corrected,
                channel == own,
                "{payload} on {topic}, channel {channel}"
            );
        }
    }
}

#[test]
fn a_relay_that_is_offline_for_ten_minutes_is_a_fault() {
    for (kind, topic, gone, back) in [
        ("tasmota", "tele/d/LWT", "Offline", "Online"),
        ("shelly", "d/online", "false", "true"),
        (
            "zigbee2mqtt",
            "zigbee2mqtt/d/availability",
            "offline",
            "online",
        ),
        (
            "zigbee2mqtt",
            "zigbee2mqtt/bridge/state",
            "offline",
            "online",
        ),
    ] {
        let mut house = house(kind, "");
        house.send(topic, gone);
        house.until(11);
        house.alarm("relay_fault");
        house.send(topic, back);
        house.no_alarm("relay_fault");
    }
}

#[test]
fn a_restarted_bridge_does_not_revive_a_relay_that_is_itself_offline() {
    let mut house = house("zigbee2mqtt", "");
    house.send("zigbee2mqtt/d/availability", "offline");
    house.until(11);
    house.send("zigbee2mqtt/bridge/state", "offline");
    house.send("zigbee2mqtt/bridge/state", "online");
    house.send("zigbee2mqtt/d", json!({"state": "OFF"}));
    house.alarm("relay_fault");
}

#[test]
fn a_retained_online_does_not_outweigh_an_absent_bridge() {
    let mut house = house("zigbee2mqtt", "");
    house.send_retained("zigbee2mqtt/bridge/state", "offline");
    house.send_retained("zigbee2mqtt/d/availability", "online");
    house.until(11);
    house.alarm("relay_fault");
}

#[test]
fn a_shelly_that_refuses_commands_is_a_faulty_relay_until_it_obeys() {
    for (invert, refuses_off) in [(false, true), (false, false), (true, true), (true, false)] {
        let relay = format!(
            "relays.heater = {{ type = 'shelly', device = 'd', min_off = '3m', invert = {invert} }}"
        );
        let mut house = House::start(&[ONE_ROOM, &relay]);
        let (mut answered, mut idle) = (0, 0);
        let mut answer = |house: &mut House, obeys: bool| {
            let calls = calls(house, 0);
            for call in &calls[answered..] {
                let is_off = call["params"]["on"] == invert;
                let reply = match obeys || (is_off && !refuses_off) {
                    true => json!({"id": call["id"], "result": {"was_on": false}}),
                    false => json!({"id": call["id"], "error": {"code": -109, "message": "No"}}),
                };
                house.send("d/hearth/rpc", reply);
            }
            answered = calls.len();
        };
        for minute in 0..90 {
            house.until(minute);
            house.feel("room", 18);
            answer(&mut house, minute >= 30);
            if (15..30).contains(&minute) {
                house.shows(json!({"alarms": ["relay_fault"]}));
                idle += u32::from(house.state()["action"] != "heating");
            }
        }
        assert!(idle > 0, "it shows as heating throughout");
        house.shows(json!({"action": "heating", "alarms": []}));
    }
}
