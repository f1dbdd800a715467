//! A boiler that rooms share: valve, wait, burner, overrun, close.

use crate::harness::*;

const NETWORK_VALVE: &str = r#"
    [relays.room_valve]
    type = "mqtt"
    topic = "v/set"
    state_topic = "v/state"
    availability_topic = "v/status"
"#;

/// The room `hall` has no valve.
const HALL: &str = r#"
    sensors.hall = { type = "mqtt", topic = "t/hall" }
    rooms.hall = { sensor = "hall", plant = "boiler" }
"#;

/// Both rooms are warm until minute 10, when those named turn cold.
fn calling(rooms: &[&str], layers: &[&str]) -> House {
    let mut house = House::start(&[&[BOILER], layers].concat());
    for sensor in ["room", "study", "hall", "floor"] {
        house.feel(sensor, 21);
    }
    house.until(10);
    rooms.iter().for_each(|room| house.feel(room, 18));
    house
}

#[test]
fn the_valve_opens_before_the_burner_and_closes_after_the_pump() {
    let mut house = calling(&["room"], &[]);
    house.shows(json!({ "action": "idle" }));
    house.reason_mentions(&["room_valve", "12:13"]);
    house.until(20);
    house.shows(json!({ "action": "heating" }));
    house.room_shows("study", json!({ "action": "idle" }));
    house.feel_at("room", &[(30, 21.0)]);
    house.until(40);
    house.switched("room_valve", [10, 33]);
    house.switched("burner", [13, 30]);
    house.switched("pump", [13, 33]);
    house.never_switched("study_valve");
}

#[test]
fn a_call_that_ends_before_the_valve_is_open_fires_nothing() {
    let mut house = calling(&["room"], &[]);
    house.feel_at("room", &[(12, 21.0)]);
    house.until(20);
    house.switched("room_valve", [10, 12]);
    house.never_switched("burner");
    house.never_switched("pump");
}

#[test]
fn a_valve_stays_open_through_the_minimum_run() {
    let mut house = calling(&["room"], &["relays.burner.min_on = '10m'"]);
    house.feel_at("room", &[(14, 21.0)]);
    house.until(30);
    house.switched("burner", [13, 23]);
    house.switched("room_valve", [10, 26]);
}

#[test]
fn one_room_hands_the_burner_to_the_next_without_a_stop() {
    let mut house = calling(&["room"], &[]);
    house.feel_at("study", &[(30, 18.0)]);
    house.feel_at("room", &[(31, 21.0)]);
    house.until(40);
    house.switched("burner", [13]);
    house.switched("room_valve", [10, 33]);
}

#[test]
fn the_burner_never_fires_into_closed_valves() {
    let mut house = calling(&[], &["relays.burner.min_on = '10m'"]);
    let mut dice = 7_u32;
    for minute in 10..400 {
        dice = dice.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        house.until(minute);
        let room = ["room", "study"][(dice >> 31) as usize];
        match (dice >> 16) % 16 {
            0 => house.feel(room, 36),
            1..=2 => house.feel(room, 18),
            3..=6 => house.feel(room, 21),
            _ => {}
        }
    }
    assert!(house.switchings("burner").len() > 10);
    for at in house.moments() {
        let is_open = |valve| house.minutes_on(valve, at - 3.0, at) > 2.9999;
        let has_flow = is_open("room_valve") || is_open("study_valve");
        let fired_lately = house.minutes_on("burner", at - 3.0, at) > 0.0;
        assert!(has_flow || !fired_lately, "no valve is open at {at}");
        assert_eq!(house.was_on("pump", at), fired_lately, "the pump at {at}");
    }
}

#[test]
fn a_limit_in_one_room_closes_its_valve_and_leaves_the_burner_to_the_other() {
    let long = "relays.room_valve.min_on = '1h'";
    let mut house = calling(&["room", "study"], &[FLOOR_LIMIT, long]);
    house.feel_at("floor", &[(15, 27.0), (25, 26.0)]);
    house.switched("room_valve", [10, 15, 25]);
    house.switched("burner", [13]);
}

#[test]
fn a_limit_in_the_only_open_room_cuts_the_burner_and_lets_it_run_on() {
    let mut house = calling(&["room"], &[FLOOR_LIMIT]);
    house.feel_at("floor", &[(14, 27.0)]);
    house.until(30);
    house.switched("burner", [13, 14]);
    house.switched("room_valve", [10, 17]);
}

#[test]
fn a_room_at_its_limit_is_not_heated_while_another_valve_opens() {
    let mut house = calling(&["room"], &[FLOOR_LIMIT]);
    house.feel_at("study", &[(14, 18.0)]);
    house.feel_at("floor", &[(15, 27.0)]);
    house.until(30);
    house.switched("burner", [13, 15, 20]);
    house.switched("room_valve", [10, 17]);
}

#[test]
fn a_lost_sensor_closes_one_valve_and_the_last_stops_the_burner() {
    let mut house = calling(&["room", "study"], &["relays.burner.min_on = '2h'"]);
    house.silence("room");
    house.until(20);
    house.silence("study");
    house.until(60);
    house.switched("room_valve", [10, 40]);
    house.switched("burner", [13, 50]);
    house.switched("study_valve", [10, 53]);
}

#[test]
fn a_room_with_no_sensor_gets_its_share_of_the_burner() {
    let mut house = calling(&[], &["rooms.room.fallback_duty = '30%'"]);
    house.silence("room");
    house.until(340);
    let share = house.minutes_on("burner", 40, 340) / 300.0;
    assert!((0.26..=0.31).contains(&share), "{share}");
}

#[test]
fn a_valves_long_minimum_run_gives_a_room_with_no_sensor_no_more_than_its_share() {
    let layer = "rooms.room.fallback_duty = '10%'\nrelays.room_valve.min_on = '10m'";
    let mut house = calling(&["study"], &[layer]);
    house.silence("room");
    house.until(1040);
    let share = house.minutes_on("room_valve", 40, 1040) / 1000.0;
    assert!((0.09..=0.14).contains(&share), "{share}");
}

#[test]
fn a_room_with_no_valve_needs_no_wait_and_no_valve_kept_open() {
    let mut house = calling(&["hall"], &[HALL]);
    house.feel_at("room", &[(12, 18.0)]);
    house.feel_at("hall", &[(20, 21.0)]);
    house.feel_at("room", &[(30, 21.0)]);
    house.until(40);
    house.switched("burner", [10, 30]);
    house.switched("room_valve", [12, 30]);
    house.switched("pump", [10, 33]);
}

#[test]
fn a_limit_in_a_room_with_no_valve_stops_the_plant_and_is_named() {
    let mut house = calling(&["room"], &[HALL]);
    house.feel_at("hall", &[(20, 35.0)]);
    house.reason_mentions(&["hall", "limit"]);
    house.feel_at("hall", &[(30, 34.0)]);
    house.switched("burner", [10, 20, 30]);
}

#[test]
fn a_lost_sensor_in_a_room_with_no_valve_leaves_the_others_warm() {
    let mut house = calling(&["room"], &[HALL]);
    house.silence("hall");
    house.until(120);
    house.room_shows("hall", json!({ "alarms": ["sensor_lost"] }));
    house.switched("burner", [10]);
}

#[test]
fn a_valve_that_drops_out_cuts_the_burner_and_must_open_afresh() {
    let mut house = calling(&["room"], &[NETWORK_VALVE]);
    house.send("v/state", "ON");
    house.until(14);
    house.send("v/state", "OFF");
    house.until(17);
    house.send("v/state", "ON");
    house.until(25);
    house.switched("burner", [13, 14, 20]);
    assert!(
        !house.was_on("pump", 14.1),
        "it pumps against closed valves"
    );
}

#[test]
fn a_valve_that_goes_offline_is_no_flow_path() {
    for (rooms, burns_on) in [(&["room"][..], false), (&["room", "study"], true)] {
        let mut house = calling(rooms, &[NETWORK_VALVE]);
        house.until(14);
        house.send("v/status", "offline");
        house.alarm("relay_fault");
        assert_eq!(house.was_on("burner", 14.1), burns_on);
    }
}

#[test]
fn a_valve_that_obeys_late_is_timed_from_then() {
    let mut house = calling(&[], &[NETWORK_VALVE]);
    house.send("v/state", "OFF");
    house.feel("room", 18);
    house.until(12);
    house.send("v/state", "ON");
    house.until(20);
    house.switched("burner", [15]);
}

#[test]
fn a_burner_that_stays_on_gets_a_valve_and_its_pump() {
    let burner = "relays.burner = { type = 'mqtt', topic = 'b/set', state_topic = 'b/state' }";
    let mut house = calling(&[], &[burner]);
    house.send("b/state", "ON");
    house.until(20);
    house.send("b/state", "OFF");
    house.until(30);
    house.switched("room_valve", [10, 23]);
    house.switched("pump", [13, 23]);
}

#[test]
fn after_a_power_cut_the_valve_opens_afresh_and_the_burner_rests() {
    let mut house = calling(&["room"], &[]);
    house.until(20);
    house.power_cut(1);
    house.feel("room", 18);
    house.until(30);
    house.switched("burner", [13, 20, 26]);
}
