//! Commands with `for` or `until`.

use crate::harness::*;

fn boosted(layers: &[&str]) -> House {
    let mut house = House::start(layers);
    house.command(json!({ "target": 23, "for": "1h" }));
    house
}

#[test]
fn a_boost_ends_by_itself_across_a_restart() {
    let mut house = boosted(&[ONE_ROOM]);
    house.shows(json!({ "until": "2027-01-11T13:00:00+00:00" }));
    house.until(20);
    house.power_cut(5);
    house.has_targets(&[(59, 23), (60, 20)]);
    house.shows(json!({ "until": null }));
}

#[test]
fn a_boost_that_ended_during_a_power_cut_starts_no_heat() {
    let mut house = boosted(&[ONE_ROOM]);
    house.power_cut(90);
    house.feel("room", 21);
    house.never_switched("heater");
}

#[test]
fn a_boost_outlasts_a_step_and_ends_on_the_step_in_force() {
    let mut house = House::start_at("2027-01-11T22:00:00Z", &[ONE_ROOM, DAILY]);
    house.command(json!({ "target": 23, "for": "1h" }));
    house.has_targets(&[(59, 23), (60, 17)]);
}

#[test]
fn a_boost_ends_on_what_was_set_before_it() {
    let mut house = House::start(&[ONE_ROOM]);
    house.command(json!({ "mode": "off", "target": 18 }));
    house.command(json!({ "mode": "heat", "target": 23, "for": "30m" }));
    house.feel("room", 19);
    house.until(40);
    house.shows(json!({ "mode": "off", "target": 18 }));
    house.switched("heater", [0, 30]);
}

#[test]
fn a_holiday_goes_on_after_a_boost() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.command(json!({ "preset": "away", "for": "7d" }));
    house.command(json!({ "target": 23, "for": "1h" }));
    house.has_targets(&[(59, 23), (60, 12), (7 * 24 * 60, 21)]);
}

#[test]
fn a_plain_target_ends_a_boost() {
    let mut house = boosted(&[ONE_ROOM]);
    house.set("target", 19);
    house.has_targets(&[(1, 19), (61, 19)]);
}

#[test]
fn a_step_of_the_clock_leaves_the_length_of_a_boost_alone() {
    for step in [-600, 600] {
        let mut house = boosted(&[ONE_ROOM]);
        house.step_clock(step);
        house.has_targets(&[(20, 23)]);
        house.power_cut(1);
        house.has_targets(&[(59, 23), (60, 20)]);
    }
}

#[test]
fn a_time_of_day_is_the_next_that_local_clocks_show() {
    for (until, minute) in [("22:30", 570), ("6:15", 1035), ("2027-01-12T13:00", 1440)] {
        let mut house = House::start(&[ONE_ROOM, "timezone = 'Europe/Berlin'"]);
        house.command(json!({ "target": 23, "until": until }));
        house.has_targets(&[(minute - 1, 23), (minute, 20)]);
    }
}

#[test]
fn forever_outlasts_every_step_until_it_is_cleared() {
    let mut house = House::start(&[ONE_ROOM, DAILY]);
    house.command(json!({ "target": 23, "until": "forever" }));
    house.power_cut(1);
    house.has_targets(&[(14_400, 23)]);
    house.set("preset", "none");
    house.shows(json!({ "target": 21 }));
}

#[test]
fn an_end_that_makes_no_sense_refuses_the_whole_command() {
    let mut house = House::start(&[ONE_ROOM]);
    let commands = [
        json!({ "target": 23, "for": "0s" }),
        json!({ "target": 23, "for": 60 }),
        json!({ "target": 23, "for": "-1h" }),
        json!({ "target": 23, "for": "99999999999d" }),
        json!({ "target": 23, "until": "25:00" }),
        json!({ "target": 23, "until": "2026-01-01T00:00:00Z" }),
        json!({ "target": 23, "until": "22:30", "for": "1h" }),
        json!({ "for": "1h" }),
    ];
    for (count, command) in (1..).zip(commands) {
        house.command(&command);
        assert_eq!(house.errors().len(), count, "{command}");
    }
    house.shows(json!({ "target": 20 }));
}

#[test]
fn a_boost_ends_on_the_longer_command_beneath_it_across_a_restart() {
    for boost in [
        json!({ "target": 21, "for": "1h" }),
        json!({ "preset": "eco", "for": "1h" }),
    ] {
        let mut house = House::start(&[ONE_ROOM, "rooms.room.presets = { eco = 21 }"]);
        house.command(json!({ "target": 10, "until": house.wall_clock(14 * 24 * 60) }));
        house.command(&boost);
        house.command(&boost);
        house.power_cut(5);
        house.has_targets(&[(59, 21), (60, 10), (14 * 24 * 60, 20)]);
    }
}

#[test]
fn a_timed_mode_covers_a_longer_one() {
    let mut house = House::start(&[ONE_ROOM]);
    house.command(json!({ "mode": "off", "for": "48h" }));
    house.command(json!({ "mode": "heat", "for": "1h" }));
    house.skip_to(60);
    house.shows(json!({ "mode": "off" }));
}

#[test]
fn the_same_value_or_another_holiday_shortens_a_command() {
    let mut house = House::start(&[ONE_ROOM]);
    house.command(json!({ "target": 10, "until": house.wall_clock(9000) }));
    house.command(json!({ "target": 12, "until": house.wall_clock(3000) }));
    house.command(json!({ "target": 23, "for": "3h" }));
    house.command(json!({ "target": 23, "for": "1h" }));
    house.has_targets(&[(59, 23), (60, 12), (3000, 20)]);
}

#[test]
fn a_timed_off_ends_on_a_clock_that_stays_wrong() {
    for end in [
        json!({ "mode": "off", "for": "3h" }),
        json!({ "mode": "off", "until": "15:00" }),
    ] {
        let mut house = House::start(&[ONE_ROOM]);
        house.command(end);
        house.until(120);
        house.cut_power();
        house.step_clock(-50 * 365 * 24 * 60);
        house.boot_after(0);
        house.until(179);
        house.shows(json!({ "mode": "off" }));
        house.until(181);
        house.shows(json!({ "mode": "heat" }));
    }
}

#[test]
fn a_clock_that_is_set_after_a_start_restores_the_true_end() {
    let mut house = boosted(&[ONE_ROOM]);
    house.cut_power();
    house.step_clock(-600);
    house.boot_after(20);
    house.step_clock(600);
    house.has_targets(&[(59, 23), (60, 20)]);
}

#[test]
fn an_hour_of_the_same_value_does_not_end_a_holiday() {
    let mut house = House::start(&[ONE_ROOM]);
    house.command(json!({ "target": 10, "until": house.wall_clock(9000) }));
    house.command(json!({ "target": 10, "for": "1h" }));
    house.has_targets(&[(60, 10), (9000, 20)]);
}
