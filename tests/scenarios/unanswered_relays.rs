//! A silent relay is not assumed to have obeyed, and a tripping relay is retried with back-off.

use crate::{doubtful_relays::heating, harness::*};

const ZIGBEE_VALVE: &str = "relays.room_valve = { type = 'zigbee2mqtt', device = 'valve' }";
const SHELLY: &str =
    "relays.heater = { type = 'shelly', device = 'pm', min_on = '0s', min_off = '0s' }";

#[test]
fn a_burner_waits_for_its_valve_to_answer() {
    let mut house = House::start(&[BOILER, ZIGBEE_VALVE]);
    house.feel("room", 16);
    house.until(30);
    house.problem(
        "relay_fault",
        "rooms.room",
        &["room_valve", "never answered"],
    );
    house.send("zigbee2mqtt/valve", json!({ "state": "ON" }));
    house.until(40);
    house.switched("burner", [33]);
    house.no_alarm("relay_fault");
}

#[test]
fn an_earlier_answer_does_not_vouch_for_a_later_run() {
    let mut house = House::start(&[BOILER, ZIGBEE_VALVE]);
    house.until(10);
    house.feel("room", 16);
    house.send("zigbee2mqtt/valve", json!({ "state": "ON" }));
    house.feel_at("room", &[(30, 21.0), (60, 16.0)]);
    house.until(90);
    house.switched("burner", [13, 30]);
    house.reason_mentions(&["room_valve has stopped answering"]);
}

#[test]
fn a_gang_that_never_answers_is_a_fault_while_its_neighbour_does() {
    let gang =
        "relays.heater = { type = 'zigbee2mqtt', device = 'two', channel = 'l2', min_off = '0s' }";
    let mut house = House::start(&[ONE_ROOM, gang]);
    house.feel("room", 16);
    house.send(
        "zigbee2mqtt/two",
        json!({ "state_l1": "ON", "state_l2": null }),
    );
    house.until(9);
    house.no_alarm("relay_fault");
    house.until(10);
    house.alarm("relay_fault");
}

/// Trips the relay within a minute of each "on", for six hours. Gives the minutes of those.
fn closings(house: &mut House, (topic, on): (&str, &str), trip: impl Fn(&mut House)) -> Vec<u32> {
    let (mut minutes, mut seen) = (Vec::new(), 0);
    house.feel("room", 12);
    for minute in 0..360 {
        house.until(minute);
        let sent = house.payloads_since(topic, 0);
        let count = sent.iter().filter(|it| it.contains(on)).count();
        if std::mem::replace(&mut seen, count) < count {
            minutes.push(minute);
            trip(house);
        }
    }
    minutes
}

#[test]
fn a_relay_that_trips_waits_longer_each_time_and_its_cause_is_named() {
    let notice = json!({ "method": "NotifyStatus", "params": { "switch:0": { "output": false, "errors": ["overtemp"] } } });
    let refusal = json!({ "id": 1, "error": { "code": -109, "message": "Precondition failed: Overvoltage condition present!" } });
    let tasmota =
        "relays.heater = { type = 'tasmota', device = 'pm', min_on = '0s', min_off = '0s' }";
    let (shelly_on, warning) = (
        ("pm/rpc", r#""on":true"#),
        json!({ "MaxPowerReached": 2400 }),
    );
    for (relay, on, topic, payload, cause) in [
        (
            SHELLY,
            shelly_on,
            "pm/events/rpc",
            notice.to_string(),
            "overtemp",
        ),
        (
            SHELLY,
            shelly_on,
            "pm/hearth/rpc",
            refusal.to_string(),
            "overvoltage",
        ),
        (
            tasmota,
            ("cmnd/pm/POWER1", "ON"),
            "stat/pm/WARNING",
            warning.to_string(),
            "overpower",
        ),
        (
            NETWORK_HEATER,
            ("r/set", "ON"),
            "r/state",
            "overpower".into(),
            "overpower",
        ),
    ] {
        let mut house = House::start(&[ONE_ROOM, relay]);
        let minutes = closings(&mut house, on, |house| house.send(topic, &payload));
        assert_eq!(minutes, [0, 5, 20, 65, 185, 305], "{payload}");
        house.problem("relay_fault", "rooms.room", &[cause]);
    }
}

#[test]
fn a_relay_that_drops_out_without_a_cause_gets_two_more_tries_first() {
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER]);
    let minutes = closings(&mut house, ("r/set", "ON"), |house| {
        house.send("r/state", "ON");
        house.send("r/state", "OFF");
    });
    assert_eq!(minutes, [0, 1, 2, 7, 22, 67, 187, 307]);
    house.problem("relay_fault", "rooms.room", &["does not stay on"]);
}

#[test]
fn the_fault_ends_when_the_relay_has_held_for_ten_minutes() {
    let mut house = heating(&[]);
    house.send("r/state", "overpower");
    house.until(25);
    house.send("r/state", "ON");
    house.until(34);
    house.alarm("relay_fault");
    house.until(35);
    house.no_alarm("relay_fault");
}

#[test]
fn an_old_error_or_another_channels_is_no_trip() {
    let mut house = House::start(&[ONE_ROOM, SHELLY]);
    house.feel("room", 12);
    let status = json!({ "output": false, "errors": ["overpower"] });
    house.send_retained("pm/status/switch:0", &status);
    house.send(
        "pm/events/rpc",
        json!({ "method": "NotifyStatus", "params": { "switch:1": status } }),
    );
    house.send(
        "pm/status/switch:0",
        json!({ "output": true, "source": "overpower" }),
    );
    house.shows(json!({ "action": "heating", "alarms": [] }));
}

#[test]
fn off_with_the_broker_away_is_a_fault_until_it_is_sent() {
    let mut house = heating(&[]);
    house.lose_broker();
    house.set("mode", "off");
    house.until(21);
    house.regain_broker();
    house.no_alarm("relay_fault");

    let mut house = heating(&[]);
    house.send("r/status", "offline");
    house.set("mode", "off");
    house.problem("relay_fault", "rooms.room", &["may still be on"]);
}

#[test]
fn no_lease_ends_a_relay_that_was_switched_on_by_hand() {
    let leased = "relays.heater = { lease = '1h', min_off = '10m' }";
    let mut house = House::start(&[ONE_ROOM, SHELLY, leased]);
    house.feel("room", 21);
    house.until(20);
    house.send("pm/status/switch:0", json!({ "output": true }));
    house.lose_broker();
    house.until(84);
    house.regain_broker();
    house.feel("room", 18);
    house.until(93.9);
    house.shows(json!({ "action": "idle" }));
    house.until(94);
    house.shows(json!({ "action": "heating" }));
}

#[test]
fn a_heater_that_does_not_confirm_its_off_may_be_on_even_after_a_restart() {
    let mut house = heating(&[COOLING, HEAT_COOL]);
    house.feel("room", 36);
    house.until(30);
    house.power_cut(1);
    house.feel("room", 36);
    house.until(60);
    house.problem("hot", "rooms.room", &["heater may still be on"]);
    house.problem("relay_fault", "rooms.room", &["may still be on"]);
    house.send("r/state", "OFF");
    house.until(70);
    house.switched("ac", [65]);
    assert!(house.problems().is_empty());
}

#[test]
fn a_heater_that_went_offline_while_on_keeps_its_power_across_a_restart() {
    let limit = "power_limit = 2500\nrelays.heater.power = 2000\nrelays.study.power = 2000";
    let mut house = heating(&[STUDY, limit]);
    house.send("r/status", "offline");
    house.power_cut(1);
    house.send_retained("r/status", "offline");
    house.feel("study", 15);
    house.until(100);
    house.switched("study", [81]);
}
