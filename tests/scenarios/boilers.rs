//! Boilers that take a flow temperature.

use crate::harness::*;

const ROOM: &str = "
    timezone = 'UTC'
    sensors.room = { type = 'mqtt', topic = 't/room', timeout = '30m' }
    boilers.gas = { type = 'otgw', device = 'gw', max_flow = 55 }
    rooms.room = { sensor = 'room', heat = 'gas', target = 20 }
";
const ADAPTIVE: &str = "rooms.room.control = 'adaptive'";
const SETPOINT: &str = "OTGW/set/gw/ctrlsetpt";

fn flow(house: &House) -> u8 {
    house
        .messages(SETPOINT)
        .pop()
        .expect("a valid command")
        .payload
        .parse()
        .expect("a valid command")
}

fn says(house: &mut House, key: &str, value: &str) {
    house.send(&format!("OTGW/value/gw/{key}"), value);
}

/// Lets time pass, with a gateway that is alive.
fn run(house: &mut House, until: u32) {
    let from = house.published().last().map_or(0, |it| it.minute as u32);
    for minute in from..=until {
        says(house, "TSet", "40.00");
        house.until(minute);
    }
}

#[test]
fn the_flow_is_bounded_repeated_within_the_lease_and_never_handed_back() {
    let mut house = House::start(&[ROOM]);
    house.feel("room", 12);
    house.until(60);
    assert_eq!(flow(&house), 55);
    house.reason_mentions(&["needs a flow of 55 °C"]);
    house.feel("room", 23);
    house.until(70);
    let sent = house.messages(SETPOINT);
    assert!(sent.windows(2).all(|it| it[1].minute - it[0].minute < 0.51));
    assert!(
        sent.iter()
            .all(|it| ["10", "55"].contains(&&*it.payload) && !it.retain)
    );
    assert_eq!(
        house.payloads_since("OTGW/set/gw/chenable", 69).pop(),
        Some("0")
    );
}

#[test]
fn the_flow_climbs_while_the_room_is_short_follows_the_weather_and_is_remembered() {
    let mut house = House::start(&[ROOM, ADAPTIVE, OUTDOORS]);
    let feel = |house: &mut House, room, out| {
        [("room", room), ("out", out)].map(|(id, it)| house.feel(id, it))
    };
    feel(&mut house, 20.0, 5.0);
    run(&mut house, 30);
    let fresh = flow(&house);
    feel(&mut house, 19.6, 5.0);
    run(&mut house, 500);
    feel(&mut house, 20.0, 5.0);
    run(&mut house, 620);
    let learned = flow(&house);
    assert!(learned >= fresh + 8, "{fresh} then {learned}");
    house.power_cut(1);
    feel(&mut house, 20.0, 5.0);
    run(&mut house, 640);
    assert_eq!(flow(&house), learned);
    feel(&mut house, 20.0, 14.0);
    run(&mut house, 1000);
    assert!(flow(&house) <= learned - 6, "{}", flow(&house));
}

#[test]
fn a_room_whose_valve_is_offline_does_not_drive_the_flow() {
    let two_rooms = "
        boilers.gas = { type = 'otgw', device = 'gw' }
        plants.boiler.heat = 'gas'
        thermostats.second = { type = 'zigbee2mqtt', device = 'second', model = 'SRTS-A01' }
        sensors.study = { type = 'mqtt', topic = 't/study' }
        rooms.study = { sensor = 'study', plant = 'boiler', thermostats = 'second' }
    ";
    let mut house = House::start(&[RADIATOR, two_rooms]);
    let (mut tuya, mut aqara) = (Valve::tuya("trv"), Valve::other("second"));
    house.feel("room", 19.4);
    house.feel("study", 12);
    house.play(&mut [&mut tuya, &mut aqara], 20);
    assert_eq!(flow(&house), 70);
    house.send("zigbee2mqtt/second/availability", "offline");
    assert!((30..55).contains(&flow(&house)), "{}", flow(&house));
}

#[test]
fn a_burner_that_cycles_by_itself_rests_at_the_least_flow() {
    let mut house = House::start(&[ROOM]);
    house.feel("room", 18);
    house.until(10);
    says(&mut house, "flame", "ON");
    house.until(14);
    says(&mut house, "flame", "OFF");
    assert_eq!(flow(&house), 25);
    house.reason_mentions(&["rests until 12:32"]);
    house.until(32);
    assert!(flow(&house) > 40);
}

#[test]
fn a_burn_for_the_taps_starts_no_rest() {
    let mut house = House::start(&[ROOM]);
    house.feel("room", 18);
    house.until(10);
    for (key, value) in [
        ("hot_water", "ON"),
        ("flame", "ON"),
        ("hot_water", "OFF"),
        ("flame", "OFF"),
    ] {
        says(&mut house, key, value);
    }
    assert!(flow(&house) > 40);
}

#[test]
fn a_fault_silence_and_a_burner_that_never_lights_are_problems() {
    let mut house = House::start(&[ROOM]);
    house.feel("room", 12);
    house.until(16);
    house.problem("boiler", "boilers.gas", &["boiler gas", "says nothing"]);
    house.alarm("boiler");
    for minute in 17..65 {
        says(&mut house, "flame", "OFF");
        says(&mut house, "Tboiler", "21.50");
        house.until(minute);
    }
    house.problem("boiler", "boilers.gas", &["does not light"]);
    // This is too near the flow that is asked for to raise the problem, but does not end it.
    says(&mut house, "Tboiler", "45.00");
    house.problem("boiler", "boilers.gas", &["does not light"]);
    says(&mut house, "flame", "ON");
    house.no_problem("boiler");
    says(&mut house, "fault_indication", "ON");
    says(&mut house, "OEMFaultCode", "28");
    house.problem("boiler", "boilers.gas", &["reports fault 28"]);
    says(&mut house, "flame", "OFF");
    house.shows(json!({"action": "idle"}));
    assert_eq!(flow(&house), 55);
}

#[test]
fn an_offline_gateway_is_a_problem() {
    let mut house = House::start(&[ROOM]);
    house.send_retained("OTGW/value/gw", "offline");
    house.problem("relay_fault", "rooms.room", &["boiler gas is out of reach"]);
}

#[test]
fn ems_esp_gets_whole_degrees_and_zero_for_off() {
    let mut house = House::start(&[ROOM, "boilers.gas = { type = 'ems-esp', max_flow = 60.7 }"]);
    house.feel("room", 12);
    house.until(10);
    for (code, is_fault) in [("-H", false), ("0A", false), ("6A", true)] {
        house.send(
            "ems-esp/boiler_data",
            json!({"burngas": "off", "servicecode": code}),
        );
        assert_eq!(
            house.raised("boiler").len(),
            usize::from(is_fault),
            "{code}"
        );
    }
    house.shut_down();
    let sent = house.payloads_since("ems-esp/boiler", 10);
    assert_eq!(
        sent,
        [60, 0].map(|it| format!(r#"{{"cmd":"selflowtemp","data":{it}}}"#))
    );
}

#[test]
fn a_plain_boiler_that_leaves_the_file_is_disabled() {
    let plain = "boilers.gas = { type = 'mqtt', flow_topic = 'b/flow', enable_topic = 'b/on' }";
    let mut house = House::start(&[ROOM, plain]);
    house.feel("room", 12);
    house.until(10);
    assert_eq!(house.payloads_since("b/on", 10), ["ON"]);
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    assert_eq!(house.payloads_since("b/on", 11), ["OFF"]);
    assert_eq!(house.payloads_since("b/flow", 11), ["0"]);
}
