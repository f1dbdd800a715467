//! Radiator valves: holding a room by its own sensor, flow paths, faults and batteries.

use crate::harness::*;

const SECOND: &str = "
    thermostats.second = { type = 'zigbee2mqtt', device = 'second', model = 'SRTS-A01' }
    rooms.room.thermostats = ['trv', 'second']
";
const WINDOW: &str = "
    contacts.window = { type = 'gpio', pin = 22 }
    rooms.room.windows = 'window'
";

/// At minute 20, the valve is open and the burner runs.
pub fn heating(layers: &[&str]) -> (House, Valve) {
    let mut house = House::start(&[&[RADIATOR], layers].concat());
    let mut valve = Valve::tuya("trv");
    house.feel("room", 17);
    house.play(&mut [&mut valve], 20);
    (house, valve)
}

#[test]
fn the_rooms_sensor_decides_and_the_last_valve_stays_open_for_the_overrun() {
    let (mut house, mut valve) = heating(&[]);
    assert!(valve.is_open() && house.was_on("burner", 20.0));
    assert_eq!(valve.state["preset"], "manual");
    house.shows(json!({"action": "heating", "alarms": []}));
    house.feel("room", 21);
    house.play(&mut [&mut valve], 22);
    assert!(valve.is_open() && !house.was_on("burner", 21.0));
    house.play(&mut [&mut valve], 25);
    assert!(!valve.is_open());
    house.shows(json!({"action": "idle", "target": 20, "alarms": []}));
}

#[test]
fn with_a_bypass_the_valve_shuts_at_once() {
    let (mut house, mut valve) = heating(&["plants.boiler.bypass = true"]);
    house.feel("room", 21);
    valve.obey(&house);
    assert!(!valve.is_open());
}

#[test]
fn a_valve_that_shuts_by_itself_stops_the_burner_and_is_opened_again() {
    let (mut house, mut valve) = heating(&[]);
    valve.reading = valve.setpoint() + 0.5;
    valve.report(&mut house);
    assert!(!house.was_on("burner", 20.0));
    house.play(&mut [&mut valve], 40);
    assert!(valve.is_open() && house.was_on("burner", 40.0));
    house.no_problem("relay_fault");
}

#[test]
fn a_valve_that_never_answers_fires_no_burner_and_is_named() {
    let mut house = House::start(&[RADIATOR]);
    house.feel("room", 17);
    house.until(1440);
    house.never_switched("burner");
    house.problem(
        "relay_fault",
        "rooms.room",
        &["thermostat trv", "never answered"],
    );
    assert!(Valve::tuya("trv").writes(&house).len() < 60);
}

#[test]
fn a_valve_that_falls_silent_is_found_out_and_calls_no_more() {
    let (mut house, mut valve) = heating(&[]);
    valve.is_silent = true;
    house.play(&mut [&mut valve], 155);
    house.problem("relay_fault", "rooms.room", &["trv", "stopped answering"]);
    assert!(!house.was_on("burner", 155.0));
    valve.is_silent = false;
    house.play(&mut [&mut valve], 190);
    house.no_problem("relay_fault");
    assert!(house.was_on("burner", 190.0));
}

#[test]
fn an_offline_valve_does_not_stop_the_other_one() {
    let mut house = House::start(&[RADIATOR, SECOND]);
    let (mut tuya, mut aqara) = (Valve::tuya("trv"), Valve::other("second"));
    house.feel("room", 17);
    house.play(&mut [&mut tuya, &mut aqara], 20);
    house.send("zigbee2mqtt/trv/availability", r#"{"state":"offline"}"#);
    house.play(&mut [&mut aqara], 40);
    house.problem(
        "relay_fault",
        "rooms.room",
        &["thermostat trv is out of reach"],
    );
    assert_eq!(house.switchings("burner").len(), 1);
    house.send("zigbee2mqtt/second/availability", r#"{"state":"offline"}"#);
    assert!(!house.was_on("burner", 40.0));
}

#[test]
fn a_stuck_valve_is_a_problem_either_way() {
    for (position, degrees, words) in [(0, 17, "stays shut"), (100, 22, "stays open")] {
        let (mut house, mut valve) = heating(&[]);
        valve.stuck_at = Some(position);
        house.feel("room", degrees);
        house.play(&mut [&mut valve], 90);
        house.problem("relay_fault", "rooms.room", &["trv", words]);
        assert!(!house.was_on("burner", 90.0));
        valve.stuck_at = None;
        house.play(&mut [&mut valve], 95);
        house.no_problem("relay_fault");
    }
}

#[test]
fn a_low_battery_is_one_problem_with_the_valves_name() {
    let alone = "
        thermostats.trv = { type = 'zigbee2mqtt', device = 'trv', model = 'TRVZB' }
        rooms.room.thermostats = 'trv'
    ";
    let mut house = House::start(&[alone]);
    house.send(
        "zigbee2mqtt/trv",
        json!({"battery": 9, "local_temperature": 18.5}),
    );
    let text = "thermostats.trv: The battery of thermostat trv is low. Replace it.";
    assert_eq!(house.raised("battery_low"), [text]);
    house.shows(json!({"temperature": 18.5, "alarms": ["battery_low"]}));
}

#[test]
fn a_room_that_flaps_all_day_costs_under_100_writes() {
    let (mut house, mut valve) = heating(&["plants.boiler.bypass = true"]);
    for turn in 0..360 {
        house.feel("room", [21, 19][turn % 2]);
        valve.reading = [21.0, 26.0][turn / 3 % 2];
        house.play(&mut [&mut valve], 24.0 + 4.0 * turn as f64);
    }
    let writes = valve.writes(&house).len();
    assert!((50..=100).contains(&writes), "{writes}");
}

#[test]
fn a_window_a_limit_and_a_command_do_not_wait_for_the_battery() {
    let layers = ["plants.boiler.bypass = true", WINDOW, FLOOR_LIMIT];
    let (mut house, mut valve) = heating(&layers);
    house.feel("floor", 20);
    for turn in 0..40 {
        house.feel("room", [21, 19][turn % 2]);
        house.play(&mut [&mut valve], 21.0 + turn as f64);
    }
    let mut after = |change: &dyn Fn(&mut House), minute: u32| {
        change(&mut house);
        house.play(&mut [&mut valve], minute);
        valve.setpoint()
    };
    assert_eq!(after(&|it| it.move_contact("window", true), 61), 7.0);
    assert_eq!(after(&|it| it.move_contact("window", false), 62), 28.0);
    assert_eq!(after(&|it| it.feel("floor", 27), 63), 7.0);
    assert_eq!(after(&|it| it.feel("floor", 20), 64), 28.0);
    assert_eq!(after(&|it| it.set("target", 18), 65), 15.0);
    assert_eq!(after(&|it| it.set("target", 22), 66), 28.0);
    assert_eq!(after(&|it| it.set("mode", "off"), 67), 7.0);
    assert_eq!(after(&|it| it.feel("room", 5), 68), 28.0);
}

#[test]
fn at_exit_a_valve_is_left_at_the_lasting_target() {
    let boost = r#"{"target": 24, "for": "1h"}"#;
    for (layer, command, setpoint) in [
        ("", boost, 20.0),
        ("", r#"{"target": 22}"#, 22.0),
        ("", r#"{"shift": -2}"#, 20.0),
        (
            "",
            r#"{"holiday": {"until": "2027-02-01T00:00:00Z", "target": 11}}"#,
            11.0,
        ),
        ("", r#"{"mode": "off"}"#, 7.0),
        (FLOOR_LIMIT, boost, 7.0),
    ] {
        let (mut house, mut valve) = heating(&[layer]);
        house.command(command);
        house.shut_down();
        valve.obey(&house);
        assert_eq!(valve.setpoint(), setpoint, "{command}");
    }
}

#[test]
fn with_the_sensor_lost_the_valve_regulates_and_the_burner_follows_it() {
    let (mut house, mut valve) = heating(&[]);
    house.silence("room");
    house.play(&mut [&mut valve], 70);
    assert_eq!(valve.setpoint(), 20.0);
    assert!(!house.was_on("burner", 70.0));
    house.problem("sensor_lost", "rooms.room", &["left to its thermostats"]);
    valve.reading = 18.0;
    house.play(&mut [&mut valve], 80);
    assert!(house.was_on("burner", 80.0) && valve.setpoint() == 20.0);
    house.reason_mentions(&["their own sensors"]);
}

#[test]
fn with_the_sensor_lost_a_room_with_a_limit_says_that_it_is_only_kept_from_frost() {
    let (mut house, mut valve) = heating(&[FLOOR_LIMIT]);
    house.silence("room");
    house.play(&mut [&mut valve], 70);
    assert_eq!(valve.setpoint(), 7.0);
    house.problem("sensor_lost", "rooms.room", &["only kept from frost"]);
}

#[test]
fn a_dead_valves_last_reading_does_not_keep_a_room_with_no_sensor_cold() {
    let no_sensor = RADIATOR.replace(r#"sensor = "room", "#, "");
    let mut house = House::start(&[&no_sensor, SECOND]);
    let (mut first, mut second) = (Valve::tuya("trv"), Valve::other("second"));
    second.reading = 16.0;
    first.report(&mut house);
    first.is_silent = true;
    house.play(&mut [&mut first, &mut second], 30);
    house.shows(json!({"temperature": 16, "action": "heating"}));
}

#[test]
fn a_dead_valve_does_not_discredit_a_sensor_of_the_same_name() {
    let sensors = "
        sensors.trv = { type = 'mqtt', topic = 't/trv' }
        rooms.room.sensor = ['trv', 'room']
    ";
    let mut house = House::start(&[RADIATOR, sensors]);
    house.send("t/trv", 16);
    house.feel("room", 22);
    let valve = Valve::tuya("trv");
    valve.report(&mut house);
    house.until(25);
    house.problem("relay_fault", "rooms.room", &["stopped answering"]);
    house.shows(json!({"temperature": 16}));
}

#[test]
fn a_valve_that_leaves_the_file_in_a_power_cut_is_left_regulating() {
    let (mut house, mut valve) = heating(&[]);
    house.edit_file(&[ONE_ROOM]);
    house.power_cut(1);
    house.until(60);
    valve.obey(&house);
    assert_eq!(valve.setpoint(), 20.0);
    assert_eq!(house.payloads_since("zigbee2mqtt/trv/set", 21).len(), 1);
}

#[test]
fn a_sonoff_throttles_by_its_opening_and_gets_it_back_at_exit() {
    let sonoff = "
        thermostats.trv = { type = 'zigbee2mqtt', device = 'trv', model = 'TRVZB' }
        sensors.room = { type = 'mqtt', topic = 't/room' }
        rooms.room = { sensor = 'room', thermostats = 'trv', control = 'adaptive' }
    ";
    let (mut house, mut valve) = (House::start(&[sonoff]), Valve::other("trv"));
    house.feel("room", 19.5);
    house.play(&mut [&mut valve], 30);
    let opening = valve.state["valve_opening_degree"].as_u64().unwrap();
    assert!(
        valve.is_open() && (10..50).contains(&opening),
        "{}",
        valve.state
    );
    house.reason_mentions(&["holding 20 °C with", "% of its heating"]);
    house.shut_down();
    valve.obey(&house);
    assert_eq!(valve.state["valve_opening_degree"], 100);
    assert_eq!(valve.state["valve_closing_degree"], 100);
    assert_eq!(valve.setpoint(), 20.0);
}

#[test]
fn an_adaptive_room_opens_its_valve_before_its_target_rises() {
    let morning = "
        schedules.day = [{ at = '18:00', target = 21 }, { at = '11:00', target = 17 }]
        rooms.room = { control = 'adaptive', schedule = 'day' }
    ";
    let (mut house, mut valve) = (House::start(&[RADIATOR, morning]), Valve::tuya("trv"));
    house.feel("room", 19);
    house.play(&mut [&mut valve], 30);
    assert!(!valve.is_open());
    house.play(&mut [&mut valve], 200);
    assert!(valve.is_open());
    house.reason_mentions(&["preheating for 21 °C"]);
}

#[test]
fn a_valve_whose_sensor_reads_past_its_range_is_not_called_stuck() {
    let (mut house, mut valve) = heating(&[]);
    valve.reading = 35.5;
    house.play(&mut [&mut valve], 90);
    house.problem("relay_fault", "rooms.room", &["trv cannot open"]);
}

#[test]
fn what_is_sent_as_a_bridge_comes_online_is_repeated_once_it_listens() {
    let (mut house, valve) = heating(&[]);
    for state in ["offline", "online"] {
        house.send("zigbee2mqtt/bridge/state", state);
    }
    house.until(21);
    let seconds = valve
        .writes(&house)
        .into_iter()
        .map(|it| ((it - 20.0) * 60.0).round());
    assert_eq!(Vec::from_iter(seconds.filter(|it| *it >= 0.0)), [0.0, 5.0]);
}

#[test]
fn an_aqara_gets_one_field_a_message_and_a_silent_one_few() {
    let mut house = House::start(&[RADIATOR, SECOND]);
    house.feel("room", 17);
    house.until(1440);
    let sent = house.payloads_since("zigbee2mqtt/second/set", 0);
    assert!(
        sent.contains(&r#"{"preset":"manual"}"#) && sent.len() < 100,
        "{}",
        sent.len()
    );
}

#[test]
fn a_stuck_valve_fires_nothing_in_a_room_that_is_off_with_an_open_window_and_no_sensor() {
    let (mut house, mut valve) = heating(&[WINDOW]);
    house.set("mode", "off");
    house.move_contact("window", true);
    house.silence("room");
    house.play(&mut [&mut valve], 70);
    valve.stuck_at = Some(100);
    valve.report(&mut house);
    house.play(&mut [&mut valve], 130);
    assert_eq!(valve.setpoint(), 7.0);
    assert_eq!(house.minutes_on("burner", 70, 130), 0.0);
}
