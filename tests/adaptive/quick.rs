//! Rooms that answer their equipment far faster than is usual for its `load`.

use crate::{home::*, room::Room};

/// Three days of a fan heater in a room whose air stores this many Wh/K.
fn fan_heated(file: &str, air_store: f64, meddle: impl FnOnce(&mut Home)) -> Home {
    let mut room = Room::new("room", &[("heater", 2200.0)], 21.0, WINTER);
    (room.emitter_store, room.air_store) = (0.0, air_store);
    let mut home = Home::new(file, vec![room], WINTER);
    meddle(&mut home);
    home.until(72.0);
    home
}

#[test]
fn a_bare_room_is_held_better_than_on_hysteresis_and_never_falls_back() {
    for load in ["electric", "furnace"] {
        let file = RADIATOR.replace("radiator", load);
        let [adaptive, rule] =
            [&file, &on_hysteresis(&file)].map(|it| fan_heated(it, 30.0, |_| {}));
        let share = adaptive.error(21.0, 24.0..72.0) / rule.error(21.0, 24.0..72.0);
        at_most("error over hysteresis's", share, 1.0);
        assert!(!adaptive.said("hysteresis", 0.0..72.0), "{load}");
        assert!(adaptive.learned("hours") > 60.0, "{load}");
    }
}

#[test]
fn a_sensor_that_leads_a_heater_with_no_lag_does_not_make_the_model_run_away() {
    let home = fan_heated(&RADIATOR.replace("radiator", "electric"), 170.0, |home| {
        let mut before = 21.0;
        // This undoes the probe's own lag of three minutes, and a little more.
        home.thermometer = Box::new(move |_, felt| {
            let rise = felt - std::mem::replace(&mut before, felt);
            Some(in_sixteenths(felt + 2.5 * rise))
        });
    });
    at_most("lag in minutes", home.learned("heat_lag_minutes"), 3.0);
    at_most(
        "lift's error",
        (home.learned("heat_lift") / 56.0 - 1.0).abs(),
        0.5,
    );
    at_most("error", home.error(21.0, 48.0..72.0), 0.25);
    assert!(!home.said("hysteresis", 0.0..72.0));
}

#[test]
fn a_reading_that_stands_still_while_nothing_runs_is_no_fault() {
    let mut home = Home::heated(RADIATOR);
    home.until(30.0);
    home.set("target", 15);
    let steady = in_sixteenths(home.rooms[0].felt());
    home.thermometer = Box::new(move |_, _| Some(steady));
    home.until(42.0);
    assert!(!home.said("hysteresis", 0.0..42.0));
}
