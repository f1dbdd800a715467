//! Reasons and problems use a family's names, and keep the ids that an installer needs.

use hearth::gateway::{About, Question};
use serde_json::Value;

use crate::{asking::Rig, harness::*};

/// No id here tells what the thing is.
const PLANT: &str = r#"
    timezone = "UTC"
    sensors.s1 = { type = "mqtt", topic = "t/s1", timeout = "30m" }
    sensors.s2 = { type = "mqtt", topic = "t/s2", timeout = "30m" }
    relays.k1 = { type = "gpio", pin = 5 }
    relays.k2 = { type = "gpio", pin = 6 }
    relays.k3 = { type = "gpio", pin = 7, min_on = "0s", min_off = "0s" }
    relays.k4 = { type = "gpio", pin = 8, min_on = "0s", min_off = "0s" }
    plants.ground_floor = { heat = "k1", pump = "k2" }
    rooms.z1 = { name = "Lounge", sensor = "s1", plant = "ground_floor", valve = "k3" }
    rooms.z2 = { name = "Küche", sensor = "s2", plant = "ground_floor", valve = "k4" }
"#;
const CHILLER: &str = r#"
    relays.k5 = { type = "gpio", pin = 9 }
    plants.ground_floor.cool = "k5"
    rooms.z2.mode = "cool"
"#;

fn plant(rig: &mut Rig) -> Value {
    rig.ask(Question::House)["plants"][0].take()
}

fn jobs(layers: &[&str]) -> Vec<String> {
    let plant = plant(&mut Rig::start(layers, 0));
    let relays = plant["relays"].as_array().expect("a list").iter();
    Vec::from_iter(relays.map(|it| it["job"].as_str().expect("a text").into()))
}

#[test]
fn a_plant_and_its_relays_have_names_and_jobs() {
    let plant = plant(&mut Rig::start(&[PLANT], 0));
    assert_eq!(plant["name"], "Ground floor");
    let burner = json!({ "id": "k1", "name": "K1", "job": "Boiler", "kind": "relay", "on": false });
    assert_eq!(plant["relays"][0], burner);
    let expected = ["Boiler", "Pump", "Valve of Lounge", "Valve of Küche"];
    assert_eq!(jobs(&[PLANT]), expected);
    assert_eq!(jobs(&[BOILER])[2], "Valve of room");
}

#[test]
fn stages_and_ducts_have_jobs_of_their_own() {
    let ducts = r#"
        sensors.s1 = { type = "mqtt", topic = "t/s1" }
        relays.k1 = { type = "gpio", pin = 5, load = "furnace" }
        relays.k2 = { type = "gpio", pin = 6, load = "furnace" }
        relays.k3 = { type = "gpio", pin = 7, load = "electric" }
        relays.k4 = { type = "gpio", pin = 8 }
        relays.k5 = { type = "gpio", pin = 9 }
        relays.k6 = { type = "gpio", pin = 10 }
        rooms.z1 = { name = "Den", sensor = "s1", plant = "air", valve = "k6" }
        [plants.air]
        heat = ["k1", { relay = "k2", after = "10m" }, { relay = "k3", backup = true }]
        cool = "k4"
        fan = "k5"
    "#;
    let expected = [
        "Furnace",
        "Furnace (stage 2)",
        "Backup heater",
        "Air conditioner",
        "Fan",
        "Damper of Den",
    ];
    assert_eq!(jobs(&[ducts]), expected);
}

#[test]
fn a_plants_page_names_no_room_by_its_id() {
    let mut rig = Rig::start(&[PLANT, CHILLER], 0);
    let question = || Question::Why(About::Plant("ground_floor".into()));
    rig.wait(10);
    rig.ask(question());
    rig.feel("s1", 15);
    let moving = "the valve of Lounge on relay k3 is moving";
    assert_eq!(rig.ask(question())["blocked"]["by"], moving);
    rig.wait(5);
    rig.feel("s2", 30);
    let why = rig.ask(question());
    assert_eq!(why["reason"], "heating is wanted in Lounge");
    assert_eq!(why["switchings"][0]["job"], "Valve of Lounge");
    let all = why.to_string();
    assert!(all.contains("to Küche: waiting for Ground floor"), "{all}");
    assert!(!all.contains("z1") && !all.contains("z2"), "{all}");
}

#[test]
fn a_room_names_the_plant_and_the_room_that_it_waits_for() {
    let mut house = House::start(&[PLANT, CHILLER]);
    house.feel_at("s1", &[(10, 15.0)]);
    house.feel_at("s2", &[(15, 30.0)]);
    let turn = "waiting for Ground floor, which is heating Lounge, until";
    house.reason_of_mentions("z2", &[turn]);
}

#[test]
fn the_room_ahead_under_the_power_limit_is_named() {
    let short = r#"
        power_limit = 2500
        relays.heater.power = 2000
        relays.study.power = 2000
        rooms.study = { name = "Ann’s office", priority = 1 }
    "#;
    let mut house = House::start(&[ONE_ROOM, STUDY, short]);
    house.feel("study", 15);
    house.feel("room", 9);
    let cause = "waiting for Ann’s office under the power limit";
    house.reason_mentions(&[cause]);
    house.until(360);
    house.problem("cold", "rooms.room", &[cause]);
}

#[test]
fn a_fault_gives_the_job_and_the_id() {
    let silent = "relays.k2 = { type = 'zigbee2mqtt', device = 'k2' }";
    let mut house = House::start(&[PLANT, silent]);
    house.feel("s1", 15);
    house.until(30);
    let fault = "the pump on relay k2 has never answered";
    house.reason_of_mentions("z1", &[fault]);
    house.problem("relay_fault", "rooms.z1", &["In Lounge", fault]);
}

#[test]
fn an_exercise_names_what_it_moves() {
    let mut rig = Rig::start(&[PLANT], 0);
    rig.wait(7 * 24 * 60 + 1);
    let reason = plant(&mut rig)["reason"].to_string();
    let valves = "exercising the valve of Lounge on relay k3, the valve of Küche on relay k4";
    assert!(reason.contains(valves), "{reason}");
}
