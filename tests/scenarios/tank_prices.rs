//! A tank under a tariff.

use crate::{
    harness::*,
    tanks::{IMMERSION, NO_CYCLE, S_PLAN, TWO_SENSORS, Water, state},
};

const TARIFF: &str = "tariff = { currency = 'EUR', format = 'evcc', topic = 'prices' }";

/// A price for each hour from minute 0.
fn send_prices(house: &mut House, hourly: impl IntoIterator<Item = f64>) {
    let slot = |(hour, price): (u32, f64)| json!({"start": house.wall_clock(hour * 60), "end": house.wall_clock(hour * 60 + 60), "value": price});
    let slots = Vec::from_iter((0..).zip(hourly).map(slot));
    house.send("prices", json!(slots));
}

#[test]
fn it_waits_for_the_cheap_hours_and_shows_when_those_are() {
    for cheap in [-0.02, 0.08] {
        let (mut house, mut water) = (
            House::start(&[IMMERSION, TARIFF, NO_CYCLE]),
            Water::at(49.0),
        );
        send_prices(
            &mut house,
            (0..24).map(|hour| if (4..6).contains(&hour) { cheap } else { 0.4 }),
        );
        water.play(&mut house, 120);
        assert!(
            state(&house)["heats"][0]["from"]
                .as_str()
                .unwrap()
                .contains("T16:")
        );
        water.play(&mut house, 1380);
        assert_eq!(house.minutes_on("immersion", 0, 240), 0.0);
        assert!(house.minutes_on("immersion", 240, 360) > 60.0);
        assert!(water.hottest() < 65.0 && water.seen.iter().all(|it| *it > 45.0));
    }
}

#[test]
fn its_minimum_and_a_boost_are_met_at_any_price() {
    let mut house = House::start(&[IMMERSION, TARIFF, NO_CYCLE]);
    send_prices(
        &mut house,
        (0..24).map(|hour| if hour < 12 { 2.0 } else { 0.1 }),
    );
    house.feel_at("water", &[(0, 52.0), (5, 44.0), (10, 48.0)]);
    house.until(14);
    house.send("hearth/tanks/water/set", json!({"target": 55, "for": "1h"}));
    house.switched("immersion", [5, 10, 14]);
}

#[test]
fn when_the_prices_run_out_it_keeps_its_target() {
    let mut house = House::start(&[IMMERSION, TARIFF, NO_CYCLE]);
    send_prices(&mut house, [0.3]);
    house.feel_at("water", &[(0, 60.0), (70, 49.0), (80, 55.0)]);
    house.switched("immersion", [70, 80]);
}

#[test]
fn the_heater_takes_over_from_the_plant_while_it_is_cheaper() {
    let gas = "plants.boiler.fuel_price = 0.085";
    let mut house = House::start(&[IMMERSION, S_PLAN, TARIFF, NO_CYCLE, gas]);
    send_prices(&mut house, [0.11, 0.09, 0.11]);
    house.feel_at("water", &[(30, 45.0), (70, 56.0), (100, 64.0)]);
    house.switched("burner", [30, 60]);
    house.switched("immersion", [60, 100]);
}

#[test]
fn a_top_sensor_that_has_slipped_out_neither_overheats_the_water_nor_goes_unsaid() {
    let mut house = House::start(&[IMMERSION, TWO_SENSORS, TARIFF, NO_CYCLE]);
    send_prices(&mut house, [-0.1; 24]);
    house.feel("bottom", 40);
    house.feel("water", 22);
    house.feel_at("bottom", &[(30, 65.0)]);
    house.until(120);
    house.switched("immersion", [2, 30]);
    house.problem("sensor_stuck", "tanks.water", &["pocket"]);
}

#[test]
fn a_cycle_takes_the_cheap_night_before_it_is_due_in_one_run() {
    let (mut house, mut water) = (House::start(&[IMMERSION, TARIFF]), Water::at(57.0));
    let price = |hour| if (12..17).contains(&hour) { 0.09 } else { 0.28 };
    send_prices(&mut house, (0..48).map(price));
    water.play(&mut house, 1500);
    assert!(state(&house)["legionella_at"].is_string());
    assert_eq!(house.minutes_on("immersion", 0, 720), 0.0);
    assert!(house.minutes_on("immersion", 1020, 1500) < 10.0);
}

#[test]
fn a_tank_with_two_sensors_is_warm_in_time_for_its_schedule() {
    let evening = "tanks.water.schedule = 'water'
        schedules.water = [{ at = '00:00', target = 20 }, { at = '17:00', target = 55 }]";
    let mut house = House::start(&[IMMERSION, TWO_SENSORS, TARIFF, NO_CYCLE, evening]);
    send_prices(&mut house, [0.3; 24]);
    let mut water = Water::at(30.0);
    for minute in (5..=300).step_by(5) {
        house.send("t/bottom", format!("{:.1}", water.degrees));
        water.play(&mut house, minute);
    }
    assert!(water.degrees > 43.0, "{}", water.degrees);
}
