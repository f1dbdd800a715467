//! How thermostats and boilers appear in states, the log, metrics and Home Assistant.

use hearth::gateway::{About, Action, Event, Gateway, Question, Restored};
use hearth_config::Config;
use serde_json::Value;

use crate::{asking::Rig, common::house_file, harness::*, rules::ruled};

const VALVE: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room", timeout = "30m" }
    thermostats.valve = { type = "zigbee2mqtt", device = "valve", model = "BTH-RA" }
    rooms.room = { sensor = "room", thermostats = "valve" }
"#;
const MINI_SPLIT: &str = r#"
    thermostats.valve = { type = "esphome", device = "ac", climate = "ac" }
    rooms.room.mode = "cool"
"#;
const OWN_BOILER: &str = r#"
    boilers.gas = { type = "otgw", device = "gw" }
    rooms.room.heat = "gas"
"#;
const PLANT: &str = r#"
    boilers.gas = { type = "otgw", device = "gw" }
    plants.heating = { heat = "gas", bypass = true }
    sensors.den = { type = "mqtt", topic = "t/den", timeout = "30m" }
    rooms.den = { sensor = "den", plant = "heating" }
"#;
const PLANT_STATE: &str = "hearth/plants/heating/state";
const BOILER_CONFIG: &str = "homeassistant/device/hearth_hearth-boiler_gas/config";
const FLOW: &str = "OTGW/value/gw/Tboiler";
const FLAME: &str = "OTGW/value/gw/flame";

fn last_json(house: &House, topic: &str) -> Value {
    let last = house.messages(topic).pop().expect("a message");
    serde_json::from_str(&last.payload).expect("JSON")
}

fn gas(house: &House) -> Value {
    last_json(house, PLANT_STATE)["boilers"][0].clone()
}

#[test]
fn a_house_without_them_has_neither_key_and_no_plant_state() {
    let house = House::start(&[BOILER]);
    let state = house.state();
    assert_eq!(
        (state.get("thermostats"), state.get("boilers")),
        (None, None)
    );
    assert!(house.messages("hearth/plants/boiler/state").is_empty());
}

#[test]
fn a_valve_shows_what_it_was_sent_and_what_it_reports_in_the_houses_units() {
    let mut house = House::start(&[VALVE, "units = 'F'\nsensors.room.unit = 'C'"]);
    house.feel("room", 17);
    assert_eq!(house.state()["thermostats"][0]["open"], Value::Null);
    house.until(1);
    let sent = last_json(&house, "zigbee2mqtt/valve/set")["occupied_heating_setpoint"].clone();
    let report = json!({"occupied_heating_setpoint": sent, "local_temperature": 17.5, "pi_heating_demand": 60});
    house.send("zigbee2mqtt/valve", report);
    let sent = last_json(&house, "zigbee2mqtt/valve/set")["occupied_heating_setpoint"].as_f64();
    let shown = &house.state()["thermostats"][0];
    let expected = json!({"id": "valve", "open": true, "mode": null, "temperature": 63.5});
    assert!(crate::common::has_values(shown, &expected), "{shown}");
    assert!((shown["setpoint"].as_f64().unwrap() - (sent.unwrap() * 1.8 + 32.0)).abs() < 0.06);
}

#[test]
fn a_boiler_is_in_its_owners_state_and_says_nothing_once_it_is_offline() {
    let mut own = House::start(&[ONE_ROOM, OWN_BOILER]);
    own.send(FLOW, 31.4);
    own.shows(json!({"boilers": [{"id": "gas", "setpoint": null, "flow": 31, "flame": null}]}));

    let mut house = House::start(&[ONE_ROOM, PLANT]);
    house.feel("den", 17);
    house.until(8);
    house.send(FLOW, 40.6);
    house.send(FLAME, "ON");
    let asked = last_json(&house, "OTGW/set/gw/ctrlsetpt");
    assert!(asked.as_u64() > Some(25));
    assert_eq!(
        gas(&house),
        json!({"id": "gas", "setpoint": asked, "flow": 41, "flame": true})
    );
    assert_eq!(house.state_of("den").get("boilers"), None);

    house.send("OTGW/value/gw", "offline");
    let gas = gas(&house);
    assert!(gas["flow"].is_null() && gas["flame"].is_null(), "{gas}");
}

#[test]
fn a_gateway_that_reports_every_second_is_paced_and_its_last_word_is_shown() {
    let mut house = House::start(&[ONE_ROOM, PLANT]);
    let mut published_in_ten_minutes = |start: u32, report: &dyn Fn(&mut House, u32)| {
        for second in 0..600 {
            house.skip_to(f64::from(start) + f64::from(second) / 60.0);
            report(&mut house, second);
        }
        house.until(start + 12);
        (house.payloads_since(PLANT_STATE, start).len(), gas(&house))
    };
    let wobble = |house: &mut House, second| house.send(FLOW, 40.4 + f64::from(second % 2) / 5.0);
    assert_eq!(published_in_ten_minutes(1, &wobble).0, 1);
    let ramp = |house: &mut House, second| house.send(FLOW, 20.0 + f64::from(second) / 10.0);
    let (count, last) = published_in_ten_minutes(20, &ramp);
    assert!(count <= 11 && last["flow"] == 80, "{count}, {last}");
    let flicker = |house: &mut House, second: u32| house.send(FLAME, second % 2);
    let (count, last) = published_in_ten_minutes(40, &flicker);
    assert!(count <= 25 && last["flame"] == true, "{count}, {last}");
}

#[test]
fn a_boiler_is_a_device_of_home_assistant_until_it_is_removed() {
    let mut house = House::start(&[ONE_ROOM, PLANT]);
    let components = &last_json(&house, BOILER_CONFIG)["components"];
    for entity in ["flow", "setpoint", "flame"] {
        assert_eq!(components[entity]["state_topic"], PLANT_STATE);
    }
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    for topic in [BOILER_CONFIG, PLANT_STATE] {
        assert_eq!(house.payloads_since(topic, 1), [""]);
    }
}

#[test]
fn no_rule_can_forge_a_boilers_state_or_config() {
    let publishes = |topic: &str| {
        let house = ruled(
            &format!("!go. +!go <- publish(\"{topic}\", forged)."),
            &[PLANT],
        );
        house.payloads_since(topic, 0).contains(&"forged")
    };
    assert_eq!(
        [PLANT_STATE, BOILER_CONFIG, "hearth/plants/notes"].map(publishes),
        [false, false, true]
    );
}

#[test]
fn the_log_why_and_metrics_call_each_device_what_it_is() {
    let file = house_file(&[VALVE, MINI_SPLIT, PLANT]);
    let house = Config::parse(&file, "hearth.toml".as_ref()).unwrap();
    let gateway = Gateway::start(house, Restored::Fresh, jiff::Timestamp::UNIX_EPOCH);
    let mut rig = Rig {
        gateway,
        now: bdi::Time::ZERO,
    };
    let mut actions = rig.handle(Event::Connected(true));
    actions.extend(rig.handle(Event::Saved {
        revision: 9,
        ok: true,
    }));
    rig.wait(8);
    for (topic, payload) in [
        ("ac/climate/ac/current_temperature/state", "27"),
        ("t/room", "26"),
        ("t/den", "15"),
        (FLOW, "41.5"),
        (FLAME, "sooty"),
    ] {
        let (topic, payload, retained) = (topic.into(), payload.into(), false);
        actions.extend(rig.handle(Event::Message {
            topic,
            payload,
            retained,
        }));
    }
    let lines = actions.iter().filter_map(|action| match action {
        Action::Log(entry) => Some(format!("{}\n", entry.text)),
        _ => None,
    });
    let log = String::from_iter(lines);
    let why = rig
        .ask(Question::Why(About::Room("room".into())))
        .to_string();
    let metrics = rig.gateway.answer(rig.now, &Question::Metrics).unwrap();
    for (text, words) in [
        (&log, "thermostat valve calls for cooling: "),
        (&log, "boiler gas on: "),
        (&log, "dropped a message from boiler gas"),
        (&why, r#""state":"calls for cooling""#),
        (
            &metrics,
            r#"hearth_thermostat_calling{thermostat="valve",direction="cool"} 1"#,
        ),
        (
            &metrics,
            r#"hearth_thermostat_temperature_celsius{thermostat="valve",room="room"} 27"#,
        ),
        (&metrics, r#"hearth_boiler_flow_celsius{boiler="gas"} 41.5"#),
        (
            &metrics,
            r#"hearth_payloads_dropped_total{kind="boiler",device="gas"} 1"#,
        ),
    ] {
        assert!(text.contains(words), "no {words} in {text}");
        assert!(!text.contains("valve_cool"), "{text}");
    }
    assert!(
        !log.contains("relay") && !metrics.contains("relay="),
        "{log}{metrics}"
    );
}
