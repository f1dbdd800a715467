//! A stage that has failed must not stop a sound one.

use crate::harness::*;

const REMOTE: &str = r#"
    [relays.remote]
    type = "mqtt"
    topic = "r/set"
    availability_topic = "r/status"
    min_on = "0s"
    min_off = "0s"
"#;
const REPORTS: &str = "relays.remote.state_topic = 'r/state'";
const REMOTE_FIRST: &str = "rooms.room.heat = ['remote', { relay = 'heater', after = '2h' }]";
const ONE_AT_A_TIME: &str = r#"
    power_limit = 2500
    relays.heater.power = 2000
    relays.remote.power = 2000
"#;
const HEAT_PUMP: &str = r#"
    relays.compressor = { type = "gpio", pin = 6, load = "compressor", min_on = "0s", min_off = "0s" }
    rooms.room.heat = [{ relay = "compressor", outdoor_min = -10 }, "heater"]
"#;

fn with_remote_offline(layers: &[&str]) -> House {
    let mut house = House::start(&[&[ONE_ROOM, REMOTE], layers].concat());
    house.send("r/status", "offline");
    house.feel("room", 15);
    house
}

#[test]
fn the_next_stage_stands_in_for_one_that_is_out_of_reach() {
    for layers in [&[REMOTE_FIRST][..], &[REMOTE_FIRST, ONE_AT_A_TIME]] {
        let mut house = with_remote_offline(layers);
        house.until(60);
        house.switched("heater", [2]);
        house.alarm("relay_fault");
    }
}

#[test]
fn a_first_stage_that_only_restarts_needs_no_stand_in() {
    let mut house = with_remote_offline(&[REMOTE_FIRST]);
    house.until(1);
    house.send("r/status", "online");
    house.until(60);
    house.never_switched("heater");
}

#[test]
fn a_stand_in_that_starts_with_the_run_gets_the_power() {
    let mut house = with_remote_offline(&["rooms.room.heat = ['remote', 'heater']", ONE_AT_A_TIME]);
    house.until(60);
    house.switched("heater", [0]);
}

#[test]
fn a_stage_that_never_answers_yields_its_power_to_the_next() {
    let mut house = House::start(&[ONE_ROOM, REMOTE, REPORTS, REMOTE_FIRST, ONE_AT_A_TIME]);
    house.feel("room", 15);
    house.until(90);
    house.switched("heater", [10]);
}

#[test]
fn a_furnace_stands_in_for_a_stage_whose_fan_is_out_of_reach() {
    let mut house = with_remote_offline(&[r#"
        relays.furnace = { type = "gpio", pin = 6, load = "furnace", min_off = "0s" }
        rooms.room = { fan = "remote", heat = ["heater", { relay = "furnace", after = "2h" }] }
    "#]);
    house.until(30);
    house.never_switched("heater");
    house.switched("furnace", [2]);
}

#[test]
fn a_stage_that_runs_alone_takes_over_only_when_it_can() {
    let heat = "rooms.room.heat = ['heater', { relay = 'remote', after = '30m', alone = true }]";
    let mut house = with_remote_offline(&[heat]);
    house.until(100);
    house.send("r/status", "online");
    house.switched("heater", [0, 100]);
    house.sent("r/set", "ON", [100]);
}

#[test]
fn the_stages_of_one_room_take_no_turns() {
    let mut house = House::start(&[
        ONE_ROOM,
        REMOTE,
        ONE_AT_A_TIME,
        "rooms.room.heat = ['heater', 'remote']",
    ]);
    house.feel("room", 15);
    house.until(180);
    house.switched("heater", [0]);
}

#[test]
fn a_room_with_two_stages_has_one_turn_like_any_other() {
    let layer = "relays.study.power = 2000\nrooms.room.heat = ['heater', 'remote']";
    let mut house = House::start(&[ONE_ROOM, STUDY, REMOTE, ONE_AT_A_TIME, layer]);
    house.feel("room", 15);
    house.feel("study", 15);
    house.until(90);
    house.switched("heater", [0, 20, 40, 60, 80]);
    house.switched("study", [20, 40, 60, 80]);
}

#[test]
fn a_lockout_outlasts_its_sensor_and_a_restart() {
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, HEAT_PUMP]);
    house.feel("out", -25);
    house.feel("room", 18);
    house.silence("out");
    house.until(60);
    house.power_cut(1);
    house.feel("room", 18);
    house.until(120);
    house.feel("out", 0);
    house.switched("compressor", [120]);
    house.switched("heater", [0, 60, 61]);
}

#[test]
fn with_no_weather_and_no_other_stage_a_locked_out_compressor_runs() {
    let heat = "rooms.room.heat = [{ relay = 'compressor', outdoor_min = -10 }, 'remote']";
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, REMOTE, HEAT_PUMP, heat]);
    house.feel("out", -25);
    house.send("r/status", "offline");
    house.feel("room", 18);
    house.silence("out");
    house.until(60);
    house.switched("compressor", [30]);
}

#[test]
fn strips_run_in_mild_weather_when_the_compressor_has_failed() {
    let heat = "rooms.room.heat = ['remote', { relay = 'heater', after = '30m', outdoor_max = 0 }]";
    let mut house = House::start(&[ONE_ROOM, OUTDOORS, REMOTE, heat]);
    house.feel("out", 5);
    house.send("r/status", "offline");
    house.feel("room", 15);
    house.until(60);
    house.send("r/status", "online");
    house.switched("heater", [2, 60]);
}

#[test]
fn strips_stand_in_for_a_compressor_whose_reversing_valve_is_stuck() {
    let reversible = r#"
        [rooms.room]
        heat = ["compressor", { relay = "heater", after = "2h" }]
        cool = "compressor"
        reversing_valve = "remote"
    "#;
    let mut house = House::start(&[ONE_ROOM, REMOTE, REPORTS, HEAT_PUMP, reversible]);
    house.send("r/state", "ON");
    house.feel("room", 15);
    house.until(180);
    house.never_switched("compressor");
    house.switched("heater", [10]);
}

#[test]
fn strips_stand_in_while_a_reversing_valve_owes_its_report() {
    let reversible = r#"
        [rooms.room]
        heat = ["compressor", { relay = "heater", after = "9h" }]
        cool = "compressor"
        reversing_valve = "remote"
        mode = "cool"
    "#;
    let mut house = House::start(&[ONE_ROOM, REMOTE, REPORTS, HEAT_PUMP, reversible]);
    house.send("r/state", "OFF");
    house.feel_at("room", &[(10, 30.0)]);
    house.until(30);
    house.set("mode", "heat");
    house.feel_at("room", &[(30, 15.0), (40, 22.0), (120, 15.0)]);
    house.until(150);
    house.never_switched("compressor");
    house.switched("heater", [30, 40, 120]);
}

#[test]
fn frost_is_kept_away_when_the_chosen_backup_heat_has_failed() {
    let heat = "rooms.room.heat = ['heater', { relay = 'remote', after = '2h', backup = true }]";
    let mut house = House::start(&[ONE_ROOM, REMOTE, heat]);
    house.set("heat_source", "backup");
    house.send("r/status", "offline");
    house.feel_at("room", &[(0, 15.0), (30, 5.0)]);
    house.switched("heater", [30]);
}
