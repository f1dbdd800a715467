//! One compressor for both directions, a reversing valve, strips and a fan.

use crate::harness::*;

const HEAT_PUMP: &str = r#"
    timezone = "UTC"
    sensors.room = { type = "mqtt", topic = "t/room" }
    relays.compressor = { type = "gpio", pin = 5 }
    relays.strips = { type = "gpio", pin = 6 }
    relays.ob = { type = "gpio", pin = 7 }
    relays.blower = { type = "gpio", pin = 8 }
    [rooms.room]
    sensor = "room"
    heat = ["compressor", { relay = "strips", after = "30m", outdoor_max = 5, backup = true }]
    cool = "compressor"
    reversing_valve = "ob"
    fan = "blower"
"#;

#[test]
fn strips_join_a_long_run_and_the_fan_outlasts_both() {
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS]);
    house.feel("out", 0);
    house.feel_at("room", &[(0, 21.0), (10, 19.0), (50, 20.0)]);
    house.until(60);
    house.switched("compressor", [10, 50]);
    house.switched("strips", [40, 50]);
    house.switched("blower", [10, 51]);
    house.never_switched("ob");
}

#[test]
fn emergency_heat_runs_the_strips_with_the_fan_in_any_weather() {
    for weather in [0, 15] {
        let mut house = House::start(&[HEAT_PUMP, OUTDOORS]);
        house.set("heat_source", "backup");
        house.power_cut(1);
        house.feel("out", weather);
        house.feel_at("room", &[(10, 19.0)]);
        house.never_switched("compressor");
        house.switched("strips", [10]);
        house.switched("blower", [10]);
    }
}

#[test]
fn emergency_heat_takes_over_after_the_minimum_run_and_hands_back() {
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS]);
    house.feel_at("room", &[(10, 19.0)]);
    house.until(12);
    house.set("heat_source", "backup");
    house.until(25);
    house.set("heat_source", "auto");
    house.switched("compressor", [10, 15, 25]);
    house.switched("strips", [15, 25]);
    house.switched("blower", [10]);
}

#[test]
fn emergency_heat_leaves_the_cooling_alone() {
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS, COOL]);
    house.set("heat_source", "backup");
    house.feel_at("room", &[(10, 25.0)]);
    house.until(11);
    house.shows(json!({ "action": "cooling" }));
    house.never_switched("strips");
}

#[test]
fn the_reversing_valve_waits_for_the_compressor() {
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS]);
    house.feel("room", 19);
    house.until(7);
    house.command(json!({ "mode": "cool", "target": 16 }));
    house.shows(json!({ "action": "heating" }));
    house.until(16);
    house.shows(json!({ "action": "cooling" }));
    house.command(json!({ "mode": "heat", "target": 21 }));
    house.until(30);
    house.switched("compressor", [5, 10, 15, 20, 25]);
    house.switched("ob", [10.17, 20.17]);
}

#[test]
fn a_valve_that_is_on_for_heat_moves_first_and_stays_between_runs() {
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS, "rooms.room.reversing_on = 'heat'"]);
    house.feel_at("room", &[(10, 19.0), (20, 21.0), (30, 19.0)]);
    house.switched("ob", [10]);
    house.switched("compressor", [10.08, 20.0, 30.0]);
}

#[test]
fn a_reversing_valve_that_drops_out_stops_the_compressor() {
    let valve = "relays.ob = { type = 'mqtt', topic = 'ob/set', state_topic = 'ob/state' }";
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS, COOL, valve]);
    house.feel_at("room", &[(10, 25.0)]);
    house.send("ob/state", "ON");
    house.until(12);
    house.send("ob/state", "OFF");
    house.until(30);
    house.switched("compressor", [10.08, 12.0]);
}

#[test]
fn the_compressor_waits_for_a_reversing_valve_that_may_still_be_set_for_cooling() {
    let network_valve = r#"
        relays.ob = { type = "mqtt", topic = "ob/set" }
        sensors.room = { type = "lm75", timeout = "6h" }
    "#;
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS, HEAT_COOL, network_valve]);
    house.until(10);
    house.read_wired("room", 28);
    house.until(20);
    house.lose_broker();
    house.read_wired("room", 15);
    house.until(120);
    house.regain_broker();
    house.until(130);
    assert!(house.was_on("compressor", 15.0));
    assert_eq!(house.minutes_on("compressor", 20, 120), 0.0);
    assert!(house.was_on("compressor", 129.0));
}

#[test]
fn a_compressor_switched_on_by_hand_under_a_fallen_valve_stops_the_strips() {
    let network = r#"
        relays.ob = { type = "mqtt", topic = "ob/set", state_topic = "ob/state" }
        relays.compressor = { type = "mqtt", topic = "c/set", state_topic = "c/state" }
        rooms.room.reversing_on = "heat"
    "#;
    let mut house = House::start(&[HEAT_PUMP, OUTDOORS, network]);
    house.feel_at("room", &[(10, 19.0)]);
    house.send("ob/state", "ON");
    house.until(20);
    house.set("heat_source", "backup");
    house.send("c/state", "OFF");
    house.until(30);
    house.send("ob/state", "OFF");
    house.until(40);
    house.send("c/state", "ON");
    house.until(41);
    house.switched("strips", [20, 40]);
}
