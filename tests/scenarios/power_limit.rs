//! Heaters that share a supply.

use crate::harness::*;

const ROOMS: [&str; 5] = ["a", "b", "c", "d", "e"];

/// A cold room for each of `watts`, with an electric heater of the room's name.
fn flat(limit: u32, watts: &[u32], more: &str) -> House {
    let mut file = format!("timezone = 'UTC'\npower_limit = {limit}\n");
    for ((id, watts), pin) in ROOMS.iter().zip(watts).zip(5..) {
        file += &format!(
            "sensors.{id} = {{ type = 'mqtt', topic = 't/{id}' }}
             relays.{id} = {{ type = 'gpio', pin = {pin}, load = 'electric', power = {watts} }}
             rooms.{id} = {{ sensor = '{id}', heat = '{id}' }}\n"
        );
    }
    let mut house = House::start(&[&file, more]);
    ROOMS.iter().for_each(|room| house.feel(room, 15));
    house
}

#[track_caller]
fn assert_within(house: &House, limit: u32, watts: &[u32]) {
    for at in house.moments() {
        let on = ROOMS
            .iter()
            .zip(watts)
            .filter(|(id, _)| house.was_on(id, at));
        let draw: u32 = on.map(|(_, watts)| watts).sum();
        assert!(draw <= limit, "{draw} W at minute {at}");
    }
}

#[track_caller]
fn assert_never_waits_an_hour(house: &House, room: &str, end: f64) {
    let edges = [&[0.0], house.switchings(room), &[end]].concat();
    let is_fair = edges.chunks_exact(2).all(|off| off[1] - off[0] <= 60.0);
    assert!(is_fair, "{room} switched at {edges:?}");
}

#[test]
fn heaters_share_the_limit_and_leave_none_of_it_idle() {
    let mut house = flat(4000, &[2000; 3], "");
    house.until(240);
    assert_within(&house, 4000, &[2000; 3]);
    let heated = ["a", "b", "c"].map(|id| house.minutes_on(id, 0, 240));
    assert!(heated.iter().all(|&it| it > 130.0), "{heated:?}");
    assert!(heated.iter().sum::<f64>() > 470.0, "{heated:?}");
}

#[test]
fn among_five_equals_of_any_size_none_waits_an_hour() {
    for (limit, watts) in [
        (2000, [2000; 5]),
        (6000, [2000; 5]),
        (3000, [1000, 1000, 3000, 1000, 1000]),
        (3500, [500, 3000, 1500, 2000, 2500]),
    ] {
        let mut house = flat(limit, &watts, "");
        house.until(360);
        assert_within(&house, limit, &watts);
        for room in ROOMS {
            assert_never_waits_an_hour(&house, room, 360.0);
            let mut spans = house.switchings(room).windows(2);
            assert!(spans.all(|it| it[1] - it[0] > 1.99), "{room} short-cycles");
        }
    }
}

#[test]
fn a_higher_priority_keeps_its_power_while_the_rest_take_turns() {
    let mut house = flat(4000, &[2000; 5], "rooms.e.priority = 1");
    house.until(240);
    assert_within(&house, 4000, &[2000; 5]);
    house.switched("e", [2]);
    for room in &ROOMS[..4] {
        assert_never_waits_an_hour(&house, room, 240.0);
    }
}

#[test]
fn frost_comes_before_priority_but_after_the_minimum_run() {
    let mut house = flat(2000, &[2000; 5], "rooms.e.priority = 9");
    house.feel_at("a", &[(3, 5.0), (90, 7.0)]);
    house.switched("e", [2, 4, 90]);
    house.switched("a", [4, 90]);
}

#[test]
fn a_waiting_room_says_for_whom_and_starts_when_that_one_is_warm() {
    let mut house = flat(2000, &[2000; 2], "rooms.b.priority = 1");
    house.until(5);
    house.room_shows("a", json!({ "action": "idle" }));
    house.reason_of_mentions("a", &["waiting for b", "power"]);
    house.feel_at("b", &[(10, 20.0)]);
    house.switched("a", [10]);
}

#[test]
fn a_heater_that_stays_on_still_counts() {
    let welded = r#"
        rooms.a.mode = "off"
        relays.a = { type = "mqtt", topic = "a/set", state_topic = "a/state", power = 2000 }
    "#;
    let mut house = flat(3000, &[2000; 2], welded);
    house.until(3);
    house.send("a/state", "ON");
    house.until(20);
    house.send("a/state", "OFF");
    house.switched("b", [2, 3, 20]);
}

#[test]
fn a_fan_that_runs_on_still_counts() {
    let fan = r#"
        relays.fan = { type = "gpio", pin = 20, power = 200 }
        rooms.a = { fan = "fan", priority = 1 }
    "#;
    let mut house = flat(2000, &[1800, 2000], fan);
    house.feel_at("a", &[(10, 20.0)]);
    house.until(15);
    house.switched("fan", [2, 11]);
    house.switched("b", [11]);
}

#[test]
fn a_later_stage_and_its_fan_do_not_starve_another_room() {
    let stages = r#"
        relays.small = { type = "gpio", pin = 20, load = "electric", power = 500 }
        relays.fan = { type = "gpio", pin = 21, power = 200 }
        rooms.a = { heat = ["a", "small"], fan = "fan" }
    "#;
    let mut house = flat(3000, &[2000, 2500], stages);
    house.until(240);
    assert_never_waits_an_hour(&house, "a", 240.0);
    assert_never_waits_an_hour(&house, "b", 240.0);
}

#[test]
fn a_reversing_valve_that_heats_while_off_takes_none_of_the_limit() {
    let heat_pump = "
        relays.a.load = 'compressor'
        relays.reverser = { type = 'gpio', pin = 20, load = 'accessory', power = 60 }
        relays.fan = { type = 'gpio', pin = 21, load = 'accessory', power = 100 }
        rooms.a = { cool = 'a', reversing_valve = 'reverser', mode = 'heat' }
        rooms.b = { fan = 'fan', target = 10 }
    ";
    let mut house = flat(3130, &[3000, 1000], heat_pump);
    house.send("hearth/rooms/b/set/fan_mode", "on");
    house.until(20);
    assert!(house.was_on("fan", 20.0) && house.was_on("a", 20.0));
}
