//! Thermostats with modes: ESPHome climates, infrared blasters and plain MQTT.

use serde_json::Value;

use crate::{harness::*, rules};

const ROOM: &str = "
    sensors.room = { type = 'mqtt', topic = 't/room', timeout = '30m' }
    rooms.room = { sensor = 'room', thermostats = 'unit', mode = 'heat_cool' }
";
const ESPHOME: &str = "thermostats.unit = { type = 'esphome', device = 'ac', climate = 'hall' }";
const INFRARED: &str =
    "thermostats.unit = { type = 'tasmota_ir', device = 'ir', vendor = 'daikin' }";

/// Echoes the last commands, as ESPHome does, and gives them.
fn echo(house: &mut House) -> [String; 2] {
    ["mode", "target_temperature"].map(|key| {
        let topic = format!("ac/climate/hall/{key}");
        let last = house
            .messages(&format!("{topic}/command"))
            .pop()
            .expect("a valid command")
            .payload
            .clone();
        house.send(&format!("{topic}/state"), &last);
        last
    })
}

fn last_infrared(house: &House) -> Value {
    serde_json::from_str(
        &house
            .messages("cmnd/ir/IRhvac")
            .pop()
            .expect("a valid command")
            .payload,
    )
    .expect("a valid command")
}

#[test]
fn an_esphome_unit_heats_rests_and_cools_only_after_the_changeover() {
    let mut house = House::start(&[ROOM, ESPHOME]);
    house.send("ac/climate/hall/current_temperature/state", 22);
    house.feel("room", 18);
    assert_eq!(echo(&mut house), ["heat", "26"]);
    house.shows(json!({"action": "heating"}));
    house.until(20);
    house.feel("room", 20.5);
    assert_eq!(echo(&mut house), ["heat", "17"]);
    house.until(21);
    house.feel("room", 27);
    echo(&mut house);
    house.shows(json!({"action": "idle"}));
    house.until(26);
    assert_eq!(echo(&mut house), ["cool", "18"]);
    house.shows(json!({"action": "cooling", "alarms": []}));
    house.set("mode", "off");
    assert_eq!(echo(&mut house)[0], "off");
}

#[test]
fn a_unit_that_keeps_another_setpoint_is_a_problem_and_no_turn() {
    let mut house = House::start(&[ROOM, ESPHOME]);
    house.feel("room", 18);
    for minute in 1..15 {
        house.send("ac/climate/hall/target_temperature/state", 21);
        house.until(minute);
    }
    house.problem(
        "relay_fault",
        "rooms.room",
        &["unit does not take its setting"],
    );
    house.shows(json!({"target_low": 20}));
}

#[test]
fn an_infrared_unit_gets_its_whole_state_and_seldom_again() {
    let mut house = House::start(&[ROOM, INFRARED]);
    house.feel("room", 28);
    house.until(10);
    let state = last_infrared(&house);
    let wanted = json!({"Vendor": "DAIKIN", "Power": "On", "Mode": "Cool", "Temp": 24});
    assert!(crate::common::has_values(&state, &wanted), "{state}");
    house.shows(json!({"action": "cooling"}));
    house.set("mode", "off");
    house.until(600);
    assert_eq!(last_infrared(&house)["Power"], "Off");
    assert_eq!(house.payloads_since("cmnd/ir/IRhvac", 10).len(), 2);
}

#[test]
fn the_handset_sets_the_room() {
    let mut house = House::start(&[ROOM, INFRARED]);
    house.feel("room", 22);
    for (minute, power, expected) in [
        (1, "On", json!({"mode": "heat", "target": 23})),
        (2, "Off", json!({"mode": "off"})),
    ] {
        house.until(minute);
        let state = json!({"Vendor": "DAIKIN", "Power": power, "Mode": "Heat", "Temp": 23});
        house.send("tele/ir/RESULT", json!({"IrReceived": {"IRHVAC": state}}));
        house.shows(expected);
    }
    house.until(60);
    house.no_problem("relay_fault");
}

#[test]
fn a_plain_thermostat_speaks_its_own_unit() {
    let plain = "
        rooms.room.mode = 'heat'
        thermostats.unit = { type = 'mqtt', target_topic = 'f/set', state_topic = 'f', unit = 'F' }
    ";
    let mut house = House::start(&[ROOM, plain]);
    house.send("f", json!({"target": 60, "current_temperature": 69.8}));
    house.feel("room", 18);
    assert_eq!(house.payloads_since("f/set", 0).pop(), Some("77"));
    house.shows(json!({"action": "idle"}));
    house.send("f", 77);
    house.shows(json!({"action": "heating"}));
}

#[test]
fn no_rule_may_set_a_thermostat_or_a_boiler() {
    let devices = "
        thermostats.ir = { type = 'tasmota_ir', device = 'ir', vendor = 'daikin' }
        thermostats.trv = { type = 'zigbee2mqtt', device = 'trv', model = 'TRVZB' }
        boilers.gas = { type = 'otgw', device = 'gw' }
        rooms.room.thermostats = ['unit', 'ir', 'trv']
    ";
    for topic in [
        "ac/climate/hall/mode/command",
        "cmnd/ir/Backlog",
        "zigbee2mqtt/trv/set/system_mode",
        "OTGW/set/gw/command",
        "OTGW/value/gw/flame",
    ] {
        let program = format!(r#"!go. +!go <- publish("{topic}", forged). -!go <- !note(denied)."#);
        let house = rules::ruled(&program, &[ESPHOME, devices]);
        assert_eq!(rules::notes(&house), ["denied"], "{topic}");
    }
}

#[test]
fn a_radiator_stays_shut_while_its_room_is_cooled() {
    let mixed = "
        thermostats.trv = { type = 'zigbee2mqtt', device = 'trv', model = 'TS0601_thermostat' }
        rooms.room.thermostats = ['unit', 'trv']
    ";
    for (mode, setpoint) in [(HEAT_COOL, 17.0), (COOL, 7.0)] {
        let (mut house, mut valve) = (
            House::start(&[ROOM, INFRARED, mixed, mode]),
            Valve::tuya("trv"),
        );
        house.feel("room", 27);
        house.play(&mut [&mut valve], 90);
        assert_eq!(valve.setpoint(), setpoint);
        house.shows(json!({"action": "cooling", "alarms": []}));
    }
}

#[test]
fn a_unit_that_is_off_is_left_against_frost_unless_it_is_summer() {
    for (degrees, power) in [(15, "On"), (28, "Off")] {
        let mut house = House::start(&[ROOM, INFRARED, OFF]);
        house.feel("room", degrees);
        house.shut_down();
        assert_eq!(last_infrared(&house)["Power"], power);
    }
}

#[test]
fn a_restart_sends_a_unit_nothing_until_the_room_is_read() {
    let mut house = House::start(&[ROOM, INFRARED]);
    house.until(20);
    assert!(house.messages("cmnd/ir/IRhvac").is_empty());
    house.until(31);
    assert_eq!(last_infrared(&house)["Temp"], 20.0);
}

#[test]
fn a_unit_that_is_switched_off_by_hand_switches_its_room_off() {
    let mut house = House::start(&[ROOM, ESPHOME]);
    house.feel("room", 18);
    echo(&mut house);
    house.until(5);
    house.send("ac/climate/hall/mode/state", "off");
    house.until(10);
    house.shows(json!({"mode": "off"}));
    assert!(
        !house
            .payloads_since("ac/climate/hall/mode/command", 5)
            .contains(&"heat")
    );
}

#[test]
fn a_vendor_that_the_blaster_refuses_is_a_problem() {
    let mut house = House::start(&[ROOM, INFRARED]);
    house.feel("room", 18);
    house.send(
        "stat/ir/RESULT",
        json!({"IRHVAC": "Wrong Vendor (DAIKIN|LG)"}),
    );
    house.problem(
        "relay_fault",
        "rooms.room",
        &["unit does not take its setting"],
    );
}
