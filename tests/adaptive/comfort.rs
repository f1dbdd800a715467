//! Holding a room, and being warm on time, against hysteresis in the same room and weather.

use crate::{
    home::*,
    room::{Room, sun},
};

const COOLER: &str = r#"
    relays.ac = { type = "gpio", pin = 6 }
    rooms.room.cool = "ac"
"#;

/// After a day to learn in, the second day's error is at most this share of hysteresis's.
#[track_caller]
fn beats_hysteresis(share: f64, file: &str, run: impl Fn(&str) -> Home) -> Home {
    let (adaptive, rule) = (run(file), run(&on_hysteresis(file)));
    let error = |home: &Home| home.error(21.0, 24.0..48.0);
    at_most(
        "error over hysteresis's",
        error(&adaptive) / error(&rule),
        share,
    );
    assert_eq!(adaptive.state()["learned"]["has_learned"], true);
    adaptive
}

fn two_days(mut home: Home) -> Home {
    home.until(48.0);
    home
}

fn both_directions(file: &str, climate: f64) -> Home {
    let sources = [("heater", 2200.0), ("ac", -1400.0)];
    let mut room = Room::new("room", &sources, 21.0, climate);
    room.emitter_store = 5.0;
    Home::new(file, vec![room], climate)
}

#[test]
fn a_radiator_is_held_four_times_steadier_within_its_starts_and_with_little_talk() {
    let home = beats_hysteresis(0.25, RADIATOR, |file| two_days(Home::heated(file)));
    assert!(home.starts("heater", 0.0..48.0) <= 4 * 48);
    assert!(
        home.reason().starts_with("holding 21 °C by heating about "),
        "{}",
        home.reason()
    );
    assert!(!home.said("hysteresis", 0.0..48.0) && !home.said("no_effect", 0.0..48.0));

    // The simulated room loses about 39 W/K, so 2200 W hold it 56 K above outdoors.
    at_most(
        "lift's error",
        (home.learned("heat_lift") / 56.0 - 1.0).abs(),
        0.35,
    );
    assert!((8.0..40.0).contains(&home.learned("heat_lag_minutes")));
    assert!((40.0..=48.0).contains(&home.learned("hours")));

    let is_same = |pair: &[(f64, serde_json::Value)], key| pair[0].1[key] == pair[1].1[key];
    let pairs = home.states.windows(2);
    let idle_talk = pairs.filter(|pair| is_same(pair, "temperature") && is_same(pair, "action"));
    at_most("other states an hour", idle_talk.count() as f64 / 48.0, 6.0);
}

#[test]
fn a_heated_floor_is_held_steadier_with_one_start_an_hour() {
    let home = beats_hysteresis(0.4, &RADIATOR.replace("radiator", "underfloor"), |file| {
        let mut home = Home::heated(file);
        home.rooms[0].emitter_store = 200.0;
        two_days(home)
    });
    assert!(home.starts("heater", 0.0..48.0) <= 48);
}

#[test]
fn a_cooled_room_is_held_steadier() {
    let file = format!("{RADIATOR}{COOLER}rooms.room.mode = 'cool'");
    let home = beats_hysteresis(0.4, &file, |file| two_days(both_directions(file, SUMMER)));
    assert!(home.starts("ac", 0.0..48.0) <= 3 * 48);
    assert!(home.edges("heater").is_empty());
}

#[test]
fn a_sleepy_battery_sensor_is_enough() {
    beats_hysteresis(0.4, RADIATOR, |file| {
        let (mut home, mut last) = (Home::heated(file), (0.0, 0.0));
        home.thermometer = Box::new(move |hour, felt| {
            let reading = (felt * 10.0).round() / 10.0;
            let is_due = (reading - last.1).abs() > 0.15 || hour - last.0 >= 1.0;
            is_due.then(|| last = (hour, reading)).map(|()| reading)
        });
        two_days(home)
    });
}

#[test]
fn a_sensor_in_half_degrees_is_not_taken_for_frozen() {
    let home = beats_hysteresis(0.4, RADIATOR, |file| {
        let mut home = Home::heated(file);
        home.thermometer = Box::new(|_, felt| Some((felt * 2.0).round() / 2.0));
        two_days(home)
    });
    assert!(!home.said("hysteresis", 0.0..48.0));
}

#[test]
fn no_outdoor_sensor_is_needed() {
    let file = RADIATOR.replace("outdoor = \"out\"", "");
    beats_hysteresis(0.3, &file, |file| two_days(Home::heated(file)));
}

#[test]
fn a_room_that_needs_its_second_stage_gets_it() {
    let stages = r#"heat = ["heater", { relay = "second", after = "20m" }]"#;
    let file = RADIATOR.replace("heat = \"heater\"", stages)
        + "relays.second = { type = 'gpio', pin = 7 }";
    let home = beats_hysteresis(0.4, &file, |file| {
        let sources = [("heater", 650.0), ("second", 1200.0)];
        let room = Room::new("room", &sources, 21.0, WINTER);
        two_days(Home::new(file, vec![room], WINTER))
    });
    assert!(home.starts("second", 24.0..48.0) > 0);
}

#[test]
fn draughts_are_no_worse_than_on_hysteresis() {
    beats_hysteresis(1.0, RADIATOR, |file| {
        let mut home = Home::heated(file);
        home.until_with(48.0, |home, hour| {
            home.rooms[0].draught = 35.0 * ((2.1 * hour).sin() * (0.37 * hour).sin()).max(0.0);
        });
        home
    });
}

#[test]
fn a_sensor_in_the_sun_is_no_worse_than_on_hysteresis() {
    beats_hysteresis(1.0, RADIATOR, |file| {
        let mut home = Home::heated(file);
        home.thermometer = Box::new(|hour, felt| {
            let beam = (1.5 - (hour % 24.0 - 11.5).abs()).clamp(0.0, 0.5) * 2.0;
            Some(in_sixteenths(felt + 2.0 * beam * sun(hour)))
        });
        two_days(home)
    });
}

#[test]
fn heat_from_next_door_is_no_worse_than_on_hysteresis() {
    beats_hysteresis(1.0, RADIATOR, |file| {
        let mut home = Home::heated(file);
        home.until_with(48.0, |home, hour| {
            home.rooms[0].extra_heat = if hour % 7.0 < 3.0 { 400.0 } else { 0.0 };
        });
        home
    });
}

#[test]
fn a_room_is_warm_on_time_keeps_its_setback_and_says_what_it_does() {
    let mut home = Home::heated(&format!("{RADIATOR}{DAILY}"));
    home.until(54.0);
    let reason = home.reason();
    assert!(
        reason.starts_with("preheating for 21 °C at 06:30"),
        "{reason}"
    );
    assert_eq!(home.state()["target"], 17);
    home.until(58.0);
    at_most("error from 06:30", home.error(21.0, 54.5..58.0), 0.25);
    at_most(
        "heat early in the night",
        home.hours_on("heater", 46.5..49.5),
        0.1,
    );
    assert!(!home.said("preheating", 31.0..49.0));
}

#[test]
fn a_room_is_warm_at_the_end_of_a_holiday() {
    for (load, store) in [("radiator", None), ("underfloor", Some(200.0))] {
        let mut home = Home::heated(&RADIATOR.replace("radiator", load));
        home.rooms[0].emitter_store = store.unwrap_or(home.rooms[0].emitter_store);
        home.until(48.0);
        let holiday = r#"{"until": "2027-01-18T18:00", "target": 10}"#;
        home.set("holiday", holiday);
        home.until(188.0);
        at_most(
            "heat early in the holiday",
            home.hours_on("heater", 49.0..54.0),
            0.1,
        );
        assert!(home.air(0, 130.0..140.0).iter().all(|it| *it < 12.0));
        at_most(load, home.error(21.0, 186.0..188.0), 0.5);
    }
}

#[test]
fn the_early_start_follows_a_step_of_the_clock() {
    let mut home = Home::heated(&format!("{RADIATOR}{DAILY}"));
    home.until(40.0);
    home.set_clock(45.0);
    home.until(52.0);
    at_most("error from 06:30", home.error(21.0, 49.5..52.0), 0.4);
    home.set_clock(47.0);
    home.until(52.1);
    assert!(!home.is_on("heater"), "{}", home.reason());
}

#[test]
fn a_new_target_is_acted_on_at_once() {
    let file = RADIATOR.replace("load =", "min_on = '0s', min_off = '0s', load =");
    let mut home = Home::heated(&file);
    for round in 0..6 {
        home.until(3.0 + 2.05 * f64::from(round));
        for (target, is_on) in [(23, true), (19, false), (22, true)] {
            home.set("target", target);
            assert_eq!(home.is_on("heater"), is_on, "{}", home.reason());
        }
        home.set("target", 21);
    }
}

fn equal_bounds(more: &str) -> String {
    format!(
        "{RADIATOR}{COOLER}{more}
         rooms.room.mode = 'heat_cool'
         rooms.room.target_low = 21
         rooms.room.target_high = 21"
    )
}

#[test]
fn with_equal_bounds_it_changes_over_only_as_the_day_does() {
    let home = beats_hysteresis(1.0, &equal_bounds(""), |file| {
        two_days(both_directions(file, 14.5))
    });
    let starts = |relay| home.edges(relay).iter().map(move |&at| (at, relay));
    let mut starts: Vec<_> = starts("heater").chain(starts("ac")).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    let changeovers: Vec<_> = starts.windows(2).filter(|it| it[0].1 != it[1].1).collect();
    assert!((2..=4).contains(&changeovers.len()), "{changeovers:?}");
    assert!(
        changeovers.iter().all(|it| it[1].0 - it[0].0 > 0.5),
        "{changeovers:?}"
    );
}

#[test]
fn it_does_not_prepare_for_one_bound_by_breaking_the_other() {
    let schedule = r#"
        schedules.day = [{ at = "06:30", target = 21 }, { at = "22:30", target = 18 }]
        rooms.room.schedule = "day"
    "#;
    let mut home = both_directions(&equal_bounds(schedule), 14.0);
    home.until(47.0);
    at_most("error by day", home.error(21.0, 32.0..46.5), 0.4);
}
