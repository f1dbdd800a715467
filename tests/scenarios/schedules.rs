//! Weekly schedules in local time, and targets set by hand over them.

use crate::harness::*;

const MONDAY_21_00: &str = "2027-01-11T21:00:00Z";
const DAY: u32 = 24 * 60;

const BERLIN_NIGHT: &str = r#"
    timezone = "Europe/Berlin"
    schedules.day = [
        { at = "02:30", target = 18 }, { at = "06:30", target = 21 }, { at = "22:30", target = 17 },
    ]
"#;

#[test]
fn a_step_switches_the_heat_with_no_new_reading() {
    let mut house = House::start_at("2027-01-11T06:20:00Z", &[ONE_ROOM, DAILY]);
    house.feel("room", 19);
    house.skip_to(20);
    house.switched("heater", [10]);
}

#[test]
fn weekdays_and_weekends_have_their_own_steps() {
    let week = r#"schedules.day = [
        { days = "mon-fri", at = "06:30", target = 21 },
        { days = "sat,sun", at = "08:00", target = 22 },
        { at = "22:30", preset = "eco" },
    ]"#;
    let mut house = House::start_at("2027-01-15T00:00:00Z", &[ONE_ROOM, DAILY, week]);
    house.shows(json!({ "target": 18, "preset": "eco" }));
    house.has_targets(&[(389, 18), (390, 21), (DAY + 479, 18), (DAY + 480, 22)]);
    house.shows(json!({ "preset": "none" }));
    house.has_targets(&[(2 * DAY + 480, 22), (3 * DAY + 390, 21)]);
}

#[test]
fn a_step_of_nearly_a_week_ago_is_in_force() {
    let once = "schedules.day = [{ days = 'mon', at = '12:01', target = 16 }]";
    House::start(&[ONE_ROOM, DAILY, once]).shows(json!({ "target": 16 }));
}

#[test]
fn a_target_set_by_hand_lasts_until_the_next_step() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.shows(json!({ "target": 21 }));
    house.set("target", 23);
    house.power_cut(10);
    house.has_targets(&[(89, 23), (90, 17), (DAY, 21)]);
}

#[test]
fn a_step_that_passes_during_a_power_cut_ends_a_target_set_by_hand() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.set("target", 23);
    house.power_cut(DAY);
    house.shows(json!({ "target": 21 }));
}

#[test]
fn a_step_leaves_the_mode_alone() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.set("mode", "off");
    house.skip_to(DAY);
    house.shows(json!({ "mode": "off" }));
}

#[test]
fn a_step_in_the_skipped_hour_starts_when_that_hour_ends() {
    let mut house = House::start_at("2027-03-28T00:00:00Z", &[ONE_ROOM, DAILY, BERLIN_NIGHT]);
    house.has_targets(&[(59, 17), (60, 18), (269, 18), (270, 21)]);
}

#[test]
fn a_step_in_the_repeated_hour_starts_once() {
    let mut house = House::start_at("2027-10-31T00:00:00Z", &[ONE_ROOM, DAILY, BERLIN_NIGHT]);
    house.has_targets(&[(29, 17), (30, 18), (70, 18)]);
    house.power_cut(1);
    house.shows(json!({ "target": 18 }));
    house.set("target", 23);
    house.has_targets(&[(91, 23), (329, 23), (330, 21)]);
}

#[test]
fn a_step_of_the_clock_lands_on_the_right_step() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.step_clock(120);
    house.shows(json!({ "target": 17 }));
    house.step_clock(-60);
    house.has_targets(&[(29, 21), (30, 17)]);
}

#[test]
fn a_boot_with_an_old_clock_keeps_a_target_set_by_hand() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.set("target", 23);
    house.cut_power();
    house.step_clock(-3000);
    house.boot_after(1);
    house.skip_to(5);
    house.step_clock(3000);
    house.has_targets(&[(89, 23), (90, 17)]);
}

#[test]
fn a_target_set_while_the_clock_was_days_ahead_still_ends_at_the_next_step() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.set("target", 23);
    house.step_clock(-30 * i64::from(DAY));
    house.has_targets(&[(89, 23), (90, 17)]);
}

#[test]
fn a_clock_set_back_does_not_revive_a_target_that_has_ended() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY]);
    house.set("target", 23);
    house.skip_to(95);
    house.step_clock(-30);
    house.shows(json!({ "target": 21 }));
}

#[test]
fn a_single_value_is_for_heating_only_where_the_room_also_cools() {
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, COOLING, HEAT_COOL, DAILY]);
    house.shows(json!({ "target_low": 21, "target_high": 25 }));
    house.set("target_high", 27);
    house.skip_to(90);
    house.shows(json!({ "target_low": 17, "target_high": 27 }));
    house.set("mode", "cool");
    house.shows(json!({ "target": 20 }));
}

#[test]
fn midnight_may_be_written_as_24_00() {
    let steps = "schedules.day = [
        { at = '07:00', target = 21 }, { days = 'mon', at = '24:00', target = 16 },
    ]";
    let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM, DAILY, steps]);
    house.has_targets(&[(179, 21), (180, 16), (600, 21), (DAY + 180, 21)]);

    for until in ["24:00", "2027-01-11T24:00", "2027-01-11T24:00:00Z"] {
        let mut house = House::start_at(MONDAY_21_00, &[ONE_ROOM]);
        house.command(json!({ "target": 23, "until": until }));
        house.has_targets(&[(179, 23), (180, 20)]);
    }
}
