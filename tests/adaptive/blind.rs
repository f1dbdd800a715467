//! `fallback_duty = "learned"`: a room with no reading runs on its model, within a bound.

use serde_json::Value;

use crate::{home::*, room::Room};

const LOST_AT: f64 = 48.0;
const ON_MODEL: &str = "every sensor is lost: heating about ";

fn file() -> String {
    format!("{RADIATOR}rooms.room.fallback_duty = 'learned'\n")
}

fn blinded(file: &str, at: f64) -> Home {
    let mut home = Home::heated(file);
    home.until(at);
    home.thermometer = Box::new(|_, _| None);
    home
}

fn worst(airs: &[f64], target: f64) -> f64 {
    airs.iter()
        .map(|it| (it - target).abs())
        .fold(0.0, f64::max)
}

#[test]
fn a_day_with_no_sensor_is_held_within_a_kelvin_and_says_so() {
    let mut home = blinded(&file(), LOST_AT);
    home.until(LOST_AT + 24.0);
    at_most(
        "worst error",
        worst(home.air(0, LOST_AT..LOST_AT + 24.0), 21.0),
        1.0,
    );
    assert!(home.reason().starts_with(ON_MODEL), "{}", home.reason());
    assert!(home.said("sensor_lost", LOST_AT..LOST_AT + 2.0));

    home.thermometer = Box::new(|_, felt| Some(in_sixteenths(felt)));
    home.until(LOST_AT + 30.0);
    assert!(home.reason().starts_with("holding"), "{}", home.reason());
}

#[test]
fn it_keeps_to_the_schedule() {
    let mut home = blinded(&(file() + DAILY), LOST_AT);
    home.until(LOST_AT + 36.0);
    at_most("by day", worst(home.air(0, 79.0..84.0), 21.0), 1.2);
    let coolest = home.air(0, 71.0..78.0).iter().copied().fold(99.0, f64::min);
    at_most("at night", coolest, 19.0);
    assert!(!home.said(r#""cold""#, LOST_AT..LOST_AT + 36.0));
}

#[test]
fn a_restart_in_a_setback_does_not_reheat_walls_that_are_warm() {
    let mut home = blinded(&(file() + DAILY), LOST_AT);
    home.until(LOST_AT + 24.0);
    home.cut_power();
    home.boot();
    home.until(LOST_AT + 44.0);
    at_most("by day", worst(home.air(0, 80.0..92.0), 21.0), 1.5);
}

#[test]
fn a_room_that_has_never_heated_gets_no_blind_heat_in_summer() {
    let room = Room::new("room", &[("heater", 2200.0)], 26.0, SUMMER);
    let mut home = Home::new(&file(), vec![room], SUMMER);
    home.until(2.0);
    home.thermometer = Box::new(|_, _| None);
    home.until(10.0);
    assert_eq!(home.hours_on("heater", 0.0..10.0), 0.0);
}

#[test]
fn it_goes_on_after_a_restart() {
    let mut home = blinded(&file(), LOST_AT);
    home.until(LOST_AT + 4.0);
    home.cut_power();
    home.boot();
    home.until(LOST_AT + 24.0);
    at_most(
        "worst error",
        worst(home.air(0, LOST_AT + 8.0..LOST_AT + 24.0), 21.0),
        1.2,
    );
    assert!(home.reason().starts_with(ON_MODEL), "{}", home.reason());
}

#[test]
fn a_room_that_has_learned_nothing_is_heated_a_quarter_of_the_time() {
    let mut home = blinded(&file(), 1.0);
    home.until(13.0);
    assert!((home.hours_on("heater", 3.0..13.0) - 2.5).abs() < 0.2);
    assert!(home.reason().contains("heating 25% of the time"));
}

#[test]
fn a_room_that_is_off_is_not_heated_by_its_model() {
    let mut home = blinded(&(file() + "rooms.room.frost = false"), LOST_AT);
    home.until(LOST_AT + 3.0);
    home.set("mode", "off");
    home.until(LOST_AT + 9.0);
    assert_eq!(home.hours_on("heater", LOST_AT + 3.1..LOST_AT + 9.0), 0.0);
}

#[test]
fn a_model_that_asks_for_too_much_is_stopped_at_the_bound() {
    let mut home = blinded(&file(), LOST_AT);
    let need = home.hours_on("heater", 0.0..LOST_AT) / LOST_AT;
    home.cut_power();
    // The heater's power, as a logarithm: the model now takes it for a fifth as strong.
    let mut saved: Value = serde_json::from_slice(home.disk.as_ref().unwrap()).unwrap();
    let power = &mut saved["learned"]["room"]["knowledge"]["values"][7];
    *power = (power.as_f64().unwrap() - 1.6).into();
    home.disk = Some(saved.to_string().into_bytes());
    home.boot();
    home.until(LOST_AT + 24.0);
    let hours = home.hours_on("heater", LOST_AT..LOST_AT + 24.0);
    at_most("hours of heat", hours, 24.0 * (1.5 * need + 0.15) + 1.0);
    assert!(hours > 24.0 * need);
    assert!(home.said(
        "with no reading the room may be heated only",
        LOST_AT..LOST_AT + 24.0
    ));
}
