//! Faults teach a room nothing, and a room that stops making sense goes back to hysteresis.

use crate::home::*;

/// The hour at which each fault begins: 20:00 on the second day.
const ONSET: f64 = 44.0;
const DOUBT: &str = "on hysteresis, as the room is not behaving as it has learned";

/// Runs `fault`, which ends at `end`. Ten hours later the model is as before, and the room steady.
#[track_caller]
fn teaches_nothing(file: &str, end: f64, fault: impl FnOnce(&mut Home)) -> Home {
    let mut home = Home::heated(file);
    // Any first cooling and warming teaches a room about its walls, so that is not the fault's.
    for (hour, target) in [(14.0, 17), (20.0, 21)] {
        home.until(hour);
        home.set("target", target);
    }
    home.until(ONSET);
    let keys = ["heat_lift", "heat_lag_minutes", "half_life_hours"];
    let before = keys.map(|key| home.learned(key));
    fault(&mut home);
    home.until(end + 10.0);
    let change = |(key, before)| f64::abs(home.learned(key) / before - 1.0);
    let largest = keys.into_iter().zip(before).map(change).fold(0.0, f64::max);
    at_most("change in what it knows", largest, 0.2);
    at_most(
        "error afterwards",
        home.error(21.0, end + 6.0..end + 10.0),
        0.2,
    );
    assert!(
        home.reason().starts_with("holding 21 °C"),
        "{}",
        home.reason()
    );
    home
}

fn air_the_room(home: &mut Home) {
    home.rooms[0].draught = 150.0;
    home.until(ONSET + 1.0);
    home.rooms[0].draught = 0.0;
}

#[test]
fn an_open_window_with_a_contact_teaches_nothing() {
    let file = format!(
        "{RADIATOR}contacts.window = {{ type = 'mqtt', topic = 'window' }}
         rooms.room.windows = 'window'"
    );
    let home = teaches_nothing(&file, ONSET + 1.0, |home| {
        home.send("window", "ON");
        air_the_room(home);
        home.send("window", "OFF");
    });
    assert_eq!(home.hours_on("heater", ONSET + 0.1..ONSET + 1.0), 0.0);
}

#[test]
fn an_open_window_without_a_contact_teaches_nothing() {
    let home = teaches_nothing(RADIATOR, ONSET + 1.0, air_the_room);
    assert!(home.said(DOUBT, ONSET..ONSET + 1.0));
}

#[test]
fn a_blackout_of_six_hours_teaches_nothing() {
    teaches_nothing(RADIATOR, ONSET + 6.0, |home| {
        home.cut_power();
        home.until(ONSET + 6.0);
        home.boot();
    });
}

#[test]
fn a_dead_boiler_raises_no_effect_and_teaches_nothing() {
    teaches_nothing(RADIATOR, ONSET + 12.0, |home| {
        let sources = std::mem::take(&mut home.rooms[0].sources);
        home.until(ONSET + 12.0);
        assert!(home.said("no_effect", ONSET..ONSET + 3.0));
        assert!(
            home.is_on("heater") && home.reason().contains(DOUBT),
            "{}",
            home.reason()
        );
        assert_eq!(home.state()["learned"]["predictions_hold"], false);
        home.rooms[0].sources = sources;
    });
}

/// For these hours the thermometer sends `report(temperature, minute)`.
fn with_thermometer(hours: f64, report: fn(f64, u32) -> Option<f64>) -> Home {
    teaches_nothing(RADIATOR, ONSET + hours, |home| {
        home.thermometer = Box::new(move |hour, felt| match hour < ONSET + hours {
            true => report(in_sixteenths(felt), (hour * 60.0).round() as u32),
            false => Some(in_sixteenths(felt)),
        });
    })
}

#[test]
fn a_lost_sensor_teaches_nothing() {
    let home = with_thermometer(4.0, |_, _| None);
    assert_eq!(home.hours_on("heater", ONSET + 1.2..ONSET + 4.0), 0.0);
}

#[test]
fn a_sensor_frozen_just_short_of_the_target_neither_teaches_nor_cooks_the_room() {
    let home = with_thermometer(12.0, |_, _| Some(20.875));
    let air = home.air(0, ONSET..ONSET + 12.0).iter();
    at_most("warmest", air.copied().fold(0.0, f64::max), 23.0);
}

#[test]
fn a_sensor_frozen_at_the_target_teaches_nothing() {
    with_thermometer(12.0, |_, _| Some(21.0));
}

#[test]
fn a_sensor_frozen_well_short_of_the_target_raises_no_effect() {
    let mut home = Home::heated(RADIATOR);
    home.until(ONSET);
    let lift = home.learned("heat_lift");
    home.thermometer = Box::new(|_, _| Some(20.0));
    home.until(ONSET + 4.0);
    assert!(home.said("no_effect", ONSET..ONSET + 4.0));
    assert!(home.reason().contains(DOUBT), "{}", home.reason());
    at_most(
        "change in lift",
        (home.learned("heat_lift") / lift - 1.0).abs(),
        0.1,
    );
}

#[test]
fn a_boiler_that_is_dead_from_the_first_day_raises_no_effect_and_teaches_nothing() {
    let mut home = Home::heated(RADIATOR);
    let lift = home.learned("heat_lift");
    let sources = std::mem::take(&mut home.rooms[0].sources);
    home.until(12.0);
    assert!(home.said("no_effect", 0.0..3.0));
    at_most(
        "change in lift",
        (home.learned("heat_lift") / lift - 1.0).abs(),
        0.1,
    );
    home.rooms[0].sources = sources;
    home.until(36.0);
    at_most("error afterwards", home.error(21.0, 24.0..36.0), 0.2);
}

#[test]
fn a_spiking_sensor_teaches_nothing_and_moves_the_room_little() {
    let home = with_thermometer(6.0, |felt, minute| {
        Some(match minute % 46 {
            0 => felt + 9.0,
            23 => felt - 4.0,
            _ => felt,
        })
    });
    at_most("error meanwhile", home.error(21.0, ONSET..ONSET + 6.0), 0.2);
}

#[test]
fn a_limit_that_holds_the_heat_teaches_nothing() {
    let file = format!(
        "{RADIATOR}sensors.floor = {{ type = 'mqtt', topic = 't/floor', timeout = '7d' }}
         rooms.room.limits = [{{ sensor = 'floor', max = 27 }}]"
    );
    let mut home = Home::heated(&file);
    home.send("t/floor", 22);
    home.until(ONSET);
    let lift = home.learned("heat_lift");
    home.send("t/floor", 30);
    home.until(ONSET + 5.0);
    assert_eq!(home.hours_on("heater", ONSET..ONSET + 5.0), 0.0);
    home.send("t/floor", 22);
    home.until(ONSET + 12.0);
    at_most(
        "change in lift",
        (home.learned("heat_lift") / lift - 1.0).abs(),
        0.15,
    );
    at_most(
        "error afterwards",
        home.error(21.0, ONSET + 8.0..ONSET + 12.0),
        0.2,
    );
}

#[test]
fn a_room_that_has_changed_for_good_is_learned_again() {
    let mut home = Home::heated(RADIATOR);
    home.until(ONSET);
    home.rooms[0].sources[0].1 = 1100.0;
    home.until(ONSET + 72.0);
    at_most("error", home.error(21.0, ONSET + 60.0..ONSET + 72.0), 0.15);
    at_most("lift", home.learned("heat_lift"), 40.0);
}
