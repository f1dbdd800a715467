//! The totals of run time and energy.

use serde_json::Value;

use crate::harness::{
    metered::{Metered, heaters},
    *,
};

const POWER: &str = "relays.heater.power = 2000";

fn totals(house: &House, subject: &str) -> Vec<Value> {
    let payloads = house.payloads_since(&format!("hearth/{subject}/usage"), 0);
    Vec::from_iter(
        payloads
            .iter()
            .map(|it| serde_json::from_str(it).expect("JSON")),
    )
}

fn total(house: &House, subject: &str) -> Value {
    totals(house, subject).pop().expect("a total")
}

#[test]
fn a_run_is_counted_as_it_ends_and_outlasts_a_power_cut() {
    let mut house = House::start(&[ONE_ROOM, POWER]);
    house.feel_at("room", &[(0, 15.0), (100, 22.0)]);
    let expected = json!({ "hours": 1.667, "kwh": 3.333, "cost": null });
    assert_eq!(total(&house, "rooms/room"), expected);
    house.power_cut(1);
    assert_eq!(total(&house, "rooms/room"), expected);
}

#[test]
fn no_power_cut_makes_a_total_fall() {
    let mut house = House::start(&[ONE_ROOM]);
    for minute in [20, 50, 59, 100] {
        house.feel("room", 15);
        house.until(minute);
        house.power_cut(1);
    }
    let totals = totals(&house, "rooms/room");
    let hours = Vec::from_iter(totals.iter().map(|it| it["hours"].as_f64().unwrap()));
    assert!(hours.is_sorted() && hours.last() >= Some(&1.0), "{hours:?}");
    assert!(totals.iter().all(|it| it["kwh"].is_null()));
}

#[test]
fn a_network_relay_counts_while_it_says_that_it_runs() {
    let watched = "relays.heater.availability_topic = 'r/status'";
    let mut house = House::start(&[ONE_ROOM, NETWORK_HEATER, watched, POWER]);
    house.send("r/state", "OFF");
    house.feel("room", 15);
    for (minute, topic, payload) in [(30, "r/state", "ON"), (60, "r/status", "offline")] {
        house.until(minute);
        house.send(topic, payload);
    }
    house.feel_at("room", &[(120, 22.0)]);
    assert_eq!(total(&house, "rooms/room")["kwh"], 1);
    house.send("r/status", "online");
    house.send("r/state", "OFF");
    for (minute, payload) in [(130, "ON"), (160, "OFF")] {
        house.until(minute);
        house.send("r/state", payload);
    }
    assert_eq!(
        total(&house, "rooms/room")["kwh"],
        2,
        "it was on against its command"
    );
}

#[test]
fn a_plant_has_the_energy_and_its_rooms_have_their_hours() {
    let plant = "
        sensors = { a = { type = 'mqtt', topic = 't/a' }, b = { type = 'mqtt', topic = 't/b' } }
        relays.burner = { type = 'gpio', pin = 5, min_on = '0s', min_off = '0s', power = 3000 }
        relays.va = { type = 'gpio', pin = 6, min_on = '0s', min_off = '0s' }
        relays.vb = { type = 'gpio', pin = 7, min_on = '0s', min_off = '0s' }
        plants.boiler = { heat = 'burner', valve_time = '0s' }
        rooms.a = { sensor = 'a', plant = 'boiler', valve = 'va' }
        rooms.b = { sensor = 'b', plant = 'boiler', valve = 'vb' }";
    let mut house = House::start(&[plant]);
    house.feel("a", 15);
    house.feel_at("b", &[(0, 15.0), (30, 22.0)]);
    house.feel_at("a", &[(60, 22.0)]);
    for (subject, hours, kwh) in [
        ("plants/boiler", json!(1), json!(3)),
        ("rooms/a", json!(1), Value::Null),
        ("rooms/b", json!(0.5), Value::Null),
    ] {
        let expected = json!({ "hours": hours, "kwh": kwh, "cost": null });
        assert_eq!(total(&house, subject), expected, "{subject}");
    }
}

#[test]
fn a_step_of_the_clock_adds_nothing() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 15);
    for (minute, step) in [(10, 100_000), (40, -200_000)] {
        house.until(minute);
        house.step_clock(step);
    }
    house.feel_at("room", &[(60, 22.0)]);
    assert_eq!(total(&house, "rooms/room")["hours"], 1);
}

#[test]
fn a_total_that_could_not_be_saved_is_not_published() {
    let mut house = House::start(&[ONE_ROOM]);
    house.feel("room", 15);
    house.until(31);
    std::fs::create_dir(house.state_dir().join("state.json.new")).unwrap();
    house.until(300);
    assert_eq!(total(&house, "rooms/room")["hours"], 0.5);
}

#[test]
fn a_house_whose_state_holds_many_models_saves_its_totals_less_often() {
    let saves_in_ten_hours = |control: &str| {
        let layer = format!("room_defaults.control = '{control}'");
        let mut house = Metered::start(&[&heaters(&[100; 5]), &layer]);
        let before = house.draw(0, 60).saves;
        house.draw(0, 660).saves - before
    };
    let (plain, adaptive) = (
        saves_in_ten_hours("hysteresis"),
        saves_in_ten_hours("adaptive"),
    );
    assert!(plain >= 40 && adaptive <= 33, "{plain} and {adaptive}");
}
