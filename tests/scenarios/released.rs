//! The state folder that the first release wrote, in `tests/released/format-1`, opens with nothing lost.
//!
//! `tests/broker/released.rs` opens its `last-house.json`.

use std::{collections::HashSet, fs};

use hearth::{
    gateway::{Event, Question},
    history_file::HistoryFile,
};

use crate::{asking::Rig, common::released, harness::*};

/// When the release stopped.
const STOPPED: &str = "2027-01-11T13:00:00Z";
const DAY: u32 = 24 * 60;

fn upgraded(house_file: &str) -> House {
    let mut house = House::start_at(STOPPED, &[ONE_ROOM]);
    house.cut_power();
    house.edit_file(&[house_file]);
    released::replace_state(&house.state_dir());
    house.boot_after(0);
    house
}

#[test]
fn settings_a_tripped_limit_and_a_lesson_outlast_the_upgrade_and_the_next_restart() {
    let mut house = upgraded(released::HOUSE_FILE);
    for _ in 0..2 {
        for (sensor, degrees) in [("hall", 20.0), ("bath", 18.0), ("studio", 21.5)] {
            house.feel(sensor, degrees);
        }
        house.feel("floor", 26.5);
        let learned = json!({
            "has_learned": false, "has_learned_heat": false, "has_learned_cool": false,
            "hours": 6, "predictions_hold": true, "heat_lift": 80, "heat_lag_minutes": 5,
            "cool_lift": null, "cool_lag_minutes": null, "half_life_hours": 39,
        });
        let until = "2027-01-25T12:00:00+00:00";
        let hall = json!({ "preset": "away", "target": 11, "until": until, "learned": learned });
        house.room_shows("hall", hall);
        house.room_shows("bath", json!({ "target": 23.5, "alarms": ["limit"] }));
        let studio = json!({ "mode": "heat_cool", "target_low": 19, "target_high": 24.5 });
        house.room_shows("studio", studio);

        // A command has the state written again, in the present format.
        house.send("hearth/rooms/studio/set/target_low", 18);
        house.send("hearth/rooms/studio/set/target_low", 19);
        house.power_cut(1);
    }
}

#[test]
fn the_holiday_ends_on_time() {
    let mut house = upgraded(released::HOUSE_FILE);
    for (minute, preset) in [(14 * DAY - 61, "away"), (14 * DAY - 60, "none")] {
        house.skip_to(minute);
        house.room_shows("hall", json!({ "preset": preset }));
    }
}

#[test]
fn the_valve_is_exercised_a_week_after_its_last_use() {
    let mut house = upgraded(released::HOUSE_FILE);
    house.skip_to(7 * DAY);
    let messages = house.messages("r/valve");
    let opened = messages.iter().find(|it| it.payload == "ON");
    let minutes_early = f64::from(7 * DAY) - opened.expect("an exercise").minute;
    assert!((4.0..5.0).contains(&minutes_early), "{minutes_early}");
}

#[test]
fn what_the_release_announced_is_taken_back() {
    let house = upgraded(ONE_ROOM);
    for room in ["bath", "hall", "studio"] {
        house.sent(&format!("hearth/rooms/{room}/state"), "", [0]);
        let config = format!("homeassistant/device/hearth_hearth_{room}/config");
        house.sent(&config, "", [0]);
    }
}

#[test]
fn every_sample_of_the_history_is_charted() {
    let folder = tempfile::tempdir().unwrap();
    released::replace_state(folder.path());
    let mut rig = Rig::start(&[released::HOUSE_FILE], 65);
    rig.handle(Event::History(HistoryFile::new(folder.path()).load()));

    let text = fs::read_to_string(folder.path().join("history.jsonl")).unwrap();
    let mut compared = 0;
    let mut seen = HashSet::new();
    // A later line replaces what an earlier one says of the same five minutes.
    for line in text.lines().rev().filter(|it| it.starts_with('[')) {
        type Sample = ([i32; 3], [i32; 2]);
        let (place, first, samples): (Option<String>, i64, Vec<Sample>) =
            serde_json::from_str(line).unwrap();
        let columns: &[_] = match place {
            Some(_) => &[
                "temperature",
                "target_low",
                "target_high",
                "heating",
                "cooling",
            ],
            None => &["outdoors"],
        };
        let (room, week) = (place.clone().unwrap_or("hall".into()), false);
        let chart = rig.ask(Question::History { room, week });
        let start: jiff::Timestamp = chart["start"].as_str().unwrap().parse().unwrap();
        let offset = usize::try_from(first - start.as_second() / 300).unwrap();
        for (index, (degrees, shares)) in (offset..).zip(samples) {
            if !seen.insert((place.clone(), index)) {
                continue;
            }
            let degrees = degrees.map(|it| (it != -32768).then_some(it));
            let shares = shares.map(|it| (it != 255).then_some(it));
            for (column, stored) in columns.iter().zip(degrees.into_iter().chain(shares)) {
                let Some(stored) = stored else { continue };
                let charted = &chart[column][index];
                let hundredths = charted.as_f64().map(|it| (it * 100.0).round() as i32);
                assert_eq!(hundredths, Some(stored), "{column} {index} of {line:.20}");
                compared += 1;
            }
        }
    }
    assert!(compared > 900, "{compared}");
}
