//! Radiator valves under the faults that the fault simulation combines.

use crate::{harness::*, thermostats::heating};

const BRIDGE: &str = "zigbee2mqtt/bridge/state";

#[test]
fn a_restarted_bridges_copy_of_a_dead_valve_fires_no_burner() {
    let (mut house, mut valve) = heating(&[]);
    house.until(180);
    assert!(!house.was_on("burner", 180.0));
    house.send(BRIDGE, "offline");
    house.send(BRIDGE, "online");
    valve.report(&mut house);
    house.until(240);
    assert_eq!(house.minutes_on("burner", 180, 240), 0.0);
    house.problem("relay_fault", "rooms.room", &["trv", "stopped answering"]);
    house.play(&mut [&mut valve], 250);
    assert!(house.was_on("burner", 250.0));
}

#[test]
fn a_valve_that_is_stuck_open_stays_a_problem_when_the_room_is_switched_off() {
    let (mut house, mut valve) = heating(&[]);
    valve.stuck_at = Some(100);
    house.feel("room", 22);
    house.play(&mut [&mut valve], 90);
    house.set("mode", "off");
    house.play(&mut [&mut valve], 95);
    house.problem("relay_fault", "rooms.room", &["trv", "stays open"]);
}

#[test]
fn a_valve_that_disobeys_and_then_dies_calls_no_more() {
    let (mut house, mut valve) = heating(&[]);
    valve.state["preset"] = json!("schedule");
    valve.report(&mut house);
    house.until(180);
    assert!(!house.was_on("burner", 180.0));
    house.problem("relay_fault", "rooms.room", &["trv", "stopped answering"]);
}

#[test]
fn a_write_whose_answer_was_lost_is_no_part_of_a_turn() {
    let (mut house, mut valve) = heating(&["plants.boiler.bypass = true"]);
    house.feel("room", 21);
    valve.obey(&house);
    house.until(21.5);
    valve.turn(1.0);
    house.play(&mut [&mut valve], 30);
    house.shows(json!({"target": 20}));
    valve.turn(1.5);
    house.play(&mut [&mut valve], 35);
    house.shows(json!({"target": 21.5}));
}

#[test]
fn an_opening_that_was_sent_to_a_silent_valve_is_sent_until_it_answers() {
    let mut house = House::start(&[RADIATOR, "thermostats.trv.model = 'TRVZB'"]);
    let mut valve = Valve::other("trv");
    valve.is_silent = true;
    house.feel("room", 17);
    house.play(&mut [&mut valve], 120);
    valve.is_silent = false;
    house.play(&mut [&mut valve], 155);
    assert_eq!(valve.state["valve_opening_degree"], 100);
}

#[test]
fn a_valve_that_has_the_setpoint_but_not_the_opening_is_written_to_again() {
    let mut house = House::start(&[RADIATOR, "thermostats.trv.model = 'TRVZB'"]);
    let mut valve = Valve::other("trv");
    house.feel("room", 17);
    house.play(&mut [&mut valve], 20);
    valve.state["valve_opening_degree"] = json!(45);
    house.play(&mut [&mut valve], 25);
    assert_eq!(valve.state["valve_opening_degree"], 100);
}

#[test]
fn an_aqara_that_reports_and_does_not_obey_gets_under_100_messages_a_day() {
    for preset in ["manual", "auto"] {
        let mut house = House::start(&[RADIATOR, "thermostats.trv.model = 'SRTS-A01'"]);
        let mut valve = Valve::other("trv");
        valve.state["preset"] = json!(preset);
        for minute in (0..1440).step_by(20) {
            house.skip_to(minute);
            house.feel("room", 17);
            valve.report(&mut house);
        }
        let writes = valve.writes(&house).len();
        assert!((40..=100).contains(&writes), "{preset}: {writes}");
    }
}

#[test]
fn a_valve_that_takes_a_new_setpoint_as_the_bridge_starts_fires_the_burner() {
    let (mut house, mut valve) = (House::start(&[RADIATOR]), Valve::tuya("trv"));
    house.feel("room", 21);
    house.play(&mut [&mut valve], 20);
    house.send(BRIDGE, "offline");
    house.feel("room", 17);
    house.send(BRIDGE, "online");
    valve.obey(&house);
    valve.report(&mut house);
    house.until(25);
    assert!(house.was_on("burner", 25.0));
}

#[test]
fn a_valve_that_comes_back_on_its_own_schedule_is_soon_taken_off_it() {
    let (mut house, mut valve) = heating(&[]);
    valve.is_silent = true;
    house.play(&mut [&mut valve], 300);
    valve.state["preset"] = json!("schedule");
    valve.state["current_heating_setpoint"] = json!(16);
    valve.is_silent = false;
    let before = valve.writes(&house).len();
    let asked_at = (301..340).find(|&minute| {
        house.until(minute);
        valve.writes(&house).len() > before
    });
    valve.obey(&house);
    assert_eq!(valve.state["preset"], "schedule");
    house.play(&mut [&mut valve], asked_at.expect("a write") + 3);
    assert_eq!(valve.state["preset"], "manual");
}

#[test]
fn a_new_bridge_that_calls_a_dead_valve_online_fires_no_burner() {
    const AVAILABILITY: &str = "zigbee2mqtt/trv/availability";
    let (mut house, valve) = heating(&[]);
    house.send(AVAILABILITY, "offline");
    house.until(60);
    house.send(BRIDGE, "offline");
    house.send(BRIDGE, "online");
    house.send(AVAILABILITY, "online");
    valve.report(&mut house);
    house.until(120);
    assert_eq!(house.minutes_on("burner", 60, 120), 0.0);
}

#[test]
fn a_write_that_cannot_wait_for_the_hand_is_no_part_of_its_turn() {
    let (mut house, mut valve) = heating(&["plants.boiler.bypass = true", FLOOR_LIMIT]);
    house.feel("floor", 20);
    house.play(&mut [&mut valve], 40);
    valve.turn(-1.0);
    valve.report(&mut house);
    house.until(40.1);
    house.feel("floor", 28);
    house.play(&mut [&mut valve], 45);
    assert_eq!(valve.setpoint(), 7.0);
    house.shows(json!({"target": 19}));
}
