//! `flex`: a room drifts within its band to use cheap hours.

use std::ops::Range;

use crate::home::*;

const CHEAP_NIGHTS: &str = r#"
    tariff.currency = "EUR"
    tariff.periods = [{ at = "00:00", price = 0.1 }, { at = "07:00", price = 0.3 }]
"#;
const FLEX: &str = "rooms.room.flex = [0.5, 1.5]\n";
const SCORED: Range<f64> = 48.0..96.0;

fn four_days(file: &str) -> Home {
    let mut home = Home::heated(file);
    home.until(SCORED.end);
    home
}

fn cost(home: &Home) -> f64 {
    let nights = home.hours_on("heater", 48.0..55.0) + home.hours_on("heater", 72.0..79.0);
    0.3 * home.hours_on("heater", SCORED) - 0.2 * nights
}

fn extremes(airs: &[f64]) -> (f64, f64) {
    (airs.iter()).fold((99.0, 0.0), |(low, high), &it| (it.min(low), it.max(high)))
}

#[test]
fn it_stores_heat_at_night_stays_in_its_band_and_beats_a_lower_target() {
    let home = four_days(&format!("{RADIATOR}{CHEAP_NIGHTS}{FLEX}"));
    let lower = four_days(&RADIATOR.replace("target = 21", "target = 20.5"));
    at_most(
        "cost over a lower target's",
        cost(&home) / cost(&lower),
        0.97,
    );
    let (lowest, highest) = extremes(home.air(0, SCORED));
    assert!(
        lowest > 20.2 && (22.0..22.8).contains(&highest),
        "{lowest} {highest}"
    );
    assert!(home.said("heating ahead while energy is cheap", 72.0..79.0));
    assert!(home.said("easing off the heating to save money", 79.0..96.0));
    assert!(!home.said("preheating", SCORED) && !home.said("hysteresis", SCORED));
}

#[test]
fn with_no_prices_flat_prices_or_another_fuel_it_holds_the_target() {
    let gas = RADIATOR.replace("pin = 5,", "pin = 5, power = 2200, fuel_price = 0.1,");
    for file in [
        format!("{RADIATOR}{FLEX}"),
        format!("{RADIATOR}{FLEX}{}", CHEAP_NIGHTS.replace("0.3", "0.1")),
        format!("{RADIATOR}{FLEX}{}", CHEAP_NIGHTS.replace("0.3", "0.107")),
        format!("{gas}{FLEX}{CHEAP_NIGHTS}"),
    ] {
        let mut home = Home::heated(&file);
        home.until(36.0);
        at_most("error", home.error(21.0, 24.0..36.0), 0.15);
    }
}

#[test]
fn a_boost_gets_the_very_temperature_that_it_asks_for() {
    let mut home = Home::heated(&format!("{RADIATOR}{CHEAP_NIGHTS}{FLEX}"));
    home.until(40.0);
    home.send("hearth/rooms/room/set", r#"{"target": 22, "for": "6h"}"#);
    home.until(46.0);
    at_most("error", home.error(22.0, 42.0..45.5), 0.15);
}

#[test]
fn a_setback_and_max_target_bound_the_band() {
    let keys = format!("{RADIATOR}{CHEAP_NIGHTS}{FLEX}{DAILY}rooms.room.max_target = 21.5");
    let home = four_days(&keys);
    at_most("warmest", extremes(home.air(0, SCORED)).1, 21.9);
    at_most("at night", extremes(home.air(0, 73.0..75.0)).1, 19.5);
}
