//! Holidays: a start, an end, and visitors in between.

use serde_json::Value;

use crate::{
    harness::*,
    holds::{end_top, kinds},
};

const DAY: u32 = 24 * 60;

fn book(house: &mut House, from: u32, until: u32, target: Value) {
    let (from, until) = (house.wall_clock(from), house.wall_clock(until));
    let holiday = json!({ "from": from, "until": until, "target": target });
    house.send("hearth/set", json!({ "holiday": holiday }));
}

fn away(layers: &[&str]) -> House {
    let mut house = House::start(layers);
    book(&mut house, 0, 7 * DAY, json!(10));
    house
}

#[test]
fn a_planned_holiday_covers_what_was_set_before_it_began_and_gives_it_back() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    book(&mut house, DAY, 30 * DAY, json!(10));
    house.command(json!({ "target": 23, "until": "forever" }));
    assert_eq!(house.state()["planned"][0]["sets"], json!({ "target": 10 }));
    house.power_cut(1);
    house.has_targets(&[(DAY - 1, 23), (DAY, 10)]);
    assert_eq!(kinds(&house), ["holiday", "target"]);
    assert_eq!(house.state()["next"]["at"], "2027-02-10T12:00:00+00:00");
    house.has_targets(&[(30 * DAY - 1, 10), (30 * DAY, 23)]);
}

#[test]
fn no_other_command_ends_a_holiday() {
    for command in [
        json!({ "target": 19 }),
        json!({ "mode": "off" }),
        json!({ "preset": "eco" }),
        json!({ "preset": "none" }),
        json!({ "schedule": "resume" }),
        json!({ "target": 19, "until": "2027-01-12T13:00" }),
    ] {
        let mut house = away(&[ONE_ROOM, DAILY]);
        house.command(&command);
        house.skip_to(2 * DAY);
        house.shows(json!({ "mode": "heat", "target": 10 }));
        assert_eq!(kinds(&house), ["holiday"], "{command}");
    }
}

#[test]
fn a_visitor_has_four_hours_or_until_the_step_and_leaves_the_usual_target() {
    let mut house = away(&[ONE_ROOM]);
    house.set("target", 22);
    house.has_targets(&[(239, 22), (240, 10), (7 * DAY, 20)]);

    let mut house = away(&[ONE_ROOM, DAILY]);
    house.skip_to(600);
    house.set("target", 22);
    house.has_targets(&[(629, 22), (630, 10)]);
}

#[test]
fn a_boost_ends_on_the_holiday_and_the_holiday_on_the_schedule() {
    let mut house = away(&[ONE_ROOM, DAILY]);
    house.command(json!({ "target": 22, "for": "1h" }));
    assert_eq!(kinds(&house), ["boost", "holiday"]);
    end_top(&mut house);
    house.shows(json!({ "target": 10 }));
    house.send("hearth/set", json!({ "holiday": null }));
    house.shows(json!({ "target": 21, "holds": [] }));
}

#[test]
fn a_holiday_replaces_only_those_that_it_overlaps() {
    let mut house = away(&[ONE_ROOM]);
    book(&mut house, 20 * DAY, 22 * DAY, json!(11));
    book(&mut house, 0, 3 * DAY, json!(12));
    house.has_targets(&[(1, 12), (3 * DAY, 20), (20 * DAY, 11), (22 * DAY, 20)]);
}

#[test]
fn one_target_never_starts_a_cooler_and_a_pair_sets_both() {
    let cooler = "rooms.room = { sensor = 'room', cool = 'ac', target = 24 }
        sensors.room = { type = 'mqtt', topic = 't/room' }
        relays.ac = { type = 'gpio', pin = 5 }";
    for layers in [
        &[cooler][..],
        &[ONE_ROOM, COOLING, COOL, "rooms.room.target = 24"],
    ] {
        let mut house = away(layers);
        house.shows(json!({ "target": 24 }));
        assert_eq!(kinds(&house), ["holiday"]);
        book(&mut house, 0, DAY, json!([10, 30]));
        house.shows(json!({ "target": 30 }));
    }
}

#[test]
fn a_holiday_for_the_house_reaches_a_room_that_cannot_go_so_low() {
    let house = away(&[ONE_ROOM, "rooms.room.min_target = 14"]);
    house.shows(json!({ "target": 14 }));
}

#[test]
fn a_clock_that_is_ahead_for_minutes_does_not_end_it() {
    for (days, restarts) in [(30, false), (30, true), (3650, false)] {
        let mut house = away(&[ONE_ROOM]);
        house.step_clock(days * i64::from(DAY));
        house.until(5);
        if restarts {
            house.power_cut(1);
        }
        house.step_clock(-days * i64::from(DAY));
        house.has_targets(&[(10, 10), (7 * DAY - 1, 10), (7 * DAY, 20)]);
    }
}

#[test]
fn a_clock_that_is_ahead_for_minutes_does_not_begin_it() {
    let mut house = House::start(&[ONE_ROOM]);
    book(&mut house, DAY, 7 * DAY, json!(10));
    house.step_clock(3000);
    house.until(5);
    house.step_clock(-3000);
    house.has_targets(&[(10, 20), (DAY, 10)]);
}

#[test]
fn a_clock_that_is_set_back_revives_no_holiday() {
    let mut house = away(&[ONE_ROOM]);
    house.skip_to(7 * DAY + 1);
    house.step_clock(-3000);
    house.shows(json!({ "target": 20, "holds": [] }));
}

#[test]
fn a_holiday_that_ended_during_a_power_cut_is_over() {
    let mut house = away(&[ONE_ROOM]);
    house.power_cut(8 * DAY);
    house.shows(json!({ "target": 20, "holds": [] }));
}

#[test]
fn time_left_that_was_saved_by_a_fast_clock_does_not_shorten_it() {
    let mut house = away(&[ONE_ROOM]);
    for (minute, days) in [(58, 6), (62, -6)] {
        house.until(minute);
        house.step_clock(days * i64::from(DAY));
    }
    house.power_cut(1);
    house.has_targets(&[(7 * DAY - 1, 10), (7 * DAY, 20)]);
}

#[test]
fn a_holiday_can_be_extended_or_sent_again_under_a_boost() {
    let mut house = away(&[ONE_ROOM]);
    house.command(json!({ "target": 22, "until": "next" }));
    book(&mut house, 0, 7 * DAY, json!(10));
    assert_eq!(house.state()["holds"][1]["id"], 1);
    book(&mut house, 0, 8 * DAY, json!(11));
    book(&mut house, 6 * DAY, 10 * DAY, json!(12));
    house.has_targets(&[(239, 22), (240, 11), (6 * DAY, 12), (10 * DAY, 20)]);
}

#[test]
fn coming_home_early_keeps_the_next_holiday_and_what_was_beneath() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.command(json!({ "target": 23, "until": "forever" }));
    book(&mut house, 20 * DAY, 22 * DAY, json!(11));
    book(&mut house, 0, 7 * DAY, json!(10));
    house.set("preset", "none");
    house.set("holiday", "null");
    house.has_targets(&[(1, 23), (20 * DAY, 11)]);
}

#[test]
fn a_mode_that_is_set_for_the_return_stays() {
    let mut house = away(&[ONE_ROOM, OFF]);
    house.skip_to(7 * DAY - 60);
    house.set("mode", "heat");
    house.skip_to(8 * DAY);
    house.shows(json!({ "mode": "heat" }));
}

#[test]
fn a_holidays_preset_starts_no_cooler_and_outlasts_its_name() {
    let cooler = "rooms.cold = { sensor = 'room', cool = 'ac', target = 24 }
        relays.ac = { type = 'gpio', pin = 20 }";
    let presets = "room_defaults.presets.away = 12";
    let mut house = House::start(&[ONE_ROOM, cooler, presets]);
    let holiday = json!({ "until": house.wall_clock(DAY), "preset": "away" });
    house.send("hearth/set", json!({ "holiday": holiday }));
    house.room_shows("cold", json!({ "target": 24 }));
    house.edit_file(&[ONE_ROOM, cooler]);
    house.power_cut(1);
    house.shows(json!({ "target": 12, "preset": "none" }));
}
